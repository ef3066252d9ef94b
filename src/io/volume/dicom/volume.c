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
    bool rescales;       // voxels are data values, as floats: no one scale or type would do
    bool blanks_padding; // and padding is NaN
    bool has_read;
    size_t image_bytes; // of the largest
} reader;

// What one thread needs for slices that cannot be decoded in place.
typedef struct workspace {
    dcm_cursor cursor;
    void *pixels[2];
    const dcm_image *held[2];
} workspace;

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

static double value_at(const reader *self, const workspace *work, size_t slot, size_t pixel,
                       size_t channel)
{
    const dcm_image *image = work->held[slot];
    const dcm_file *file = image->file;
    const dcm_table *table = &file->table;
    const size_t samples = file->layout.samples;
    const double stored =
        opr_load_number(work->pixels[slot], file->layout.type,
                        (image->first_pixel + pixel) * samples + channel % samples);
    if (self->blanks_padding && file->has_padding && stored >= file->padding[0] &&
        stored <= file->padding[1])
        return NAN;
    if (table->entries) {
        const size_t entry = (size_t)fmin(fmax(stored - table->first, 0), (double)table->count - 1);
        return table->entries[entry * table->planes + channel];
    }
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
    const dcm_image *before = work->held[slot];
    work->held[slot] = image;
    if (before && before->file == image->file && before->frame == image->frame)
        return OPR_OK;
    if (!work->pixels[slot])
        work->pixels[slot] = malloc(self->image_bytes);
    if (!work->pixels[slot]) {
        work->held[slot] = NULL;
        return opr_fail_memory(err, self->image_bytes, "an image");
    }
    const opr_status status = decode(image, work, work->pixels[slot], err);
    work->held[slot] = status == OPR_OK ? image : NULL;
    return status;
}

static opr_status read_slice(const reader *self, workspace *work, const opr_region *region,
                             size_t z, char *to, opr_error *err)
{
    const dcm_slice slice = self->stack.slices[z];
    const size_t times = self->stack.times, width = opr_type_size(self->type);
    const size_t columns = (size_t)region->size[0], rows = (size_t)region->size[1];
    const dcm_image *image = slice.below == DCM_NO_POSITION
                                 ? NULL
                                 : &self->stack.images[slice.below * times + (size_t)region->frame];
    if (!image || !image->file || (slice.weight > 0 && !image[times].file)) {
        for (size_t i = 0; i < columns * rows; i++)
            store(to, self->type, i, self->rescales ? (double)NAN : 0);
        return OPR_OK;
    }
    const dcm_layout *layout = &image->file->layout;
    const bool plain = !self->rescales && slice.weight == 0 && !image->file->table.entries;
    if (plain && columns * rows == dcm_sample_count(layout))
        return decode(image, work, to, err);

    // Consecutive images alternate between the two slots, so the upper image of one interpolation
    // is still decoded when it becomes the lower image of the next.
    const size_t slot = slice.below % 2, channel = (size_t)region->channel;
    OPR_TRY(hold(self, work, slot, image, err));
    if (slice.weight > 0)
        OPR_TRY(hold(self, work, 1 - slot, image + times, err));
    for (size_t y = 0; y < rows; y++, to += columns * width) {
        const size_t first =
            ((size_t)region->origin[1] + y) * layout->columns + (size_t)region->origin[0];
        if (plain)
            opr_gather(to,
                       (const char *)work->pixels[slot] +
                           ((image->first_pixel + first) * layout->samples + channel) * width,
                       columns, layout->samples, width);
        for (size_t x = 0; !plain && x < columns; x++) {
            double value = value_at(self, work, slot, first + x, channel);
            if (slice.weight > 0)
                value +=
                    slice.weight * (value_at(self, work, 1 - slot, first + x, channel) - value);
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

// A deflated file can only be read from its start, which would make playing its frames quadratic.
static opr_status prepare_to_play(reader *self, opr_error *err)
{
    const dcm_file *first = dcm_first_image(&self->stack)->file;
    dcm_file *file = self->files.items + (first - self->files.items);
    const bool plays =
        self->has_read && self->stack.times > 1 && file->count > self->stack.slice_count;
    self->has_read = true;
    return plays && file->layout.codec == DCM_DEFLATED && !file->inflated
               ? opr_dicom_keep_inflated(file, err)
               : OPR_OK;
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    reader *self = user;
    OPR_TRY(prepare_to_play(self, err));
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
    free(self->stack.segments);
    free(self);
}

static bool stores_alike(const dcm_image *a, const dcm_image *b)
{
    const dcm_file *p = a->file, *q = b->file;
    return a->slope == b->slope && a->intercept == b->intercept &&
           p->layout.type == q->layout.type && p->has_padding == q->has_padding &&
           p->padding[0] == q->padding[0] && p->padding[1] == q->padding[1];
}

// Voxels stay as they are stored where one scale and one range of padding describe them all. What
// is missing from labels is just label 0.
static void choose_type(reader *self, const opr_open_params *params, opr_volume_params *header)
{
    const dcm_stack *stack = &self->stack;
    const dcm_image *first = dcm_first_image(stack);
    const dcm_file *file = first->file;
    for (const dcm_image *image = stack->images; image < stack->images + stack->count; image++) {
        const size_t bytes = image->file ? dcm_image_bytes(&image->file->layout) : 0;
        self->image_bytes = bytes > self->image_bytes ? bytes : self->image_bytes;
        self->rescales |= image->file
                              ? !stores_alike(image, first) || image->file->table.planes == 1
                              : !file->is_labels;
    }
    for (const dcm_slice *slice = stack->slices; slice < stack->slices + stack->slice_count;
         slice++)
        self->rescales |= slice->below == DCM_NO_POSITION ? !file->is_labels
                                                          : slice->weight > 0 && file->has_padding;
    const bool is_scaled = !self->rescales && !file->table.entries;
    header->type = self->type = self->rescales ? OPR_F32 : is_scaled ? file->layout.type : OPR_U8;
    header->slope = is_scaled ? first->slope : 1;
    header->intercept = is_scaled ? first->intercept : 0;
    self->blanks_padding = self->rescales && !params->sets_missing;
    if (is_scaled && file->has_padding)
        opr_facts_set_missing_stored(header, file->padding[0], file->padding[1]);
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
    const dcm_image *first = dcm_first_image(stack);
    OPR_TRY(decode(first, &(workspace){0}, NULL, err));
    choose_type(self, params, header);

    const dcm_layout *layout = &first->file->layout;
    header->series = stack->identity;
    header->is_rgb = layout->samples == 3 || first->file->table.planes == 3;
    const int64_t shape[] = {(int64_t)layout->width, (int64_t)layout->height,
                             (int64_t)stack->slice_count, header->is_rgb ? 3 : 1,
                             (int64_t)stack->times};
    OPR_TRY(opr_header_set_shape(header, shape, err));
    OPR_TRY(opr_dicom_take_facts(stack, header, err));
    if (first->file->is_side_assumed) {
        opr_header_facts(header)->assumed |= OPR_ASSUMED_HANDEDNESS;
        opr_input_note(input,
                       "its mosaics do not say which way their slices run; taking the usual");
    }
    return stack->segments ? opr_dicom_attach_segments(input, stack, params->as_labels, header, err)
                           : OPR_OK;
}
