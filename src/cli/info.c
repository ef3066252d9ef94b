#include "cli/info.h"

#include "base/common.h"
#include "cli/terminal.h"
#include "document/json.h"
#include "document/paths.h"
#include "document/shared.h"

static json_t *matrix_rows(const double m[16])
{
    json_t *rows = json_array();
    for (int row = 0; row < 4; row++)
        json_array_append_new(
            rows, json_numbers((double[]){m[row], m[4 + row], m[8 + row], m[12 + row]}, 4));
    return rows;
}

static opr_status describe_volume(const volume_settings *file, const load_context *context,
                                  json_t **out, opr_error *err)
{
    volume_source *source = NULL;
    OPR_TRY(volume_source_open(&file->source, context, &source, err));
    const opr_volume *volume = source->volume;
    const bool is_one = file->channel != CHANNEL_DEFAULT && file->channel != CHANNEL_ALL;
    const int channel = is_one ? file->channel : 0;
    opr_statistics stats = {.struct_size = sizeof stats};
    const opr_status status = opr_volume_statistics(volume, channel, file->frame, &stats, err);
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
    shared_drop(source);
    return status == OPR_OK ? OPR_OK : blame_file(file->source.path, err);
}

// The box in the file's own coordinates. A turned box cannot be turned back, so after a transform
// the file is read again.
static opr_status file_bounds(const mesh_source *file, const opr_mesh *mesh, bounds *box,
                              opr_error *err)
{
    opr_mesh *plain = NULL;
    if (transform_is_set(&file->transform))
        OPR_TRY(opr_mesh_load(file->path, NULL, &plain, err));
    const opr_mesh *from = plain ? plain : mesh;
    const double unit = plain ? 1 : file->scale;
    for (int axis = 0; axis < 3; axis++) {
        const bool turned = from->file_space == OPR_SPACE_RAS && axis < 2;
        box->low[axis] = (turned ? -from->high_mm[axis] : from->low_mm[axis]) / unit;
        box->high[axis] = (turned ? -from->low_mm[axis] : from->high_mm[axis]) / unit;
    }
    opr_mesh_destroy(&plain);
    return OPR_OK;
}

static opr_status describe_mesh(const char *path, mesh_source file, const load_context *context,
                                json_t **out, opr_error *err)
{
    opr_mesh *mesh = NULL;
    bounds box;
    file.path = path;
    OPR_TRY(open_mesh(&file, context, &mesh, err));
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
        if (!json_is_array(value))
            print_scalar(value);
        for (size_t i = 0; i < json_array_size(value); i++) {
            const json_t *item = json_array_get(value, i);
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
        OPR_TRY(describe_volume(&doc->volumes->settings, &context, &report, err));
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
