// The benchmark's scenes. docs/performance.md describes them; changing anything here makes old
// figures meaningless.
#ifndef BENCH_SCENES_H
#define BENCH_SCENES_H

#include <opalray/opalray.h>

enum { BENCH_VIEWS = 4, BENCH_SCANS = 4, BENCH_WIDER_SCANS = 6 };

#define BENCH_STEP_VOXELS 0.5
#define BENCH_CONVERGED_STEP (1.0 / 16)
#define BENCH_END_OPACITY 0.99
#define BENCH_AMBIENT 0.25
#define BENCH_DIFFUSE 0.75

// Opacity runs straight from point to point. The colour brightens from the first to the last.
typedef struct bench_function {
    size_t count; // 0 to have a ramp fitted to the values
    opr_opacity_point points[6];
} bench_function;

// How a scene is made from a scan.
typedef struct bench_scan {
    const char *name, *file;
    bench_function function; // per mm
    double slice_mm;         // 0 for cubic voxels
    double noise;            // the deviation of what is added to each voxel
    bool is_seen_from_inside;
} bench_scan;

extern const bench_scan bench_scans[BENCH_SCANS], bench_wider_scans[BENCH_WIDER_SCANS];
extern const double bench_colors[2][3];

typedef struct bench_scene {
    bench_function function;
    double unit_mm; // of its opacities
    int size[3];
    double voxel_mm, slice_mm, slope, intercept;
    bool is_seen_from_inside;
    uint16_t *voxels;
    opr_volume *volume; // borrows them
} bench_scene;

// In units of `voxel_mm`. `right` and `up` reach the picture's edges one unit along `forward`.
typedef struct bench_camera {
    float eye[3], forward[3], right[3], up[3];
    float view[16], projection[16]; // the same camera, for the library
    float centre_depth;             // of the volume's centre, in the window
} bench_camera;

// Resamples a volume to uint16 voxels, `side` on its longest side. Release the scene even on
// failure.
opr_status bench_scene_create(bench_scene *self, const opr_volume *source, const bench_scan *scan,
                              int side, opr_error *err);
void bench_scene_release(bench_scene *self);

opr_status bench_transfer(const bench_scene *self, bool lit, opr_transfer **out, opr_error *err);
bench_camera bench_camera_for(const bench_scene *self, int view, double aspect);

#endif
