// `porl2/summary.rs`, with a block for each seed and step.

// The numbers of a row in a summary. The count of each next symbol follows from `NEXT` on.
enum Column { VISITS, COUNTED, REWARDS, NEXT };

// The counts of a step, in the symbols of a round. Rounds take two halves in turn.
INLINE u64 *summary_at(const Params &p, u32 h, u32 round) {
    return p.summaries + (step_part(p, h) * 2 + round % 2) * most_rows(p) * (NEXT + p.rank);
}

INLINE u32 *renamed_at(const Params &p, u32 t) { return p.renamed + time_part(p, t) * p.rank; }

// `Counts::renamed`, from the last round's half into this round's.
INLINE void rename_summary(const Params &p, u32 h) {
    const u32 columns = NEXT + p.rank, pairs = p.symbols * p.action_count;
    u64 *summary = summary_at(p, h, p.round);
    EACH(k, most_rows(p) * columns) summary[k] = 0;
    __syncthreads();
    EACH(old_row, most_rows(p)) {
        const u64 *old = summary_at(p, h, p.round + 1) + old_row * columns;
        if (old[VISITS] == 0) continue;
        u32 row = 0;
        for (u32 back = 0, rest = old_row, unit = 1; back < places_at(p, h); back++, rest /= pairs, unit *= pairs)
            row += (renamed_at(p, h - back)[rest % pairs / p.action_count] * p.action_count + rest % p.action_count) * unit;
        for (u32 k = 0; k < columns; k++)
            if (old[k]) atomicAdd(summary + row * columns + (k < NEXT ? k : NEXT + renamed_at(p, h + 1)[k - NEXT]), old[k]);
    }
    __syncthreads();
}

// The row of a held transition, by the nearest means.
INLINE u32 row_of(const Params &p, u32 h, u32 n) {
    u32 row = 0;
    for (u32 place = 0; place < places_at(p, h); place++) {
        u32 symbol = nearest(p, window_start(p, h) + place, points_at(p, h, place) + n, p.capacity);
        row = (row * p.symbols + symbol) * p.action_count + actions_at(p, h, place)[n];
    }
    return row;
}

INLINE bool is_in_covariance(const Params &p, u32 n) { return !p.faithful || n % p.per_round < p.batch; }

// Overwrites a sample of the oldest round with the next round's, and so on.
template <class T> INLINE void move_up(const Params &p, T *samples, u32 n) {
    for (; n + p.per_round < sample_count(p); n += p.per_round) samples[n] = samples[n + p.per_round];
}

// `Vectors::summarise`, for the step `blockIdx.x`.
KERNEL summarise(Params p) {
    const u32 h = blockIdx.x, places = places_at(p, h);
    u32 *rewards = p.sample_rewards + step_part(p, h) * p.capacity;
    EACH(n, p.per_round) {
        u64 *counts = summary_at(p, h, p.round) + row_of(p, h, n) * (NEXT + p.rank);
        atomicAdd(counts + VISITS, (u64)1);
        if (is_in_covariance(p, n)) atomicAdd(counts + COUNTED, (u64)1);
        if (rewards[n]) atomicAdd(counts + REWARDS, (u64)rewards[n]);
        atomicAdd(counts + NEXT + nearest(p, h + 1, points_at(p, h, places) + n, p.capacity), (u64)1);
        for (u64 d = 0; d < (places + 1) * p.width; d++) move_up(p, points_at(p, h, 0) + d * p.capacity, n);
        for (u32 place = 0; place < places; place++) move_up(p, actions_at(p, h, place), n);
        move_up(p, rewards, n);
    }
}
