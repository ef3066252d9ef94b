// A libFuzzer target for every reader. It writes each input over one file, and loads a file or
// folder that depends on it:
//
//   OPALRAY_FUZZ_FILE   the file to overwrite; its extension steers inputs to one reader
//   OPALRAY_FUZZ_OPEN   what to load, if not that file: a Zarr store that holds it, for example
#include <opalray/io.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Larger volumes are read in part, since some formats may claim any size with a few bytes.
enum { MAX_SIDE = 40 };

static void load_volume(const char *path)
{
    static double voxels[MAX_SIDE * MAX_SIDE * MAX_SIDE];
    opr_volume *volume = NULL;
    if (opr_volume_open(path, NULL, &volume, NULL) != OPR_OK)
        return;
    const opr_volume_params *header = opr_volume_header(volume);
    opr_region region = {.channel = header->channels - 1, .frame = header->frames - 1};
    for (int axis = 0; axis < 3; axis++) {
        region.size[axis] = header->size[axis] < MAX_SIDE ? header->size[axis] : MAX_SIDE;
        region.origin[axis] = header->size[axis] - region.size[axis];
    }
    opr_error err;
    opr_volume_read(volume, &region, voxels, &err);
    opr_volume_destroy(&volume);
}

static void load_transfer(const char *path)
{
    static const uint8_t voxels[8] = {0, 10, 20, 40, 80, 160, 200, 255};
    opr_volume *volume = NULL;
    opr_transfer *transfer = NULL;
    opr_error err;
    opr_volume_create(opr_volume_params(.size = {2, 2, 2}, .type = OPR_U8, .voxels = voxels),
                      &volume, &err);
    opr_transfer_load(path, volume, 0, &transfer, &err);
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);
}

static void load_as_anything(const char *path)
{
    opr_error err;
    opr_mesh *mesh = NULL;
    opr_filter *filter = NULL;
    double matrix[16];
    load_volume(path);
    load_transfer(path);
    opr_mesh_load(path, NULL, &mesh, &err);
    opr_mesh_destroy(&mesh);
    opr_filter_load(path, &filter, &err);
    opr_filter_destroy(&filter);
    opr_transform_load(path, matrix, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = getenv("OPALRAY_FUZZ_FILE"), *opened = getenv("OPALRAY_FUZZ_OPEN");
    FILE *file = path ? fopen(path, "wb") : NULL;
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        fputs("Set OPALRAY_FUZZ_FILE to a file that may be overwritten.\n", stderr);
        exit(EXIT_FAILURE);
    }
    load_as_anything(opened ? opened : path);
    return 0;
}
