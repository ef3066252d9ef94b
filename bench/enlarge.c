// enlarge VOLUME SIDE OUT.nrrd: resamples a volume to a cube of uint16, to measure large ones with.
#include <opalray/io.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SIDE = 8192 };

// Along the source's own rows, and then linearly between those values.
static bool fill_row(const opr_volume *source, const opr_statistics *range, int side, int y, int z,
                     uint16_t *out)
{
    static _Thread_local double points[MOST_SIDE][3], values[MOST_SIDE];
    const opr_volume_params *header = opr_volume_header(source);
    const int width = (int)header->size[0];
    const double *m = header->index_to_lps, j = (double)(header->size[1] - 1) * y / side,
                 k = (double)(header->size[2] - 1) * z / side;
    for (int i = 0; i < width; i++)
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] = m[axis] * i + m[4 + axis] * j + m[8 + axis] * k + m[12 + axis];
    if (opr_volume_sample(source, 0, 0, OPR_SAMPLING_LINEAR, *points, (size_t)width, values, NULL))
        return false;
    const double gain = UINT16_MAX / (range->max - range->min), stride = (width - 1.0) / side;
    for (int x = 0; x < side; x++) {
        const int i = (int)(x * stride);
        const double value = values[i] + (x * stride - i) * (values[i + 1] - values[i]);
        out[x] = (uint16_t)(value > range->min ? (value - range->min) * gain : 0);
    }
    return true;
}

typedef struct slice_job {
    const opr_volume *source;
    const opr_statistics *range;
    int side, z;
    uint16_t *voxels;
    atomic_bool has_failed;
} slice_job;

static void fill_own_row(void *user, size_t y)
{
    slice_job *job = user;
    if (!fill_row(job->source, job->range, job->side, (int)y, job->z,
                  job->voxels + y * (size_t)job->side))
        job->has_failed = true;
}

static bool write_cube(const opr_volume *source, const opr_statistics *range, int side, FILE *file)
{
    const opr_volume_params *header = opr_volume_header(source);
    const double *m = header->index_to_lps;
    fprintf(file,
            "NRRD0004\ntype: uint16\ndimension: 3\nsizes: %d %d %d\nendian: %s\nencoding: "
            "raw\nspace: LPS\nspace directions:",
            side, side, side, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "big" : "little");
    for (int axis = 0; axis < 3; axis++) {
        const double *d = m + 4 * axis, share = (double)(header->size[axis] - 1) / side;
        fprintf(file, " (%.9g,%.9g,%.9g)", d[0] * share, d[1] * share, d[2] * share);
    }
    fprintf(file, "\nspace origin: (%.9g,%.9g,%.9g)\n\n", m[12], m[13], m[14]);
    const size_t row = (size_t)side;
    uint16_t *slice = calloc(row * row, sizeof *slice);
    bool is_good = slice != NULL;
    for (int z = 0; z < side && is_good; z++) {
        slice_job job = {source, range, side, z, slice, false};
        opr_parallel_for(row, 1, fill_own_row, &job);
        is_good = !job.has_failed;
        is_good &= fwrite(slice, row * sizeof *slice, row, file) == row;
    }
    free(slice);
    return is_good;
}

int main(int argc, char **argv)
{
    const long side = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    opr_error err = {.message =
                         "usage: enlarge VOLUME SIDE OUT.nrrd, with at most 8192 voxels a side"};
    opr_volume *source = NULL;
    opr_statistics range = {.struct_size = sizeof range};
    if (side < 1 || side > MOST_SIDE || opr_volume_open(argv[1], NULL, &source, &err) ||
        opr_volume_statistics(source, 0, 0, &range, &err) ||
        opr_volume_header(source)->size[0] >= MOST_SIDE) {
        fprintf(stderr, "%s\n", err.message);
        opr_volume_destroy(&source);
        return EXIT_FAILURE;
    }
    FILE *file = fopen(argv[3], "wbx");
    bool is_written = file && write_cube(source, &range, (int)side, file);
    is_written &= file && fclose(file) == 0;
    if (!is_written)
        perror(argv[3]);
    if (!is_written && file)
        remove(argv[3]);
    opr_volume_destroy(&source);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
