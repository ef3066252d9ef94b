// Turns the stored bytes of one image into plain samples.
#include "base/memory.h"
#include "io/volume/dicom/dicom.h"

static opr_status read_deflated(const dcm_file *file, dcm_cursor *cursor, uint64_t offset,
                                void *bytes, size_t size, opr_error *err)
{
    bool intact = true;
    if (!cursor->source || cursor->file != file || opr_dcm_tell(cursor->source) > offset) {
        opr_dcm_close(&cursor->source);
        *cursor = (dcm_cursor){file, opr_dcm_open(file->path, &intact)};
    }
    if (intact && opr_dcm_tell(cursor->source) <= offset &&
        opr_dcm_skip(cursor->source, offset - opr_dcm_tell(cursor->source)) &&
        opr_dcm_read(cursor->source, bytes, size))
        return OPR_OK;
    opr_dcm_close(&cursor->source);
    return dcm_fail_damaged("deflated", err);
}

static opr_status read_stored(const dcm_file *file, dcm_cursor *cursor, uint64_t offset,
                              void *bytes, size_t size, opr_error *err)
{
    if (file->inflated) {
        memcpy(bytes, file->inflated + (offset - file->images->offset), size);
        return OPR_OK;
    }
    opr_file stored;
    OPR_TRY(opr_file_open(file->path, &stored, err));
    const opr_status status = file->layout.codec == DCM_DEFLATED
                                  ? read_deflated(file, cursor, offset, bytes, size, err)
                                  : opr_file_read(&stored, offset, bytes, size, err);
    opr_file_close(&stored);
    return status;
}

opr_status opr_dicom_keep_inflated(dcm_file *file, opr_error *err)
{
    const dcm_image *first = file->images, *last = first + file->count - 1;
    const size_t size = (last->offset + last->size - first->offset + 1) / 2 * 2;
    char *bytes = size < opr_host_room() / 3 ? malloc(size) : NULL;
    dcm_cursor cursor = {0};
    const opr_status status =
        bytes ? read_stored(file, &cursor, first->offset, bytes, size, err) : OPR_OK;
    opr_dcm_close(&cursor.source);
    if (status == OPR_OK)
        file->inflated = bytes;
    else
        free(bytes);
    return status;
}

static void interleave(const dcm_layout *layout, const uint8_t *from, uint8_t *to)
{
    const size_t width = opr_type_size(layout->type), count = layout->columns * layout->rows;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < 3; c++)
            if (layout->half_chroma) // two pixels are Y, Y, Cb, Cr
                to[3 * i + c] = from[i / 2 * 4 + (c ? c + 1 : i % 2)];
            else
                memcpy(to + (3 * i + c) * width, from + (c * count + i) * width, width);
}

static opr_status read_native(const dcm_image *image, dcm_cursor *cursor, void *pixels,
                              opr_error *err)
{
    const dcm_layout *layout = &image->file->layout;
    // Bytes that are stored in swapped pairs can share a pair with the next frame.
    const bool ragged = layout->swap == 2 && image->size % 2;
    const size_t lead = ragged ? image->frame % 2 : 0, size = image->size + ragged;
    const bool shuffled = layout->planar || layout->half_chroma;
    uint8_t *bytes = ragged || shuffled ? malloc(size) : pixels;
    if (!bytes)
        return opr_fail_memory(err, size, "an image");
    const opr_status status =
        read_stored(image->file, cursor, image->offset - lead, bytes, size, err);
    if (status == OPR_OK && layout->swap)
        opr_swap_bytes(bytes, size / layout->swap, layout->swap);
    if (status == OPR_OK && shuffled)
        interleave(layout, bytes + lead, pixels);
    else if (status == OPR_OK && ragged)
        memcpy(pixels, bytes + lead, image->size);
    if (ragged || shuffled)
        free(bytes);
    return status;
}

// The first pixel is in the lowest bit.
static opr_status read_bits(const dcm_image *image, dcm_cursor *cursor, uint8_t *pixels,
                            opr_error *err)
{
    const dcm_layout *layout = &image->file->layout;
    uint8_t *bytes = malloc(image->size);
    if (!bytes)
        return opr_fail_memory(err, image->size, "an image");
    const opr_status status =
        read_stored(image->file, cursor, image->offset, bytes, image->size, err);
    const size_t lead = image->frame * layout->frame_bits % 8;
    const size_t count = status == OPR_OK ? dcm_sample_count(layout) : 0;
    for (size_t i = 0; i < count; i++)
        pixels[i] = bytes[(lead + i) / 8] >> (lead + i) % 8 & 1;
    free(bytes);
    return status;
}

static size_t join_fragments(uint8_t *bytes, size_t size)
{
    size_t joined = 0;
    for (size_t at = 0; at + 8 <= size;) {
        const size_t length = opr_min(opr_unpack(bytes + at + 4, 4, false), size - at - 8);
        memmove(bytes + joined, bytes + at + 8, length);
        joined += length;
        at += 8 + length;
    }
    return joined;
}

static opr_status read_compressed(const dcm_image *image, dcm_cursor *cursor, void *pixels,
                                  opr_error *err)
{
    const dcm_layout *layout = &image->file->layout;
    dcm_codec_fn *codec = layout->codec == DCM_RLE    ? opr_dicom_rle
                          : layout->codec == DCM_JPEG ? opr_dicom_jpeg
                                                      : opr_dicom_jpeg_2000;
    uint8_t *bytes = malloc(image->size);
    if (!bytes)
        return opr_fail_memory(err, image->size, "a compressed image");
    opr_status status = read_stored(image->file, cursor, image->offset, bytes, image->size, err);
    if (status == OPR_OK)
        status = codec(layout, bytes, join_fragments(bytes, image->size), pixels, err);
    free(bytes);
    return status;
}

#define KEEP_STORED(bits)                                                                          \
    for (size_t i = 0; i < count; i++) {                                                           \
        uint##bits##_t *cell = (uint##bits##_t *)pixels + i;                                       \
        *cell = (uint##bits##_t)((((uint32_t)*cell >> shift & mask) ^ sign) - sign);               \
    }

// Bits outside Bits Stored may hold overlays or garbage, so they are masked out.
static void keep_stored_bits(const dcm_layout *layout, void *pixels)
{
    const size_t bits = 8 * opr_type_size(layout->type), count = dcm_sample_count(layout);
    if (layout->bits_stored == bits)
        return;
    const bool is_signed =
        layout->type == OPR_I8 || layout->type == OPR_I16 || layout->type == OPR_I32;
    const uint32_t shift = layout->low_bit, mask = (1U << layout->bits_stored) - 1;
    const uint32_t sign = is_signed ? mask / 2 + 1 : 0;
    if (bits == 8) {
        KEEP_STORED(8)
    } else if (bits == 16) {
        KEEP_STORED(16)
    } else {
        KEEP_STORED(32)
    }
}

static uint8_t to_byte(float value)
{
    return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value + 0.5F);
}

static void ybr_to_rgb(uint8_t *pixel, size_t count)
{
    for (; count--; pixel += 3) {
        const float y = pixel[0], blue = (float)(pixel[1] - 128), red = (float)(pixel[2] - 128);
        pixel[0] = to_byte(y + 1.402F * red);
        pixel[1] = to_byte(y - 0.344136F * blue - 0.714136F * red);
        pixel[2] = to_byte(y + 1.772F * blue);
    }
}

opr_status opr_dicom_decode(const dcm_image *image, dcm_cursor *cursor, void *pixels,
                            opr_error *err)
{
    const dcm_layout *layout = &image->file->layout;
    if (layout->codec > DCM_DEFLATED)
        OPR_TRY(read_compressed(image, cursor, pixels, err));
    else if (pixels && layout->is_bits)
        OPR_TRY(read_bits(image, cursor, pixels, err));
    else if (pixels)
        OPR_TRY(read_native(image, cursor, pixels, err));
    if (pixels)
        keep_stored_bits(layout, pixels);
    if (pixels && layout->ybr)
        ybr_to_rgb(pixels, layout->columns * layout->rows);
    return OPR_OK;
}
