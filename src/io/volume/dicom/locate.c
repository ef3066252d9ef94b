// Finds where each frame lies in the pixel data, and that the file holds them all.
#include "io/common/stream.h"
#include "io/volume/dicom/dicom.h"

#include <inttypes.h>

static opr_status fail_cut(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "has pixel data that are cut short or missing" OPR_AGAIN);
}

// Reads the tag and length of the pixel data. The tag also shows the byte order, and whether the
// samples are integers, floats or doubles.
static opr_status read_element(opr_dcm_file *source, dcm_layout *layout, uint64_t *length,
                               opr_error *err)
{
    uint8_t head[8];
    if (!opr_dcm_read(source, head, sizeof head))
        return fail_cut(err);
    const bool big_endian = head[0] == 0x7F;
    const uint64_t element = opr_unpack(head + 2, 2, big_endian);
    const size_t size = opr_type_size(layout->type);
    const bool sound =
        element == 0x10 ? size < 8 : (element == 8 && size == 4) || (element == 9 && size == 8);
    if (opr_unpack(head, 2, big_endian) != 0x7FE0 || !sound)
        return fail_cut(err);
    if (element != 0x10) {
        layout->type = element == 8 ? OPR_F32 : OPR_F64;
        layout->bits_stored = (unsigned)(8 * size);
    }
    // An explicit VR starts with O or U. Both codes are odd and a length is always even, so they
    // cannot be the first byte of an implicit VR's length.
    const bool has_vr = head[4] == 'O' || head[4] == 'U';
    const size_t word = size == 1 && has_vr && head[5] == 'W' && big_endian ? 2 : size;
    layout->swap = big_endian != OPR_HOST_BIG_ENDIAN || word != size ? word : 0;
    if (has_vr && !opr_dcm_read(source, head + 4, 4))
        return fail_cut(err);
    *length = opr_unpack(head + 4, 4, big_endian);
    return OPR_OK;
}

static opr_status make_images(dcm_file *file, size_t frames, opr_error *err)
{
    file->images = calloc(frames, sizeof *file->images);
    if (!file->images)
        return opr_fail_memory(err, frames * sizeof *file->images, "the list of frames");
    file->count = frames;
    return OPR_OK;
}

static opr_status locate_native(const opr_file *stored, uint64_t at, uint64_t length, size_t frames,
                                dcm_file *file, opr_error *err)
{
    dcm_layout *layout = &file->layout;
    // Some tools decompress an image without updating its photometric interpretation.
    layout->half_chroma &= length / frames < dcm_image_bytes(layout);
    const uint64_t size = dcm_image_bytes(layout) / (layout->half_chroma ? 3 : 2) * 2 +
                          (layout->half_chroma ? 0 : dcm_image_bytes(layout) % 2);
    const uint64_t room =
        stored->size * (layout->codec == DCM_DEFLATED ? OPR_DEFLATE_MAX_RATIO : 1);
    if (at + length > room)
        return fail_cut(err);
    // Up to a row of padding is harmless. More would mean that the size is wrong.
    if (size * frames > length || length - size * frames >= size / layout->rows + 2)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %" PRIu64 " bytes of pixels where its header needs %" PRIu64 OPR_AGAIN,
                        length, size * frames);
    OPR_TRY(make_images(file, frames, err));
    for (size_t i = 0; i < frames; i++)
        file->images[i] = (dcm_image){.offset = at + i * size, .size = size};
    return OPR_OK;
}

// Frames of single bits follow each other without a gap, though some writers fill each to a byte.
static opr_status locate_bits(const opr_file *stored, uint64_t at, uint64_t length, size_t frames,
                              dcm_file *file, opr_error *err)
{
    dcm_layout *layout = &file->layout;
    const uint64_t bits = dcm_sample_count(layout), filled = (bits + 7) / 8 * frames;
    const uint64_t packed = (bits * frames + 7) / 8;
    if (length < packed || length > filled + 1 ||
        at + length > stored->size * (layout->codec == DCM_DEFLATED ? OPR_DEFLATE_MAX_RATIO : 1))
        return fail_cut(err);
    layout->frame_bits = length > packed + 1 && length >= filled ? (bits + 7) / 8 * 8 : bits;
    OPR_TRY(make_images(file, frames, err));
    for (size_t i = 0; i < frames; i++) {
        const uint64_t first = i * layout->frame_bits;
        file->images[i] = (dcm_image){.offset = at + first / 8, .size = (first % 8 + bits + 7) / 8};
    }
    return OPR_OK;
}

static bool starts_frame(const dcm_layout *layout, const uint8_t *bytes)
{
    return layout->codec == DCM_RLE || !memcmp(bytes, "\xFF\xD8\xFF", 3) ||
           !memcmp(bytes, "\xFF\x4F\xFF\x51", 4) || !memcmp(bytes, "\0\0\0\x0CjP  ", 8);
}

// The Basic Offset Table is optional and often wrong, so each frame is found by the marker that
// starts its first fragment.
static opr_status locate_fragments(const opr_file *stored, uint64_t at, size_t frames,
                                   dcm_file *file, opr_error *err)
{
    if (frames > stored->size / 16)
        return fail_cut(err);
    OPR_TRY(make_images(file, frames, err));
    size_t found = 0;
    for (bool is_table = true;; is_table = false) {
        uint8_t head[16] = {0};
        if (at + 8 > stored->size)
            return fail_cut(err);
        OPR_TRY(opr_file_read(stored, at, head, opr_min(sizeof head, stored->size - at), err));
        if (!memcmp(head, "\xFE\xFF\xDD\xE0", 4))
            break;
        if (memcmp(head, "\xFE\xFF\x00\xE0", 4))
            return dcm_fail_damaged("compressed", err);
        const uint64_t size = 8 + opr_unpack(head + 4, 4, false);
        if (!is_table && (!found || (frames > 1 && starts_frame(&file->layout, head + 8)))) {
            if (found == frames)
                return dcm_fail_damaged("compressed", err);
            file->images[found++].offset = at;
        }
        if (found)
            file->images[found - 1].size += size;
        at += size;
    }
    return found == frames ? OPR_OK : fail_cut(err);
}

opr_status opr_dicom_locate(opr_dcm_file *source, size_t frames, dcm_file *file, opr_error *err)
{
    if (!frames || frames > OPR_MAX_COUNT)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims %zu frames" OPR_AGAIN, frames);
    uint64_t length = 0;
    OPR_TRY(read_element(source, &file->layout, &length, err));
    const bool compressed = file->layout.codec > DCM_DEFLATED;
    if (compressed != (length == UINT32_MAX) || (compressed && file->layout.type == OPR_F64))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has pixel data that do not match its transfer syntax" OPR_AGAIN);
    const uint64_t at = opr_dcm_tell(source);
    opr_file stored;
    OPR_TRY(opr_file_open(file->path, &stored, err));
    const opr_status status = compressed ? locate_fragments(&stored, at, frames, file, err)
                                         : (file->layout.is_bits ? locate_bits : locate_native)(
                                               &stored, at, length, frames, file, err);
    opr_file_close(&stored);
    return status;
}
