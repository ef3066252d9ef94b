// The kernels, run on every core of the CPU.
#ifndef OPR_KERNELS_DEVICE_CPU_KERNELS_H
#define OPR_KERNELS_DEVICE_CPU_KERNELS_H

#include "kernels/passes.h"

// Of some macrocells. `field->cpu.rows` holds the box `voxels`, which has all that those depend on
// and starts where they do.
void opr_cpu_find_ranges(const opr_field *field, const opr_index_box *voxels,
                         const opr_index_box *macrocells, opr_range *ranges);

// Copies a field of floats, with the marks and stand-ins of volume/missing.h.
void opr_cpu_add_stand_ins(const opr_field *field, const opr_range *ranges, float *voxels);
void opr_cpu_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps);

// Neighbouring tiles read the same voxels, so a thread takes a square of this many pixels a side.
enum { OPR_PATCH = 16 };

// Returns the number of samples taken.
typedef uint64_t opr_patch_fn(const opr_launch_params *params, unsigned features, int left,
                              int bottom);
opr_patch_fn opr_cpu_patch_avx2, opr_cpu_patch_portable, opr_cpu_patch_simple;

// For OPR_PASS_AIM and OPR_PASS_REPORT. It returns the number of stalled rays.
opr_patch_fn opr_cpu_patch_walk;

// Runs the passes of light/light_volume.h.
typedef void opr_light_fn(const opr_light_volume *volume);
opr_light_fn opr_cpu_light_avx2, opr_cpu_light_portable;

typedef struct opr_cpu_marcher {
    const char *name;
    opr_patch_fn *patch;
    opr_light_fn *light;
} opr_cpu_marcher;

// The fastest that this processor can run, unless the variable OPALRAY_PORTABLE is set.
opr_cpu_marcher opr_cpu_choose_marcher(void);

// Returns false if the scene's `cancel` callback stopped it.
bool opr_cpu_march(opr_patch_fn *patch, const opr_launch_params *params, unsigned features,
                   const opr_scene *scene, uint64_t *samples);

void opr_cpu_reduce_cells(const opr_downscaling *pass);
void opr_cpu_upsample(const opr_downscaling *pass);

void opr_cpu_convolve(const opr_filter_pass *pass);

#endif
