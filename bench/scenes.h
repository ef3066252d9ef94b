// The benchmark's scenes. docs/performance.md describes them; changing anything here makes old
// figures meaningless.
#ifndef BENCH_SCENES_H
#define BENCH_SCENES_H

#include <opalray/opalray.h>

enum { BENCH_VIEWS = 4, BENCH_SCANS = 4 };

#define BENCH_STEP_VOXELS 0.5
#define BENCH_END_OPACITY 0.99
#define BENCH_AMBIENT 0.25
#define BENCH_DIFFUSE 0.75

// Opacity rises from 0 to `top` between two values, and the colour brightens with it.
typedef struct bench_ramp {
    double low, high, top, unit_mm;
} bench_ramp;

typedef struct bench_scan {
    const char *name, *file;
    bench_ramp ramp;
} bench_scan;

extern const bench_scan bench_scans[BENCH_SCANS];
extern const double bench_colors[2][3];

typedef struct bench_scene {
    bench_ramp ramp;
    int size[3];
    double voxel_mm, slope, intercept;
    uint16_t *voxels;
    opr_volume *volume; // borrows them
} bench_scene;

// In voxels. `right` and `up` reach the picture's edges one unit along `forward`.
typedef struct bench_camera {
    float eye[3], forward[3], right[3], up[3];
    float view[16], projection[16]; // the same camera, for the library
    float centre_depth;             // of the volume's centre, in the window
} bench_camera;

// Resamples a volume to cubic uint16 voxels, `side` on its longest side. Without a ramp, one is
// fitted to the values. Release the scene even on failure.
opr_status bench_scene_create(bench_scene *self, const opr_volume *source, const bench_ramp *ramp,
                              int side, opr_error *err);
void bench_scene_release(bench_scene *self);

opr_status bench_transfer(const bench_scene *self, bool lit, opr_transfer **out, opr_error *err);
bench_camera bench_camera_for(const bench_scene *self, int view, double aspect);

#endif
