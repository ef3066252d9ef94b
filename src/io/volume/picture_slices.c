// A folder of PNG, JPEG or BMP files, one for each slice.
#include "io/common/stream.h"
#include "io/common/tasks.h"
#include "io/formats.h"
#include "io/image/picture.h"
#include "io/volume/adapt.h"
#include "io/volume/series/list.h"

#include <inttypes.h>

typedef struct reader {
    opr_paths slices;
    opr_file_grid grid;
    opr_picture_layout layout; // with every channel that any of the slices has
    opr_progress progress;
} reader;

bool opr_png_sniff(const opr_input *input)
{
    return opr_is_png(input->head, sizeof input->head);
}

// ---- One file ----

// After success the caller closes `file`.
static opr_status open_slice(const char *path, FILE **file, opr_picture_layout *layout,
                             opr_error *err)
{
    opr_file opened;
    OPR_TRY(opr_file_open(path, &opened, err));
    *file = fdopen(opened.descriptor, "rb");
    if (!*file) {
        opr_file_close(&opened);
        return opr_fail_memory(err, BUFSIZ, "reading the file");
    }
    opr_status status = opr_picture_read_layout(*file, layout, err);
    // A damaged header must not cause a huge allocation.
    const int64_t least_bytes =
        layout->width * layout->height / 8 / OPR_DEFLATE_MAX_RATIO * layout->stored_bits;
    if (status == OPR_OK && (uint64_t)least_bytes > opened.size)
        status = OPR_FAIL(err, OPR_ERR_FORMAT,
                          "is too small to hold %" PRId64 "x%" PRId64 " pixels" OPR_AGAIN,
                          layout->width, layout->height);
    if (status != OPR_OK)
        fclose(*file);
    return status;
}

static opr_status check_same_shape(const opr_picture_layout *found, const opr_picture_layout *first,
                                   opr_error *err)
{
    if (found->width == first->width && found->height == first->height &&
        found->type == first->type)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "is %" PRId64 "x%" PRId64 " %s where the first slice is %" PRId64 "x%" PRId64
                    " %s; keep only slices of one size and depth in the folder",
                    found->width, found->height, opr_type_name(found->type), first->width,
                    first->height, opr_type_name(first->type));
}

// Decodes the whole slice, and copies the region's rows of one channel to `out`.
static opr_status decode_slice(FILE *file, const opr_picture_layout *layout,
                               const opr_region *region, char *out, opr_error *err)
{
    const size_t size = opr_type_size(layout->type),
                 channels = (size_t)opr_picture_channels(layout);
    const size_t bytes = (size_t)(layout->width * layout->height) * channels * size;
    char *pixels = malloc(bytes);
    if (!pixels)
        return opr_fail_memory(err, bytes, "a slice");
    const opr_status status = opr_picture_read_pixels(file, layout, pixels, err);
    const size_t count = (size_t)region->size[0];
    for (int64_t y = 0; y < region->size[1] && status == OPR_OK; y++, out += count * size) {
        const size_t first = (size_t)((region->origin[1] + y) * layout->width + region->origin[0]);
        opr_gather(out, pixels + (first * channels + (size_t)region->channel % channels) * size,
                   count, channels, size);
    }
    free(pixels);
    return status;
}

static opr_status read_slice(const reader *self, const char *path, const opr_region *region,
                             char *out, opr_error *err)
{
    FILE *file = NULL;
    opr_picture_layout layout;
    OPR_TRY(open_slice(path, &file, &layout, err));
    opr_status status = check_same_shape(&layout, &self->layout, err);
    if (status == OPR_OK)
        status = decode_slice(file, &self->layout, region, out, err);
    fclose(file);
    return status;
}

typedef struct request {
    const reader *self;
    const opr_region *region;
    char *voxels;
} request;

static opr_status read_task(const void *user, size_t z, void *scratch, opr_error *err)
{
    (void)scratch;
    const request *r = user;
    const opr_region *region = r->region;
    const size_t bytes =
        (size_t)(region->size[0] * region->size[1]) * opr_type_size(r->self->layout.type);
    const int samples = opr_picture_channels(&r->self->layout);
    const size_t file = opr_file_grid_at(&r->self->grid, region->origin[2] + (int64_t)z,
                                         region->channel / samples, region->frame);
    if (file == OPR_NO_FILE) {
        memset(r->voxels + z * bytes, 0, bytes);
        return OPR_OK;
    }
    const char *path = r->self->slices.items[file];
    return opr_blame(opr_base_name(path),
                     read_slice(r->self, path, region, r->voxels + z * bytes, err), err);
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const reader *self = user;
    const opr_tasks tasks = {(size_t)region->size[2], &(request){self, region, voxels},
                             .run = read_task,
                             .task_bytes = (size_t)(self->layout.width * self->layout.height)};
    return opr_tasks_run(&tasks, &self->progress, err);
}

// ---- Opening ----

opr_status opr_png_find_slices(const opr_input *input, const opr_open_params *params,
                               opr_paths *slices, opr_error *err)
{
    if (!input->folder) {
        opr_input_note(input, "is a single slice; name its folder to read a stack");
        return opr_paths_add(slices, "", opr_text_string(input->path), err);
    }
    OPR_TRY(opr_folder_list_slices(input, slices, err));
    opr_series_sort(slices);
    return opr_series_select(input, params, slices, err);
}

static opr_status inspect_slice(reader *self, size_t index, opr_error *err)
{
    FILE *file = NULL;
    opr_picture_layout layout;
    OPR_TRY(open_slice(self->slices.items[index], &file, &layout, err));
    fclose(file);
    if (index == 0)
        self->layout = layout;
    // Indices mean the same in all slices only under one palette, of which a slice may have a part.
    opr_picture_layout *all = &self->layout;
    const size_t shared = opr_min((size_t)layout.palette_size, (size_t)all->palette_size);
    if (!shared || memcmp(layout.palette, all->palette, shared * sizeof *all->palette))
        all->palette_size = 0;
    else if (layout.palette_size > all->palette_size)
        memcpy(all->palette, layout.palette,
               (size_t)(all->palette_size = layout.palette_size) * sizeof *all->palette);
    // Optimisers store each slice in the smallest colour type that fits it.
    self->layout.color |= layout.color;
    self->layout.alpha |= layout.alpha;
    return check_same_shape(&layout, &self->layout, err);
}

static void release(void *user)
{
    reader *self = user;
    opr_paths_free(&self->slices);
    opr_file_grid_free(&self->grid);
    free(self);
}

// A segmentation's palette has distinct colours. One of greys is only a way to save space.
static void take_palette(opr_picture_layout *layout, opr_volume_params *header)
{
    bool has_hue = false;
    for (int i = 0; i < layout->palette_size; i++)
        has_hue |= memcmp(layout->palette[i], layout->palette[i] + 1, 2) != 0;
    if (has_hue && !opr_is_for_format_1(header))
        opr_header_take_palette(header, 0, (const uint8_t(*)[3])layout->palette,
                                (size_t)layout->palette_size, true);
    layout->indexed = opr_header_facts(header)->content == OPR_CONTENT_LABELS;
}

opr_status opr_png_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    OPR_TRY(opr_header_set_reader(header, read_region, release, sizeof(reader), err));
    reader *self = header->user;
    self->progress = params->progress;
    OPR_TRY(opr_png_find_slices(input, params, &self->slices, err));
    OPR_TRY(opr_file_grid_arrange(input, params, &self->slices, true, &self->grid, err));
    for (size_t i = 0; i < self->slices.count; i++) {
        OPR_TRY(opr_advance(&self->progress, i, self->slices.count, err));
        OPR_TRY(opr_blame(opr_base_name(self->slices.items[i]), inspect_slice(self, i, err), err));
    }

    const opr_picture_layout *layout = &self->layout;
    const int64_t *count = self->grid.count;
    take_palette(&self->layout, header);
    header->type = layout->type;
    header->is_rgb = layout->color && !layout->indexed && count[OPR_GRID_C] == 1;
    opr_header_facts(header)->orientation = OPR_ORIENTATION_PICTURES;
    opr_file_grid_describe(&self->grid, params, header);
    const int64_t shape[] = {layout->width, layout->height, count[OPR_GRID_Z],
                             count[OPR_GRID_C] * opr_picture_channels(layout), count[OPR_GRID_T]};
    OPR_TRY(opr_header_set_shape(header, shape, err));
    return self->grid.has_gaps && !layout->indexed ? opr_adapt_gaps(header, &self->grid, err)
                                                   : OPR_OK;
}
