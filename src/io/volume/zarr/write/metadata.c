#include "io/volume/zarr/write/metadata.h"

#include "io/volume/zarr/facts.h"
#include "io/volume/zarr/write/encode.h"

enum { CHANNEL = 3, FRAME = 4, AXES };

// Releases `value`, which is NULL if packing it ran out of memory.
static opr_status write_json(const opr_zarr_draft *draft, const char *key, json_t *value,
                             opr_error *err)
{
    char *text = json_dumps(value, JSON_INDENT(2));
    json_decref(value);
    if (!text)
        return OPR_FAIL(err, OPR_ERR_MEMORY, "%s: out of memory for its metadata; free some",
                        draft->name);
    opr_draft file;
    opr_status status = opr_zarr_draft_add(draft, key, &file, err);
    if (status == OPR_OK)
        status = opr_draft_append(&file, text, strlen(text), err);
    if (status == OPR_OK)
        status = opr_draft_close(&file, err);
    opr_draft_release(&file);
    free(text);
    return status;
}

// Takes values for x, y, z, channel and frame, and lists those of the array's dimensions, slowest
// first. Channel and frame are dimensions only where there are several.
static json_t *by_dimension(const opr_volume_params *header, json_t *const values[AXES])
{
    json_t *list = json_array();
    for (int axis = AXES; axis-- > 0;)
        if (axis < CHANNEL || (axis == CHANNEL ? header->channels : header->frames) > 1)
            opr_zarr_json_append(&list, values[axis]);
        else
            json_decref(values[axis]);
    return list;
}

// ---- Arrays ----

static json_t *shape_of(const opr_volume_params *header, const int64_t size[3], int channels,
                        int frames)
{
    return by_dimension(header, (json_t *[]){json_integer(size[0]), json_integer(size[1]),
                                             json_integer(size[2]), json_integer(channels),
                                             json_integer(frames)});
}

bool opr_zarr_can_fill_with(opr_type type, const void *voxel)
{
    const double value = opr_load_number(voxel, type, 0);
    if (isnan(value)) // "NaN" stands for this one alone
        return opr_unpack(voxel, opr_type_size(type), OPR_HOST_BIG_ENDIAN) ==
               (type == OPR_F32 ? 0x7FC00000U : 0x7FF8000000000000U);
    return value != 0 && (opr_type_is_real(type) ? isfinite(value) : fabs(value) < 0x1p53);
}

static json_t *fill_of(const opr_zarr_plan *plan)
{
    const double value = opr_load_number(plan->fill, plan->header->type, 0);
    return isnan(value)                           ? json_string("NaN")
           : opr_type_is_real(plan->header->type) ? json_real(value)
                                                  : json_integer((json_int_t)value);
}

static json_t *sharding_of(const opr_zarr_plan *plan, const opr_zarr_grid *grid)
{
    // clang-format off
    return json_pack("{so s[{ss s{ss}} {ss s{ss si ss si si}}] s[{ss s{ss}} {ss}] ss}",
        "chunk_shape", shape_of(plan->header, grid->chunk, 1, 1),
        "codecs",
            "name", "bytes", "configuration", "endian", OPR_HOST_BIG_ENDIAN ? "big" : "little",
            "name", "blosc", "configuration",
                "cname", OPR_ZARR_BLOSC_CODEC,
                "clevel", OPR_ZARR_BLOSC_LEVEL,
                "shuffle", "shuffle",
                "typesize", (int)plan->item,
                "blocksize", OPR_ZARR_BLOSC_BLOCK,
        "index_codecs",
            "name", "bytes", "configuration", "endian", "little",
            "name", "crc32c",
        "index_location", "end");
    // clang-format on
}

opr_status opr_zarr_write_array(const opr_zarr_draft *draft, const opr_zarr_plan *plan, int level,
                                opr_error *err)
{
    const opr_volume_params *header = plan->header;
    const opr_zarr_grid *grid = &plan->levels[level];
    json_t *names[AXES];
    for (int axis = 0; axis < AXES; axis++)
        names[axis] = json_stringn(&"xyzct"[axis], 1);
    char key[32];
    snprintf(key, sizeof key, "%d/zarr.json", level);
    // clang-format off
    return write_json(draft, key, json_pack(
        "{si ss so ss s{ss s{so}} s{ss s{ss}} so s[{ss so}] so s{}}",
        "zarr_format", 3,
        "node_type", "array",
        "shape", shape_of(header, grid->size, header->channels, header->frames),
        "data_type", opr_type_name(header->type),
        "chunk_grid", "name", "regular",
            "configuration", "chunk_shape", shape_of(header, grid->shard, 1, 1),
        "chunk_key_encoding", "name", "default", "configuration", "separator", "/",
        "fill_value", fill_of(plan),
        "codecs", "name", "sharding_indexed", "configuration", sharding_of(plan, grid),
        "dimension_names", by_dimension(header, names),
        "attributes"), err);
    // clang-format on
}

// ---- The pyramid ----

// The mean step, which is all that OME can hold; 0 where there is none.
static double seconds_apart(const opr_volume_params *header, const opr_volume_facts *facts)
{
    if (header->frames < 2 || !facts->frame_times || !facts->times_are_seconds)
        return 0;
    const double span = facts->frame_times[header->frames - 1] - facts->frame_times[0];
    return span > 0 && isfinite(span) ? span / (header->frames - 1) : 0;
}

static json_t *axes_of(const opr_volume_params *header, const opr_volume_facts *facts)
{
    static const char *const units[] = {NULL,         "kilometer",  "meter",     "centimeter",
                                        "millimeter", "micrometer", "nanometer", "angstrom"};
    json_t *axes[AXES];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = json_pack("{ss# ss ss*}", "name", &"xyz"[axis], 1, "type", "space", "unit",
                               units[facts->unit]);
    axes[CHANNEL] = json_pack("{ss ss}", "name", "c", "type", "channel");
    axes[FRAME] = json_pack("{ss ss ss*}", "name", "t", "type", "time", "unit",
                            seconds_apart(header, facts) > 0 ? "second" : NULL);
    return by_dimension(header, axes);
}

// A translation is the centre of the first voxel, which moves inwards as voxels grow. The origin of
// a rotated or mirrored volume would mislead without its directions, so it stays with those.
static json_t *dataset_of(const opr_zarr_plan *plan, const opr_volume_facts *facts, int level)
{
    const opr_volume_params *header = plan->header;
    const double unit = opr_unit_length_mm(facts->unit), step = seconds_apart(header, facts);
    json_t *scale[AXES] = {[CHANNEL] = json_real(1), json_real(step > 0 ? step : 1)};
    json_t *shift[AXES] = {[CHANNEL] = json_real(0), json_real(step > 0 ? *facts->frame_times : 0)};
    for (int axis = 0; axis < 3; axis++) {
        const double spacing = header->spacing_mm[axis];
        const double voxels = (double)plan->levels[level].scale[axis];
        const double origin = opr_zarr_is_aligned(header) ? header->index_to_lps[12 + axis] : 0;
        scale[axis] = json_real(spacing * voxels / unit);
        shift[axis] = json_real((origin + spacing * (voxels - 1) / 2) / unit);
    }
    // clang-format off
    return json_pack("{so s[{ss so} {ss so}]}",
        "path", json_sprintf("%d", level),
        "coordinateTransformations",
            "type", "scale", "scale", by_dimension(header, scale),
            "type", "translation", "translation", by_dimension(header, shift));
    // clang-format on
}

static json_t *multiscale_of(const opr_zarr_survey *survey)
{
    const opr_zarr_plan *plan = survey->plan;
    const opr_volume_facts *facts = &survey->facts;
    json_t *datasets = json_array();
    for (int level = 0; level < plan->level_count; level++)
        opr_zarr_json_append(&datasets, dataset_of(plan, facts, level));
    // The name of the source's file is not used, since it may be a patient's.
    // clang-format off
    return json_pack("{ss so so ss s{ss ss}}",
        "name", "image",
        "axes", axes_of(plan->header, facts),
        "datasets", datasets,
        "type", opr_zarr_keeps_values(survey) ? "mode" : "mean",
        "metadata", "method", "opalray convert", "version", opr_version());
    // clang-format on
}

// ---- How to show it ----

static int to_byte(float level)
{
    return (int)lrintf(255 * fminf(fmaxf(level, 0), 1));
}

static json_t *color_of(const opr_volume_params *header, int channel)
{
    uint32_t color = 0;
    for (int i = 0; i < 3 && channel < OPR_MAX_INSTANCES; i++)
        color = color << 8 | (uint32_t)to_byte(header->channel_colors[channel][i]);
    if (header->is_rgb && channel < 3)
        color = 0xFF0000U >> 8 * channel;
    return json_sprintf("%06X", color ? color : 0xFFFFFFU);
}

// In stored values, since those are what other readers see.
static json_t *window_of(const opr_zarr_survey *survey, int channel)
{
    const opr_volume_params *header = survey->plan->header;
    double low = INFINITY, high = -INFINITY;
    for (int frame = 0; frame < header->frames; frame++) {
        low = fmin(low, opr_zarr_findings_of(survey, channel, frame)->range[0]);
        high = fmax(high, opr_zarr_findings_of(survey, channel, frame)->range[1]);
    }
    if (low > high)
        low = high = 0;
    double start = low, end = high;
    if (header->is_rgb && header->type == OPR_U8)
        start = low = 0, end = high = UINT8_MAX;
    if (survey->facts.channels) {
        const double *window = survey->facts.channels[channel].window;
        const double a = (window[0] - header->intercept) / header->slope;
        const double b = (window[1] - header->intercept) / header->slope;
        if (a != b && isfinite(a - b))
            start = fmin(a, b), end = fmax(a, b);
    }
    return json_pack("{sf sf sf sf}", "min", fmin(low, start), "max", fmax(high, end), "start",
                     start, "end", end);
}

static json_t *omero_of(const opr_zarr_survey *survey)
{
    const opr_volume_params *header = survey->plan->header;
    const opr_volume_facts *facts = &survey->facts;
    json_t *channels = json_array();
    for (int c = 0; c < header->channels; c++)
        // clang-format off
        opr_zarr_json_append(&channels, json_pack("{so* so so sb sb}",
            "label", opr_zarr_json_text(facts->channels ? facts->channels[c].name : NULL),
            "color", color_of(header, c),
            "window", window_of(survey, c),
            "active", !header->is_rgb || c < 3,
            "inverted", facts->low_is_bright));
    // clang-format on
    return json_pack("{so s{ss}}", "channels", channels, "rdefs", "model", "color");
}

// OME takes one entry for a label, and has no layers. So the entries of a label are merged.
static json_t *image_label_of(const opr_volume_facts *facts)
{
    json_t *colors = json_object(), *names = json_object(), *about = json_object();
    for (size_t i = 0; i < facts->label_count; i++) {
        const opr_label_facts *own = &facts->labels[i];
        const json_int_t label = own->label;
        char key[24];
        snprintf(key, sizeof key, "%" JSON_INTEGER_FORMAT, label);
        if (own->has_color)
            json_object_set_new(colors, key,
                                json_pack("{sI s[iiii]}", "label-value", label, "rgba",
                                          to_byte(own->rgb[0]), to_byte(own->rgb[1]),
                                          to_byte(own->rgb[2]), label ? 255 : 0));
        if (own->name)
            json_object_set_new(
                names, key,
                json_pack("{sI so}", "label-value", label, "name", opr_zarr_json_text(own->name)));
    }
    for (int i = 0; i < 2; i++) {
        json_t *entries = i ? names : colors, *list = json_array(), *entry = NULL;
        const char *key = NULL;
        json_object_foreach (entries, key, entry)
            json_array_append(list, entry);
        if (json_array_size(list))
            json_object_set(about, i ? "properties" : "colors", list);
        json_decref(list);
        json_decref(entries);
    }
    return about;
}

opr_status opr_zarr_write_group(const opr_zarr_draft *draft, const opr_zarr_survey *survey,
                                opr_error *err)
{
    const opr_volume_params *header = survey->plan->header;
    const opr_volume_facts *facts = &survey->facts;
    const bool is_label_image =
        facts->content == OPR_CONTENT_LABELS && !opr_type_is_real(header->type);
    // clang-format off
    return write_json(draft, "zarr.json", json_pack("{si ss s{s{ss s[o] so so*} so}}",
        "zarr_format", 3,
        "node_type", "group",
        "attributes",
            "ome",
                "version", "0.5",
                "multiscales", multiscale_of(survey),
                "omero", omero_of(survey),
                "image-label", is_label_image ? image_label_of(facts) : NULL,
            OPR_ZARR_FACTS_KEY, opr_zarr_describe_facts(header, facts)), err);
    // clang-format on
}
