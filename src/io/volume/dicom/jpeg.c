// JPEG and JPEG-LS. The stream's own header is checked before DCMTK or CharLS decodes it.
#include "io/volume/dicom/dicom.h"

#include <charls/charls.h>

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

// A scan for each colour gives planes, which are then interleaved.
static bool decode_ls(const opr_dcm_stream *stream, void *pixels, size_t size)
{
    charls_jpegls_decoder *decoder = charls_jpegls_decoder_create();
    charls_interleave_mode mode = CHARLS_INTERLEAVE_MODE_NONE;
    bool is_decoded =
        decoder && !charls_jpegls_decoder_set_source_buffer(decoder, stream->bytes, stream->size) &&
        !charls_jpegls_decoder_read_header(decoder) &&
        !charls_jpegls_decoder_get_interleave_mode(decoder, &mode);
    const size_t count = (size_t)stream->columns * stream->rows,
                 width = stream->precision > 8 ? 2 : 1;
    const bool is_planar = stream->samples > 1 && mode == CHARLS_INTERLEAVE_MODE_NONE;
    char *planes = is_planar ? malloc(size) : NULL;
    is_decoded =
        is_decoded && (planes || !is_planar) &&
        !charls_jpegls_decoder_decode_to_buffer(decoder, is_planar ? planes : pixels, size, 0);
    for (size_t i = 0; is_decoded && is_planar && i < count * stream->samples; i++)
        memcpy((char *)pixels + i * width,
               planes + (i % stream->samples * count + i / stream->samples) * width, width);
    free(planes);
    charls_jpegls_decoder_destroy(decoder);
    return is_decoded;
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
    if (stream.is_ls ? !decode_ls(&stream, pixels, count * decoded_width)
                     : !opr_dcm_decode(&stream, pixels, (uint32_t)(count * decoded_width)))
        return dcm_fail_damaged(stream.is_ls ? "JPEG-LS" : "JPEG", err);
    for (size_t i = count; decoded_width < width && i-- > 0;)
        ((uint16_t *)pixels)[i] = ((const uint8_t *)pixels)[i];
    return OPR_OK;
}
