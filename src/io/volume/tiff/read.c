// Decoding the pages of a TIFF stack.
#include "io/common/tasks.h"
#include "io/volume/tiff/stack.h"

// A libtiff handle serves one thread, so each opens its own.
typedef struct worker {
    opr_tiff_file file;
    const char *path; // of the open file, or NULL
    char *block;
    size_t block_capacity;
} worker;

// Strips and tiles differ only in their shape and in the function that decodes them.
typedef struct blocks {
    bool tiled;
    int64_t width, height;
    uint16_t plane;                 // of samples stored apart
    size_t first, stride;           // of the wanted sample within a pixel
    size_t bits;                    // of a sample in the file
    size_t sample_bytes, row_bytes; // once it is read, and of a row in the file
} blocks;

static opr_status find_blocks(worker *self, const opr_tiff_page *from, int sample, blocks *out,
                              opr_error *err)
{
    TIFF *tiff = self->file.tiff;
    uint32_t width = from->width, height = 0;
    uint16_t planar = PLANARCONFIG_CONTIG;
    const bool tiled = TIFFIsTiled(tiff);
    if (from->photometric == PHOTOMETRIC_YCBCR)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
    TIFFGetFieldDefaulted(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &height);
    if (tiled)
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    const bool apart = planar == PLANARCONFIG_SEPARATE;
    *out = (blocks){.tiled = tiled,
                    .width = width,
                    .height = tiled ? height : (int64_t)opr_min(height, from->height),
                    .plane = (uint16_t)(apart ? sample : 0),
                    .first = apart ? 0 : (size_t)sample,
                    .stride = apart ? 1 : from->samples,
                    .bits = from->bits,
                    .sample_bytes = (from->bits + 7U) / 8};
    out->row_bytes = (width * out->stride * out->bits + 7) / 8;
    const double bytes = (double)out->row_bytes * (double)out->height;
    const bool plausible = bytes > 0 && bytes / OPR_TIFF_MAX_RATIO <= (double)self->file.file.size;
    return opr_tiff_file_check(&self->file, plausible, err);
}

static opr_status decode_block(worker *self, const blocks *b, int64_t x, int64_t y, int64_t rows,
                               void *out, opr_error *err)
{
    TIFF *tiff = self->file.tiff;
    const tmsize_t size = (tmsize_t)b->row_bytes * rows;
    const uint32_t column = (uint32_t)x, row = (uint32_t)y;
    const tmsize_t count =
        b->tiled
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, column, row, 0, b->plane), out, size)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, row, b->plane), out, size);
    return opr_tiff_file_check(&self->file, count == size, err);
}

// Samples of odd widths are packed from the highest bit down. Two bytes past the row may be read.
static void unpack(const blocks *b, const char *row, size_t first, size_t count, char *out)
{
    for (size_t i = 0; i < count; i++) {
        const size_t bit = (first + i * b->stride) * b->bits;
        const uint64_t value =
            opr_unpack(row + bit / 8, 3, true) >> (24 - b->bits - bit % 8) & ((1U << b->bits) - 1);
        if (b->sample_bytes == 1)
            out[i] = (char)value;
        else
            memcpy(out + 2 * i, &(uint16_t){(uint16_t)value}, 2);
    }
}

// Reads the part of the region that lies in the block whose corner is at x, y.
static opr_status read_block(worker *self, const opr_tiff_page *from, const blocks *b, int64_t x,
                             int64_t y, const opr_region *region, char *out, opr_error *err)
{
    const int64_t *origin = region->origin, *size = region->size;
    const int64_t rows = b->tiled || y + b->height < from->height ? b->height : from->height - y;
    const int64_t left = x > origin[0] ? x : origin[0], top = y > origin[1] ? y : origin[1];
    const int64_t right = x + b->width < origin[0] + size[0] ? x + b->width : origin[0] + size[0];
    const int64_t bottom = y + rows < origin[1] + size[1] ? y + rows : origin[1] + size[1];
    const size_t out_row_bytes = (size_t)size[0] * b->sample_bytes;
    out += (size_t)(top - origin[1]) * out_row_bytes + (size_t)(left - origin[0]) * b->sample_bytes;
    // A whole strip of one channel can be decoded in place.
    if (!b->tiled && b->stride == 1 && b->bits % 8 == 0 && size[0] == b->width &&
        bottom - top == rows)
        return decode_block(self, b, x, y, rows, out, err);

    OPR_TRY(
        opr_reserve(&self->block, &self->block_capacity, b->row_bytes * (size_t)rows + 2, 1, err));
    OPR_TRY(decode_block(self, b, x, y, rows, self->block, err));
    const size_t first = (size_t)(left - x) * b->stride + b->first, count = (size_t)(right - left);
    for (int64_t row = top; row < bottom; row++, out += out_row_bytes) {
        const char *in = self->block + (size_t)(row - y) * b->row_bytes;
        if (b->bits % 8)
            unpack(b, in, first, count, out);
        else
            opr_gather(out, in + first * b->sample_bytes, count, b->stride, b->sample_bytes);
    }
    return OPR_OK;
}

static opr_status turn_to(worker *self, const char *path, const opr_tiff_page *to, opr_error *err)
{
    if (self->path != path) {
        if (self->path)
            opr_tiff_file_close(&self->file);
        self->path = path;
        OPR_TRY(opr_tiff_file_open_pages(path, &self->file, err));
    }
    OPR_TRY(opr_tiff_file_turn_to(&self->file, to->offset, err));
    // The file may have been replaced since it was listed.
    opr_tiff_page found;
    OPR_TRY(opr_tiff_describe(&self->file, &found, err));
    return opr_tiff_check_page(&found, to, err);
}

static opr_status read_page(worker *self, const opr_tiff_page *from, const opr_region *region,
                            char *out, opr_error *err)
{
    const int64_t *origin = region->origin, *size = region->size;
    blocks b;
    OPR_TRY(find_blocks(self, from, region->channel % from->samples, &b, err));
    for (int64_t y = origin[1] / b.height * b.height; y < origin[1] + size[1]; y += b.height)
        for (int64_t x = origin[0] / b.width * b.width; x < origin[0] + size[0]; x += b.width)
            OPR_TRY(read_block(self, from, &b, x, y, region, out, err));
    return OPR_OK;
}

typedef struct request {
    const opr_tiff_stack *stack;
    const opr_region *region;
    char *voxels;
} request;

static opr_status read_task(const void *user, size_t z, void *scratch, opr_error *err)
{
    const request *r = user;
    const opr_tiff_stack *stack = r->stack;
    const opr_region *region = r->region;
    const opr_tiff_page *first = opr_tiff_first_page(stack);
    const int samples = first->samples;
    const size_t plane = opr_tiff_plane(&stack->layout, region->origin[2] + (int64_t)z,
                                        region->channel / samples, region->frame);
    const opr_tiff_page *from = opr_tiff_page_of(stack, plane);
    const size_t bytes = (size_t)(region->size[0] * region->size[1]) * ((first->bits + 7U) / 8);
    char *out = r->voxels + z * bytes;
    if (!from) {
        memset(out, 0, bytes);
        return OPR_OK;
    }
    opr_status status = turn_to(scratch, stack->files.items[from->file], from, err);
    if (status == OPR_OK)
        status = read_page(scratch, from, region, out, err);
    return opr_tiff_blame(stack, from->file, status, err);
}

static void clean_up(void *scratch)
{
    worker *self = scratch;
    if (self->path)
        opr_tiff_file_close(&self->file);
    free(self->block);
}

opr_status opr_tiff_read(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const opr_tiff_stack *stack = user;
    const opr_tiff_page *page = opr_tiff_first_page(stack);
    const size_t page_bytes = (size_t)page->width * page->height * ((page->bits + 7U) / 8);
    const opr_tasks tasks = {.count = (size_t)region->size[2],
                             .user = &(request){stack, region, voxels},
                             .run = read_task,
                             .scratch_bytes = sizeof(worker),
                             .clean_up = clean_up,
                             .task_bytes = page_bytes};
    return opr_tasks_run(&tasks, &stack->progress, err);
}
