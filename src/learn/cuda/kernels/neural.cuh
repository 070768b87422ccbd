// `porl2/neural.rs`, with a block for each seed, step and restart.

#define RESTARTS 2
#define TRAINING_STEPS 120
#define MINIBATCH 256
#define DECAY 0.1f

// The sizes of a step's network, and its scratch space. Every array has its hidden units innermost.
struct Network {
    u32 places, inputs, live, encoder_size, size;
    float *weights, *means, *squares, *moves;
    // For each sample of a minibatch.
    float *of_logits, *pull, *by_unit, *picked_inputs;
};

INLINE Network network_at(const Params &p, u32 h, u32 restart) {
    Network net;
    net.places = places_at(p, h);
    net.inputs = p.width + 1;
    net.live = p.decoders[time_part(p, h + 1)].live;
    net.encoder_size = (net.places + (net.places - 1) * p.action_count) * net.inputs;
    net.size = net.encoder_size + p.action_count * net.live;
    net.weights = p.networks + (step_part(p, h) * RESTARTS + restart) * p.network_size;
    net.means = net.weights + net.size * LANES;
    net.squares = net.means + net.size * LANES;
    net.moves = net.squares + net.size * LANES;
    net.of_logits = net.moves + p.action_count * net.live * LANES;
    net.pull = net.of_logits + MINIBATCH * LANES;
    net.by_unit = net.pull + MINIBATCH * LANES;
    net.picked_inputs = net.by_unit + MINIBATCH * LANES;
    return net;
}

// A step's strata: their number, the start and length of each, and then the samples in order.
INLINE u32 *strata_at(const Params &p, u32 h) { return p.strata + step_part(p, h) * (1 + 2 * p.rank + p.capacity); }

// `neural::scale` for each place of a step's window, into shared memory.
INLINE void find_scales(const Params &p, u32 h, float *scales) {
    EACH(place, places_at(p, h)) {
        u32 t = window_start(p, h) + place;
        Decoder decoder = p.decoders[time_part(p, t)];
        float longest = decoder.variance;
        for (u32 j = 0; j < decoder.live; j++) {
            const float *mean = means_at(p, t) + j * p.width;
            float square = 0.0f;
            for (u32 d = 0; d < p.width; d++) square = square + mean[d] * mean[d];
            longest = greater(longest, square);
        }
        scales[place] = 1.0f / sqrtf(longest);
    }
    __syncthreads();
}

// `Layout::encode`, of the window whose inputs and actions two functions give.
template <class Input, class Action>
INLINE void encode(const Params &p, const Network &net, Input input, Action action, float *hidden) {
    float top = -LARGEST;
    for (u32 i = 0; i < LANES; i++) hidden[i] = 0.0f;
    for (u32 k = 0; k < 2 * net.places - 1; k++) {
        u32 place = k / 2, slot = k % 2 == 0 ? place : net.places + place * p.action_count + action(place);
        float sum[LANES] = {};
        for (u32 d = 0; d < net.inputs; d++) {
            const float x = input(place, d), *weight = net.weights + (slot * net.inputs + d) * LANES;
            for (u32 i = 0; i < LANES; i++) sum[i] = fmaf(x, weight[i], sum[i]);
        }
        for (u32 i = 0; i < LANES; i++) hidden[i] += sum[i];
    }
    for (u32 i = 0; i < LANES; i++) top = greater(top, hidden[i]);
    for (u32 i = 0; i < LANES; i++) hidden[i] = exponential(hidden[i] - top);
    float all = total(hidden);
    for (u32 i = 0; i < LANES; i++) hidden[i] /= all;
}

INLINE float lane_dot(const float *x, const float *y) {
    float products[LANES];
    for (u32 i = 0; i < LANES; i++) products[i] = x[i] * y[i];
    return total(products);
}

// `Layout::moves`.
INLINE void find_moves(const Params &p, const Network &net) {
    EACH(k, p.action_count * LANES) {
        u32 first = k / LANES * net.live * LANES + k % LANES;
        const float *logits = net.weights + net.encoder_size * LANES + first;
        float *law = net.moves + first, top = -LARGEST, sum = 0.0f;
        for (u32 j = 0; j < net.live; j++) top = greater(logits[j * LANES], top);
        for (u32 j = 0; j < net.live; j++) sum += law[j * LANES] = exponential(logits[j * LANES] - top);
        for (u32 j = 0; j < net.live; j++) law[j * LANES] /= sum;
    }
    __syncthreads();
}

INLINE float density_of(const Params &p, u32 h, u32 j, u32 n) {
    return p.shares[(time_part(p, h + 1) * p.rank + j) * p.capacity + n];
}

INLINE float input_of(const Params &p, u32 h, const float *scales, u32 n, u32 place, u32 d) {
    return d < p.width ? points_at(p, h, place)[(u64)d * p.capacity + n] * scales[place] : 1.0f;
}

// `Data::forward`. It gives the density.
template <class Input>
INLINE float forward(const Params &p, const Network &net, u32 h, u32 n, Input input, float *hidden, float *by_unit) {
    encode(p, net, input, [&](u32 place) { return actions_at(p, h, place)[n]; }, hidden);
    const float *moves = net.moves + actions_at(p, h, net.places - 1)[n] * net.live * LANES;
    for (u32 i = 0; i < LANES; i++) by_unit[i] = 0.0f;
    for (u32 j = 0; j < net.live; j++) {
        float density = density_of(p, h, j, n);
        for (u32 i = 0; i < LANES; i++) by_unit[i] = fmaf(density, moves[j * LANES + i], by_unit[i]);
    }
    return lane_dot(hidden, by_unit);
}

// The densities and the strata of `Data::new`, for the step `blockIdx.x`.
KERNEL stratify(Params p) {
    __shared__ u32 sizes[MOST_RANK], starts[MOST_RANK];
    const u32 h = blockIdx.x, samples = sample_count(p);
    Fit fit = fit_at(p, h + 1, p.decoders + time_part(p, h + 1), means_at(p, h + 1));
    // The rows were only for the tally, so the next symbols can take their place.
    u32 *symbols = p.sample_rows + step_part(p, h) * p.capacity, *strata = strata_at(p, h);
    EACH(j, p.rank) sizes[j] = 0;
    __syncthreads();
    EACH(n, samples) {
        densities(p, fit, n);
        symbols[n] = nearest(p, h + 1, fit.points + n, p.capacity);
        atomicAdd(sizes + symbols[n], 1u);
    }
    __syncthreads();
    EACH(once, 1) {
        u32 count = 0;
        for (u32 j = 0, start = 1 + 2 * p.rank; j < p.rank; start += sizes[j++]) {
            starts[j] = start;
            if (sizes[j] == 0) continue;
            strata[1 + 2 * count] = start;
            strata[2 + 2 * count++] = sizes[j];
        }
        strata[0] = count;
    }
    __syncthreads();
    EACH(j, p.rank) {
        for (u32 n = 0, at = starts[j]; n < samples; n++)
            if (symbols[n] == j) strata[at++] = n;
    }
}

// The part of `Data::add_gradient` that belongs to one sample of the minibatch. It gives the sample.
INLINE u32 backward(const Params &p, const Network &net, u32 h, const float *scales, u32 m, u32 bits) {
    const u32 *strata = strata_at(p, h), *stratum = strata + 1 + 2 * (m % strata[0]);
    const u32 n = strata[stratum[0] + below(bits, stratum[1])];
    float *inputs = net.picked_inputs + m, hidden[LANES], by_unit[LANES];
    for (u32 k = 0; k < net.places * net.inputs; k++)
        inputs[k * MINIBATCH] = input_of(p, h, scales, n, k / net.inputs, k % net.inputs);
    auto input = [&](u32 place, u32 d) { return inputs[(place * net.inputs + d) * MINIBATCH]; };
    float density = forward(p, net, h, n, input, hidden, by_unit);
    float weight = (float)((u64)strata[0] * stratum[1]) / (float)sample_count(p);
    for (u32 i = 0; i < LANES; i++) {
        float pull = weight / density * hidden[i];
        net.pull[m * LANES + i] = pull;
        net.by_unit[m * LANES + i] = by_unit[i];
        net.of_logits[m * LANES + i] = pull * (by_unit[i] - density);
    }
    return n;
}

// The gradient of weight `k` of hidden unit `i`, summed over the minibatch in order.
INLINE float gradient(const Params &p, const Network &net, u32 h, const u32 *picks, u32 k, u32 i) {
    if (k >= net.encoder_size) {
        const u32 move = k - net.encoder_size, *actions = actions_at(p, h, net.places - 1);
        float chance = net.moves[move * LANES + i], sum = 0.0f;
        for (u32 m = 0; m < MINIBATCH; m++) {
            if (actions[picks[m]] != move / net.live) continue;
            float own = density_of(p, h, move % net.live, picks[m]);
            sum = fmaf(net.pull[m * LANES + i] * chance, own - net.by_unit[m * LANES + i], sum);
        }
        return sum;
    }
    const u32 slot = k / net.inputs, place = slot < net.places ? slot : (slot - net.places) / p.action_count;
    const u32 action = (slot - net.places) % p.action_count, *actions = actions_at(p, h, place);
    const float *inputs = net.picked_inputs + (place * net.inputs + k % net.inputs) * MINIBATCH;
    float sum = -(DECAY * (float)MINIBATCH / (float)sample_count(p)) * net.weights[k * LANES + i];
    for (u32 m = 0; m < MINIBATCH; m++)
        if (slot < net.places || actions[picks[m]] == action) sum = fmaf(inputs[m], net.of_logits[m * LANES + i], sum);
    return sum;
}

// `Data::train` and `Data::score`. `blockIdx.x` counts the restarts within the steps.
KERNEL train_network(Params p) {
    __shared__ float scales[MOST_RANK];
    __shared__ u32 picks[MINIBATCH];
    __shared__ u64 score;
    const u32 h = blockIdx.x / RESTARTS, restart = blockIdx.x % RESTARTS;
    const Network net = network_at(p, h, restart);
    const Pair key = threefry(threefry(key_of(p, FITTING), 1, h), restart, 0);
    const u32 half = (net.size + 1) / 2;
    EACH(w, net.size * LANES) {
        float first, second;
        normals(threefry(key, w % LANES, TRAINING_STEPS + w / LANES % half), 0.1f, first, second);
        net.weights[w] = w / LANES < half ? first : second;
        net.means[w] = net.squares[w] = 0.0f;
    }
    EACH(once, 1) score = 0;
    find_scales(p, h, scales);
    float mean_left = 1.0f, square_left = 1.0f;
    for (u32 step = 0; step < TRAINING_STEPS; step++) {
        find_moves(p, net);
        EACH(m, MINIBATCH) picks[m] = backward(p, net, h, scales, m, threefry(key, m, step).x);
        __syncthreads();
        mean_left *= 1.0f - 0.1f;
        square_left *= 1.0f - 0.001f;
        EACH(w, net.size * LANES) {
            float g = gradient(p, net, h, picks, w / LANES, w % LANES);
            float mean = net.means[w] += 0.1f * (g - net.means[w]);
            float square = net.squares[w] += 0.001f * (g * g - net.squares[w]);
            net.weights[w] += 0.1f / (1.0f - mean_left) * mean / (sqrtf(square / (1.0f - square_left)) + 1e-5f);
        }
        __syncthreads();
    }
    find_moves(p, net);
    i64 own = 0;
    EACH(n, sample_count(p)) {
        float hidden[LANES], by_unit[LANES];
        auto input = [&](u32 place, u32 d) { return input_of(p, h, scales, n, place, d); };
        own += (i64)(logarithm(forward(p, net, h, n, input, hidden, by_unit)) * ONE);
    }
    EACH(w, net.encoder_size * LANES) own -= (i64)(0.5f * DECAY * net.weights[w] * net.weights[w] * ONE);
    atomicAdd(&score, (u64)own);
    __syncthreads();
    EACH(once, 1) p.scores[step_part(p, h) * RESTARTS + restart] = (i64)score;
}

// The table at the end of `neural::fit`, for the step `blockIdx.x`.
KERNEL tabulate_network(Params p) {
    __shared__ float scales[MOST_RANK];
    const u32 h = blockIdx.x;
    const i64 *scores = p.scores + step_part(p, h) * RESTARTS;
    u32 best = 0;
    for (u32 restart = 1; restart < RESTARTS; restart++) best = scores[restart] > scores[best] ? restart : best;
    const Network net = network_at(p, h, best);
    find_scales(p, h, scales);
    EACH(cell, cells_at(p, h)) {
        // The part of the cell that ends with the symbol of a place.
        auto head = [&](u32 place) {
            u32 rest = cell;
            for (u32 later = place + 1; later < net.places; later++) rest /= p.rank * p.action_count;
            return rest;
        };
        auto input = [&](u32 place, u32 d) {
            u32 t = window_start(p, h) + place, live = p.decoders[time_part(p, t)].live, j = head(place) % p.rank;
            return d < p.width ? means_at(p, t)[(j < live ? j : live - 1) * p.width + d] * scales[place] : 1.0f;
        };
        float hidden[LANES];
        encode(p, net, input, [&](u32 place) { return head(place + 1) / p.rank % p.action_count; }, hidden);
        float *table = p.features + (step_part(p, h) * p.cells + cell) * p.action_count * p.rank;
        for (u32 a = 0; a < p.action_count; a++)
            for (u32 j = 0; j < p.rank; j++)
                table[a * p.rank + j] = j < net.live ? lane_dot(hidden, net.moves + (a * net.live + j) * LANES) : 0.0f;
    }
}
