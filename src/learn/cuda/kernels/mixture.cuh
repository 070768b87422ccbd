// `porl2/mixture.rs` and `porl2/vectors.rs`, with a block for each seed and step.

// The floats of shared memory for the means of a mixture.
#define SHARED_MEANS 2048

// A mixture, its samples, and its scratch space in global memory.
struct Fit {
    Decoder *decoder;
    float *means;
    float *points;
    u32 samples;
    float *shares, *squares, *sums;
};

INLINE Fit fit_at(const Params &p, u32 t, Decoder *decoder, float *means) {
    u64 part = time_part(p, t) * p.rank;
    float *points = t == 0 ? points_at(p, 0, 0) : points_at(p, t - 1, places_at(p, t - 1));
    float *sums = p.sums + part * (p.width + 2) * LANES;
    return {decoder, means, points, sample_count(p), p.shares + part * p.capacity, p.squares + part * p.capacity, sums};
}

// `Mixture::seeded`.
INLINE void seed(const Params &p, Fit fit, u32 next) {
    // A gap above the complement of its sample's number: the largest is the first of the widest.
    __shared__ u64 farthest;
    const u32 samples = fit.samples;
    float *gaps = fit.squares, reach = 0.0f, widest = 1.0f;
    u32 live = 0;
    for (; live < p.rank && widest != 0.0f; live++) {
        float *mean = fit.means + live * p.width;
        EACH(d, p.width) mean[d] = fit.points[(u64)d * p.capacity + next];
        EACH(once, 1) farthest = 0;
        __syncthreads();
        u64 own = 0;
        EACH(n, samples) {
            float gap = lesser(distance(fit.points + n, p.capacity, mean, p.width), live ? gaps[n] : LARGEST);
            u64 packed = (u64)__float_as_uint(gap) << 32 | ~n;
            gaps[n] = gap;
            own = packed > own ? packed : own;
        }
        atomicMax(&farthest, own);
        __syncthreads();
        widest = __uint_as_float((u32)(farthest >> 32));
        next = ~(u32)farthest;
        reach = greater(widest, reach);
        __syncthreads();
    }
    EACH(lane, LANES) {
        float sum = 0.0f;
        for (u32 n = lane; n < samples; n += LANES) sum += gaps[n];
        fit.sums[lane] = sum;
    }
    __syncthreads();
    EACH(once, 1) {
        float floor = greater(1.0f / 512.0f * reach / (float)p.width, 1e-30f);
        *fit.decoder = {live, greater(total(fit.sums) / (float)((u64)samples * p.width), floor), floor};
    }
    __syncthreads();
}

// `Mixture::densities` of one sample, into the squares and the shares.
INLINE void densities(const Params &p, Fit fit, u32 n) {
    float least = LARGEST, sharpness = 0.5f / fit.decoder->variance;
    const u64 live = fit.decoder->live;
    for (u64 j = 0; j < live; j++) {
        float square = distance(fit.points + n, p.capacity, fit.means + j * p.width, p.width);
        fit.squares[j * p.capacity + n] = square;
        least = lesser(square, least);
    }
    for (u64 j = 0; j < live; j++)
        fit.shares[j * p.capacity + n] = exponential((least - fit.squares[j * p.capacity + n]) * sharpness);
}

// `Mixture::maximise`, by one thread. Each sum is in the first of its lanes.
INLINE void maximise(const Params &p, Fit fit) {
    float scatter = 0.0f;
    for (u32 j = 0; j < fit.decoder->live; j++) {
        const float *sums = fit.sums + j * (p.width + 2) * LANES;
        float mass = sums[(p.width + 1) * LANES], *mean = fit.means + j * p.width;
        scatter += sums[p.width * LANES];
        for (u32 d = 0; d < p.width && mass >= 1.0f / 1024.0f; d++) {
            float moved = sums[d * LANES] / mass, step = moved - mean[d];
            scatter = scatter - mass * step * step;
            mean[d] = moved;
        }
    }
    fit.decoder->variance = greater(scatter / (float)((u64)fit.samples * p.width), fit.decoder->floor);
}

// `Mixture::sweep`. With `rows` it adds to `counts`, and with `table` it weighs the components.
INLINE void sweep(const Params &p, Fit fit, const u32 *rows, const float *table, u64 *counts) {
    const u32 samples = fit.samples, live = fit.decoder->live, sums = live * (p.width + 2);
    EACH(n, samples) {
        float *shares = fit.shares + n, evidence = 0.0f;
        const u32 at = rows ? rows[n] * p.rank : 0;
        densities(p, fit, n);
        for (u64 j = 0; j < live; j++) {
            if (table) shares[j * p.capacity] *= table[at + j];
            evidence += shares[j * p.capacity];
        }
        for (u64 j = 0; j < live; j++) {
            float share = shares[j * p.capacity] / evidence;
            shares[j * p.capacity] = share;
            if (rows && fixed(share)) atomicAdd(counts + at + j, (u64)fixed(share));
        }
    }
    __syncthreads();
    EACH(k, sums * LANES) {
        u64 j = k / LANES / (p.width + 2), d = k / LANES % (p.width + 2);
        const float *shares = fit.shares + j * p.capacity;
        const float *x = d < p.width ? fit.points + d * p.capacity : fit.squares + j * p.capacity;
        float sum = 0.0f;
        for (u32 n = k % LANES; n < samples; n += LANES) sum = fmaf(shares[n], d <= p.width ? x[n] : 1.0f, sum);
        fit.sums[k] = sum;
    }
    __syncthreads();
    EACH(k, sums) fit.sums[k * LANES] = total(fit.sums + k * LANES);
    __syncthreads();
    EACH(once, 1) maximise(p, fit);
    __syncthreads();
}

// `Mixture::radius`. The bits of floats that are not negative are in their order.
INLINE float radius(const Params &p, Fit fit) {
    __shared__ u32 widest;
    EACH(once, 1) widest = 0;
    __syncthreads();
    float own = 0.0f;
    EACH(n, fit.samples) {
        float least = LARGEST;
        for (u32 j = 0; j < fit.decoder->live; j++)
            least = lesser(distance(fit.points + n, p.capacity, fit.means + j * p.width, p.width), least);
        own = greater(least, own);
    }
    atomicMax(&widest, __float_as_uint(own));
    __syncthreads();
    const float found = __uint_as_float(widest);
    __syncthreads();
    return found;
}

// `Mixture::merge`, by one thread.
INLINE void merge(const Params &p, Fit fit, float within) {
    u32 kept = 0;
    for (u32 j = 0; j < fit.decoder->live; j++) {
        const float *mean = fit.means + j * p.width;
        u32 k = 0;
        while (k < kept && !(distance(fit.means + k * p.width, 1, mean, p.width) < within)) k++;
        float *other = fit.means + k * p.width;
        for (u32 d = 0; d < p.width; d++) other[d] = k < kept ? 0.5f * (other[d] + mean[d]) : mean[d];
        kept += k == kept;
    }
    fit.decoder->live = kept;
}

// `Vectors::decoder`, for the time `blockIdx.x`. The fresh mixture is in shared memory.
KERNEL decode(Params p) {
    const float FRESH_GAIN = 1.25f, SAME_STATE = 0.6f;
    __shared__ float means[SHARED_MEANS];
    __shared__ Decoder decoder;
    const u32 t = blockIdx.x, anchor_count = has_summary(p) ? (p.rank + LANES - 1) / LANES * LANES : 0;
    Fit fresh = fit_at(p, t, &decoder, means), last = fit_at(p, t, p.decoders + time_part(p, t), means_at(p, t));
    float *anchors = last.points + last.samples;
    EACH(k, anchor_count * p.width) {
        u32 d = k / anchor_count, n = k % anchor_count;
        anchors[(u64)d * p.capacity + n] = last.means[n % last.decoder->live * p.width + d];
    }
    fresh.samples = last.samples += anchor_count;
    __syncthreads();
    seed(p, fresh, below(threefry(key_of(p, FITTING), 0, t).x, fresh.samples));
    sweep(p, fresh, nullptr, nullptr, nullptr);
    bool is_replaced = true;
    float within = 0.0f;
    if (has_summary(p)) {
        sweep(p, last, nullptr, nullptr, nullptr);
        const float fresh_radius = radius(p, fresh), last_radius = radius(p, last);
        is_replaced = FRESH_GAIN * fresh_radius < last_radius;
        within = SAME_STATE * (is_replaced ? fresh_radius : last_radius);
    }
    if (is_replaced) {
        EACH(k, decoder.live * p.width) last.means[k] = means[k];
        EACH(once, 1) *last.decoder = decoder;
    }
    __syncthreads();
    if (!has_summary(p)) return;
    EACH(once, 1) merge(p, last, within);
    __syncthreads();
    EACH(j, p.rank) renamed_at(p, t)[j] = nearest(p, t, anchors + j, p.capacity);
}

// `vectors::label` on top of the renamed summary, for the step `blockIdx.x`.
KERNEL label(Params p) {
    const u32 h = blockIdx.x;
    const u64 part = step_part(p, h);
    if (has_summary(p)) rename_summary(p, h);
    EACH(row, most_rows(p)) {
        const u64 at = part * most_rows(p) + row, *earlier = summary_at(p, h, p.round) + row * (NEXT + p.rank);
        p.visits[at] = (u32)earlier[VISITS];
        p.counted[at] = (u32)earlier[COUNTED];
        p.reward_sums[at] = earlier[REWARDS];
    }
    __syncthreads();
    EACH(n, sample_count(p)) {
        const u32 row = p.sample_rows[part * p.capacity + n] = row_of(p, h, n);
        tally(p, h, row, p.sample_rewards[part * p.capacity + n], is_in_covariance(p, n));
    }
}

// The sweeps of `Vectors::step`, for the step `blockIdx.x`.
KERNEL fit_mixture(Params p) {
    const u32 SWEEPS = 2, h = blockIdx.x, rows = cells_at(p, h) * p.action_count;
    __shared__ float means[SHARED_MEANS];
    __shared__ Decoder decoder;
    const u64 part = step_part(p, h);
    u64 *counts = p.counts + part * most_rows(p) * p.rank;
    float *table = p.features + part * most_rows(p) * p.rank;
    EACH(k, p.rank * p.width) means[k] = means_at(p, h + 1)[k];
    EACH(once, 1) decoder = p.decoders[time_part(p, h + 1)];
    for (u32 done = 0; done < SWEEPS; done++) {
        EACH(k, rows * p.rank) counts[k] = summary_at(p, h, p.round)[k / p.rank * (NEXT + p.rank) + NEXT + k % p.rank] << 23;
        __syncthreads();
        sweep(p, fit_at(p, h + 1, &decoder, means), p.sample_rows + part * p.capacity, done ? table : nullptr, counts);
        laws(counts, rows, p.rank, decoder.live, table);
        __syncthreads();
    }
}
