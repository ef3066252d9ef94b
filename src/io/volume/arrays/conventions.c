// What an array's attributes and coordinates mean, mostly by the CF conventions.
#include "io/volume/adapt.h"
#include "io/volume/arrays/reader.h"
#include "io/volume/rectilinear.h"

#include <float.h>

static bool has_text(opr_store *store, const char *owner, const char *name, const char *words)
{
    char text[OPR_NAME_BYTES];
    store->kind->text(store, owner, name, text);
    return opr_text_among(opr_text_string(text), words);
}

static double number_of(opr_store *store, const char *owner, const char *name, double otherwise)
{
    double number = 0;
    return store->kind->numbers(store, owner, name, &number, 1) ? number : otherwise;
}

char opr_array_dimension_letter(opr_store *store, const char *dimension)
{
    static const char *const names[] = {
        "t time times step steps frame frames valid_time time_counter ocean_time",
        "c channel channels component components band",
        ("z zc zt zu zw nz lev level levels plev pressure_level depth height alt altitude "
         "bottom_top bottom_top_stag"),
        "y yc yt yv ny lat latitude south_north south_north_stag",
        "x xc xt xu nx lon longitude west_east west_east_stag"};
    static const char *const axes[] = {"t", "", "z", "y", "x"};
    char units[OPR_NAME_BYTES] = "";
    if (*dimension)
        store->kind->text(store, dimension, "units", units);
    for (size_t i = 0; i < OPR_COUNT(names) && *dimension; i++)
        if (opr_text_among(opr_text_string(opr_base_name(dimension)), names[i]) ||
            (*axes[i] && has_text(store, dimension, "axis", axes[i])))
            return "tczyx"[i];
    return strstr(units, " since ") ? 't' : 0;
}

// What NetCDF, whose dimensions have names, leaves where nothing was written. The one for floats is
// left to the valid range, so that a sentinel beside it can still be found.
static double default_fill(const opr_array *array)
{
    return !*array->dimensions[0]   ? NAN
           : array->type == OPR_I16 ? -INT16_MAX
           : array->type == OPR_I32 ? -INT32_MAX
                                    : (double)NAN;
}

// Classic NetCDF has no unsigned types, and marks them by an attribute.
void opr_array_take_values(opr_array_reader *reader, const char *name, opr_volume_params *header)
{
    opr_store *store = &reader->store;
    double fill = number_of(store, name, "_FillValue",
                            number_of(store, name, "missing_value", default_fill(&reader->array)));
    const opr_type type = header->type;
    if (has_text(store, name, "_Unsigned", "true") &&
        (type == OPR_I8 || type == OPR_I16 || type == OPR_I32)) {
        header->type = type == OPR_I8 ? OPR_U8 : type == OPR_I16 ? OPR_U16 : OPR_U32;
        fill += fill < 0 ? ldexp(1, 8 * (int)opr_type_size(type)) : 0;
    }
    header->slope = number_of(store, name, "scale_factor", 1);
    header->intercept = number_of(store, name, "add_offset", 0);
    opr_facts_set_missing_stored(header, fill, fill);

    char title[OPR_NAME_BYTES], unit[OPR_NAME_BYTES];
    store->kind->text(store, name, "long_name", title);
    store->kind->text(store, name, "units", unit);
    const bool is_shared = header->channels == 1 || opr_header_facts(header)->content;
    for (int c = 0; c < header->channels && is_shared; c++)
        opr_facts_name_channel(header, c, *title ? title : opr_base_name(name),
                               strcmp(unit, "1") ? unit : NULL);
}

// The conventions ask for stored values, but writers of packed integers often give data values, and
// then as floats.
static void find_valid_end(opr_array_reader *reader, const char *name, int end,
                           const opr_volume_params *header, double valid[2])
{
    opr_store *store = &reader->store;
    double range[2];
    const bool has_both = store->kind->numbers(store, name, "valid_range", range, 2) == 2;
    const char *attribute = has_both ? "valid_range" : end ? "valid_max" : "valid_min";
    double limit = has_both ? range[end] : number_of(store, name, attribute, NAN);
    if (isnan(limit))
        return;
    if (header->type == OPR_F32 && fabs(limit) <= FLT_MAX) {
        limit = (float)limit;
    } else if (header->type != OPR_F64 && store->kind->holds_floats(store, name, attribute)) {
        limit = round((limit - header->intercept) / (header->slope != 0 ? header->slope : 1));
        end ^= header->slope < 0;
    } else if (header->type != reader->array.type && limit < 0) { // unsigned
        limit += ldexp(1, 8 * (int)opr_type_size(header->type));
    }
    valid[end] = limit;
}

opr_status opr_array_take_valid_range(opr_array_reader *reader, const char *name,
                                      opr_volume_params *header, opr_error *err)
{
    const double below_default_fill = 9.969e36;
    const bool is_float = opr_type_is_real(header->type);
    double valid[2] = {-INFINITY, INFINITY};
    if (is_float && *reader->array.dimensions[0] && !header->facts->missing)
        valid[1] = below_default_fill;
    for (int end = 0; end < 2; end++)
        find_valid_end(reader, name, end, header, valid);
    return valid[0] < valid[1] && (isfinite(valid[0]) || isfinite(valid[1]))
               ? opr_adapt_valid_range(header, valid, err)
               : OPR_OK;
}

// ---- Coordinates ----

typedef struct coordinate {
    double *at; // NULL for a dimension without any
    int64_t count;
    char unit[OPR_NAME_BYTES];
    bool points_down;
} coordinate;

static bool is_open_as_list(opr_store *store, const char *name, int64_t count, opr_array *out)
{
    char kind[OPR_NAME_BYTES];
    store->kind->text(store, name, "NAME", kind);
    return !strstr(kind, "but not a netCDF variable") &&
           store->kind->open_array(store, name, out, NULL) == OPR_OK && out->rank == 1 &&
           out->shape[0] == count;
}

// A dimension without a name may have coordinates beside the array, under its axis' letter.
static opr_status read_coordinate(opr_array_reader *reader, const char *owner, int dimension,
                                  char letter, coordinate *out, opr_error *err)
{
    opr_store *store = &reader->store;
    char name[2 * OPR_NAME_BYTES];
    snprintf(name, sizeof name, "%s", reader->array.dimensions[dimension]);
    if (!*name)
        snprintf(name, sizeof name, "%.*s%s",
                 (int)opr_min((size_t)(opr_base_name(owner) - owner), OPR_NAME_BYTES), owner,
                 letter == 't' ? "time" : (char[]){letter, '\0'});
    opr_array list;
    out->count = reader->array.shape[dimension];
    if (!is_open_as_list(store, name, out->count, &list))
        return OPR_OK;
    out->at = calloc((size_t)out->count, sizeof *out->at);
    if (!out->at)
        return opr_fail_memory(err, (size_t)out->count * sizeof *out->at, "coordinates");
    OPR_TRY(store->kind->read(store, &list, &(int64_t){0}, list.shape, true, out->at, err));
    const double slope = number_of(store, name, "scale_factor", 1),
                 shift = number_of(store, name, "add_offset", 0);
    for (int64_t i = 0; i < out->count; i++)
        out->at[i] = slope * out->at[i] + shift;
    store->kind->text(store, name, "units", out->unit);
    out->points_down =
        has_text(store, name, "positive", "down") ||
        opr_text_among(opr_text_string(out->unit), "Pa hPa mbar millibar millibars mb dbar");
    return OPR_OK;
}

// "Hours since" some date count from the first frame.
static void take_times(const coordinate *time, opr_volume_params *header)
{
    opr_text rest = opr_text_string(time->unit), word;
    const double seconds = opr_text_word(&rest, &word) ? opr_unit_seconds(word) : 0;
    bool are_finite = time->at && header->frames > 1;
    for (int t = 0; t < header->frames && are_finite; t++)
        are_finite = fabs(time->at[t]) < 1e30;
    double *times = are_finite ? opr_facts_frame_times(header, seconds > 0) : NULL;
    const double first = times && strstr(time->unit, " since ") ? time->at[0] : 0;
    for (int t = 0; times && t < header->frames; t++)
        times[t] = (time->at[t] - first) * (seconds > 0 ? seconds : 1);
}

static bool is_angle(const coordinate *self)
{
    return !strncmp(self->unit, "degree", strlen("degree"));
}

// Longitudes that pass 360 or 180 start again.
static void unwrap(coordinate *self)
{
    for (int64_t i = 1; self->at && is_angle(self) && i < self->count; i++)
        self->at[i] = self->at[i - 1] + remainder(self->at[i] - self->at[i - 1], 360);
}

// Beside degrees, or as a pressure, a height has no length to compare. Its levels are then evenly
// spaced, in their true order, as far apart as the columns.
static void space_levels(const opr_input *input, coordinate axes[3])
{
    const coordinate *x = &axes[0];
    coordinate *z = &axes[2];
    const double step =
        x->at && x->count > 1 ? fabs(x->at[x->count - 1] - x->at[0]) / (double)(x->count - 1) : 1;
    const bool falls = z->at[z->count - 1] < z->at[0];
    for (int64_t i = 0; i < z->count; i++)
        z->at[i] = (double)(falls ? z->count - 1 - i : i) * step;
    if (z->count > 1)
        opr_input_note(input,
                       "its levels are in another unit than x and y, so they are spaced evenly");
}

static opr_status place(const opr_input *input, coordinate axes[3], opr_volume_params *header,
                        opr_error *err)
{
    double mm[3];
    for (int axis = 0; axis < 3; axis++) {
        unwrap(&axes[axis]);
        for (int64_t i = 0; axes[axis].at && axes[axis].points_down && i < axes[axis].count; i++)
            axes[axis].at[i] = 0 - axes[axis].at[i];
        mm[axis] = opr_unit_mm(opr_text_string(axes[axis].unit));
    }
    const bool has_length = mm[0] > 0 && mm[1] > 0;
    const bool has_levels =
        axes[2].at && (has_length ? mm[2] <= 0 : strcmp(axes[2].unit, axes[0].unit) != 0);
    for (int axis = 0; axis < 3 - has_levels && has_length; axis++)
        for (int64_t i = 0; axes[axis].at && i < axes[axis].count; i++)
            axes[axis].at[i] *= mm[axis];
    if (has_length)
        opr_header_take_unit(input, opr_text_string(axes[0].unit), header);
    if (has_levels)
        space_levels(input, axes);
    OPR_TRY(opr_place_rectilinear(input, (double *[]){axes[0].at, axes[1].at, axes[2].at}, header,
                                  err));
    opr_header_facts(header)->assumed |= has_levels ? OPR_ASSUMED_SLICE_SPACING : 0;
    return OPR_OK;
}

// Fiji and ilastik state a voxel's size with z first. VTKHDF has its own attributes on its group.
static bool place_by_attributes(opr_store *store, const char *name, opr_volume_params *header)
{
    double size[3] = {0}, *m = header->index_to_lps;
    if (store->kind->numbers(store, name, "element_size_um", size, 3) == 3) {
        opr_header_set_spacing(header, (double[]){size[2] / 1000, size[1] / 1000, size[0] / 1000});
        opr_header_facts(header)->unit = OPR_UNIT_UM;
        opr_header_facts(header)->orientation = OPR_ORIENTATION_PICTURES;
        opr_header_state_geometry(header, (bool[]){true, true, true}, false);
        return true;
    }
    double turn[9] = {[0] = 1, [4] = 1, [8] = 1}, extent[6] = {0};
    if (store->kind->numbers(store, "VTKHDF", "Spacing", size, 3) != 3)
        return false;
    store->kind->numbers(store, "VTKHDF", "Origin", m + 12, 3);
    store->kind->numbers(store, "VTKHDF", "Direction", turn, 9);
    store->kind->numbers(store, "VTKHDF", "WholeExtent", extent, 6);
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < 3; row++) {
            m[4 * axis + row] = turn[3 * row + axis] * size[axis];
            m[12 + row] +=
                (extent[2 * axis] + (strstr(name, "/CellData/") ? 0.5 : 0)) * m[4 * axis + row];
        }
    opr_header_state_geometry(header, (bool[]){true, true, true}, true);
    return true;
}

opr_status opr_array_take_coordinates(const opr_input *input, opr_array_reader *reader,
                                      const char *name, const char *axes, opr_volume_params *header,
                                      opr_error *err)
{
    coordinate found[4] = {0};
    opr_status status = OPR_OK;
    for (int i = 0; axes[i] && status == OPR_OK; i++) {
        const size_t axis = strcspn("xyzt", (char[]){axes[i], '\0'});
        status = axis < 4 ? read_coordinate(reader, name, i, axes[i], &found[axis], err) : OPR_OK;
    }
    if (status == OPR_OK) {
        take_times(&found[3], header);
        if (!place_by_attributes(&reader->store, name, header))
            status = place(input, found, header, err);
    }
    for (int axis = 0; axis < 4; axis++)
        free(found[axis].at);
    return status;
}
