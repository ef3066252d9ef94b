// A segmentation with a frame for each segment and slice, as layers of labels.
//
// Segments may overlap, so each goes into the first layer that has room for it. Those that hold
// fractions are a channel each instead, unless labels are asked for.
#include "io/common/tasks.h"
#include "io/volume/dicom/dicom.h"

enum { SEGMENTS = UINT16_MAX + 1, NO_LAYER = -1 };

typedef struct reader {
    opr_volume_params inner; // which owns the stack
    const dcm_stack *stack;
    opr_progress progress;
    size_t area;
    bool has_fractions;
    size_t *first;       // of each position's frames, and their end
    int layer[SEGMENTS]; // of each segment
} reader;

typedef struct workspace {
    uint8_t *pixels;
    dcm_cursor cursor;
} workspace;

static uint16_t segment_of(const dcm_image *image)
{
    return (uint16_t)fmin(fmax(image->keys[DCM_KEY_SEGMENT], 1), UINT16_MAX);
}

static opr_status decode(const reader *self, const dcm_image *image, workspace *work,
                         opr_error *err)
{
    work->pixels = work->pixels ? work->pixels : malloc(self->area + 1);
    return work->pixels ? opr_dicom_decode(image, &work->cursor, work->pixels, err)
                        : opr_fail_memory(err, self->area, "an image");
}

// A pixel belongs to a segment if at least half of it does.
static uint8_t threshold_of(const dcm_image *image)
{
    return (uint8_t)fmin(ceil(image->file->segment_top / 2), UINT8_MAX);
}

static void clean_up(void *scratch)
{
    workspace *work = scratch;
    opr_dcm_close(&work->cursor.source);
    free(work->pixels);
}

// ---- Reading ----

typedef struct request {
    const reader *self;
    const opr_region *region;
    void *voxels;
} request;

static opr_status read_slice(const void *user, size_t z, void *scratch, opr_error *err)
{
    const request *r = user;
    const reader *self = r->self;
    const opr_region *region = r->region;
    const size_t columns = (size_t)region->size[0], area = columns * (size_t)region->size[1];
    const size_t position = self->stack->slices[(size_t)region->origin[2] + z].below;
    uint16_t *out = (uint16_t *)r->voxels + z * area;
    memset(out, 0, area * sizeof *out);
    if (position == DCM_NO_POSITION)
        return OPR_OK;
    for (size_t i = self->first[position]; i < self->first[position + 1]; i++) {
        const dcm_image *image = &self->stack->segments[i];
        const uint16_t segment = segment_of(image);
        const uint8_t threshold = threshold_of(image);
        if (self->layer[segment] != region->channel)
            continue;
        OPR_TRY(decode(self, image, scratch, err));
        for (size_t y = 0; y < (size_t)region->size[1]; y++) {
            const uint8_t *from = ((workspace *)scratch)->pixels + region->origin[0] +
                                  ((size_t)region->origin[1] + y) * image->file->layout.columns;
            uint16_t *to = out + y * columns;
            for (size_t x = 0; x < columns; x++)
                to[x] = self->has_fractions ? from[x] : from[x] >= threshold ? segment : to[x];
        }
    }
    return OPR_OK;
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const reader *self = user;
    const opr_tasks tasks = {(size_t)region->size[2],
                             &(request){self, region, voxels},
                             read_slice,
                             sizeof(workspace),
                             clean_up,
                             self->area};
    return opr_tasks_run(&tasks, &self->progress, err);
}

static void release(void *user)
{
    reader *self = user;
    self->inner.release(self->inner.user);
    free(self->first);
    free(self);
}

// ---- Layers ----

// The frames at each position are in the order of their segments.
static opr_status index_positions(reader *self, opr_error *err)
{
    const dcm_stack *stack = self->stack;
    self->first = calloc(stack->count + 1, sizeof *self->first);
    if (!self->first)
        return opr_fail_memory(err, stack->count * sizeof *self->first, "the list of images");
    for (size_t i = 1, position = 0; i < stack->segment_count; i++) {
        const dcm_image *image = &stack->segments[i];
        if (image->depth != image[-1].depth)
            self->first[++position] = i;
        else if (segment_of(image) == segment_of(image - 1))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "has several frames of a segment in one plane, as tiles or time points "
                            "are; convert it with dcmqi's segimage2itkimage");
    }
    self->first[stack->count] = stack->segment_count;
    return OPR_OK;
}

// `taken` has a byte for each pixel at each position, with a bit for each layer. Without `mark`
// this gathers the layers that the segment meets; with it, it sets those bits.
static opr_status visit(const reader *self, uint16_t segment, uint8_t *taken, uint8_t mark,
                        uint8_t *met, workspace *work, opr_error *err)
{
    for (size_t position = 0; position < self->stack->count; position++, taken += self->area)
        for (size_t i = self->first[position]; i < self->first[position + 1]; i++) {
            const dcm_image *image = &self->stack->segments[i];
            const uint8_t threshold = threshold_of(image);
            const bool is_alone = self->first[position + 1] - self->first[position] == 1;
            if (is_alone || segment_of(image) != segment)
                continue;
            OPR_TRY(decode(self, image, work, err));
            uint8_t found = 0;
            for (size_t p = 0; p < self->area; p++) {
                const uint8_t inside = work->pixels[p] >= threshold ? UINT8_MAX : 0;
                found |= taken[p] & inside;
                taken[p] |= mark & inside;
            }
            *met |= found;
        }
    return OPR_OK;
}

static opr_status assign_layers(const opr_input *input, reader *self, int *count, opr_error *err)
{
    _Static_assert(OPR_MAX_INSTANCES <= 8, "the layers are the bits of a byte");
    uint8_t *taken = self->has_fractions ? NULL : calloc(self->stack->count, self->area);
    if (!taken && !self->has_fractions)
        return opr_fail_memory(err, self->stack->count * self->area, "the segments");
    for (size_t i = 0; i < SEGMENTS; i++)
        self->layer[i] = NO_LAYER;
    for (size_t i = 0; i < self->stack->segment_count; i++)
        self->layer[segment_of(&self->stack->segments[i])] = 0;
    workspace work = {0};
    opr_status status = OPR_OK;
    bool is_full = false;
    for (uint16_t segment = 1; segment && status == OPR_OK; segment++) {
        int *layer = &self->layer[segment];
        uint8_t met = 0;
        if (*layer == NO_LAYER)
            continue;
        if (taken)
            status = visit(self, segment, taken, 0, &met, &work, err);
        is_full |= met == UINT8_MAX;
        *layer = taken ? __builtin_ctz(~(unsigned)met | 1U << (OPR_MAX_INSTANCES - 1)) : *count;
        *count = *layer < *count ? *count : *layer + 1;
        if (taken && status == OPR_OK)
            status = visit(self, segment, taken, (uint8_t)(1U << *layer), &met, &work, err);
    }
    if (is_full)
        opr_input_note(input,
                       "its segments overlap in over %d layers, so some hide parts of others",
                       OPR_MAX_INSTANCES);
    clean_up(&work);
    free(taken);
    return status;
}

// The facts have a label for each segment so far.
static void describe_layers(const reader *self, opr_volume_params *header)
{
    opr_volume_facts *facts = opr_header_facts(header);
    opr_label_facts *labels = (opr_label_facts *)(uintptr_t)facts->labels;
    facts->channels = NULL;
    for (size_t i = 0; i < facts->label_count; i++) {
        const int layer = labels[i].label < SEGMENTS ? self->layer[labels[i].label] : NO_LAYER;
        labels[i].channel = layer == NO_LAYER ? 0 : layer;
        if (self->has_fractions)
            opr_facts_name_channel(header, layer, labels[i].name, NULL);
        if (self->has_fractions && layer != NO_LAYER && layer < OPR_MAX_INSTANCES &&
            labels[i].has_color)
            memcpy(header->channel_colors[layer], labels[i].rgb, sizeof labels[i].rgb);
    }
    if (self->has_fractions) {
        facts->label_count = 0;
        facts->content = OPR_CONTENT_SCALAR_FIELD;
    }
}

opr_status opr_dicom_attach_segments(const opr_input *input, const dcm_stack *stack, bool as_labels,
                                     opr_volume_params *header, opr_error *err)
{
    const opr_volume_params inner = *header;
    const dcm_file *file = stack->segments->file;
    OPR_TRY(opr_header_set_reader(header, read_region, release, sizeof(reader), err));
    reader *self = header->user;
    self->inner = inner;
    self->stack = stack;
    self->progress = input->progress;
    self->area = dcm_sample_count(&file->layout);
    self->has_fractions = file->segment_top > 1 && !as_labels;
    int layers = 0;
    OPR_TRY(index_positions(self, err));
    OPR_TRY(assign_layers(input, self, &layers, err));
    header->type = OPR_U16;
    header->slope = self->has_fractions ? 1 / file->segment_top : 1;
    header->intercept = 0;
    OPR_TRY(opr_header_set_shape(
        header, (int64_t[]){inner.size[0], inner.size[1], inner.size[2], layers, 1}, err));
    describe_layers(self, header);
    return OPR_OK;
}
