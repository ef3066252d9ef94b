#include "core/brightness.h"

#include "base/common.h"
#include "base/memory.h"

#include <math.h>

static void brighten_run(const opr_grid *const colors[3], size_t first, opr_type type, void *voxels)
{
    const size_t length = opr_run_length(first, colors[0]->count);
    double greatest[OPR_RUN], run[OPR_RUN];
    for (int c = 0; c < 3; c++) {
        opr_voxels_widen(colors[c]->type, colors[c]->voxels, first, length, run);
        for (size_t i = 0; i < length; i++) {
            const double value = colors[c]->slope * run[i] + colors[c]->intercept;
            greatest[i] = c == 0 || value > greatest[i] || !isfinite(value) ? value : greatest[i];
        }
    }
    for (size_t i = 0; i < length; i++)
        if (type == OPR_U8)
            ((uint8_t *)voxels)[first + i] = (uint8_t)greatest[i];
        else if (type == OPR_U16)
            ((uint16_t *)voxels)[first + i] = (uint16_t)greatest[i];
        else
            ((float *)voxels)[first + i] = (float)greatest[i];
}

opr_volume_params opr_header_of_brightness(const opr_volume_params *header)
{
    opr_volume_params bright = *header;
    if (header->slope != 1 || header->intercept != 0 ||
        (header->type != OPR_U8 && header->type != OPR_U16))
        bright.type = OPR_F32;
    bright.slope = 1;
    bright.intercept = 0;
    return bright;
}

opr_status opr_grid_of_brightness(const opr_volume_params *header, const opr_grid *const colors[3],
                                  opr_grid **out, opr_error *err)
{
    const opr_volume_params bright = opr_header_of_brightness(header);
    const size_t count = colors[0]->count, bytes = count * opr_type_size(bright.type);
    void *voxels = opr_allocate_large(bytes);
    if (!voxels)
        return opr_fail_memory(err, bytes, "the voxels' brightness");
#pragma omp parallel for if (count > 1 << 16)
    for (size_t first = 0; first < count; first += OPR_RUN)
        brighten_run(colors, first, bright.type, voxels);
    return opr_grid_create(&bright, voxels, voxels, out, err);
}
