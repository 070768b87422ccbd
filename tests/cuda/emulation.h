// What the kernels use of CUDA C++, on the processor. A thread is a fiber that runs until its next
// barrier, and one block runs at a time.

#include <cmath>
#include <cstring>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static
#define __syncthreads() barrier(__FILE__, __LINE__)

struct Index {
    unsigned x, y;
};

static Index threadIdx, blockIdx, blockDim;

static void barrier(const char *file, int line);

template <class T> static T atomicAdd(T *sum, T x) {
    T old = *sum;
    *sum += x;
    return old;
}

template <class T> static T atomicMax(T *greatest, T x) {
    T old = *greatest;
    *greatest = x > old ? x : old;
    return old;
}

static unsigned __float_as_uint(float x) {
    unsigned bits;
    std::memcpy(&bits, &x, sizeof bits);
    return bits;
}

static float __uint_as_float(unsigned bits) {
    float x;
    std::memcpy(&x, &bits, sizeof x);
    return x;
}
