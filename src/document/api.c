// The public functions of opalray/document.h. They check their arguments, and pass on an error
// struct even where the caller gave none, since the code behind them builds on its messages.
#include "base/common.h"
#include "document/c_locale.h"
#include "document/channel_style.h"
#include "document/edit.h"
#include "document/framing.h"
#include "document/layout.h"
#include "document/lending.h"
#include "document/measure_report.h"
#include "document/option_value.h"
#include "document/save.h"
#include "document/scene_read.h"

#include <stdlib.h>

#define REQUIRE(err, argument)                                                                     \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: the argument " #argument " is NULL",       \
                            __func__);                                                             \
    } while (0)

opr_status opr_document_create(const opr_document_params *params, opr_document **out,
                               opr_error *err)
{
    REQUIRE(err, out);
    *out = NULL;
    opr_document_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_document_params, &p,
                          params ? params : opr_document_params(.team = NULL), err));
    return document_create((load_context){p.log, p.progress, p.memory_budget, .team = p.team}, out,
                           err);
}

opr_status opr_document_open(const char *path, const opr_document_params *params,
                             opr_document **out, opr_error *err)
{
    REQUIRE(err, out);
    *out = NULL;
    REQUIRE(err, path);
    OPR_TRY(opr_document_create(params, out, err));
    const locale_t before = c_locale_enter();
    const opr_status status = scene_file_read(path, *out, err ? err : &(opr_error){0});
    c_locale_leave(before);
    if (status != OPR_OK)
        document_destroy(out);
    return status;
}

void opr_document_destroy(opr_document **doc)
{
    if (doc)
        document_destroy(doc);
}

opr_status opr_document_load(opr_document *doc, opr_error *err)
{
    REQUIRE(err, doc);
    const locale_t before = c_locale_enter();
    const opr_status status = document_load(doc, err ? err : &(opr_error){0});
    c_locale_leave(before);
    return status;
}

static opr_status save(const document *doc, const char *path, opr_error *err)
{
    camera eye;
    document *aimed = NULL;
    OPR_TRY(document_camera(doc, &eye, err));
    OPR_TRY(document_copy_with_camera(doc, &eye, &aimed, err));
    const opr_status status = document_save(aimed, path, false, err);
    document_destroy(&aimed);
    return status;
}

opr_status opr_document_save(opr_document *doc, const char *path, opr_error *err)
{
    REQUIRE(err, doc);
    REQUIRE(err, path);
    if (!doc->volume_count && !doc->mesh_count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: the document is empty; add a volume or a mesh",
                        path);
    OPR_TRY(opr_document_load(doc, err));
    const locale_t before = c_locale_enter();
    const opr_status status = save(doc, path, err ? err : &(opr_error){0});
    c_locale_leave(before);
    return status;
}

// ---- Volumes and meshes ----

opr_status opr_document_add_volume_file(opr_document *doc, const char *path, opr_error *err)
{
    REQUIRE(err, doc);
    REQUIRE(err, path);
    return document_add_volume(doc, path, err);
}

opr_status opr_document_add_mesh_file(opr_document *doc, const char *path, opr_error *err)
{
    REQUIRE(err, doc);
    REQUIRE(err, path);
    return document_add_mesh(doc, path, err);
}

opr_status opr_document_add_volume(opr_document *doc, const opr_volume *volume, const char *name,
                                   opr_error *err)
{
    REQUIRE(err, doc);
    REQUIRE(err, volume);
    OPR_TRY(document_add_volume(doc, NULL, err));
    const int index = doc->volume_count - 1;
    volume_source *source = NULL;
    opr_status status = volume_source_wrap(volume, NULL, &source, err);
    if (status == OPR_OK)
        status = document_fill_volume(doc, index, source, name ? name : "volume", err);
    if (status != OPR_OK)
        document_remove_volume(doc, index);
    return status;
}

opr_status opr_document_lend_array(opr_document *doc, const char *name, const opr_ndarray *array,
                                   opr_error *err)
{
    REQUIRE(err, doc);
    REQUIRE(err, name);
    opr_ndarray own;
    OPR_TRY(OPR_STRUCT_IN(opr_ndarray, &own, array, err));
    REQUIRE(err, own.data);
    return document_lend_array(doc, name, &own, err);
}

opr_status opr_document_add_mesh(opr_document *doc, const opr_mesh_arrays *arrays, const char *name,
                                 opr_error *err)
{
    REQUIRE(err, doc);
    opr_mesh_arrays a;
    OPR_TRY(OPR_STRUCT_IN(opr_mesh_arrays, &a, arrays, err));
    OPR_TRY(document_add_mesh(doc, NULL, err));
    const int index = doc->mesh_count - 1;
    mesh_data *data = NULL;
    opr_status status = mesh_data_copy(&a, &data, err);
    if (status == OPR_OK)
        status = document_fill_mesh(doc, index, data, name ? name : "mesh", err);
    if (status != OPR_OK)
        document_remove_mesh(doc, index);
    return status;
}

int opr_document_volume_count(const opr_document *doc)
{
    return doc ? doc->volume_count : 0;
}

int opr_document_mesh_count(const opr_document *doc)
{
    return doc ? doc->mesh_count : 0;
}

const char *opr_document_volume_path(const opr_document *doc, int index)
{
    return index >= 0 && index < opr_document_volume_count(doc)
               ? doc->volumes[index].settings.source.path
               : NULL;
}

// ---- What a loaded one shows ----

static opr_status load_volume(document *doc, int index, const document_volume **out, opr_error *err)
{
    OPR_TRY(opr_document_load(doc, err));
    index = index == OPR_LAST ? doc->volume_count - 1 : index;
    if (index < 0 || index >= doc->volume_count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is no volume %d; the document has %d", index,
                        doc->volume_count);
    *out = &doc->volumes[index];
    return OPR_OK;
}

opr_status opr_document_volume(opr_document *doc, int index, const opr_volume **out, opr_error *err)
{
    REQUIRE(err, out);
    const document_volume *item = NULL;
    OPR_TRY(load_volume(doc, index, &item, err));
    *out = item->volume;
    return OPR_OK;
}

opr_status opr_document_range(opr_document *doc, int index, double range[2], opr_error *err)
{
    REQUIRE(err, range);
    const document_volume *item = NULL;
    OPR_TRY(load_volume(doc, index, &item, err));
    transfer_span(opr_transfer_describe(item->transfers->of[0]), range);
    return OPR_OK;
}

opr_status opr_document_measure(opr_document *doc, char **json, opr_error *err)
{
    REQUIRE(err, json);
    *json = NULL;
    size_t size = 0;
    OPR_TRY(opr_document_load(doc, err));
    const locale_t before = c_locale_enter();
    const opr_status status =
        document_report_measurements(doc, json, &size, err ? err : &(opr_error){0});
    c_locale_leave(before);
    if (status == OPR_OK)
        (*json)[size - 1] = '\0'; // in place of the last newline
    return status;
}

static opr_status load_camera(document *doc, camera *out, opr_error *err)
{
    REQUIRE(err, doc);
    const locale_t before = c_locale_enter();
    const opr_status status = document_load_camera(doc, out, err ? err : &(opr_error){0});
    c_locale_leave(before);
    return status;
}

opr_status opr_document_view(opr_document *doc, opr_view *out, opr_error *err)
{
    camera eye;
    OPR_TRY(load_camera(doc, &eye, err));
    opr_view made = OPR_INIT(opr_view);
    double origin[3];
    mat4 view, projection;
    settings_size(&doc->settings, &made.width, &made.height);
    camera_matrices(&eye, document_bounds(doc),
                    layout_aspect(doc->settings.slices.layout, made.width, made.height), -1, 1,
                    origin, view, projection);
    opr_matrix shift = OPR_IDENTITY;
    advance(shift.m + 12, origin, -1, shift.m + 12);
    memcpy(made.view, opr_matrix_multiply(opr_matrix_of_floats((const float *)view), shift).m,
           sizeof made.view);
    memcpy(made.projection, opr_matrix_of_floats((const float *)projection).m,
           sizeof made.projection);
    advance(eye.target, eye.back, eye.distance, made.eye);
    memcpy(made.target, eye.target, sizeof made.target);
    memcpy(made.up, eye.up, sizeof made.up);
    return OPR_STRUCT_OUT(opr_view, out, &made, err);
}

opr_status opr_document_orbit(opr_document *doc, double rightwards, double upwards, double zoom,
                              opr_error *err)
{
    if (!isfinite(rightwards + upwards + zoom) || zoom <= 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the angles must be finite, and the zoom above 0");
    camera eye;
    OPR_TRY(load_camera(doc, &eye, err));
    if (rightwards != 0 || upwards != 0)
        camera_orbit(&eye, rightwards, upwards);
    if (zoom != 1)
        camera_zoom(&eye, zoom, document_bounds(doc));
    doc->settings.camera = camera_describe(&eye);
    return OPR_OK;
}

// ---- Options ----

bool opr_option_at(size_t index, opr_option *out)
{
    if (index >= option_count)
        return false;
    const option *o = &options[index];
    const opr_option made = {.struct_size = sizeof made,
                             .name = o->name,
                             .help = o->help,
                             .scope = o->scope == SCOPE_VOLUME ? OPR_OF_VOLUME
                                      : o->scope == SCOPE_MESH ? OPR_OF_MESH
                                                               : OPR_OF_SCENE,
                             .numbers = o->count,
                             .repeats = o->kind == OPTION_LIST,
                             .takes_file = option_takes_file(o)};
    return OPR_STRUCT_OUT(opr_option, out, &made, NULL) == OPR_OK;
}

// Resolves OPR_LAST.
static opr_status find_option(const document *doc, const char *name, int *index, const option **out,
                              opr_error *err)
{
    const option *o = *out = option_named(name);
    if (!o)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "a document has no option \"%s\"", name);
    if (o->scope == SCOPE_SCENE)
        return OPR_OK;
    const int count = o->scope == SCOPE_MESH ? doc->mesh_count : doc->volume_count;
    const char *kind = o->scope == SCOPE_MESH ? "mesh" : "volume";
    if (!count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "`%s` is about a %s; add one first", name, kind);
    *index = *index == OPR_LAST ? count - 1 : *index;
    if (*index < 0 || *index >= count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "`%s`: there is no %s %d; choose one from 0 to %d",
                        name, kind, *index, count - 1);
    return OPR_OK;
}

opr_status opr_document_set(opr_document *doc, int index, const char *name, const char *value,
                            opr_error *err)
{
    REQUIRE(err, doc);
    REQUIRE(err, name);
    const option *o = NULL;
    OPR_TRY(find_option(doc, name, &index, &o, err));
    if (o->kind == OPTION_PATH)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "`%s` can only be read; add the other file instead",
                        name);
    if (option_is_about_reading(o) &&
        !(o->scope == SCOPE_MESH ? doc->meshes[index].settings.source.path
                                 : doc->volumes[index].settings.source.path))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`%s` says how to read a file, and these data came from memory", name);
    if (!value) {
        document_reset(doc, o, index);
        return OPR_OK;
    }
    const locale_t before = c_locale_enter();
    const opr_status status = document_set(doc, o, index, value, err ? err : &(opr_error){0});
    c_locale_leave(before);
    return status;
}

static void print_value(FILE *out, const option_value *value)
{
    if (value->kind == VALUE_FLAG)
        fputs(value->is_on ? "on" : "off", out);
    fprintf(out, "%s%s", value->lead, value->text);
    for (int i = 0; i < value->count; i++) {
        char number[32];
        format_number(value->numbers[i], number);
        fprintf(out, "%s%s", i ? "," : "", number);
    }
    if (value->tail)
        fprintf(out, ",%s", value->tail);
}

opr_status opr_document_get(const opr_document *doc, int index, const char *name, char **value,
                            opr_error *err)
{
    REQUIRE(err, value);
    *value = NULL;
    REQUIRE(err, doc);
    REQUIRE(err, name);
    const option *o = NULL;
    OPR_TRY(find_option(doc, name, &index, &o, err));
    const void *settings = document_settings_of(doc, o, index);
    size_t size = 0;
    FILE *text = open_memstream(value, &size);
    if (!text)
        return opr_fail_memory(err, BUFSIZ, "an option's value");
    const locale_t before = c_locale_enter();
    for (int i = 0; i < option_value_count(o, settings); i++) {
        const option_value one = option_value_at(o, settings, i);
        fputs(i ? "\n" : "", text);
        print_value(text, &one);
    }
    c_locale_leave(before);
    const bool is_cut = ferror(text);
    if (fclose(text) == 0 && !is_cut)
        return OPR_OK;
    free(*value);
    *value = NULL;
    return opr_fail_memory(err, size, "an option's value");
}
