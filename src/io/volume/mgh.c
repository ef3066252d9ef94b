// FreeSurfer's MGH: a big-endian header of 284 bytes, the voxels, and tags. MGZ is that in gzip.
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/payload.h"

// Where each field starts.
enum {
    VERSION = 0,
    SIZES = 4,
    TYPE = 20,
    IS_PLACED = 28,
    SPACING = 30,
    DIRECTIONS = 42,
    CENTRE = 78
};
enum { HEADER_BYTES = 284 };

static int32_t integer_at(const char *bytes)
{
    return (int32_t)opr_unpack(bytes, 4, true);
}

static opr_status read_header(const opr_input *input, opr_encoding encoding, char *bytes,
                              opr_error *err)
{
    opr_stream *stream = NULL;
    size_t count = 0;
    OPR_TRY(opr_stream_open(input->path, (opr_stream_start){0}, encoding, OPR_U8, &stream, err));
    const opr_status status = opr_stream_read(stream, 0, bytes, HEADER_BYTES, &count, err);
    opr_stream_close(&stream);
    OPR_TRY(status);
    if (count < HEADER_BYTES || integer_at(bytes + VERSION) != 1)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start as an MGH file does" OPR_AGAIN);
    return OPR_OK;
}

// The header gives the place of the voxel at half of each size, in RAS.
static void set_geometry(const char *bytes, opr_volume_params *header)
{
    const bool is_placed = opr_unpack(bytes + IS_PLACED, 2, true) != 0;
    double *m = header->index_to_lps;
    for (size_t row = 0; row < 3 && is_placed; row++) {
        m[12 + row] = opr_unpack_float(bytes + CENTRE + 4 * row, true);
        for (size_t axis = 0; axis < 3; axis++) {
            m[4 * axis + row] = opr_unpack_float(bytes + DIRECTIONS + 12 * axis + 4 * row, true) *
                                opr_unpack_float(bytes + SPACING + 4 * axis, true);
            m[12 + row] -= m[4 * axis + row] * (double)header->size[axis] / 2;
        }
    }
    if (!is_placed)
        return;
    opr_header_scale_world(header, -1, -1, 1);
    opr_header_state_geometry(header, (bool[]){true, true, true}, true);
    opr_header_facts(header)->unit = OPR_UNIT_MM;
    opr_header_facts(header)->orientation = OPR_ORIENTATION_ANATOMICAL;
}

opr_status opr_mgh_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    (void)params;
    static const opr_type types[] = {OPR_U8, OPR_I32, 0, OPR_F32, OPR_I16, [10] = OPR_U16};
    char bytes[HEADER_BYTES];
    opr_payload payload = {.skip = HEADER_BYTES,
                           .encoding =
                               opr_is_gzip(input->head) ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW,
                           .big_endian = true,
                           .has_trailer = true,
                           .order = "xyzt"};
    OPR_TRY(read_header(input, payload.encoding, bytes, err));
    const uint32_t type = (uint32_t)integer_at(bytes + TYPE);
    header->type = type < OPR_COUNT(types) ? types[type] : 0;
    if (!header->type)
        return OPR_FAIL(
            err, OPR_ERR_UNSUPPORTED,
            "has voxels of type %u, which is not supported; convert it with mri_convert", type);
    const char *sizes = bytes + SIZES;
    const int64_t shape[] = {integer_at(sizes), integer_at(sizes + 4), integer_at(sizes + 8), 1,
                             integer_at(sizes + 12)};
    OPR_TRY(opr_header_set_shape(header, shape, err));
    set_geometry(bytes, header);
    return opr_payload_attach(&payload, input, header, err);
}
