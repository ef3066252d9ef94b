// Where a pixel's saved ray lies.
#ifndef OPR_KERNELS_PAGING_RECORDS_H
#define OPR_KERNELS_PAGING_RECORDS_H

#include "kernels/film/film.h"
#include "kernels/paging/saved_ray.h"

OPR_KERNEL opr_ray_progress *opr_progress_of(const opr_launch_params *params, int x, int y)
{
    return params->pass.progress + opr_pixel_index(&params->film, x, y);
}

OPR_KERNEL opr_saved_ray *opr_saved_ray_of(const opr_launch_params *params, int x, int y)
{
    const size_t index = opr_pixel_index(&params->film, x, y);
    return (opr_saved_ray *)((char *)params->pass.saved +
                             index * (size_t)params->pass.record_bytes);
}

OPR_KERNEL opr_saved_instance *opr_saved_instances_of(opr_saved_ray *saved)
{
    return (opr_saved_instance *)(saved + 1);
}

#endif
