// A folder of PNG files, one a slice, decoded by stb_image.
#include "io/common/picture.h"
#include "io/common/stream.h"
#include "io/common/tasks.h"
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/slices.h"

#include <inttypes.h>
#include <limits.h>
#include <stb_image.h>

enum { HEADER_BYTES = 33 };
enum { HAS_COLOR = 2, HAS_ALPHA = 4 }; // bits of the colour type

typedef struct picture {
    int64_t width, height;
    opr_type type;
    int color_type;
} picture;

typedef struct reader {
    opr_paths slices;
    picture shape;
    int channels;
    opr_progress progress;
} reader;

bool opr_png_sniff(const opr_input *input)
{
    return opr_is_png(input->head, sizeof input->head);
}

// ---- One file ----

static opr_status read_shape(const opr_file *file, picture *out, opr_error *err)
{
    uint8_t head[HEADER_BYTES];
    OPR_TRY(opr_file_read(file, 0, head, sizeof head, err));
    if (!opr_is_png(head, sizeof head) || memcmp(head + 12, "IHDR", 4))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start like a PNG file" OPR_AGAIN);
    const uint64_t width = opr_unpack(head + 16, 4, true), height = opr_unpack(head + 20, 4, true);
    *out = (picture){(int64_t)width, (int64_t)height, head[24] == 16 ? OPR_U16 : OPR_U8, head[25]};
    if (!head[24] || width * height / 8 / OPR_DEFLATE_MAX_RATIO * head[24] > file->size)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is too small to hold %" PRIu64 "x%" PRIu64 " pixels" OPR_AGAIN, width,
                        height);
    if (file->size > INT_MAX || width * height > INT_MAX / 8)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "is too large for a PNG slice; use a TIFF stack");
    return OPR_OK;
}

static opr_status check_same_shape(const picture *found, const picture *first, opr_error *err)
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

static opr_status decode(const reader *self, const opr_file *file, void **pixels, opr_error *err)
{
    picture shape;
    char *bytes = NULL;
    OPR_TRY(read_shape(file, &shape, err));
    OPR_TRY(check_same_shape(&shape, &self->shape, err));
    OPR_TRY(opr_file_load(file, file->size, &bytes, err));
    const stbi_uc *data = (const stbi_uc *)bytes;
    const opr_status status = opr_png_check(data, file->size, err);
    int size = (int)file->size, width = 0, height = 0, stored = 0;
    if (status == OPR_OK && shape.type == OPR_U16)
        *pixels = stbi_load_16_from_memory(data, size, &width, &height, &stored, self->channels);
    else if (status == OPR_OK)
        *pixels = stbi_load_from_memory(data, size, &width, &height, &stored, self->channels);
    free(bytes);
    if (status == OPR_OK && !*pixels)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "cannot be decoded (%s)" OPR_AGAIN,
                        stbi_failure_reason() ? stbi_failure_reason() : "corrupt");
    return status;
}

static opr_status read_slice(const reader *self, const char *path, const opr_region *region,
                             char *out, opr_error *err)
{
    opr_file file;
    void *pixels = NULL;
    OPR_TRY(opr_file_open(path, &file, err));
    const opr_status status = decode(self, &file, &pixels, err);
    opr_file_close(&file);
    OPR_TRY(status);

    const bool flipped = opr_stb_flips_rows();
    const size_t size = opr_type_size(self->shape.type), count = (size_t)region->size[0];
    for (int64_t y = region->origin[1]; y < region->origin[1] + region->size[1]; y++) {
        const int64_t row = flipped ? self->shape.height - 1 - y : y;
        const int64_t first =
            (row * self->shape.width + region->origin[0]) * self->channels + region->channel;
        opr_gather(out, (char *)pixels + (size_t)first * size, count, (size_t)self->channels, size);
        out += count * size;
    }
    stbi_image_free(pixels);
    return OPR_OK;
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
        (size_t)(region->size[0] * region->size[1]) * opr_type_size(r->self->shape.type);
    const char *path = r->self->slices.items[(size_t)region->origin[2] + z];
    return opr_blame(opr_base_name(path),
                     read_slice(r->self, path, region, r->voxels + z * bytes, err), err);
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const reader *self = user;
    const opr_tasks tasks = {(size_t)region->size[2], &(request){self, region, voxels},
                             .run = read_task,
                             .task_bytes = (size_t)(self->shape.width * self->shape.height)};
    return opr_tasks_run(&tasks, &self->progress, err);
}

// ---- Opening ----

opr_status opr_png_find_slices(const opr_input *input, opr_paths *slices, opr_error *err)
{
    if (!input->folder) {
        opr_input_note(input, "is a single slice; name its folder to read a stack");
        return opr_paths_add(slices, "", opr_text_string(input->path), err);
    }
    OPR_TRY(opr_folder_list_slices(input, slices, err));
    opr_slices_sort(slices);
    return opr_slices_select(input, slices, err);
}

static opr_status inspect_slice(reader *self, size_t index, opr_error *err)
{
    opr_file file;
    picture shape;
    OPR_TRY(opr_file_open(self->slices.items[index], &file, err));
    const opr_status status = read_shape(&file, &shape, err);
    opr_file_close(&file);
    OPR_TRY(status);
    if (index == 0)
        self->shape = shape;
    // Optimisers store each slice in the smallest colour type that fits it.
    self->shape.color_type |= shape.color_type;
    return check_same_shape(&shape, &self->shape, err);
}

static void release(void *user)
{
    reader *self = user;
    opr_paths_free(&self->slices);
    free(self);
}

opr_status opr_png_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    OPR_TRY(opr_header_set_reader(header, read_region, release, sizeof(reader), err));
    reader *self = header->user;
    self->progress = params->progress;
    OPR_TRY(opr_png_find_slices(input, &self->slices, err));
    for (size_t i = 0; i < self->slices.count; i++) {
        OPR_TRY(opr_advance(&self->progress, i, self->slices.count, err));
        OPR_TRY(opr_blame(opr_base_name(self->slices.items[i]), inspect_slice(self, i, err), err));
    }

    const picture *first = &self->shape;
    self->channels = (first->color_type & HAS_COLOR ? 3 : 1) + !!(first->color_type & HAS_ALPHA);
    header->type = first->type;
    header->is_rgb = self->channels >= 3;
    const int64_t depth = (int64_t)self->slices.count;
    return opr_header_set_shape(
        header, (int64_t[]){first->width, first->height, depth, self->channels, 1}, err);
}
