#include "cli/doctor.h"

#include "base/common.h"
#include "cli/cluster/wire.h"
#include "cli/terminal.h"
#include "document/json.h"
#include "viewer/system/display.h"

#include <opalray/gl.h>

// `reason` is why something does not work, and NULL if it does.
static json_t *verdict(const char *name, const char *reason)
{
    return json_pack("{ss sb so}", "name", name, "available", !reason, "reason",
                     json_text(reason ? reason : "works"));
}

static void examine_cuda(json_t *report)
{
    opr_error err;
    opr_renderer *renderer = NULL;
    const bool works = opr_renderer_create(opr_renderer_params(.backend = OPR_BACKEND_CUDA),
                                           &renderer, &err) == OPR_OK;
    json_t *cuda = verdict("cuda", works ? NULL : err.message);
    json_object_set_new(cuda, "device",
                        json_text(works ? opr_renderer_describe(renderer)->device : NULL));
    json_object_set_new(report, "cuda", cuda);
    opr_renderer_destroy(&renderer);
}

static void examine_mpi(json_t *report)
{
    opr_error err;
    json_object_set_new(report, "mpi",
                        verdict("mpi", wire_check(&err) == OPR_OK ? NULL : err.message));
}

static void examine_modes(json_t *report, opr_gl *gl, const char *obstacle)
{
    json_t *modes = json_array();
    for (opr_depth_mode mode = 0; opr_depth_mode_name(mode); mode++) {
        opr_error err;
        const char *reason = obstacle;
        if (!reason && opr_gl_check_depth_mode(gl, mode, &err) != OPR_OK)
            reason = err.message;
        json_array_append_new(modes, verdict(opr_depth_mode_name(mode), reason));
    }
    json_object_set_new(report, "depth_modes", modes);
}

static json_t *examine_format(const opr_format *format)
{
    static const char *const kinds[] = {[OPR_FILE_VOLUME] = "volume",
                                        [OPR_FILE_MESH] = "mesh",
                                        [OPR_FILE_TRANSFER] = "transfer function"};
    char reason[512] = "";
    if (format->missing)
        snprintf(reason, sizeof reason, "not in this build; install %s and build Opalray again",
                 format->missing);
    json_t *item = verdict(format->name, format->missing ? reason : NULL);
    json_object_set_new(item, "kind", json_text(kinds[format->kind]));
    json_object_set_new(item, "extensions", json_text(format->extensions));
    json_object_set_new(item, "missing", json_text(format->missing));
    return item;
}

// Prefers a window, because that is where the modes will be used.
static opr_status open_context(json_t *report, display *screen, opr_error *err)
{
    const display_request request = {.width = 256, .height = 128};
    const bool has_window = display_open_window(screen, request, err) == OPR_OK;
    json_object_set_new(report, "window", verdict("window", has_window ? NULL : err->message));
    const opr_status status = has_window ? OPR_OK : display_open_headless(screen, request, err);
    json_t *gl = verdict("opengl", status == OPR_OK ? NULL : err->message);
    json_object_set_new(report, "opengl", gl);
    if (status != OPR_OK)
        return status;
    json_object_set_new(gl, "device", json_text((const char *)glGetString(GL_RENDERER)));
    json_object_set_new(gl, "version", json_text((const char *)glGetString(GL_VERSION)));
    glClearDepth(0.3125);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    return OPR_OK;
}

static opr_status examine(json_t *report, opr_backend backend, opr_error *err)
{
    json_object_set_new(report, "version", json_text(opr_version()));
    examine_cuda(report);
    display screen = {0};
    opr_gl *gl = NULL;
    opr_status status = open_context(report, &screen, err);
    if (status == OPR_OK)
        status = opr_gl_create(opr_renderer_params(.backend = backend), &gl, err);
    const opr_renderer_info *info = opr_renderer_describe(opr_gl_renderer(gl));
    json_object_set_new(report, "backend",
                        json_text(info ? opr_backend_name(info->backend) : NULL));
    examine_modes(report, gl, status == OPR_OK ? NULL : err->message);
    opr_gl_destroy(&gl);
    display_close(&screen);
    examine_mpi(report);

    json_t *formats = json_array();
    for (size_t i = 0; opr_format_at(i); i++)
        json_array_append_new(formats, examine_format(opr_format_at(i)));
    json_object_set_new(report, "formats", formats);
    return status;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void print_verdict(const json_t *item, const char *indent)
{
    printf("%s%-*s %s", indent, 18 - (int)strlen(indent), text_at(item, "name"),
           json_is_true(json_object_get(item, "available")) ? "" : "no: ");
    printf("%s", text_at(item, "reason"));
    if (*text_at(item, "device"))
        printf(": %s", text_at(item, "device"));
    if (*text_at(item, "version"))
        printf(", %s", text_at(item, "version"));
    puts("");
}

static void print_formats(const json_t *formats)
{
    size_t i = 0;
    json_t *item = NULL;
    puts("formats");
    json_array_foreach (formats, i, item)
        if (json_is_true(json_object_get(item, "available")))
            printf("  %-28s %s\n", text_at(item, "name"), text_at(item, "extensions"));
        else
            printf("  %-28s no: %s\n", text_at(item, "name"), text_at(item, "reason"));
}

static void print_plainly(json_t *report)
{
    printf("%-18s %s\n", "opalray", text_at(report, "version"));
    print_verdict(json_object_get(report, "cuda"), "");
    print_verdict(json_object_get(report, "window"), "");
    print_verdict(json_object_get(report, "opengl"), "");
    print_verdict(json_object_get(report, "mpi"), "");
    printf("%-18s %s\ndepth modes\n", "back end", text_at(report, "backend"));
    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach (json_object_get(report, "depth_modes"), i, item)
        print_verdict(item, "  ");
    print_formats(json_object_get(report, "formats"));
    json_decref(report);
}

int run_doctor(const command_line *given)
{
    opr_error err;
    json_t *report = json_object();
    opr_status status = examine(report, given->run.backend, &err);
    if (!given->run.json)
        print_plainly(report);
    else if (json_print(report, &err) != OPR_OK)
        status = err.status;
    return exit_status(status, &err);
}
