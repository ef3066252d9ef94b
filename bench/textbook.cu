#include "bench/textbook.h"

#include "kernels/device/cuda/launch.h"

static __device__ float central_difference(cudaTextureObject_t volume, float3 p, float3 h)
{
    return tex3D<float>(volume, p.x + h.x, p.y + h.y, p.z + h.z) -
           tex3D<float>(volume, p.x - h.x, p.y - h.y, p.z - h.z);
}

static __device__ float headlight(cudaTextureObject_t volume, float3 p, const float d[3],
                                  float z_scale)
{
    const float x = central_difference(volume, p, make_float3(1, 0, 0));
    const float y = central_difference(volume, p, make_float3(0, 1, 0));
    const float z = central_difference(volume, p, make_float3(0, 0, 1)) * z_scale;
    const float facing =
        fabsf(x * d[0] + y * d[1] + z * d[2]) * rsqrtf(x * x + y * y + z * z + 1e-15F);
    return (float)BENCH_AMBIENT + (float)BENCH_DIFFUSE * facing;
}

static __device__ uint32_t to_byte(float level)
{
    return __float2uint_rn(__saturatef(level) * 255);
}

static __device__ uint32_t to_pixel(float4 c)
{
    return to_byte(c.x) | to_byte(c.y) << 8 | to_byte(c.z) << 16 | to_byte(c.w) << 24;
}

template <bool lit, bool counting> static __global__ void march(const textbook_job job)
{
    const int3 at = opr_thread_position();
    if (at.x >= job.width || at.y >= job.height)
        return;
    const bench_camera &c = job.camera;
    const float u = (2 * (float)at.x + 1) / (float)job.width - 1;
    const float v = (2 * (float)at.y + 1) / (float)job.height - 1;
    float d[3];
    for (int i = 0; i < 3; i++)
        d[i] = c.forward[i] + u * c.right[i] + v * c.up[i];
    const float unit = rsqrtf(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    float enter = 0, leave = 1e30F, eye[3], along[3]; // the last two in voxels
    for (int i = 0; i < 3; i++) {
        d[i] *= unit;
        eye[i] = c.eye[i] * (i == 2 ? job.z_scale : 1);
        along[i] = d[i] * (i == 2 ? job.z_scale : 1);
        const float a = (-0.5F - eye[i]) / along[i];
        const float b = ((float)job.size[i] - 0.5F - eye[i]) / along[i];
        enter = fmaxf(enter, fminf(a, b));
        leave = fminf(leave, fmaxf(a, b));
    }

    float4 sum = {0, 0, 0, 0};
    unsigned visible = 0;
    const float3 origin = make_float3(eye[0] + 0.5F, eye[1] + 0.5F, eye[2] + 0.5F);
    // The steps are powers of two, so adding them up is exact.
    float t = (ceilf(enter / job.step - 0.5F) + 0.5F) * job.step;
    while (t < leave) {
        const float3 p =
            make_float3(origin.x + along[0] * t, origin.y + along[1] * t, origin.z + along[2] * t);
        const float value = tex3D<float>(job.volume, p.x, p.y, p.z);
        const float4 color = tex1D<float4>(job.table, value * job.table_scale + job.table_offset);
        const float weight = (1 - sum.w) * color.w;
        const float shaded =
            lit && color.w > 0 ? weight * headlight(job.volume, p, d, job.z_scale) : weight;
        sum = make_float4(sum.x + shaded * color.x, sum.y + shaded * color.y,
                          sum.z + shaded * color.z, sum.w + weight);
        visible += counting && color.w > 0;
        if (sum.w >= (float)BENCH_END_OPACITY)
            break;
        t += job.step;
    }
    job.pixels[(size_t)at.y * job.width + at.x] = to_pixel(sum);
    if (counting)
        atomicAdd(job.visible, (unsigned long long)visible);
}

cudaError_t textbook_march(const textbook_job *job)
{
    const auto kernel = job->visible ? march<false, true>
                        : job->lit   ? march<true, false>
                                     : march<false, false>;
    return opr_launch(kernel, dim3(job->width, job->height), dim3(16, 16), nullptr, *job);
}

// `side` is the kernel's where the compiler may know it, and otherwise 0.
template <int side> static __global__ void convolve(const plain_filter_job job)
{
    const int3 at = opr_thread_position();
    if (at.x >= job.width || at.y >= job.height)
        return;
    const int columns = side ? side : job.columns, rows = side ? side : job.rows;
    const int left = at.x - columns / 2, bottom = at.y - rows / 2;
    float4 sum = {0, 0, 0, 0};
    for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++) {
            const float4 c = tex2D<float4>(job.source, (float)(left + i), (float)(bottom + j));
            const float w = __ldg(&job.weights[j * columns + i]);
            sum = make_float4(sum.x + w * c.x, sum.y + w * c.y, sum.z + w * c.z, sum.w + w * c.w);
        }
    job.pixels[(size_t)at.y * job.width + at.x] = to_pixel(sum);
}

cudaError_t plain_filter(const plain_filter_job *job)
{
    const auto kernel = job->columns == 5 && job->rows == 5 ? convolve<5> : convolve<0>;
    return opr_launch(kernel, dim3(job->width, job->height), dim3(16, 16), nullptr, *job);
}
