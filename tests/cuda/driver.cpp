// A stand-in for libcuda.so that runs the kernels' source on the processor, so that the real binary,
// cudarc included, can be tested without a GPU.
//
// It is as unkind as the driver's documentation allows: work waits in the stream until the host
// synchronises, fresh memory holds rubbish, and a kernel's failure surfaces late and stays.
//
//   EMULATE_REVERSED=1    threads and blocks run from the last to the first
//   EMULATE_MEMORY=N      the device has N bytes, and EMULATE_FREE=N makes it claim another number
//   EMULATE_FAULT=N       the N-th launch fails
//   EMULATE_WRONG=1       kernels compute with another bonus weight
//   EMULATE_NO_DEVICE=1   there is a driver, but no device

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <ucontext.h>
#include <vector>

#include "emulation.h"
#include "all.cu"

enum Status { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, NO_DEVICE = 100, INVALID_CONTEXT = 201, NOT_FOUND = 500, LAUNCH_FAILED = 719 };

typedef void (*Kernel)(Params);

#define NAMED(kernel) {#kernel, kernel}
static const std::map<std::string, Kernel> KERNELS = {
    NAMED(collect_lock), NAMED(collect_model), NAMED(decode), NAMED(label), NAMED(fit_mixture),
    NAMED(stratify), NAMED(train_network), NAMED(tabulate_network), NAMED(factor), NAMED(bonus),
    NAMED(summarise), NAMED(plan), NAMED(evaluate_lock), NAMED(evaluate_model),
};

static size_t setting(const char *name, size_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, nullptr, 10) : usual;
}

[[noreturn]] static void fail(const std::string &why) {
    fprintf(stderr, "emulator: %s\n", why.c_str());
    abort();
}

struct Fiber {
    ucontext_t context;
    // The barrier that it waits at; no file once it has ended.
    const char *file;
    int line;
    alignas(16) char stack[32 << 10];
};

static Fiber *const fibers = new Fiber[THREADS];
static ucontext_t scheduler;
static std::function<void()> thread_body;

static void barrier(const char *file, int line) {
    Fiber &own = fibers[threadIdx.x];
    own.file = file;
    own.line = line;
    swapcontext(&own.context, &scheduler);
}

static void run_block(bool reversed) {
    for (unsigned t = 0; t < blockDim.x; t++) {
        ucontext_t &context = fibers[t].context;
        getcontext(&context);
        context.uc_stack = {fibers[t].stack, 0, sizeof fibers[t].stack};
        context.uc_link = &scheduler;
        makecontext(&context, [] { thread_body(), fibers[threadIdx.x].file = nullptr; }, 0);
    }
    do {
        for (unsigned t = 0; t < blockDim.x; t++) {
            threadIdx.x = reversed ? blockDim.x - 1 - t : t;
            swapcontext(&scheduler, &fibers[threadIdx.x].context);
        }
        for (unsigned t = 1; t < blockDim.x; t++)
            if (fibers[t].file != fibers[0].file || (fibers[0].file && fibers[t].line != fibers[0].line))
                fail("the threads of a block part ways at a barrier");
    } while (fibers[0].file);
}

static char context_handle;
static thread_local void *current;
static std::string ptx;
static std::map<char *, size_t> allocations;
static size_t used, launches;
static std::vector<std::function<void()>> stream;
static Status fault;

static Status ready() { return current ? fault : INVALID_CONTEXT; }

static Status later(std::function<void()> work) {
    if (ready() == SUCCESS) stream.push_back(work);
    return ready();
}

static char *within(u64 address, size_t bytes) {
    auto after = allocations.upper_bound((char *)address);
    if (after == allocations.begin() || (--after, (char *)address + bytes > after->first + after->second))
        fail("an address is outside every allocation");
    return (char *)address;
}

#define API extern "C" __attribute__((visibility("default"))) Status

API cuInit(unsigned) { return setting("EMULATE_NO_DEVICE", 0) ? NO_DEVICE : SUCCESS; }
API cuDeviceGet(int *device, int) { return *device = 0, SUCCESS; }
// cudarc asks only whether memory can be allocated in the order of a stream.
API cuDeviceGetAttribute(int *value, int, int) { return *value = 1, SUCCESS; }
API cuDeviceGetName(char *name, int length, int) { return snprintf(name, length, "an emulator, not a GPU"), SUCCESS; }
API cuDevicePrimaryCtxRetain(void **context, int) { return *context = &context_handle, SUCCESS; }
API cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }
API cuCtxGetCurrent(void **context) { return *context = current, SUCCESS; }
API cuCtxSetCurrent(void *context) { return current = context, SUCCESS; }
API cuModuleLoadData(void **module, const char *text) { return ptx = text, *module = &ptx, ready(); }
API cuModuleUnload(void *) { return ready(); }

API cuGetErrorString(Status status, const char **text) {
    *text = status == OUT_OF_MEMORY ? "out of memory" : status == NO_DEVICE ? "no device" : "the call failed";
    return SUCCESS;
}

API cuModuleGetFunction(Kernel *function, void *, const char *name) {
    std::string entry = name, signature = ".entry " + entry + "(\n\t.param .align 8 .b8 " + entry + "_param_0[";
    if (!KERNELS.count(name) || ptx.find(signature + std::to_string(sizeof(Params)) + "]\n)") == ptx.npos) return NOT_FOUND;
    return *function = KERNELS.at(name), ready();
}

API cuStreamSynchronize(void *) {
    for (auto &work : stream)
        if (ready() == SUCCESS) work();
    stream.clear();
    return ready();
}

API cuMemGetInfo_v2(size_t *free, size_t *total) {
    *total = setting("EMULATE_MEMORY", 1 << 30);
    return *free = setting("EMULATE_FREE", *total - used), ready();
}

API cuMemAllocAsync(u64 *address, size_t bytes, void *) {
    if (ready() != SUCCESS) return ready();
    if (bytes == 0) return INVALID_VALUE;
    if (used + bytes > setting("EMULATE_MEMORY", 1 << 30)) return OUT_OF_MEMORY;
    char *memory = (char *)memset(malloc(bytes), 0xA5, bytes);
    used += allocations[memory] = bytes;
    return *address = (u64)memory, SUCCESS;
}

// Later allocations of the stream can use the memory at once.
API cuMemFreeAsync(u64 address, void *) {
    used -= allocations.at((char *)address);
    return later([=] { allocations.erase((char *)address), free((char *)address); });
}

API cuMemsetD8Async(u64 to, unsigned char byte, size_t bytes, void *) {
    return later([=] { memset(within(to, bytes), byte, bytes); });
}

API cuMemcpyHtoDAsync_v2(u64 to, const void *from, size_t bytes, void *) {
    return later([=] { memcpy(within(to, bytes), from, bytes); });
}

API cuMemcpyDtoHAsync_v2(void *to, u64 from, size_t bytes, void *) {
    return later([=] { memcpy(to, within(from, bytes), bytes); });
}

API cuLaunchKernel(Kernel kernel, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned threads_y,
                   unsigned threads_z, unsigned shared_bytes, void *, void **arguments, void **extra) {
    bool fits = x >= 1 && x <= 0x7FFFFFFF && y >= 1 && y <= 65535 && threads >= 1 && threads <= THREADS;
    if (!fits || z != 1 || threads_y != 1 || threads_z != 1 || shared_bytes || extra) return INVALID_VALUE;
    Params params = *(Params *)arguments[0];
    params.bonus += setting("EMULATE_WRONG", 0);
    bool is_faulty = ++launches == setting("EMULATE_FAULT", 0), reversed = setting("EMULATE_REVERSED", 0);
    return later([=] {
        if (is_faulty) return (void)(fault = LAUNCH_FAILED);
        for (const u64 *pointer = (const u64 *)&params; pointer < &params.threshold; pointer++)
            if (!allocations.count((char *)*pointer)) fail("a kernel is given a buffer that is not allocated");
        thread_body = [&] { kernel(params); };
        blockDim = {threads, 1};
        for (u64 k = 0, blocks = (u64)x * y; k < blocks; k++) {
            u64 block = reversed ? blocks - 1 - k : k;
            blockIdx = {unsigned(block % x), unsigned(block / x)};
            run_block(reversed);
        }
    });
}
