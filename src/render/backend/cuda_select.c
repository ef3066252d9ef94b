#include "render/backend/cuda_select.h"

#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_check.h"

#include <stdatomic.h>
#include <unistd.h>

static _Atomic pid_t started_in; // the process that first found a GPU

bool opr_cuda_is_inherited(void)
{
    const pid_t first = atomic_load(&started_in);
    return first && first != getpid();
}

opr_status opr_cuda_refuse_inherited(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "CUDA does not work in a process that was forked after it had started; fork "
                    "earlier, spawn a new program, or use the CPU back end");
}

static opr_status count_devices(int *count, opr_error *err)
{
    if (opr_cuda_is_inherited())
        return opr_cuda_refuse_inherited(err);
    const cudaError_t result = cudaGetDeviceCount(count);
    opr_cuda_ignore(result);
    if (result == cudaSuccess && *count > 0) {
        atomic_store(&started_in, getpid());
        return OPR_OK;
    }
    if (result == cudaErrorInitializationError) // the host had started it itself
        return opr_cuda_refuse_inherited(err);
    int driver = 0;
    opr_cuda_ignore(cudaDriverGetVersion(&driver));
    if (driver == 0)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "no NVIDIA driver is installed");
    if (result == cudaErrorInsufficientDriver)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the NVIDIA driver supports CUDA %d.%d and this build needs %d; update the "
                        "driver, or build with an older toolkit",
                        driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "CUDA finds no GPU (%s); check nvidia-smi and CUDA_VISIBLE_DEVICES",
                    cudaGetErrorString(result == cudaSuccess ? cudaErrorNoDevice : result));
}

static opr_status try_device(int ordinal, opr_device *device, opr_error *err)
{
    struct cudaDeviceProp properties;
    OPR_TRY(opr_cuda_check(cudaGetDeviceProperties(&properties, ordinal), "find the GPU", err));
    if (properties.major * 10 + properties.minor < 75)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s has compute capability %d.%d; 7.5 (Turing) or newer is needed",
                        properties.name, properties.major, properties.minor);
    OPR_TRY(opr_cuda_check(cudaSetDevice(ordinal), "open the GPU", err));
    const cudaError_t result = opr_cuda_check_kernels();
    opr_cuda_ignore(result);
    if (result != cudaSuccess)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s cannot run this build's kernels (%s); build with "
                        "-DCMAKE_CUDA_ARCHITECTURES=%d%d",
                        properties.name, cudaGetErrorString(result), properties.major,
                        properties.minor);
    device->cuda_ordinal = ordinal;
    snprintf(device->name, sizeof device->name, "%s", properties.name);
    return OPR_OK;
}

opr_status opr_cuda_select(const int *wanted, opr_device *device, opr_error *err)
{
    int count = 0;
    OPR_TRY(count_devices(&count, err));
    device->gpu_count = count;
    opr_error why = {0};
    int current = 0;
    opr_cuda_ignore(cudaGetDevice(&current));
    for (int i = 0; i < (wanted ? 1 : count); i++)
        if (try_device(wanted ? *wanted : (current + i) % count, device, &why) == OPR_OK)
            return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "%s", why.message);
}
