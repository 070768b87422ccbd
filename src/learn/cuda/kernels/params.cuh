// The one argument of every kernel, as in `params.rs`, and where things lie in its buffers.

typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#define THREADS 256
#define LANES 16
#define MOST_RANK 32
#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#define INLINE static __device__ __forceinline__
// The threads of a block share a loop.
#define EACH(i, n) for (u32 i = threadIdx.x; i < (n); i += blockDim.x)

struct RollIn {
    u32 uniform_start, uniform_end, kept_start, kept_end, in_covariance;
};

struct Outcome {
    u32 threshold, state, symbol;
    float reward;
};

struct ModelStep {
    u32 first_row, first_paid;
    float discount;
};

struct Decoder {
    u32 live;
    float variance, floor;
};

struct Params {
    const u32 *active;
    const RollIn *roll_ins;
    const ModelStep *model_steps;
    const u32 *model_rows;
    const Outcome *outcomes;
    const float *paid;

    // The others hold one part for each seed's slot, and most of them one for each step within it.
    const u64 *seeds;
    const u32 *keys;
    float *vectors;
    u32 *actions, *sample_rewards, *sample_rows;
    Decoder *decoders;
    float *means, *shares, *squares, *sums;
    u32 *renamed;
    u64 *summaries;
    u32 *visits, *counted;
    u64 *reward_sums;
    u32 *transitions;
    u64 *counts, *symbol_counts;
    float *features, *emissions, *rewards, *bonuses, *values;
    u32 *choices;
    u64 *estimates;
    u32 *strata;
    float *networks;
    i64 *scores;

    u64 threshold;
    u32 horizon, action_count, width, symbols, rank, window;
    // Of the last step, which has the most.
    u32 cells;
    u32 batch, round_length, faithful, answers_with_bonus, memory;
    // Transitions of a step: in a round, and in all that the buffers hold, with the anchors.
    u32 per_round, capacity;
    u32 round, network_size;
    float bonus, shift;
    // 0 for the first evaluation, 1 for a last one where the first was solved, 2 for a last one everywhere.
    u32 evaluation;
    // The latest rounds whose vectors are in a fit.
    u32 held_rounds;
};

// The grid's second coordinate counts the seeds that are still learning.
INLINE u64 slot_of(const Params &p) { return p.active[blockIdx.y]; }

// The part of a buffer with one for each step, and of one with one for each observation.
INLINE u64 step_part(const Params &p, u32 h) { return slot_of(p) * p.horizon + h; }
INLINE u64 time_part(const Params &p, u32 t) { return slot_of(p) * (p.horizon + 1) + t; }

INLINE u32 most_rows(const Params &p) { return p.cells * p.action_count; }
INLINE bool has_summary(const Params &p) { return p.round >= p.held_rounds; }
INLINE u32 sample_count(const Params &p) { return (has_summary(p) ? p.held_rounds : p.round + 1) * p.per_round; }
INLINE u32 window_start(const Params &p, u32 h) { return h + 1 > p.window ? h + 1 - p.window : 0; }
INLINE u32 places_at(const Params &p, u32 h) { return h + 1 - window_start(p, h); }

INLINE u32 cells_at(const Params &p, u32 h) {
    u32 cells = p.symbols;
    for (u32 place = 1; place < places_at(p, h); place++) cells *= p.symbols * p.action_count;
    return cells;
}

// The observations at a place in the windows of a step: `capacity` samples for each coordinate.
INLINE float *points_at(const Params &p, u32 h, u32 place) {
    return p.vectors + (step_part(p, h) * (p.window + 1) + place) * p.width * p.capacity;
}

INLINE u32 *actions_at(const Params &p, u32 h, u32 place) {
    return p.actions + (step_part(p, h) * p.window + place) * p.capacity;
}

INLINE float *means_at(const Params &p, u32 t) { return p.means + time_part(p, t) * p.rank * p.width; }

// Policy 0 is the optimistic one, and 1 the greedy one.
INLINE u32 *choices_at(const Params &p, u32 policy, u32 h) {
    return p.choices + ((slot_of(p) * 2 + policy) * p.horizon + h) * p.cells;
}

INLINE void tally(const Params &p, u32 h, u32 row, u32 reward, bool in_covariance) {
    u64 at = step_part(p, h) * most_rows(p) + row;
    atomicAdd(p.visits + at, 1u);
    if (in_covariance) atomicAdd(p.counted + at, 1u);
    if (reward) atomicAdd(p.reward_sums + at, (u64)reward);
}
