// JPEG 2000, which DCMTK lacks, through OpenJPEG.
#include "io/volume/dicom/dicom.h"

#include <openjpeg.h>

typedef struct memory {
    const uint8_t *bytes;
    size_t size, at;
} memory;

static OPJ_SIZE_T read_memory(void *to, OPJ_SIZE_T size, void *user)
{
    memory *self = user;
    size = opr_min(size, self->size - self->at);
    memcpy(to, self->bytes + self->at, size);
    self->at += size;
    return size ? size : (OPJ_SIZE_T)-1;
}

static OPJ_BOOL seek_memory(OPJ_OFF_T at, void *user)
{
    memory *self = user;
    if (at < 0 || (size_t)at > self->size)
        return OPJ_FALSE;
    self->at = (size_t)at;
    return OPJ_TRUE;
}

static OPJ_OFF_T skip_memory(OPJ_OFF_T size, void *user)
{
    return seek_memory((OPJ_OFF_T)((memory *)user)->at + size, user) ? size : -1;
}

// OpenJPEG allocates for every tile as it reads the header, so the claims are checked first.
static bool claims_fit(const dcm_layout *layout, const uint8_t *bytes, size_t size)
{
    enum { HEADER_BYTES = 42, LEAST_TILE_BYTES = 14 };
    if (size < HEADER_BYTES || opr_unpack(bytes + 40, 2, true) != layout->samples)
        return false;
    uint64_t tiles = 1;
    for (size_t axis = 0; axis < 2; axis++) {
        const uint8_t *field = bytes + 8 + 4 * axis;
        const uint64_t extent = opr_unpack(field, 4, true) - opr_unpack(field + 8, 4, true);
        const uint64_t tile = opr_unpack(field + 16, 4, true);
        if (extent != (axis ? layout->rows : layout->columns) || !tile)
            return false;
        tiles *= (extent + tile - 1) / tile;
    }
    return tiles * LEAST_TILE_BYTES <= size;
}

static bool copy_samples(const dcm_layout *layout, const opj_image_t *image, void *pixels)
{
    const size_t width = opr_type_size(layout->type), count = layout->columns * layout->rows;
    for (size_t c = 0; c < layout->samples; c++) {
        const opj_image_comp_t *part = &image->comps[c];
        if (!part->data || part->w != layout->columns || part->h != layout->rows ||
            part->prec > 8 * width)
            return false;
        for (size_t i = 0, at = c; i < count; i++, at += layout->samples)
            if (width == 1)
                ((uint8_t *)pixels)[at] = (uint8_t)part->data[i];
            else if (width == 2)
                ((uint16_t *)pixels)[at] = (uint16_t)part->data[i];
            else
                ((int32_t *)pixels)[at] = part->data[i];
    }
    return true;
}

static bool decode(const dcm_layout *layout, memory *source, void *pixels)
{
    opj_codec_t *codec = opj_create_decompress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(1 << 16, OPJ_TRUE);
    opj_image_t *image = NULL;
    opj_dparameters_t settings;
    opj_set_default_decoder_parameters(&settings);
    if (stream) {
        opj_stream_set_user_data(stream, source, NULL);
        opj_stream_set_user_data_length(stream, source->size);
        opj_stream_set_read_function(stream, read_memory);
        opj_stream_set_seek_function(stream, seek_memory);
        opj_stream_set_skip_function(stream, skip_memory);
    }
    const bool done = codec && stream && opj_setup_decoder(codec, &settings) &&
                      opj_read_header(stream, codec, &image) && opj_decode(codec, stream, image) &&
                      opj_end_decompress(codec, stream) && image->numcomps == layout->samples &&
                      copy_samples(layout, image, pixels);
    opj_image_destroy(image);
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return done;
}

opr_status opr_dicom_jpeg_2000(const dcm_layout *layout, uint8_t *bytes, size_t size, void *pixels,
                               opr_error *err)
{
    // Some writers wrap the code stream in a JP2 file, against the standard.
    const uint8_t *start = memmem(bytes, size, "\xFF\x4F\xFF\x51", 4);
    memory source = {start, start ? size - (size_t)(start - bytes) : 0, 0};
    if (!start || !claims_fit(layout, start, source.size) ||
        !memmem(start, source.size, "\xFF\xD9", 2) || (pixels && !decode(layout, &source, pixels)))
        return dcm_fail_damaged("JPEG 2000", err);
    return OPR_OK;
}
