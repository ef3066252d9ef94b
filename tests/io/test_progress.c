// Progress reports, and cancelling by them.
#include "fixture.h"

#include <zlib.h>

enum { SIDE = 96, VOXELS = SIDE * SIDE * SIDE };

typedef struct watcher {
    int reports, patience; // it cancels after that many
    double latest;
} watcher;

static bool watch(void *user, double fraction)
{
    watcher *self = user;
    assert_true(fraction >= self->latest && fraction <= 1);
    self->latest = fraction;
    return ++self->reports <= self->patience;
}

static uint8_t voxels[VOXELS];

// Noise, so that it is large even when compressed. Mode "wT" writes it as it is.
static const char *save_noise(const char *name, const char *mode)
{
    uint64_t seed = 5;
    for (int i = 0; i < VOXELS; i++)
        voxels[i] = (uint8_t)(random_unit(&seed) * 256);
    gzFile file = gzopen(scratch_path(name), mode);
    require(file);
    assert_int_equal(gzwrite(file, voxels, VOXELS), VOXELS);
    assert_int_equal(gzclose(file), Z_OK);
    return scratch_path(name);
}

static void check_file(const char *path, int least_reports)
{
    static uint8_t read[VOXELS];
    const opr_region region = {.size = {SIDE, SIDE - 1, SIDE}};
    watcher seen = {.patience = 3};
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(path, opr_open_params(.progress = {watch, &seen}), &volume, &err));
    assert_fails(opr_volume_read(volume, &region, read, &err), OPR_ERR_CANCELLED, "cancelled");
    assert_int_equal(seen.reports, 4);

    // The volume is still good.
    seen = (watcher){.patience = INT32_MAX};
    assert_ok(opr_volume_read(volume, &region, read, &err));
    assert_true(seen.reports >= least_reports && seen.latest > 0.9);
    assert_memory_equal(read, voxels, SIDE * (SIDE - 1));
    opr_volume_destroy(&volume);
}

static void a_raw_file_reports_and_can_be_cancelled(void **state)
{
    check_file(save_noise("noise_96x96x96_uint8.raw", "wT"), SIDE);
}

static void a_compressed_file_reports_and_can_be_cancelled(void **state)
{
    check_file(save_noise("noise_96x96x96_uint8.raw.gz", "w1"), 10);
}

static void check_mesh(const char *name, const char *start, const char *repeated, const char *end)
{
    FILE *file = fopen(scratch_path(name), "w");
    require(file);
    fputs(start, file);
    for (int i = 0; i < 50000; i++)
        fputs(repeated, file);
    fputs(end, file);
    assert_int_equal(fclose(file), 0);

    watcher seen = {.patience = 3};
    const opr_mesh_params *params = opr_mesh_params(.progress = {watch, &seen});
    opr_mesh *mesh = NULL;
    assert_fails(opr_mesh_load(scratch_path(name), params, &mesh, &err), OPR_ERR_CANCELLED,
                 "cancelled");
    assert_null(mesh);
    seen = (watcher){.patience = INT32_MAX};
    assert_ok(opr_mesh_load(scratch_path(name), params, &mesh, &err));
    assert_true(seen.reports >= 10 && seen.latest > 0.9);
    opr_mesh_destroy(&mesh);
}

static void meshes_report_and_can_be_cancelled(void **state)
{
    check_mesh("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "f 1 2 3\n", "");
    check_mesh("a.stl", "solid\n",
               "facet outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet\n",
               "endsolid");
    check_mesh("a.ply",
               "ply\nformat ascii 1.0\nelement vertex 50000\nproperty float x\nproperty float "
               "y\nproperty float z\nend_header\n",
               "1 2 3\n", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_raw_file_reports_and_can_be_cancelled),
        cmocka_unit_test(a_compressed_file_reports_and_can_be_cancelled),
        cmocka_unit_test(meshes_report_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
