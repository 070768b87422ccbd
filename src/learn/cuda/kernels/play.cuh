// The simulators of `world/lock.rs` and `world/tabular.rs`, with a thread for each episode.

// The floats of shared memory for a block's observed vectors.
#define SHARED_COORDINATES 8192

struct Dice {
    Pair key;
    u32 episode;
};

enum Slot { MOVE, ACTION, NOISE };

INLINE Pair roll(Dice dice, u32 t, u32 slot) { return threefry(dice.key, dice.episode, t << 16 | slot); }

struct Lock {
    static const u32 DEAD = 2;
    // This thread's vector, with its coordinates a block apart.
    float *x;
    u32 state;

    __device__ void start(const Params &, Dice dice) { state = roll(dice, 0, MOVE).x >> 31; }

    __device__ void emit(const Params &p, Dice dice, u32 t) {
        const u32 stride = blockDim.x, noisy = p.horizon + 3, pairs = (noisy + 1) / 2;
        for (u32 d = 0; d < p.width; d++) x[d * stride] = 0.0f;
        if (p.memory ? t % 2 == 1 : state != 1 && (t == 0 || t % 2 == 1)) return;
        for (u32 k = 0; k < pairs; k++) normals(roll(dice, t, NOISE + k), 0.1f, x[k * stride], x[(pairs + k) * stride]);
        x[noisy * stride] = 0.0f;
        for (u32 s = 0; s < 3; s++) x[s * stride] += s == state ? 1.0f : 0.0f;
        x[(t > 0 ? t + 2 : 3) * stride] += 1.0f;
        for (u32 half = 1; half < p.width; half *= 2)
            for (u32 k = 0; k < p.width / 2; k++) {
                float *left = x + (2 * k - (k & (half - 1))) * stride, *right = left + half * stride;
                float u = *left, v = *right;
                *left = u + v;
                *right = u - v;
            }
    }

    __device__ u32 symbol(const Params &p, u32 t) { return nearest(p, t, x, blockDim.x); }

    __device__ u32 step(const Params &p, Dice dice, u32 t, u32 action) {
        Pair bits = roll(dice, t + 1, MOVE);
        bool is_alive = state != DEAD, opens = is_alive && action == p.keys[step_part(p, t) * 2 + state];
        state = !opens ? DEAD : p.memory && t % 2 == 0 ? state : bits.x >> 31;
        return fixed(opens ? (t + 1 == p.horizon ? 1.0f : 0.0f) : is_alive && bits.y >> 31 ? 0.1f : 0.0f);
    }

    // Where a transition goes among those of its step. The processor keeps them in the same order.
    __device__ u32 sample(const Params &p, Dice dice, u32 h) {
        return sample_count(p) - p.per_round + dice.episode - (p.faithful ? 2 : 1) * h * p.batch;
    }

    // Copies the observation of time `t` into each kept transition that holds it.
    __device__ void keep_observation(const Params &p, Dice dice, RollIn roll_in, u32 t) {
        for (u32 h = roll_in.kept_start; h < roll_in.kept_end; h++) {
            if (t < window_start(p, h) || t > h + 1) continue;
            float *kept = points_at(p, h, t - window_start(p, h)) + sample(p, dice, h);
            for (u32 d = 0; d < p.width; d++) kept[(u64)d * p.capacity] = x[d * blockDim.x];
        }
    }

    __device__ void keep_step(const Params &p, Dice dice, RollIn roll_in, u32 t, u32 row, u32 reward) {
        for (u32 h = roll_in.kept_start; h < roll_in.kept_end; h++) {
            if (t < window_start(p, h) || t > h) continue;
            actions_at(p, h, t - window_start(p, h))[sample(p, dice, h)] = row % p.action_count;
            if (t == h) p.sample_rewards[step_part(p, h) * p.capacity + sample(p, dice, h)] = reward;
        }
    }
};

struct Model {
    Outcome now;

    __device__ void draw(const Params &p, u32 row, u32 bits) {
        u32 low = p.model_rows[row], high = p.model_rows[row + 1] - 1;
        while (low < high) {
            u32 middle = (low + high) / 2;
            if (p.outcomes[middle].threshold < bits) low = middle + 1;
            else high = middle;
        }
        now = p.outcomes[low];
    }

    __device__ void start(const Params &p, Dice dice) { draw(p, 0, roll(dice, 0, MOVE).x); }
    __device__ void emit(const Params &, Dice, u32) {}
    __device__ u32 symbol(const Params &, u32) { return now.symbol; }

    __device__ u32 step(const Params &p, Dice dice, u32 t, u32 action) {
        ModelStep step = p.model_steps[t];
        float paid = p.paid[step.first_paid + now.symbol * p.action_count + action];
        draw(p, step.first_row + now.state * p.action_count + action, roll(dice, t + 1, MOVE).x);
        return fixed(lesser(greater(fmaf(now.reward + paid, step.discount, p.shift), 0.0f), 1.0f));
    }

    __device__ void keep_observation(const Params &, Dice, RollIn, u32) {}

    __device__ void keep_step(const Params &p, Dice, RollIn roll_in, u32 t, u32 row, u32 reward) {
        if (t < roll_in.kept_start) return;
        tally(p, t, row, reward, roll_in.in_covariance);
        atomicAdd(p.transitions + (step_part(p, t) * most_rows(p) + row) * p.symbols + now.symbol, 1u);
    }
};

// `Porl2::collect`. Before the first round no decoder is live, and every vector has the symbol 0.
template <class World> INLINE void collect(const Params &p, World world) {
    Dice dice = {key_of(p, TRAINING), blockIdx.x * blockDim.x + threadIdx.x};
    if (dice.episode >= p.round_length) return;
    RollIn roll_in = p.roll_ins[dice.episode / p.batch];
    world.start(p, dice);
    for (u32 t = 0, row = 0;; t++) {
        world.emit(p, dice, t);
        world.keep_observation(p, dice, roll_in, t);
        if (t == roll_in.kept_end) return;
        u32 cell = (row * p.symbols + world.symbol(p, t)) % p.cells;
        bool is_uniform = p.round == 0 || (roll_in.uniform_start <= t && t < roll_in.uniform_end);
        u32 action = is_uniform ? below(roll(dice, t, ACTION).x, p.action_count) : choices_at(p, 0, t)[cell];
        row = cell * p.action_count + action;
        world.keep_step(p, dice, roll_in, t, row, world.step(p, dice, t, action));
    }
}

// `Estimate::of`, into the episodes, rewards and successes of the first or the last evaluation.
template <class World> INLINE void evaluate(const Params &p, World world) {
    __shared__ u64 sums[2];
    u64 *first = p.estimates + slot_of(p) * 6, *estimate = p.evaluation ? first + 3 : first;
    if (p.evaluation == 1 && first[2] * 100 < first[0] * 99) return;
    EACH(k, 2) sums[k] = 0;
    __syncthreads();
    Dice dice = {key_of(p, p.evaluation ? LAST_EVALUATION : EVALUATION), blockIdx.x * blockDim.x + threadIdx.x};
    u64 rewards = 0;
    world.start(p, dice);
    for (u32 t = 0, row = 0; t < p.horizon; t++) {
        world.emit(p, dice, t);
        u32 cell = (row * p.symbols + world.symbol(p, t)) % p.cells, action = choices_at(p, 1, t)[cell];
        row = cell * p.action_count + action;
        rewards += world.step(p, dice, t, action);
    }
    if (rewards) atomicAdd(sums, rewards);
    if (rewards >= p.threshold) atomicAdd(sums + 1, (u64)1);
    __syncthreads();
    EACH(k, 3) atomicAdd(estimate + k, k == 0 ? (u64)blockDim.x : sums[k - 1]);
}

KERNEL collect_lock(Params p) {
    __shared__ float vectors[SHARED_COORDINATES];
    collect(p, Lock{vectors + threadIdx.x, 0});
}

KERNEL evaluate_lock(Params p) {
    __shared__ float vectors[SHARED_COORDINATES];
    evaluate(p, Lock{vectors + threadIdx.x, 0});
}

KERNEL collect_model(Params p) { collect(p, Model{}); }
KERNEL evaluate_model(Params p) { evaluate(p, Model{}); }
