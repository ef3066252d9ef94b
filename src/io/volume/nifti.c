// NIfTI-1 and NIfTI-2. From nifti_clib come the header layouts, their byte swapping and the
// quaternion. Its loaders stay unused, because they print and turn NaN voxels into 0.
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/payload.h"

#include <inttypes.h>
#include <math.h>
#include <nifti2_io.h>
#include <unistd.h>

typedef struct stored_header {
    union {
        nifti_1_header one;
        nifti_2_header two;
    };
    size_t size;
    bool gzip;
} stored_header;

// What the two versions share, in the wider types of the second.
typedef struct fields {
    int64_t dim[8];
    double pixdim[8], offset, slope, intercept, window[2], first_time;
    double quaternion[3], translation[3], sform[3][4];
    int datatype, units, time_units, intent, qform_code, sform_code;
    bool paired, big_endian;
} fields;

#define WIDEN(to, from)                                                                            \
    do {                                                                                           \
        *(to) = (fields){                                                                          \
            .offset = (double)(from).vox_offset,                                                   \
            .slope = (from).scl_slope,                                                             \
            .intercept = (from).scl_inter,                                                         \
            .quaternion = {(from).quatern_b, (from).quatern_c, (from).quatern_d},                  \
            .translation = {(from).qoffset_x, (from).qoffset_y, (from).qoffset_z},                 \
            .datatype = (from).datatype,                                                           \
            .units = XYZT_TO_SPACE((from).xyzt_units),                                             \
            .time_units = XYZT_TO_TIME((from).xyzt_units),                                         \
            .first_time = (from).toffset,                                                          \
            .window = {(from).cal_min, (from).cal_max},                                            \
            .intent = (from).intent_code,                                                          \
            .qform_code = (from).qform_code,                                                       \
            .sform_code = (from).sform_code,                                                       \
            .paired = (from).magic[1] == 'i',                                                      \
        };                                                                                         \
        for (int i = 0; i < 8; i++) {                                                              \
            (to)->dim[i] = (from).dim[i];                                                          \
            (to)->pixdim[i] = (from).pixdim[i];                                                    \
        }                                                                                          \
        for (int i = 0; i < 4; i++) {                                                              \
            (to)->sform[0][i] = (from).srow_x[i];                                                  \
            (to)->sform[1][i] = (from).srow_y[i];                                                  \
            (to)->sform[2][i] = (from).srow_z[i];                                                  \
        }                                                                                          \
    } while (0)

static opr_status starts_with_gzip(const char *path, bool *gzip, opr_error *err)
{
    opr_file file;
    char head[3] = "";
    OPR_TRY(opr_file_open(path, &file, err));
    const opr_status status = opr_file_read(&file, 0, head, opr_min(file.size, sizeof head), err);
    opr_file_close(&file);
    *gzip = opr_is_gzip(head);
    return status;
}

static opr_status read_stored(const char *path, stored_header *stored, opr_error *err)
{
    memset(stored, 0, sizeof *stored);
    opr_stream *stream = NULL;
    OPR_TRY(starts_with_gzip(path, &stored->gzip, err));
    OPR_TRY(opr_stream_open(path, (opr_stream_start){0},
                            stored->gzip ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW, 0, &stream,
                            err));
    const opr_status status =
        opr_stream_read(stream, 0, &stored->two, sizeof stored->two, &stored->size, err);
    opr_stream_close(&stream);
    return status;
}

static bool states_size(const stored_header *stored, size_t size)
{
    return opr_unpack(stored, 4, false) == size || opr_unpack(stored, 4, true) == size;
}

// Returns the NIfTI version, 1 or 2, or 0 if neither signature is there.
static int version_of(const stored_header *stored)
{
    const char *one = stored->one.magic, *two = stored->two.magic;
    if (states_size(stored, sizeof stored->one))
        return !memcmp(one, "n+1", 4) || !memcmp(one, "ni1", 4) ? 1 : 0;
    if (states_size(stored, sizeof stored->two))
        return !memcmp(two, "n+2", 4) || !memcmp(two, "ni2", 4) ? 2 : 0;
    return 0;
}

bool opr_nifti_sniff(const opr_input *input)
{
    stored_header stored;
    return read_stored(input->path, &stored, NULL) == OPR_OK && version_of(&stored);
}

static opr_status widen(stored_header *stored, fields *out, opr_error *err)
{
    const int version = version_of(stored);
    const size_t size = version == 2 ? sizeof stored->two : sizeof stored->one;
    if (stored->size < size)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is cut short: %zu bytes where a NIfTI header takes %zu" OPR_AGAIN,
                        stored->size, size);
    if (!version && states_size(stored, size))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "lacks the NIfTI mark, as Analyze 7.5 does, which is not supported; "
                        "convert it to NIfTI");
    if (!version)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start like a NIfTI file" OPR_AGAIN);

    const bool big_endian = opr_unpack(stored, 4, true) == size;
    if (big_endian != OPR_HOST_BIG_ENDIAN)
        swap_nifti_header(stored, version);
    if (version == 1)
        WIDEN(out, stored->one);
    else
        WIDEN(out, stored->two);
    out->big_endian = big_endian;
    // Writers leave the offset at 0 to mean "after the header and its four extension flags".
    if (!out->paired && out->offset == 0)
        out->offset = (double)size + 4;
    if (!(out->offset >= (out->paired ? 0 : (double)size) && out->offset < 0x1p62) ||
        out->offset != floor(out->offset))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "the voxel offset %g is impossible" OPR_AGAIN,
                        out->offset);
    return OPR_OK;
}

static opr_status set_shape(const fields *file, opr_payload *payload, opr_volume_params *header,
                            opr_error *err)
{
    static const struct {
        int code;
        opr_type type;
        int colors;
    } types[] = {
        {DT_UINT8, OPR_U8, 0},    {DT_INT8, OPR_I8, 0},    {DT_INT16, OPR_I16, 0},
        {DT_UINT16, OPR_U16, 0},  {DT_INT32, OPR_I32, 0},  {DT_UINT32, OPR_U32, 0},
        {DT_INT64, OPR_I64, 0},   {DT_UINT64, OPR_U64, 0}, {DT_FLOAT32, OPR_F32, 0},
        {DT_FLOAT64, OPR_F64, 0}, {DT_RGB24, OPR_U8, 3},   {DT_RGBA32, OPR_U8, 4},
    };
    int colors = 0;
    for (size_t i = 0; i < OPR_COUNT(types); i++)
        if (types[i].code == file->datatype) {
            header->type = types[i].type;
            colors = types[i].colors;
        }
    if (!header->type)
        return OPR_FAIL(
            err, nifti_is_valid_datatype(file->datatype) ? OPR_ERR_UNSUPPORTED : OPR_ERR_FORMAT,
            "the data type %d (%s) is not supported; convert it to real numbers", file->datatype,
            nifti_datatype_string(file->datatype));
    if (file->dim[0] < 1 || file->dim[0] > 7)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims %" PRId64 " dimensions" OPR_AGAIN,
                        file->dim[0]);

    // Some writers count an unused fourth or later axis and give it size 0.
    int64_t dim[8];
    for (int i = 1; i < 8; i++)
        dim[i] = i > file->dim[0] || (i > 3 && !file->dim[i]) ? 1 : file->dim[i];
    if (dim[6] != 1 || dim[7] != 1 || (colors && dim[5] != 1))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has more axes than space, time and channels; split it first");
    snprintf(payload->order, sizeof payload->order, "%s", colors ? "cxyzt" : "xyztc");
    if (!colors && isfinite(file->slope) && file->slope != 0) {
        header->slope = file->slope;
        header->intercept = isfinite(file->intercept) ? file->intercept : 0;
    }
    header->is_rgb = colors > 0;
    const int64_t shape[] = {dim[1], dim[2], dim[3], colors ? colors : dim[5], dim[4]};
    return opr_header_set_shape(header, shape, err);
}

// Negative for a mirrored grid, and 0 for a matrix that is flat or not finite.
static double handedness(const nifti_dmat44 *matrix)
{
    nifti_dmat33 axes;
    for (int row = 0; row < 3; row++)
        memcpy(axes.m[row], matrix->m[row], sizeof axes.m[row]);
    const double volume = nifti_dmat33_determ(axes);
    const bool usable =
        isnormal(volume) && isfinite(matrix->m[0][3] + matrix->m[1][3] + matrix->m[2][3]);
    return usable ? copysign(1, volume) : 0;
}

static double take_unit(const fields *file, opr_volume_params *header)
{
    opr_volume_facts *facts = opr_header_facts(header);
    facts->unit = file->units == NIFTI_UNITS_METER    ? OPR_UNIT_M
                  : file->units == NIFTI_UNITS_MM     ? OPR_UNIT_MM
                  : file->units == NIFTI_UNITS_MICRON ? OPR_UNIT_UM
                                                      : OPR_UNIT_NONE;
    opr_header_assume_mm(header);
    return opr_unit_length_mm(facts->unit);
}

static void set_geometry(const opr_input *input, const fields *file, opr_volume_params *header)
{
    double *m = header->index_to_lps;
    const double *q = file->quaternion, *t = file->translation, *pixdim = file->pixdim;
    opr_header_set_spacing(header, (double[]){fabs(pixdim[1]), fabs(pixdim[2]), fabs(pixdim[3])});

    nifti_dmat44 sform = {0};
    memcpy(sform.m, file->sform, sizeof file->sform);
    const nifti_dmat44 qform = nifti_quatern_to_dmat44(q[0], q[1], q[2], t[0], t[1], t[2], m[0],
                                                       m[5], m[10], pixdim[0] < 0 ? -1 : 1);
    const double s_hand = file->sform_code > 0 ? handedness(&sform) : 0;
    const double q_hand = file->qform_code > 0 ? handedness(&qform) : 0;
    const bool oriented = s_hand != 0 || q_hand != 0;
    if (s_hand == 0 && file->sform_code > 0)
        opr_input_note(input, "ignoring its sform, which is flat or not finite");
    if (!oriented && file->qform_code > 0)
        opr_input_note(input, "ignoring its qform, which is not finite");
    const nifti_dmat44 *to_ras = s_hand != 0 ? &sform : &qform;
    for (int row = 0; row < 3 && oriented; row++)
        for (int column = 0; column < 4; column++)
            m[4 * column + row] = to_ras->m[row][column];

    const double unit = take_unit(file, header);
    opr_header_scale_world(header, oriented ? -unit : unit, oriented ? -unit : unit, unit);

    opr_volume_facts *facts = opr_header_facts(header);
    facts->orientation = oriented ? OPR_ORIENTATION_ANATOMICAL : OPR_ORIENTATION_PLAIN;
    if (s_hand * q_hand < 0) {
        facts->assumed |= OPR_ASSUMED_HANDEDNESS;
        opr_input_note(input, "its qform and sform are mirror images, so left and right may be "
                              "swapped; following the sform");
    }
    bool stated[3];
    for (int axis = 0; axis < 3; axis++)
        stated[axis] = s_hand != 0 || opr_is_spacing(pixdim[axis + 1]);
    opr_header_state_geometry(header, stated, oriented);
}

static void take_facts(const fields *file, opr_volume_params *header)
{
    const double seconds = file->time_units == NIFTI_UNITS_SEC    ? 1
                           : file->time_units == NIFTI_UNITS_MSEC ? 1e-3
                           : file->time_units == NIFTI_UNITS_USEC ? 1e-6
                                                                  : 0;
    opr_facts_set_time_step(header, file->first_time * seconds, file->pixdim[4] * seconds, true);
    opr_facts_set_window(header, 0, file->window[0], file->window[1]);
    if (file->intent == NIFTI_INTENT_LABEL || file->intent == NIFTI_INTENT_NEURONAME)
        opr_header_facts(header)->content = OPR_CONTENT_LABELS;
    if (file->intent == NIFTI_INTENT_VECTOR || file->intent == NIFTI_INTENT_DISPVECT)
        opr_header_guess_vectors(header);
    if (file->intent == NIFTI_INTENT_ZSCORE || file->intent == NIFTI_INTENT_TTEST)
        opr_facts_name_channel(header, 0, file->intent == NIFTI_INTENT_ZSCORE ? "z" : "t", NULL);
}

// Finds the other file of a pair: the first of `extensions` that exists under the same stem.
static opr_status find_partner(const opr_input *input, const char *extensions, opr_paths *found,
                               opr_error *err)
{
    opr_text stem = opr_text_string(opr_base_name(input->path)), extension;
    opr_text_drop(&stem, ".gz");
    if (!opr_text_drop(&stem, ".hdr"))
        opr_text_drop(&stem, ".img");
    for (opr_text rest = opr_text_string(extensions); opr_text_word(&rest, &extension);) {
        char name[512];
        snprintf(name, sizeof name, "%.*s%.*s", (int)opr_text_size(stem), stem.at,
                 OPR_QUOTE(extension));
        OPR_TRY(opr_paths_add(found, input->path, opr_text_string(name), err));
        if (access(found->items[0], F_OK) == 0)
            return OPR_OK;
        opr_paths_free(found);
    }
    return OPR_FAIL(err, OPR_ERR_IO, "is half of a NIfTI pair; put its %.4s file beside it",
                    extensions);
}

static opr_status read_header(const opr_input *input, bool is_image, fields *file,
                              opr_payload *payload, opr_error *err)
{
    stored_header stored;
    opr_paths partner = {0};
    if (is_image)
        OPR_TRY(find_partner(input, ".hdr .HDR .hdr.gz .HDR.GZ .HDR.gz", &partner, err));
    const char *path = is_image ? partner.items[0] : input->path;
    opr_status status = read_stored(path, &stored, err);
    if (status == OPR_OK)
        status = widen(&stored, file, err);
    if (is_image)
        opr_blame(opr_base_name(path), status, err);
    opr_paths_free(&partner);
    payload->encoding = stored.gzip ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW;
    return status;
}

// Raw voxels can start with the gzip signature by chance. A file of exactly the raw size is
// therefore taken as uncompressed.
static opr_status set_image_encoding(const char *path, uint64_t raw_size, opr_payload *payload,
                                     opr_error *err)
{
    opr_file file;
    bool gzip = false;
    OPR_TRY(opr_file_open(path, &file, err));
    opr_file_close(&file);
    OPR_TRY(starts_with_gzip(path, &gzip, err));
    gzip &= file.size != raw_size || opr_has_extension(path, ".gz");
    payload->encoding = gzip ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW;
    return OPR_OK;
}

static opr_status describe(const opr_input *input, opr_payload *payload, opr_volume_params *header,
                           opr_error *err)
{
    const bool is_image = opr_has_extension(input->name, ".img .img.gz") && !opr_nifti_sniff(input);
    fields file = {0};
    OPR_TRY(read_header(input, is_image, &file, payload, err));
    OPR_TRY(set_shape(&file, payload, header, err));
    set_geometry(input, &file, header);
    take_facts(&file, header);
    payload->skip = (int64_t)file.offset;
    payload->big_endian = file.big_endian;
    if (file.paired && !is_image)
        OPR_TRY(find_partner(input, ".img .IMG .img.gz .IMG.GZ .IMG.gz", &payload->files, err));
    if (file.paired || is_image) {
        const char *path = is_image ? input->path : payload->files.items[0];
        const uint64_t raw_size = (uint64_t)payload->skip + opr_header_bytes(header);
        OPR_TRY(opr_blame(path, set_image_encoding(path, raw_size, payload, err), err));
    }
    return opr_payload_attach(payload, input, header, err);
}

opr_status opr_nifti_open(const opr_input *input, const opr_open_params *params,
                          opr_volume_params *header, opr_error *err)
{
    (void)params;
    opr_payload payload = {0};
    const opr_status status = describe(input, &payload, header, err);
    opr_paths_free(&payload.files);
    return status;
}
