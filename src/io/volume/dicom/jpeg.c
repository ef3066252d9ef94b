// JPEG and JPEG-LS. The stream's own header is checked before DCMTK decodes it.
#include "io/volume/dicom/dicom.h"

enum { SOF_0 = 0xC0, SOF_1 = 0xC1, SOF_LS = 0xF7, START_OF_SCAN = 0xDA, END_OF_IMAGE = 0xD9 };

static bool is_frame_header(uint8_t marker)
{
    return marker == SOF_LS ||
           ((marker & 0xF0) == SOF_0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC);
}

static bool read_header(opr_dcm_stream *stream)
{
    uint8_t kind = 0;
    for (size_t at = 2; at + 4 <= stream->size && stream->bytes[at] == 0xFF;) {
        uint8_t *segment = stream->bytes + at;
        const size_t length = segment[1] == 0xFF ? 1 : 2 + opr_unpack(segment + 2, 2, true);
        if (length > stream->size - at)
            return false;
        if (is_frame_header(segment[1])) {
            if (kind || length < 10)
                return false;
            kind = segment[1];
            stream->is_ls = kind == SOF_LS;
            stream->precision = segment[4];
            stream->rows = (uint16_t)opr_unpack(segment + 5, 2, true);
            stream->columns = (uint16_t)opr_unpack(segment + 7, 2, true);
            stream->samples = segment[9];
        } else if (segment[1] == START_OF_SCAN) {
            // Some writers get these fixed values wrong, and the decoder's warning would be taken
            // for damage.
            static const uint8_t whole_spectrum[] = {0, 63, 0};
            if ((kind == SOF_0 || kind == SOF_1) && length >= 10)
                memcpy(segment + length - 3, whole_spectrum, sizeof whole_spectrum);
            return kind != 0;
        }
        at += length;
    }
    return false;
}

static bool has_end(const uint8_t *bytes, size_t size)
{
    while (size >= 2 && (bytes[size - 2] != 0xFF || bytes[size - 1] != END_OF_IMAGE))
        size--;
    return size >= 2;
}

opr_status opr_dicom_jpeg(const dcm_layout *layout, uint8_t *bytes, size_t size, void *pixels,
                          opr_error *err)
{
    opr_dcm_stream stream = {.bytes = bytes, .size = (uint32_t)size};
    const size_t width = opr_type_size(layout->type), count = dcm_sample_count(layout);
    if (!read_header(&stream) || !has_end(bytes, size) || stream.columns != layout->columns ||
        stream.rows != layout->rows || stream.samples != layout->samples || width > 2 ||
        stream.precision < 2 || stream.precision > 8 * width)
        return dcm_fail_damaged("JPEG", err);
    if (!pixels)
        return OPR_OK;
    const size_t decoded_width = stream.precision > 8 ? 2 : 1;
    if (!opr_dcm_decode(&stream, pixels, (uint32_t)(count * decoded_width)))
        return dcm_fail_damaged(stream.is_ls ? "JPEG-LS" : "JPEG", err);
    for (size_t i = count; decoded_width < width && i-- > 0;)
        ((uint16_t *)pixels)[i] = ((const uint8_t *)pixels)[i];
    return OPR_OK;
}
