// A DICOM series as a volume: its header, and the reading of regions.
#include "io/common/tasks.h"
#include "io/formats.h"
#include "io/volume/dicom/dicom.h"

#include <math.h>

typedef struct reader {
    dcm_files files;
    dcm_stack stack;
    opr_progress progress;
    opr_type type;
    bool rescales;      // the images differ in scale or type, so voxels are data values
    size_t image_bytes; // of the largest
} reader;

// What one thread needs for slices that cannot be decoded in place.
typedef struct workspace {
    dcm_cursor cursor;
    void *pixels[2];
    const dcm_image *held[2];
} workspace;

static double load(const void *items, opr_type type, size_t i)
{
    switch (type) {
    case OPR_U8:
        return ((const uint8_t *)items)[i];
    case OPR_I8:
        return ((const int8_t *)items)[i];
    case OPR_U16:
        return ((const uint16_t *)items)[i];
    case OPR_I16:
        return ((const int16_t *)items)[i];
    case OPR_U32:
        return ((const uint32_t *)items)[i];
    case OPR_I32:
        return ((const int32_t *)items)[i];
    case OPR_F32:
        return ((const float *)items)[i];
    default:
        return ((const double *)items)[i];
    }
}

// Needs no clamping: for an integer type, `value` is interpolated between two values of that type.
static void store(void *items, opr_type type, size_t i, double value)
{
    if (type == OPR_F32)
        ((float *)items)[i] = (float)value;
    else if (type == OPR_F64)
        ((double *)items)[i] = value;
    else if (type == OPR_U8 || type == OPR_I8)
        ((uint8_t *)items)[i] = (uint8_t)llrint(value);
    else if (type == OPR_U16 || type == OPR_I16)
        ((uint16_t *)items)[i] = (uint16_t)llrint(value);
    else
        ((uint32_t *)items)[i] = (uint32_t)llrint(value);
}

static double value_at(const reader *self, const workspace *work, size_t slot, size_t i)
{
    const dcm_image *image = work->held[slot];
    const double stored = load(work->pixels[slot], image->file->layout.type, i);
    return self->rescales ? stored * image->slope + image->intercept : stored;
}

static opr_status decode(const dcm_image *image, workspace *work, void *pixels, opr_error *err)
{
    const opr_status status = opr_dicom_decode(image, &work->cursor, pixels, err);
    return image->file->named ? status : opr_blame(opr_base_name(image->file->path), status, err);
}

static opr_status hold(const reader *self, workspace *work, size_t slot, const dcm_image *image,
                       opr_error *err)
{
    if (work->held[slot] == image)
        return OPR_OK;
    if (!work->pixels[slot])
        work->pixels[slot] = malloc(self->image_bytes);
    if (!work->pixels[slot])
        return opr_fail_memory(err, self->image_bytes, "an image");
    work->held[slot] = image;
    return decode(image, work, work->pixels[slot], err);
}

static opr_status read_slice(const reader *self, workspace *work, const opr_region *region,
                             size_t z, char *to, opr_error *err)
{
    const dcm_slice slice = self->stack.slices[z];
    const size_t times = self->stack.times, width = opr_type_size(self->type);
    const dcm_image *image = &self->stack.images[slice.below * times + (size_t)region->frame];
    const dcm_layout *layout = &image->file->layout;
    const size_t columns = (size_t)region->size[0], rows = (size_t)region->size[1];
    const bool plain = !self->rescales && slice.weight == 0;
    if (plain && columns * rows == dcm_sample_count(layout))
        return decode(image, work, to, err);

    // Consecutive images alternate between the two slots, so the upper image of one interpolation
    // is still decoded when it becomes the lower image of the next.
    const size_t slot = slice.below % 2, step = layout->samples;
    OPR_TRY(hold(self, work, slot, image, err));
    if (slice.weight > 0)
        OPR_TRY(hold(self, work, 1 - slot, image + times, err));
    for (size_t y = 0; y < rows; y++, to += columns * width) {
        const size_t first =
            (((size_t)region->origin[1] + y) * layout->columns + (size_t)region->origin[0]) * step +
            (size_t)region->channel;
        if (plain)
            opr_gather(to, (const char *)work->pixels[slot] + first * width, columns, step, width);
        for (size_t x = 0; !plain && x < columns; x++) {
            double value = value_at(self, work, slot, first + x * step);
            if (slice.weight > 0)
                value += slice.weight * (value_at(self, work, 1 - slot, first + x * step) - value);
            store(to, self->type, x, value);
        }
    }
    return OPR_OK;
}

typedef struct request {
    const reader *self;
    const opr_region *region;
    char *voxels;
    size_t slice_bytes;
} request;

static opr_status read_task(const void *user, size_t z, void *work, opr_error *err)
{
    const request *r = user;
    return read_slice(r->self, work, r->region, (size_t)r->region->origin[2] + z,
                      r->voxels + z * r->slice_bytes, err);
}

static void clean_up(void *scratch)
{
    workspace *work = scratch;
    opr_dcm_close(&work->cursor.source);
    free(work->pixels[0]);
    free(work->pixels[1]);
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const reader *self = user;
    const size_t bytes = (size_t)(region->size[0] * region->size[1]) * opr_type_size(self->type);
    const opr_tasks tasks = {(size_t)region->size[2],
                             &(request){self, region, voxels, bytes},
                             read_task,
                             sizeof(workspace),
                             clean_up,
                             self->image_bytes};
    return opr_tasks_run(&tasks, &self->progress, err);
}

static void release(void *user)
{
    reader *self = user;
    opr_dicom_free_files(&self->files);
    free(self->stack.images);
    free(self->stack.slices);
    free(self);
}

static void choose_type(reader *self, opr_volume_params *header)
{
    const dcm_image *first = self->stack.images;
    for (const dcm_image *image = first; image < first + self->stack.count; image++) {
        const size_t bytes = dcm_image_bytes(&image->file->layout);
        self->image_bytes = bytes > self->image_bytes ? bytes : self->image_bytes;
        self->rescales |= image->slope != first->slope || image->intercept != first->intercept ||
                          image->file->layout.type != first->file->layout.type;
    }
    header->type = self->type = self->rescales ? OPR_F32 : first->file->layout.type;
    header->slope = self->rescales ? 1 : first->slope;
    header->intercept = self->rescales ? 0 : first->intercept;
}

opr_status opr_dicom_open(const opr_input *input, const opr_open_params *params,
                          opr_volume_params *header, opr_error *err)
{
    if (!opr_dcm_start())
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is DICOM, but DCMTK finds no dictionary; set DCMDICTPATH to dicom.dic");
    OPR_TRY(opr_header_set_reader(header, read_region, release, sizeof(reader), err));
    reader *self = header->user;
    dcm_stack *stack = &self->stack;
    self->progress = params->progress;
    OPR_TRY(opr_dicom_choose(input, params, &self->files, stack, err));
    OPR_TRY(opr_dicom_arrange(input, stack, header->index_to_lps, err));
    opr_header_scale_world(header, 1, 1, 1); // clears negative zeros
    OPR_TRY(decode(stack->images, &(workspace){0}, NULL, err));
    choose_type(self, header);

    const dcm_file *file = stack->images[0].file;
    if (file->caveat)
        opr_input_note(input, "%s", file->caveat);
    header->series = stack->identity;
    header->is_rgb = file->layout.samples == 3;
    const int64_t shape[] = {(int64_t)file->layout.columns, (int64_t)file->layout.rows,
                             (int64_t)stack->slice_count, (int64_t)file->layout.samples,
                             (int64_t)stack->times};
    return opr_header_set_shape(header, shape, err);
}
