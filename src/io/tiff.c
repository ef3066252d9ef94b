// Stacks in one TIFF file: plain pages, ImageJ hyperstacks and OME-TIFF.
#include "io/formats.h"
#include "io/header.h"
#include "io/payload.h"
#include "io/tiff_file.h"
#include "io/tiff_layout.h"

#include <inttypes.h>

// No codec that libtiff has does better than Zstandard on a constant image.
enum { MAX_COMPRESSION_RATIO = 1 << 15 };

typedef struct page {
    uint64_t offset; // of its directory
    uint32_t width, height;
    uint16_t samples, bits, sample_format, compression, photometric;
    bool thumbnail;
} page;

typedef struct reader {
    opr_tiff_file file;
    opr_tiff_layout layout;
    page *pages;
    size_t page_count, page_capacity;
    char *description;
    char *block;
    size_t block_capacity;
} reader;

bool opr_tiff_sniff(const opr_input *input)
{
    const bool big_endian = !memcmp(input->head, "MM", 2);
    const uint64_t version = opr_unpack(input->head + 2, 2, big_endian);
    return (big_endian || !memcmp(input->head, "II", 2)) &&
           (version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG);
}

static const page *page_of(const reader *self, size_t plane)
{
    return &self->pages[self->layout.pages ? self->layout.pages[plane] : plane];
}

// ---- Reading ----

// Strips and tiles differ only in their shape and in the function that decodes them.
typedef struct blocks {
    bool tiled;
    int64_t width, height;
    uint16_t plane;       // of samples stored apart
    size_t first, stride; // of the wanted sample within a pixel
    size_t sample_bytes, row_bytes;
} blocks;

static opr_status find_blocks(reader *self, const page *from, int sample, blocks *out,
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
                    .sample_bytes = from->bits / 8U};
    out->row_bytes = width * out->stride * out->sample_bytes;
    const double bytes = (double)out->row_bytes * (double)out->height;
    const bool plausible =
        bytes > 0 && bytes / MAX_COMPRESSION_RATIO <= (double)self->file.file.size;
    return opr_tiff_file_check(&self->file, plausible, err);
}

static opr_status decode_block(reader *self, const blocks *b, int64_t x, int64_t y, int64_t rows,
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

// Reads the part of the region that lies in the block whose corner is at x, y.
static opr_status read_block(reader *self, const page *from, const blocks *b, int64_t x, int64_t y,
                             const opr_region *region, char *out, opr_error *err)
{
    const int64_t *origin = region->origin, *size = region->size;
    const int64_t rows = b->tiled || y + b->height < from->height ? b->height : from->height - y;
    const int64_t left = x > origin[0] ? x : origin[0], top = y > origin[1] ? y : origin[1];
    const int64_t right = x + b->width < origin[0] + size[0] ? x + b->width : origin[0] + size[0];
    const int64_t bottom = y + rows < origin[1] + size[1] ? y + rows : origin[1] + size[1];
    const size_t out_row_bytes = (size_t)size[0] * b->sample_bytes;
    out += (size_t)(top - origin[1]) * out_row_bytes + (size_t)(left - origin[0]) * b->sample_bytes;
    // A whole strip of one channel can be decoded in place.
    if (!b->tiled && b->stride == 1 && size[0] == b->width && bottom - top == rows)
        return decode_block(self, b, x, y, rows, out, err);

    OPR_TRY(opr_reserve(&self->block, &self->block_capacity, b->row_bytes * (size_t)rows, 1, err));
    OPR_TRY(decode_block(self, b, x, y, rows, self->block, err));
    const char *in = self->block + ((size_t)(left - x) * b->stride + b->first) * b->sample_bytes;
    for (int64_t row = top; row < bottom; row++, out += out_row_bytes)
        opr_gather(out, in + (size_t)(row - y) * b->row_bytes, (size_t)(right - left), b->stride,
                   b->sample_bytes);
    return OPR_OK;
}

static opr_status turn_to(reader *self, const page *to, opr_error *err)
{
    return opr_tiff_file_check(&self->file, TIFFSetSubDirectory(self->file.tiff, to->offset), err);
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    reader *self = user;
    const int64_t *origin = region->origin, *size = region->size;
    const int samples = page_of(self, 0)->samples;
    char *out = voxels;
    for (int64_t z = origin[2]; z < origin[2] + size[2]; z++) {
        const page *from = page_of(
            self, opr_tiff_plane(&self->layout, z, region->channel / samples, region->frame));
        blocks b;
        OPR_TRY(turn_to(self, from, err));
        OPR_TRY(find_blocks(self, from, region->channel % samples, &b, err));
        for (int64_t y = origin[1] / b.height * b.height; y < origin[1] + size[1]; y += b.height)
            for (int64_t x = origin[0] / b.width * b.width; x < origin[0] + size[0]; x += b.width)
                OPR_TRY(read_block(self, from, &b, x, y, region, out, err));
        out += (size_t)(size[0] * size[1]) * b.sample_bytes;
    }
    return OPR_OK;
}

// ---- Pages ----

static opr_status add_page(reader *self, opr_error *err)
{
    TIFF *tiff = self->file.tiff;
    page found = {.offset = TIFFCurrentDirOffset(tiff)};
    uint32_t kind = 0, depth = 1;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &found.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &found.height);
    TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &depth);
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &found.photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &found.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &found.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &found.sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &found.compression);
    found.thumbnail = kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
    if (depth > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has pages with depth, which are not supported; save one page a slice");

    const uint64_t size = self->file.file.size;
    const uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    bool present = found.samples > 0;
    for (uint32_t i = 0; i < count && present && !self->file.cut; i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i);
        const uint64_t bytes = TIFFGetStrileByteCount(tiff, i);
        present = offset && bytes;
        self->file.cut |= offset > size || bytes > size - offset;
    }
    OPR_TRY(opr_tiff_file_check(&self->file, present, err));
    OPR_TRY(
        opr_reserve(&self->pages, &self->page_capacity, self->page_count + 1, sizeof found, err));
    self->pages[self->page_count++] = found;
    return OPR_OK;
}

static opr_status list_pages(reader *self, opr_error *err)
{
    TIFF *tiff = self->file.tiff;
    const char *description = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    self->description = strdup(description ? description : "");
    if (!self->description)
        return opr_fail_memory(err, description ? strlen(description) : 1, "the description");
    OPR_TRY(add_page(self, err));
    while (!TIFFLastDirectory(tiff)) {
        OPR_TRY(opr_tiff_file_check(&self->file, TIFFReadDirectory(tiff), err));
        OPR_TRY(add_page(self, err));
    }
    return turn_to(self, self->pages, err);
}

static void drop_thumbnails(reader *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->page_count; i++)
        if (!self->pages[i].thumbnail)
            self->pages[kept++] = self->pages[i];
    if (kept)
        self->page_count = kept;
}

static opr_type type_of(const page *p)
{
    static const opr_type types[][9] = {
        [SAMPLEFORMAT_UINT] = {[1] = OPR_U8, [2] = OPR_U16, [4] = OPR_U32, [8] = OPR_U64},
        [SAMPLEFORMAT_INT] = {[1] = OPR_I8, [2] = OPR_I16, [4] = OPR_I32, [8] = OPR_I64},
        [SAMPLEFORMAT_IEEEFP] = {[4] = OPR_F32, [8] = OPR_F64},
    };
    const bool listed = p->sample_format < OPR_COUNT(types) && p->bits % 8 == 0 && p->bits <= 64;
    return listed ? types[p->sample_format][p->bits / 8] : 0;
}

static opr_status check_page(const page *p, const page *first, opr_error *err)
{
    if (!type_of(p))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has %d-bit samples of format %d, which are not supported; save it as 8- "
                        "or 16-bit integers or 32-bit floats",
                        p->bits, p->sample_format);
    if (!TIFFIsCODECConfigured(p->compression) ||
        (p->photometric == PHOTOMETRIC_YCBCR && p->compression != COMPRESSION_JPEG))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "uses compression %d with colour model %d, which is not supported; save it "
                        "as grey or RGB with LZW or Deflate",
                        p->compression, p->photometric);
    if (p->width != first->width || p->height != first->height || p->samples != first->samples ||
        type_of(p) != type_of(first))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has pages of %ux%ux%d %s and of %ux%ux%d %s; keep pages of one kind only",
                        first->width, first->height, first->samples, opr_type_name(type_of(first)),
                        p->width, p->height, p->samples, opr_type_name(type_of(p)));
    return OPR_OK;
}

static opr_status check_planes(const reader *self, size_t planes, const opr_volume_params *header,
                               opr_error *err)
{
    uint64_t ratio = 1;
    for (size_t i = 0; i < planes; i++) {
        OPR_TRY(check_page(page_of(self, i), page_of(self, 0), err));
        if (page_of(self, i)->compression != COMPRESSION_NONE)
            ratio = MAX_COMPRESSION_RATIO;
    }
    if (opr_header_bytes(header) / ratio > self->file.file.size)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %" PRIu64 " bytes, too few for %" PRIu64 " bytes of voxels" OPR_AGAIN,
                        self->file.file.size, opr_header_bytes(header));
    return OPR_OK;
}

// ---- ImageJ ----

// The value on the line "key=value"; empty where there is none.
static opr_text imagej_value(opr_text description, const char *key)
{
    opr_text line, name;
    while (opr_text_line(&description, &line))
        if (opr_text_split(&line, '=', &name) && opr_text_is(name, key))
            break;
    return line;
}

static opr_status imagej_count(opr_text description, const char *key, int64_t *count,
                               opr_error *err)
{
    const opr_text value = imagej_value(description, key);
    if (opr_text_size(value) &&
        (!opr_parse_integer(value, count) || *count < 1 || *count > INT32_MAX))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "its ImageJ description has %s=%.*s" OPR_AGAIN, key,
                        OPR_QUOTE(value));
    return OPR_OK;
}

static void imagej_spacing(const opr_input *input, reader *self, opr_text description)
{
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    float per_unit[2] = {0};
    TIFFGetField(self->file.tiff, TIFFTAG_XRESOLUTION, &per_unit[0]);
    TIFFGetField(self->file.tiff, TIFFTAG_YRESOLUTION, &per_unit[1]);
    double steps[] = {per_unit[0] > 0 ? 1.0 / per_unit[0] : 1,
                      per_unit[1] > 0 ? 1.0 / per_unit[1] : 1, 1};
    if (!opr_parse_double(imagej_value(description, "spacing"), &steps[2]) || steps[2] == 0)
        steps[2] = 1;
    const double common = opr_unit_mm(input, imagej_value(description, "unit"));
    for (int axis = 0; axis < 3; axis++) {
        const opr_text own = imagej_value(description, unit_keys[axis]);
        const double unit = axis && opr_text_size(own) ? opr_unit_mm(input, own) : common;
        self->layout.spacing_mm[axis] = (steps[axis] < 0 ? -steps[axis] : steps[axis]) * unit;
    }
}

static opr_status imagej_layout(const opr_input *input, reader *self, opr_text description,
                                opr_error *err)
{
    int64_t *count = self->layout.count, images = (int64_t)self->page_count;
    count[OPR_TIFF_Z] = 0;
    OPR_TRY(imagej_count(description, "images", &images, err));
    OPR_TRY(imagej_count(description, "slices", &count[OPR_TIFF_Z], err));
    OPR_TRY(imagej_count(description, "channels", &count[OPR_TIFF_C], err));
    OPR_TRY(imagej_count(description, "frames", &count[OPR_TIFF_T], err));
    const int64_t per_slice = count[OPR_TIFF_C] * count[OPR_TIFF_T];
    if (!count[OPR_TIFF_Z])
        count[OPR_TIFF_Z] = images / per_slice;
    const bool one_page = self->page_count == 1 && self->pages->compression == COMPRESSION_NONE &&
                          !TIFFIsTiled(self->file.tiff);
    if (images % per_slice || images / per_slice != count[OPR_TIFF_Z] ||
        ((size_t)images != self->page_count && !one_page))
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "has %zu pages where its ImageJ description has %" PRId64 " images in %" PRId64
            " slices, %" PRId64 " channels and %" PRId64 " frames; save it again from ImageJ",
            self->page_count, images, count[OPR_TIFF_Z], count[OPR_TIFF_C], count[OPR_TIFF_T]);
    imagej_spacing(input, self, description);
    return OPR_OK;
}

// ---- Opening ----

static void release(void *user)
{
    reader *self = user;
    opr_tiff_file_close(&self->file);
    free(self->layout.pages);
    free(self->pages);
    free(self->description);
    free(self->block);
    free(self);
}

static opr_status find_layout(const opr_input *input, reader *self, opr_error *err)
{
    const opr_text description = opr_text_string(self->description);
    self->layout = (opr_tiff_layout){.count = {1, 1, 1}};
    if (opr_is_ome_xml(description))
        return opr_ome_layout(input, description, self->page_count, self->pages->samples,
                              &self->layout, err);
    drop_thumbnails(self);
    if (!strncmp(self->description, "ImageJ=", strlen("ImageJ=")))
        return imagej_layout(input, self, description, err);
    self->layout.count[OPR_TIFF_Z] = (int64_t)self->page_count;
    return OPR_OK;
}

// Beyond 4 GiB, ImageJ describes the first image only and puts the others right behind it.
static opr_status open_contiguous(const opr_input *input, reader *self, opr_volume_params *header,
                                  opr_error *err)
{
    const bool rgb = self->pages->samples > 1;
    if (rgb && self->layout.count[OPR_TIFF_C] > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has several RGB channels behind one page; save it as OME-TIFF");
    opr_payload payload = {.start.offset = TIFFGetStrileOffset(self->file.tiff, 0),
                           .big_endian = TIFFIsBigEndian(self->file.tiff)};
    snprintf(payload.order, sizeof payload.order, "%s", rgb ? "cxyzt" : "xyczt");
    header->release = NULL;
    release(self);
    return opr_payload_attach(&payload, input, header, err);
}

opr_status opr_tiff_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    (void)params;
    OPR_TRY(opr_header_set_reader(header, read_region, release, sizeof(reader), err));
    reader *self = header->user;
    OPR_TRY(opr_tiff_file_open(input->path, &self->file, err));
    OPR_TRY(list_pages(self, err));
    OPR_TRY(find_layout(input, self, err));

    const page *first = page_of(self, 0);
    const int64_t *count = self->layout.count;
    const int64_t shape[] = {first->width, first->height, count[OPR_TIFF_Z],
                             count[OPR_TIFF_C] * first->samples, count[OPR_TIFF_T]};
    OPR_TRY(check_page(first, first, err));
    header->type = type_of(first);
    OPR_TRY(opr_header_set_shape(header, shape, err));
    opr_header_set_spacing(header, self->layout.spacing_mm);
    const size_t planes = (size_t)(count[0] * count[1] * count[2]);
    if (planes > self->page_count)
        return open_contiguous(input, self, header, err);
    return check_planes(self, planes, header, err);
}
