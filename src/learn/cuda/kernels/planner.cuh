// `porl2/planner.rs`.

// `StepModel::bonuses` and `Tally::mean_rewards`, for the step `blockIdx.x`.
KERNEL bonus(Params p) {
    __shared__ double matrix[MOST_RANK * MOST_RANK];
    const u32 h = blockIdx.x, d = p.rank, rows = cells_at(p, h) * p.action_count;
    const u64 first = step_part(p, h) * most_rows(p);
    const float *features = p.features + first * d;
    EACH(k, d * d) {
        double entry = k / d == k % d ? 1.0 : 0.0;
        // A row that was never counted adds an exact zero.
        for (u32 row = 0; row < rows; row++)
            entry += (double)p.counted[first + row] * (double)features[row * d + k / d] * (double)features[row * d + k % d];
        matrix[k] = entry;
    }
    __syncthreads();
    for (u32 k = 0; k < d; k++) {
        EACH(once, 1) {
            double pivot = matrix[k * d + k];
            matrix[k * d + k] = 1.0;
            for (u32 j = 0; j < d; j++) matrix[k * d + j] /= pivot;
        }
        __syncthreads();
        EACH(i, d) {
            if (i == k) continue;
            double factor = matrix[i * d + k];
            matrix[i * d + k] = 0.0;
            for (u32 j = 0; j < d; j++) matrix[i * d + j] -= factor * matrix[k * d + j];
        }
        __syncthreads();
    }
    EACH(row, rows) {
        const float *phi = features + row * d;
        double square = 0.0;
        for (u32 i = 0; i < d; i++) {
            double sum = 0.0;
            for (u32 j = 0; j < d; j++) sum += matrix[i * d + j] * (double)phi[j];
            square += sum * (double)phi[i];
        }
        u32 visits = p.visits[first + row];
        p.bonuses[first + row] = lesser(p.bonus * sqrtf(fabsf((float)square)), 2.0f);
        p.rewards[first + row] = (float)p.reward_sums[first + row] / ONE / (float)(visits ? visits : 1);
    }
}

INLINE float dot(const float *x, const float *y, u32 length) {
    float sum = 0.0f;
    for (u32 i = 0; i < length; i++) sum += x[i] * y[i];
    return sum;
}

// `planner::plan`, for the policy `blockIdx.x`.
KERNEL plan(Params p) {
    const bool is_optimistic = blockIdx.x == 0 || p.answers_with_bonus;
    float *values = p.values + (slot_of(p) * 2 + blockIdx.x) * 2 * p.cells, *ahead = values + p.cells;
    for (u32 h = p.horizon; h-- > 0;) {
        const u64 part = step_part(p, h), first = part * most_rows(p);
        const u32 stems = h + 1 < p.horizon ? cells_at(p, h + 1) / p.symbols : 0;
        EACH(k, stems * p.rank) {
            if (p.rank == p.symbols) ahead[k] = values[k];
            else ahead[k] = dot(p.emissions + (part * p.rank + k % p.rank) * p.symbols, values + k / p.rank * p.symbols, p.symbols);
        }
        __syncthreads();
        EACH(cell, cells_at(p, h)) {
            float best = 0.0f;
            u32 choice = 0;
            for (u32 a = 0, row = cell * p.action_count; a < p.action_count; a++, row++) {
                float future = stems ? dot(p.features + (first + row) * p.rank, ahead + row % stems * p.rank, p.rank) : 0.0f;
                float worth = p.rewards[first + row] + (is_optimistic ? p.bonuses[first + row] : 0.0f) + future;
                if (a == 0 || worth > best) best = worth, choice = a;
            }
            values[cell] = best;
            choices_at(p, blockIdx.x, h)[cell] = choice;
        }
        __syncthreads();
    }
}
