// `symbols::factor`, with a block for each seed and step.

KERNEL factor(Params p) {
    const u32 SWEEPS = 30, h = blockIdx.x, rows = cells_at(p, h) * p.action_count;
    const u64 part = step_part(p, h);
    const u32 *transitions = p.transitions + part * most_rows(p) * p.symbols;
    u64 *by_row = p.counts + part * most_rows(p) * p.rank;
    float *features = p.features + part * most_rows(p) * p.rank;
    if (p.rank == p.symbols) {
        EACH(k, rows * p.rank) by_row[k] = (u64)transitions[k] << 23;
        __syncthreads();
        laws(by_row, rows, p.rank, p.rank, features);
        return;
    }
    u64 *by_symbol = p.symbol_counts + part * p.rank * p.symbols;
    float *emissions = p.emissions + part * p.rank * p.symbols;
    const Pair key = threefry(key_of(p, FITTING), 0, h);
    EACH(k, p.rank * p.symbols) {
        by_symbol[k] = fixed(k % p.symbols % p.rank == k / p.symbols ? 1.0f : 0.25f * unit(threefry(key, k, 0).x));
    }
    EACH(k, rows * p.rank) features[k] = 1.0f / (float)p.rank;
    __syncthreads();
    laws(by_symbol, p.rank, p.symbols, p.symbols, emissions);
    for (u32 sweep = 0; sweep < SWEEPS; sweep++) {
        __syncthreads();
        EACH(k, rows * p.rank) by_row[k] = 0;
        EACH(k, p.rank * p.symbols) by_symbol[k] = 0;
        __syncthreads();
        EACH(k, rows * p.symbols) {
            if (transitions[k] == 0) continue;
            const u32 first = k / p.symbols * p.rank, o = k % p.symbols;
            float chance = 0.0f;
            for (u32 j = 0; j < p.rank; j++) chance += features[first + j] * emissions[j * p.symbols + o];
            for (u32 j = 0; j < p.rank; j++) {
                u64 share = (u64)transitions[k] * fixed(features[first + j] * emissions[j * p.symbols + o] / chance);
                atomicAdd(by_row + first + j, share);
                atomicAdd(by_symbol + j * p.symbols + o, share);
            }
        }
        __syncthreads();
        laws(by_row, rows, p.rank, p.rank, features);
        laws(by_symbol, p.rank, p.symbols, p.symbols, emissions);
    }
}
