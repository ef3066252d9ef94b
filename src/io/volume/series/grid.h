// Arranges the files of a series along z, channels and time, by the numbers in their names.
#ifndef OPR_IO_VOLUME_SERIES_GRID_H
#define OPR_IO_VOLUME_SERIES_GRID_H

#include "io/common/input.h"

enum { OPR_GRID_Z, OPR_GRID_C, OPR_GRID_T };
#define OPR_NO_FILE SIZE_MAX

typedef struct opr_file_grid {
    int64_t count[3];
    size_t *files; // indices into the list, or OPR_NO_FILE; channels fastest, then z, then time
    bool has_gaps;
    bool is_guessed; // a number had no word to say what it counts
    int named_axes;  // how many of the caller's first letters it has followed
} opr_file_grid;

static inline size_t opr_file_grid_size(const opr_file_grid *self)
{
    return (size_t)(self->count[0] * self->count[1] * self->count[2]);
}

static inline size_t opr_file_grid_at(const opr_file_grid *self, int64_t z, int64_t c, int64_t t)
{
    return self->files[(t * self->count[OPR_GRID_Z] + z) * self->count[OPR_GRID_C] + c];
}

// `files` are sorted. They are single slices if `are_planes`, and otherwise whole volumes. The
// first letters of `params->axes` say what the numbers count. Free the grid even on failure.
opr_status opr_file_grid_arrange(const opr_input *input, const opr_open_params *params,
                                 const opr_paths *files, bool are_planes, opr_file_grid *out,
                                 opr_error *err);

// Tells a header how its axes came about.
void opr_file_grid_describe(const opr_file_grid *self, const opr_open_params *params,
                            opr_volume_params *header);

// All files along one axis, in their order.
opr_status opr_file_grid_line(size_t count, int axis, opr_file_grid *out, opr_error *err);

opr_status opr_file_grid_copy(const opr_file_grid *self, opr_file_grid *out, opr_error *err);
void opr_file_grid_free(opr_file_grid *self);

#endif
