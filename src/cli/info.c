#include "cli/info.h"

#include "base/common.h"
#include "cli/terminal.h"
#include "document/json.h"
#include "document/paths.h"
#include "document/shared.h"
#include "document/world.h"

static json_t *matrix_rows(const double m[16])
{
    json_t *rows = json_array();
    for (int row = 0; row < 4; row++)
        json_array_append_new(
            rows, json_numbers((double[]){m[row], m[4 + row], m[8 + row], m[12 + row]}, 4));
    return rows;
}

// Names come from files, and need not be UTF-8.
static json_t *text_or_null(const char *text)
{
    json_t *string = text ? json_string(text) : NULL;
    return string ? string : json_null();
}

static void add_channels(json_t *report, const opr_volume_params *header,
                         const opr_volume_facts *facts)
{
    json_t *names = json_array(), *units = json_array();
    bool has_names = false, has_units = false;
    for (int c = 0; facts->channels && c < header->channels; c++) {
        json_array_append_new(names, text_or_null(facts->channels[c].name));
        json_array_append_new(units, text_or_null(facts->channels[c].unit));
        has_names |= facts->channels[c].name != NULL;
        has_units |= facts->channels[c].unit != NULL;
    }
    if (has_names)
        json_object_set(report, "channel_names", names);
    if (has_units)
        json_object_set(report, "value_units", units);
    json_decref(names);
    json_decref(units);
}

static void add_labels(json_t *report, const opr_volume_facts *facts)
{
    json_t *numbers = json_array(), *names = json_array();
    for (size_t i = 0; i < facts->label_count; i++) {
        json_array_append_new(numbers, json_integer(facts->labels[i].label));
        json_array_append_new(names, text_or_null(facts->labels[i].name));
    }
    json_object_set_new(report, "labels", numbers);
    json_object_set_new(report, "label_names", names);
}

// The patient's name is left out, since reports get passed on.
static void add_facts(json_t *report, const opr_volume *volume, const opr_statistics *stats,
                      opr_content content)
{
    static const char *const orientations[] = {"plain", "anatomical", "pictures"};
    const opr_volume_params *header = opr_volume_header(volume);
    opr_volume_facts facts = *opr_volume_describe(volume);
    facts.assumed |= facts.content ? 0 : OPR_ASSUMED_CONTENT;
    json_object_set_new(report, "unit", text_or_null(facts.unit ? "mm" : NULL));
    json_object_set_new(report, "orientation", json_string(orientations[facts.orientation]));
    json_object_set_new(report, "content", json_string(opr_content_name(content)));
    const char *assumed[MAX_ASSUMPTIONS];
    json_t *list = json_array();
    for (size_t i = 0, count = list_assumptions(&facts, assumed); i < count; i++)
        json_array_append_new(list, json_string(assumed[i]));
    json_object_set_new(report, "assumed", list);
    json_object_set_new(report, "missing_voxels", json_integer((json_int_t)stats->missing_count));
    if (facts.missing == OPR_MISSING_STATED || !isnan(stats->sentinel))
        json_object_set_new(
            report, "missing_value",
            json_number(isnan(stats->sentinel) ? facts.missing_range[0] : stats->sentinel));
    add_channels(report, header, &facts);
    if (facts.label_count)
        add_labels(report, &facts);
    if (facts.frame_times) {
        json_object_set_new(report, "frame_times",
                            json_numbers(facts.frame_times, (size_t)header->frames));
        json_object_set_new(report, "time_unit",
                            text_or_null(facts.times_are_seconds ? "s" : NULL));
    }
    if (facts.description)
        json_object_set_new(report, "description", text_or_null(facts.description));
}

// Sizes are along x, y and z, from the level that was opened to the coarsest.
static void add_levels(json_t *report, const opr_volume *volume)
{
    json_t *sizes = json_array();
    const opr_level *level = NULL;
    for (int i = 0; (level = opr_volume_level(volume, i)); i++)
        json_array_append_new(sizes,
                              json_pack("[III]", (json_int_t)level->size[0],
                                        (json_int_t)level->size[1], (json_int_t)level->size[2]));
    if (json_array_size(sizes) > 1)
        json_object_set(report, "levels", sizes);
    json_decref(sizes);
    if (opr_volume_summary_level(volume) > 0)
        json_object_set_new(report, "summary_level",
                            json_integer(opr_volume_summary_level(volume)));
}

static opr_status report_volume(const volume_settings *file, const load_context *context,
                                json_t **out, opr_error *err)
{
    volume_source *source = NULL;
    OPR_TRY(volume_source_open(&file->source, NULL, context, &source, err));
    const opr_volume *volume = source->volume;
    const bool is_one = file->channel != CHANNEL_DEFAULT && file->channel != CHANNEL_ALL;
    const int channel = is_one ? file->channel : 0;
    opr_statistics stats = {.struct_size = sizeof stats};
    const int frame = file->frame == FRAME_OF_SCENE ? 0 : file->frame;
    opr_content content = file->content;
    opr_status status = opr_volume_statistics(volume, channel, frame, &stats, err);
    if (status == OPR_OK && !content)
        status = opr_volume_find_content(volume, channel, frame, &content, err);
    const opr_volume_params *h = opr_volume_header(volume);
    if (!stats.finite_count)
        stats.min = stats.max = stats.mean = NAN;
    // clang-format off
    if (status == OPR_OK)
        *out = json_pack("{ss s[III] si si ss so so so so so so}",
            "kind", "volume",
            "size", (json_int_t)h->size[0], (json_int_t)h->size[1], (json_int_t)h->size[2],
            "channels", h->channels,
            "frames", h->frames,
            "type", opr_type_name(h->type),
            "spacing", json_numbers(h->spacing_mm, 3),
            "index_to_lps", matrix_rows(h->index_to_lps),
            "min", json_number(stats.min),
            "max", json_number(stats.max),
            "mean", json_number(stats.mean),
            "centroid_lps", json_numbers(stats.centroid_lps, 3));
    // clang-format on
    if (status == OPR_OK) {
        add_levels(*out, volume);
        add_facts(*out, volume, &stats, content);
    }
    shared_drop(source);
    return status == OPR_OK ? OPR_OK : blame_file(file->source.path, err);
}

// The box in the file's own coordinates. A turned box cannot be turned back, so the file is read
// again unless it was taken as it stands.
static opr_status file_bounds(const mesh_source *file, const opr_mesh *mesh, bounds *box,
                              opr_error *err)
{
    opr_mesh *plain = NULL;
    if (transform_is_set(&file->transform) || file->scale > 0 || mesh->unit ||
        mesh->file_space == OPR_SPACE_RAS)
        OPR_TRY(opr_mesh_load(file->path, opr_mesh_params(.space = OPR_SPACE_LPS, .unit_mm = 1),
                              &plain, err));
    memcpy(box->low, (plain ? plain : mesh)->low_mm, sizeof box->low);
    memcpy(box->high, (plain ? plain : mesh)->high_mm, sizeof box->high);
    opr_mesh_destroy(&plain);
    return OPR_OK;
}

static opr_status describe_mesh(const char *path, mesh_source file, const load_context *context,
                                json_t **out, opr_error *err)
{
    opr_mesh *mesh = NULL;
    bounds box;
    file.path = path;
    OPR_TRY(open_mesh(&file, (mesh_units){0}, context, &mesh, err));
    const opr_status status = file_bounds(&file, mesh, &box, err);
    // clang-format off
    if (status == OPR_OK)
        *out = json_pack("{ss sI sI sb ss s[oo] s[oo]}",
            "kind", "mesh",
            "triangles", (json_int_t)mesh->triangle_count,
            "points", (json_int_t)(mesh->triangle_count ? 0 : mesh->vertex_count),
            "colors", mesh->colors != NULL,
            "space", mesh->file_space == OPR_SPACE_RAS ? "ras" : "lps",
            "bounds", json_numbers(box.low, 3), json_numbers(box.high, 3),
            "bounds_lps", json_numbers(mesh->low_mm, 3), json_numbers(mesh->high_mm, 3));
    // clang-format on
    opr_mesh_destroy(&mesh);
    return status;
}

static opr_status describe_transfer(const char *path, json_t **out, opr_error *err)
{
    opr_transfer *transfer = NULL;
    OPR_TRY(opr_transfer_load(path, NULL, 0, &transfer, err));
    const opr_transfer_params *p = opr_transfer_describe(transfer);
    // clang-format off
    *out = json_pack("{ss s[ff] sI sI ss}",
        "kind", "transfer function",
        "range", p->opacity[0].value, p->opacity[p->opacity_count - 1].value,
        "opacity_points", (json_int_t)p->opacity_count,
        "color_points", (json_int_t)p->color_count,
        "lighting", p->lighting == OPR_LIGHTING_PHONG ? "phong" : "off");
    // clang-format on
    opr_transfer_destroy(&transfer);
    return OPR_OK;
}

static void print_scalar(const json_t *value)
{
    if (json_is_string(value))
        printf(" %s", json_string_value(value));
    else if (json_is_integer(value))
        printf(" %" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf(" %.7g", json_real_value(value));
    else if (json_is_boolean(value))
        printf(json_is_true(value) ? " yes" : " no");
    else
        printf(" none");
}

// A line for each key, or for each row of a table.
static void print_plainly(json_t *report)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (report, key, value) {
        printf("%-14s", key);
        if (!json_is_array(value) || !json_array_size(value))
            print_scalar(value);
        for (size_t i = 0; i < json_array_size(value); i++) {
            const json_t *item = json_array_get(value, i);
            if (i > 0 && !json_is_array(item) && !json_is_number(item))
                putchar(',');
            if (!json_is_array(item))
                print_scalar(item);
            else if (i > 0)
                printf("\n%14s", "");
            for (size_t j = 0; j < json_array_size(item); j++)
                print_scalar(json_array_get(item, j));
        }
        puts("");
    }
    json_decref(report);
}

static opr_status info(const command_line *given, opr_error *err)
{
    const document *doc = given->doc;
    const source_settings *file = &doc->volumes->settings.source;
    const mesh_settings *mesh = doc->mesh_count ? &doc->meshes->settings : &default_mesh_settings;
    load_context context = doc->context;
    context.progress = terminal_progress();
    opr_file_kind kind = OPR_FILE_VOLUME;
    json_t *report = NULL;
    OPR_TRY(identify_file(file, &kind, err));
    if (kind == OPR_FILE_MESH)
        OPR_TRY(describe_mesh(file->path, mesh->source, &context, &report, err));
    else if (kind == OPR_FILE_TRANSFER)
        OPR_TRY(describe_transfer(file->path, &report, err));
    else
        OPR_TRY(report_volume(&doc->volumes->settings, &context, &report, err));
    erase_progress();
    if (given->run.json)
        return json_print(report, err);
    print_plainly(report);
    return OPR_OK;
}

int run_info(const command_line *given)
{
    opr_error err;
    return exit_status(info(given, &err), &err);
}
