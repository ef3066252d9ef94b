// Turns the tags of one file into a layout, and a place and a scale for each image.
#include "base/vector.h"
#include "io/volume/dicom/tags.h"

#include <math.h>

// ---- Layout ----

static opr_status find_codec(opr_dcm_item *meta, dcm_codec *codec, opr_error *err)
{
    static const char *const endings[] = {[DCM_NATIVE] = ".1 .2",
                                          [DCM_DEFLATED] = ".1.99",
                                          [DCM_RLE] = ".5",
                                          [DCM_JPEG] =
                                              ".4.50 .4.51 .4.53 .4.55 .4.57 .4.70 .4.80 .4.81",
                                          [DCM_JPEG_2000] = ".4.90 .4.91 .4.201 .4.202 .4.203"};
    char uid[DCM_UID_BYTES];
    opr_dcm_text(meta, TRANSFER_SYNTAX, uid, sizeof uid);
    opr_text ending = opr_text_string(uid);
    const bool standard = opr_text_skip(&ending, "1.2.840.10008.1.2");
    *codec = DCM_NATIVE;
    if (!opr_text_size(ending))
        return OPR_OK;
    for (size_t i = 0; standard && i < OPR_COUNT(endings); i++)
        if (opr_text_among(ending, endings[i])) {
            *codec = (dcm_codec)i;
            return OPR_OK;
        }
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "has the transfer syntax %s, which is not supported; export it uncompressed",
                    uid);
}

static opr_status read_bits(opr_dcm_item *data, dcm_layout *layout, opr_error *err)
{
    const unsigned allocated = dcm_get_count(data, BITS_ALLOCATED, 0);
    const unsigned bits = allocated == 1 ? 8 : allocated;
    layout->is_bits = allocated == 1 && layout->codec <= DCM_DEFLATED && layout->samples == 1;
    const bool is_signed = dcm_get_count(data, SIGNED, 0);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has samples of %u bits; export it with 1, 8, 16 or 32", bits);
    layout->type = bits == 8    ? (is_signed ? OPR_I8 : OPR_U8)
                   : bits == 16 ? (is_signed ? OPR_I16 : OPR_U16)
                   : bits == 32 ? (is_signed ? OPR_I32 : OPR_U32)
                                : OPR_F64;
    const unsigned stored = layout->bits_stored = dcm_get_count(data, BITS_STORED, bits);
    if (!stored || stored > bits)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims to store %u bits in %u" OPR_AGAIN, stored,
                        bits);
    // JPEG decoders return the value in the low bits, so High Bit applies only to raw and RLE data.
    const unsigned top = dcm_get_count(data, HIGH_BIT, 0) + 1;
    layout->low_bit = layout->codec < DCM_JPEG && top > stored && top <= bits ? top - stored : 0;
    return OPR_OK;
}

static opr_status read_colour(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    dcm_layout *layout = &file->layout;
    char name[DCM_UID_BYTES];
    opr_dcm_text(data, PHOTOMETRIC, name, sizeof name);
    const opr_text model = opr_text_string(name);
    const bool is_native = layout->codec <= DCM_DEFLATED, is_colour = layout->samples == 3;
    layout->ybr = is_colour && opr_text_among(model, "YBR_FULL YBR_FULL_422");
    layout->half_chroma = layout->ybr && is_native && opr_text_is(model, "YBR_FULL_422");
    layout->planar =
        is_colour && is_native && !layout->half_chroma && dcm_get_count(data, PLANAR, 0);
    if (layout->samples == 1 || (is_colour && opr_text_among(model, "RGB YBR_ICT YBR_RCT")) ||
        (layout->ybr && layout->type == OPR_U8 && !(layout->half_chroma && layout->columns % 2)))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "has %zu samples a pixel in the colour model \"%s\"; export it as grey or RGB",
                    layout->samples, name);
}

static opr_status read_layout(opr_dcm_file *source, dcm_file *file, opr_error *err)
{
    opr_dcm_item *data = opr_dcm_data(source);
    dcm_layout *layout = &file->layout;
    layout->columns = dcm_get_count(data, COLUMNS, 0);
    layout->rows = dcm_get_count(data, ROWS, 0);
    layout->width = layout->columns;
    layout->height = layout->rows;
    layout->samples = dcm_get_count(data, SAMPLES, 1);
    if (!layout->columns || !layout->rows || (layout->columns | layout->rows) > UINT16_MAX)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims images of %zu x %zu pixels" OPR_AGAIN,
                        layout->columns, layout->rows);
    OPR_TRY(find_codec(opr_dcm_meta(source), &layout->codec, err));
    OPR_TRY(read_bits(data, layout, err));
    OPR_TRY(read_colour(data, file, err));
    if (dcm_image_bytes(layout) > INT32_MAX)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims an image of over 2 GiB" OPR_AGAIN);
    return OPR_OK;
}

// ---- Geometry and scale ----

// Overrides what `item` states.
static void read_plane(opr_dcm_item *item, bool grouped, unsigned spatial_indices, dcm_image *image)
{
    image->placed |=
        dcm_get_numbers(dcm_holder(item, grouped, PLANE_POSITION), POSITION, image->position, 3);
    dcm_get_numbers(dcm_holder(item, grouped, PLANE_ORIENTATION), ORIENTATION, image->orientation,
                    6);

    opr_dcm_item *measures = dcm_holder(item, grouped, PIXEL_MEASURES);
    double pair[2];
    if ((dcm_get_numbers(measures, PIXEL_SPACING, pair, 2) ||
         dcm_get_numbers(measures, IMAGER_SPACING, pair, 2)) &&
        pair[0] > 0 && pair[1] > 0) {
        image->spacing[0] = pair[1]; // the distance between rows comes first
        image->spacing[1] = pair[0];
    }
    const double step = dcm_get_number(measures, SLICE_SPACING, 0);
    image->spacing[2] =
        step != 0 ? step : dcm_get_number(measures, SLICE_THICKNESS, image->spacing[2]);
    dcm_get_numbers(measures, SLICE_THICKNESS, &image->thickness, 1);
    dcm_read_scale(item, grouped, image);
    dcm_read_keys(item, grouped, spatial_indices, image);
}

// An ultrasound picture gives the size of its pixels for each region, in centimetres.
static void read_region_spacing(opr_dcm_item *data, dcm_image *image)
{
    enum { TISSUE = 1, CENTIMETRES = 3 };
    for (opr_dcm_item *region = opr_dcm_first(data, ULTRASOUND_REGIONS);
         region && image->spacing[0] == 0; region = opr_dcm_next(region)) {
        const double x = fabs(dcm_get_number(region, REGION_DELTA_X, 0)),
                     y = fabs(dcm_get_number(region, REGION_DELTA_Y, 0));
        if (dcm_get_count(region, REGION_FORMAT, TISSUE) == TISSUE && x > 0 && y > 0 &&
            dcm_get_count(region, REGION_UNIT_X, 0) == CENTIMETRES &&
            dcm_get_count(region, REGION_UNIT_Y, 0) == CENTIMETRES) {
            image->spacing[0] = 10 * x;
            image->spacing[1] = 10 * y;
        }
    }
}

// United Imaging puts the slices of a volume side by side in one picture, and lists their places.
static opr_status split_tiles(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    enum { TILES = 0x00651051 };
    size_t count = 0;
    for (opr_dcm_item *tile = opr_dcm_first(data, TILES); tile; tile = opr_dcm_next(tile))
        count++;
    if (count < 2 || !dcm_is_among(data, MANUFACTURER, "UIH"))
        return dcm_split_mosaic(data, file, err);
    const size_t across = (size_t)ceil(sqrt((double)count));
    OPR_TRY(dcm_split_picture(file, count, across, (count + across - 1) / across, err));
    opr_dcm_item *tile = opr_dcm_first(data, TILES);
    for (size_t i = 0; i < count; i++, tile = opr_dcm_next(tile))
        read_plane(tile, false, 0, &file->images[i]);
    return OPR_OK;
}

// RT dose and nuclear medicine files give only the first frame's position. The others are offset
// from it along the normal.
static opr_status spread_frames(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    const size_t size = 24 * file->count + 256;
    char *text = malloc(size);
    if (!text)
        return opr_fail_memory(err, size, "the frames' positions");
    const bool listed = opr_dcm_text(data, FRAME_OFFSETS, text, size);
    opr_text offsets = opr_text_string(text);
    bool complete = true;
    double first = 0;
    for (size_t i = 0; i < file->count && complete; i++) {
        dcm_image *image = &file->images[i];
        double offset = image->slice * (image->spacing[2] != 0 ? image->spacing[2] : 1);
        complete = !listed || dcm_take_number(&offsets, &offset);
        first = i ? first : offset;
        double normal[3];
        cross(image->orientation, image->orientation + 3, normal);
        advance(image->position, normal, offset - first, image->position);
    }
    free(text);
    return complete ? OPR_OK
                    : OPR_FAIL(err, OPR_ERR_FORMAT, "has fewer offsets than frames" OPR_AGAIN);
}

static opr_status read_planes(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    dcm_image common = {.file = file, .orientation = {1, 0, 0, 0, 1, 0}, .slope = 1};
    const unsigned spatial = dcm_spatial_indices(data);
    read_plane(opr_dcm_first(data, DETECTORS), false, spatial, &common);
    read_plane(data, false, spatial, &common);
    read_plane(opr_dcm_first(data, SHARED_GROUPS), true, spatial, &common);
    if (!file->is_for_format_1)
        read_region_spacing(data, &common);
    opr_dcm_item *groups = opr_dcm_first(data, FRAME_GROUPS);
    const bool enhanced = groups != NULL;
    for (size_t i = 0; i < file->count; i++, groups = opr_dcm_next(groups)) {
        if (enhanced && !groups)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "describes only %zu of its %zu frames" OPR_AGAIN,
                            i, file->count);
        common.frame = i;
        common.slice = (double)i;
        common.offset = file->images[i].offset;
        common.size = file->images[i].size;
        file->images[i] = common;
        read_plane(groups, true, spatial, &file->images[i]);
    }
    if (enhanced)
        return OPR_OK;
    if (file->count == 1)
        return file->is_for_format_1 ? OPR_OK : split_tiles(data, file, err);
    file->is_cine = dcm_get_number(data, FRAME_TIME, 0) > 0 || opr_dcm_has(data, FRAME_TIMES);
    if (!file->is_for_format_1)
        dcm_read_vectors(data, file);
    return common.placed && !file->is_cine ? spread_frames(data, file, err) : OPR_OK;
}

// ---- Files ----

void dcm_keep_ascii(char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

static void read_identity(opr_dcm_item *data, dcm_file *file)
{
    opr_dcm_text(data, SERIES_UID, file->series, sizeof file->series);
    opr_dcm_text(data, SOP_INSTANCE, file->instance, sizeof file->instance);
    opr_dcm_text(data, SOP_CLASS, file->sop_class, sizeof file->sop_class);
    opr_dcm_text(data, SERIES_DESCRIPTION, file->title, sizeof file->title);
    dcm_keep_ascii(file->title);  // it may be in any character set
    dcm_keep_ascii(file->series); // it goes into scene files, even if it is damaged
    file->series_number = dcm_get_number(data, SERIES_NUMBER, NAN);
}

static opr_status describe(opr_dcm_file *source, bool intact, dcm_file *file, opr_error *err)
{
    opr_dcm_item *data = opr_dcm_data(source);
    const bool has_rows = opr_dcm_has(data, ROWS);
    if (opr_dcm_has(data, DIRECTORY_RECORDS))
        return OPR_OK;
    // In a truncated file the UID may be incomplete, so it is trusted only if a later tag follows.
    if (intact || has_rows)
        read_identity(data, file);
    if (!intact || (!has_rows && !*file->series))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has a DICOM header that is cut or damaged" OPR_AGAIN);
    if (!has_rows)
        return OPR_OK;
    OPR_TRY(read_layout(source, file, err));
    OPR_TRY(dcm_read_values(data, file, err));
    OPR_TRY(opr_dicom_locate(source, dcm_get_count(data, FRAMES, 1), file, err));
    return read_planes(data, file, err);
}

opr_status opr_dicom_describe(dcm_file *file, opr_error *err)
{
    opr_file readable;
    OPR_TRY(opr_file_open(file->path, &readable, err));
    opr_file_close(&readable);
    bool intact = false;
    opr_dcm_file *source = opr_dcm_open(file->path, &intact);
    if (!source)
        return opr_fail_memory(err, readable.size, "a DICOM file");
    const opr_status status = describe(source, intact, file, err);
    opr_dcm_close(&source);
    if (status != OPR_OK)
        file->count = 0;
    return status;
}
