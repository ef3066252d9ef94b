// Lets clang-tidy read the .cu files as plain C++, because Debian's clang cannot parse a current
// CUDA Toolkit as CUDA. It declares what only nvcc provides. No build includes it.
#pragma clang system_header

#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <math.h>
#include <string.h>

#undef __launch_bounds__
#define __launch_bounds__(...)
#define OPR_LINT_INTRINSIC(type, name) template <typename... Arguments> type name(Arguments...)

OPR_LINT_INTRINSIC(float, __saturatef);
OPR_LINT_INTRINSIC(float, __fdiv_rn);
OPR_LINT_INTRINSIC(unsigned, __float2uint_rn);
OPR_LINT_INTRINSIC(unsigned, __float2uint_rz);
OPR_LINT_INTRINSIC(unsigned, __float_as_uint);
OPR_LINT_INTRINSIC(float, __uint_as_float);
OPR_LINT_INTRINSIC(int, __float_as_int);
OPR_LINT_INTRINSIC(float, __int_as_float);
OPR_LINT_INTRINSIC(float, __fmaf_rd);
OPR_LINT_INTRINSIC(unsigned, __byte_perm);
OPR_LINT_INTRINSIC(void, __syncthreads);
OPR_LINT_INTRINSIC(void, surf3Dwrite);
OPR_LINT_INTRINSIC(void, surf2Dwrite);
OPR_LINT_INTRINSIC(bool, __any_sync);
OPR_LINT_INTRINSIC(bool, __all_sync);
OPR_LINT_INTRINSIC(unsigned, __activemask);
OPR_LINT_INTRINSIC(unsigned, __ballot_sync);
OPR_LINT_INTRINSIC(int, __ffs);
OPR_LINT_INTRINSIC(int, __popc);
OPR_LINT_INTRINSIC(unsigned, atomicInc);
template <typename T> T __shfl_sync(unsigned, T, int);
template <typename T> T __shfl_xor_sync(unsigned, T, int);
float rsqrtf(float);
template <typename T> T __ldg(const T *);
template <typename T> T __ldca(const T *);
template <typename T> T __ldcg(const T *);
template <typename T> unsigned __match_any_sync(unsigned, T);
template <typename T> T __shfl_down_sync(unsigned, T, int);
template <typename T> T atomicAdd(T *, T);
template <typename T> T min(T, T);
template <typename T> T max(T, T);
template <typename T> T atomicOr(T *, T);
template <typename T> T atomicMax(T *, T);
template <typename T> T tex1D(cudaTextureObject_t, float);
template <typename T> T tex2D(cudaTextureObject_t, float, float);
template <typename T> T tex3D(cudaTextureObject_t, float, float, float);
template <typename T> T surf3Dread(cudaSurfaceObject_t, int, int, int);
template <typename... Arguments> cudaError_t cudaLaunchKernelEx(Arguments...);
