#include "app/stage.h"

#include "app/cluster/cluster.h"
#include "app/sun.h"
#include "base/common.h"

static void GLAPIENTRY keep_warning(GLenum source, GLenum type, GLuint id, GLenum severity,
                                    GLsizei length, const GLchar *message, const void *user)
{
    (void)source, (void)type, (void)id, (void)severity, (void)length;
    stage *self = (stage *)(uintptr_t)user;
    snprintf(self->warning, sizeof self->warning, "%s", message);
}

static void listen_for_warnings(stage *self)
{
    if (!GLEW_KHR_debug)
        return;
    glDebugMessageCallback(keep_warning, self);
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_FALSE);
    glDebugMessageControl(GL_DONT_CARE, GL_DEBUG_TYPE_PERFORMANCE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS); // so the callback runs on this thread
}

opr_status stage_create(stage *self, const settings *given, opr_log log, opr_error *err)
{
    const opr_backend backend = (opr_backend)given->backend;
    *self = (stage){0};
    OPR_TRY(geometry_create(&self->shapes, err));
    const opr_status status =
        opr_gl_create(opr_renderer_params(.backend = backend, .log = log,
                                          .memory_budget = settings_budget(given)),
                      &self->gl, err);
    if (status == OPR_ERR_UNSUPPORTED && backend == OPR_BACKEND_CUDA)
        return OPR_FAIL(err, status, "CUDA cannot run: %s; --backend cpu works anywhere",
                        err->message);
    OPR_TRY(status);
    const opr_renderer_info *info = opr_renderer_describe(opr_gl_renderer(self->gl));
    char line[sizeof err->message], place[32] = "";
    if (cluster_team() && info->backend == OPR_BACKEND_CUDA)
        snprintf(place, sizeof place, ", device %d", info->cuda_device);
    snprintf(line, sizeof line, "back end %s (%s%s): %s", opr_backend_name(info->backend),
             info->device, place, info->reason);
    say_of_rank(line);
    listen_for_warnings(self);
    return OPR_OK;
}

void stage_release(stage *self)
{
    if (GLEW_KHR_debug)
        glDebugMessageCallback(NULL, NULL);
    opr_gl_destroy(&self->gl);
    canvas_release(&self->offscreen);
    peeler_release(&self->layers);
    peeler_release(&self->shadows);
    geometry_release(&self->shapes);
}

void stage_display_range(const shot *frame, double range[2])
{
    range[0] = 0;
    range[1] = 1;
    if (frame->view->display == OPR_DISPLAY_DEPTH) {
        camera_distance_range(frame->eye, scene_bounds(frame->shown), range);
        return;
    }
    // What a plain march along the longest side would take.
    for (int i = 0; i < frame->shown->volume_count; i++) {
        const int64_t *size = opr_volume_header(frame->shown->volumes[i].volume)->size;
        for (int axis = 0; axis < 3; axis++)
            range[1] = fmax(range[1], (double)size[axis] / stage_step_voxels(frame->view));
    }
}

// Multisampling happens in a framebuffer object too, since not every display offers it.
static opr_status bind_target(stage *self, const shot *frame, opr_error *err)
{
    static const GLenum formats[] = {
        [DEPTH_DEFAULT] = GL_DEPTH24_STENCIL8, [DEPTH_D16] = GL_DEPTH_COMPONENT16,
        [DEPTH_D24] = GL_DEPTH_COMPONENT24,    [DEPTH_D24S8] = GL_DEPTH24_STENCIL8,
        [DEPTH_D32F] = GL_DEPTH_COMPONENT32F,  [DEPTH_D32FS8] = GL_DEPTH32F_STENCIL8};
    const view_settings *look = frame->view;
    if (look->depth_format || look->msaa > 1)
        OPR_TRY(canvas_resize(&self->offscreen, frame->width, frame->height,
                              formats[look->depth_format], look->msaa > 1 ? look->msaa : 0, err));
    else if (self->offscreen.framebuffer)
        canvas_release(&self->offscreen);
    glBindFramebuffer(GL_FRAMEBUFFER, self->offscreen.framebuffer);
    glViewport(0, 0, frame->width, frame->height);
    return OPR_OK;
}

static void narrow_to_tile(const shot *frame, mat4 projection)
{
    const int size[2] = {frame->width, frame->height};
    for (int row = 0; row < 2; row++) {
        const double gain = (double)frame->whole[row] / size[row];
        const double shift = gain - 1 - 2.0 * frame->corner[row] / size[row];
        for (int column = 0; column < 4; column++)
            projection[column][row] =
                (float)(gain * projection[column][row] + shift * projection[column][3]);
    }
}

// Leaves the matrices of this pass in `pass`.
static opr_status draw_meshes(stage *self, const shot *frame, geometry_pass *pass, opr_error *err)
{
    const view_settings *look = frame->view;
    const bool reversed = look->reversed_z, from_zero = reversed && GLEW_ARB_clip_control;
    const double low_z = from_zero ? 0 : -1;
    const int *whole = frame->whole[0] ? frame->whole : (int[]){frame->width, frame->height};
    camera_matrices(frame->eye, scene_bounds(frame->shown), (double)whole[0] / whole[1],
                    reversed ? 1 : low_z, reversed ? low_z : 1, pass->view, pass->projection);
    if (frame->whole[0])
        narrow_to_tile(frame, pass->projection);
    if (from_zero)
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    peeler_begin(&self->layers, frame->width, frame->height, reversed);
    OPR_TRY(peeler_add(&self->layers, &self->shapes, pass, true, OPR_MAX_LAYERS, err));

    OPR_TRY(bind_target(self, frame, err));
    glDepthFunc(reversed ? GL_GREATER : GL_LESS);
    glClearDepth(reversed ? 0 : 1);
    const double *background = look->background;
    glClearColor((float)background[0], (float)background[1], (float)background[2],
                 (float)background[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    geometry_draw(&self->shapes, pass);
    glDisable(GL_DEPTH_TEST);
    return OPR_OK;
}

opr_status stage_draw(stage *self, const shot *frame, opr_error *err)
{
    const scene *shown = frame->shown;
    const view_settings *look = frame->view;
    scene_instances list;
    scene_list_instances(shown, &list);
    OPR_TRY(geometry_update(&self->shapes, shown, err));
    glDisable(GL_DITHER);
    opr_gl_begin_frame(self->gl);
    sun light = sun_for(frame->eye, look->light);
    OPR_TRY(sun_cast_shadows(&light, &list, shown, &self->shapes, &self->shadows, err));
    geometry_pass pass = {.shown = shown,
                          .boxes = look->box == TOGGLE_ON,
                          .magnification = frame->supersample ? (float)frame->supersample : 1};
    OPR_TRY(draw_meshes(self, frame, &pass, err));

    const double *towards = light.direction;
    opr_scene *volumes =
        opr_scene(.instances = list.instances, .instance_count = list.count, .view = pass.view[0],
                  .projection = pass.projection[0], .step_voxels = look->step_voxels,
                  .light_direction = {towards[0], towards[1], towards[2]},
                  .refinement = stage_refinement(look),
                  .disable_jitter = look->jitter == TOGGLE_OFF, .plain_steps = look->plain_steps,
                  .disable_skipping = look->skipping == TOGGLE_OFF,
                  .count_samples = frame->count_samples, .display = (opr_display)look->display,
                  .cancel = frame->cancel, .cancel_user = frame->cancel_user,
                  .preview = frame->preview);
    stage_display_range(frame, volumes->display_range);
    OPR_TRY(opr_gl_draw(
        self->gl, volumes,
        opr_gl_draw_params(.depth_mode = (opr_depth_mode)look->depth_mode,
                           .downscale = frame->downscale, .layers = self->layers.layers,
                           .layer_count = self->layers.count, .shadow_layers = self->shadows.layers,
                           .shadow_layer_count = self->shadows.count,
                           .shadow_matrix = light.to_map[0]),
        err));
    if (self->offscreen.framebuffer)
        canvas_copy(self->offscreen.framebuffer, 0, frame->width, frame->height, 0);
    const bool filtered =
        shown->filter && !look->unfiltered && look->display == OPR_DISPLAY_PICTURE;
    return filtered ? opr_gl_filter(self->gl, shown->filter, err) : OPR_OK;
}

opr_status stage_check_mode(stage *self, opr_depth_mode mode, opr_error *err)
{
    // After a swap the buffers' contents are undefined, so the check gets a depth of its own.
    glBindFramebuffer(GL_FRAMEBUFFER, self->offscreen.framebuffer);
    glClearBufferfv(GL_DEPTH, 0, &(float){0.3125F});
    return opr_gl_check_depth_mode(self->gl, mode, err);
}

opr_render_stats stage_march_stats(const stage *self, bool wait)
{
    opr_render_stats stats = {.struct_size = sizeof stats};
    opr_renderer_stats(opr_gl_renderer(self->gl), wait, &stats, NULL);
    return stats;
}

json_t *stage_stats(stage *self)
{
    const opr_renderer_info *info = opr_renderer_describe(opr_gl_renderer(self->gl));
    opr_gl_stats gl = {.struct_size = sizeof gl};
    opr_gl_get_stats(self->gl, true, &gl, NULL);
    const opr_render_stats marcher = stage_march_stats(self, true);
    const json_int_t samples = (json_int_t)marcher.samples;
    // clang-format off
    return json_pack("{ss so ss ss si sb sI s[I] sf s{sI sI sI sf} s{sf sf sf sf} so so}",
        "backend", opr_backend_name(info->backend),
        "device", json_text(info->device),
        "depth_mode", opr_depth_mode_name(gl.depth_mode),
        "depth_format", gl.depth_format,
        "msaa", gl.msaa_samples,
        "reversed_z", gl.reversed_z,
        "samples", samples,
        "rank_samples", samples,
        "peak_mib", (double)marcher.peak_voxel_bytes / (1 << 20),
        "blocks", "total", (json_int_t)marcher.blocks, "drawn", (json_int_t)marcher.blocks_drawn,
                  "loaded", (json_int_t)marcher.blocks_loaded, "load_ms", marcher.load_ms,
        "ms", "geometry", gl.geometry_ms, "depth", gl.depth_ms, "march", gl.march_ms,
              "composite", gl.composite_ms,
        "interop_failure", json_text(gl.interop_failure),
        "gl_warning", json_text(*self->warning ? self->warning : NULL));
    // clang-format on
}
