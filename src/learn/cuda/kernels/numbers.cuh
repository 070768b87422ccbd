// `lanes.rs` and `random.rs`, for one number at a time.

#define ONE 8388608.0f
#define LN_2 0.693147180559945309f
#define LARGEST 3.40282347e38f

INLINE u32 fixed(float x) { return __float_as_uint(x + 1.0f) - __float_as_uint(1.0f); }
INLINE float greater(float x, float y) { return x > y ? x : y; }
INLINE float lesser(float x, float y) { return x < y ? x : y; }

INLINE float total(const float *lanes) {
    float x[LANES / 2];
    for (u32 i = 0; i < 8; i++) x[i] = lanes[i] + lanes[i + 8];
    for (u32 i = 0; i < 4; i++) x[i] += x[i + 4];
    return (x[0] + x[2]) + (x[1] + x[3]);
}

INLINE float exponential(float x) {
    x = greater(x, -30.0f);
    float rounded = fmaf(x, 1.44269504088896341f, 1.5f * ONE);
    float rest = fmaf(rounded - 1.5f * ONE, -LN_2, x);
    float y = fmaf(fmaf(fmaf(1.0f / 720.0f, rest, 1.0f / 120.0f), rest, 1.0f / 24.0f), rest, 1.0f / 6.0f);
    y = fmaf(fmaf(fmaf(y, rest, 0.5f), rest, 1.0f), rest, 1.0f);
    return __uint_as_float(__float_as_uint(y) + (__float_as_uint(rounded) << 23));
}

INLINE float logarithm(float x) {
    int exponent = (int)(__float_as_uint(x) - __float_as_uint(0.707106781186547524f)) >> 23;
    float near_one = __uint_as_float(__float_as_uint(x) - ((u32)exponent << 23));
    float s = (near_one - 1.0f) / (near_one + 1.0f), q = s * s;
    float y = fmaf(fmaf(fmaf(fmaf(2.0f / 9.0f, q, 2.0f / 7.0f), q, 2.0f / 5.0f), q, 2.0f / 3.0f), q, 2.0f);
    return fmaf((float)exponent, LN_2, s * y);
}

// A key of Threefry, or the bits that it gives.
struct Pair {
    u32 x, y;
};

INLINE Pair threefry(Pair key, u32 first, u32 second) {
    const u32 keys[3] = {key.x, key.y, key.x ^ key.y ^ 0x1BD11BDAu};
    const u32 rotations[8] = {13, 15, 26, 6, 17, 29, 16, 24};
    u32 x = first + keys[0], y = second + keys[1];
#pragma unroll
    for (u32 round = 0; round < 20; round++) {
        x += y;
        y = (y << rotations[round % 8] | y >> (32 - rotations[round % 8])) ^ x;
        if (round % 4 == 3) {
            u32 group = round / 4 + 1;
            x += keys[group % 3];
            y += keys[(group + 1) % 3] + group;
        }
    }
    return {x, y};
}

enum Purpose { TRAINING, FITTING, EVALUATION, LAST_EVALUATION };

INLINE Pair key_of(const Params &p, Purpose purpose) {
    u64 seed = p.seeds[slot_of(p)];
    return threefry({(u32)seed, (u32)(seed >> 32)}, purpose, p.round);
}

INLINE u32 below(u32 bits, u32 n) { return (u32)((u64)bits * n >> 32); }
INLINE float unit(u32 bits) { return (float)((bits >> 8) + 1) * (0.5f / ONE); }

INLINE void normals(Pair bits, float deviation, float &first, float &second) {
    float radius = deviation * sqrtf(-2.0f * logarithm(unit(bits.x)));
    float angle = (float)((int)bits.y >> 8) * (1.57079632679489662f / (2.0f * ONE)), q = angle * angle;
    float cosine = fmaf(fmaf(fmaf(fmaf(1.0f / 40320.0f, q, -1.0f / 720.0f), q, 1.0f / 24.0f), q, -0.5f), q, 1.0f);
    float sine = angle * fmaf(fmaf(fmaf(-1.0f / 5040.0f, q, 1.0f / 120.0f), q, -1.0f / 6.0f), q, 1.0f);
    first = radius * __uint_as_float(__float_as_uint(bits.y & 2 ? sine : cosine) ^ bits.y << 31);
    second = radius * __uint_as_float(__float_as_uint(bits.y & 2 ? cosine : sine) ^ bits.y << 31);
}

// The squared distance from a vector whose coordinates lie `stride` apart.
INLINE float distance(const float *x, u64 stride, const float *mean, u32 width) {
    float sum = 0.0f;
    for (u32 d = 0; d < width; d++) {
        float step = x[d * stride] - mean[d];
        sum = fmaf(step, step, sum);
    }
    return sum;
}

// The symbol of a vector observed at time `t`.
INLINE u32 nearest(const Params &p, u32 t, const float *x, u64 stride) {
    const float *means = means_at(p, t);
    float least = LARGEST;
    u32 symbol = 0, live = p.decoders[time_part(p, t)].live;
    for (u32 j = 0; j < live; j++) {
        float square = distance(x, stride, means + j * p.width, p.width);
        symbol = square < least ? j : symbol;
        least = lesser(square, least);
    }
    return symbol;
}

// `mixture::laws`, by a whole block.
INLINE void laws(const u64 *counts, u32 rows, u32 rank, u32 live, float *table) {
    const float PRIOR = 0.01f;
    EACH(row, rows) {
        u64 all = 0;
        for (u32 j = 0; j < rank; j++) all += counts[row * rank + j];
        float sum = (float)all / ONE + PRIOR;
        for (u32 j = 0; j < rank; j++)
            table[row * rank + j] = j < live ? ((float)counts[row * rank + j] / ONE + PRIOR / (float)live) / sum : 0.0f;
    }
}
