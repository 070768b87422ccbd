// The kernels of PORL². Each repeats the arithmetic of a Rust function operation for operation, with
// sums in the same order or in integers, so that both back ends give the same bits.
//
// NVRTC has no system headers. After a change here, `compile.py` renews `all.ptx`.

#include "params.cuh"
#include "numbers.cuh"
#include "play.cuh"
#include "summary.cuh"
#include "mixture.cuh"
#include "neural.cuh"
#include "symbols.cuh"
#include "planner.cuh"
