#include "session/scene_renderer.h"

#include "base/common.h"

static void GLAPIENTRY keep_warning(GLenum source, GLenum type, GLuint id, GLenum severity,
                                    GLsizei length, const GLchar *message, const void *user)
{
    (void)source, (void)type, (void)id, (void)severity, (void)length;
    scene_renderer *self = (scene_renderer *)(uintptr_t)user;
    snprintf(self->warning, sizeof self->warning, "%s", message);
}

static void listen_for_warnings(scene_renderer *self)
{
    if (!self->has_debug_output)
        return;
    glDebugMessageCallback(keep_warning, self);
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_FALSE);
    glDebugMessageControl(GL_DONT_CARE, GL_DEBUG_TYPE_PERFORMANCE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS); // so the callback runs on this thread
}

opr_status scene_renderer_create(scene_renderer *self, const opr_renderer_params *params,
                                 opr_error *err)
{
    *self = (scene_renderer){.memory_budget = params->memory_budget,
                             .has_clip_control = opengl_has_extension("GL_ARB_clip_control"),
                             .has_debug_output = opengl_has_extension("GL_KHR_debug")};
    OPR_TRY(geometry_create(&self->shapes, err));
    const opr_status status = opr_gl_create(params, &self->gl, err);
    if (status == OPR_ERR_UNSUPPORTED && params->backend == OPR_BACKEND_CUDA)
        return OPR_FAIL(err, status, "CUDA cannot run: %s; `backend cpu` works anywhere",
                        err->message);
    OPR_TRY(status);
    listen_for_warnings(self);
    return OPR_OK;
}

void describe_backend(const opr_renderer *marcher, bool with_ordinal, char *line, size_t size)
{
    const opr_renderer_info *info = opr_renderer_describe(marcher);
    char place[32] = "";
    if (with_ordinal && info->backend == OPR_BACKEND_CUDA)
        snprintf(place, sizeof place, ", device %d", info->cuda_device);
    snprintf(line, size, "back end %s (%s%s): %s", opr_backend_name(info->backend), info->device,
             place, info->reason);
}

void describe_levels(const opr_render_stats *stats, char *text, size_t size)
{
    if (stats->finest_level == stats->coarsest_level)
        snprintf(text, size, "level %d", stats->finest_level);
    else
        snprintf(text, size, "levels %d to %d", stats->finest_level, stats->coarsest_level);
}

void scene_renderer_reset_clipping(const scene_renderer *self)
{
    if (self->has_clip_control)
        glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
}

void scene_renderer_release(scene_renderer *self)
{
    if (self->has_debug_output)
        glDebugMessageCallback(NULL, NULL);
    opr_gl_destroy(&self->through);
    opr_gl_destroy(&self->gl);
    slice_plane_release(&self->plane);
    canvas_release(&self->offscreen);
    canvas_release(&self->resolved);
    peeler_release(&self->layers);
    shadow_map_release(&self->shadows);
    geometry_release(&self->shapes);
}

// Otherwise multisampling would leave a rim around each silhouette.
static bool depth_has_samples(const scene_renderer *self, opr_depth_mode mode)
{
    opr_gl_stats stats = {.struct_size = sizeof stats};
    opr_gl_get_stats(self->gl, false, &stats, NULL);
    return mode == OPR_DEPTH_MODE_OFF ||
           (!stats.interop_failure &&
            (mode == OPR_DEPTH_MODE_AUTO || mode == OPR_DEPTH_MODE_SHADER ||
             mode == OPR_DEPTH_MODE_SHARED || mode == OPR_DEPTH_MODE_IMAGE));
}

// By default, edges are smooth where that costs one more march at most: not in a moving frame, nor
// where bricks might be read again or rays are averaged anyway.
static int count_samples(const scene_renderer *self, const draw_request *request)
{
    const document *doc = request->doc;
    if (request->view->msaa != MSAA_AUTOMATIC)
        return request->view->msaa > 1 ? request->view->msaa : 0;
    const bool has_edges = geometry_has_meshes(doc, false) || self->plane.is_shown;
    return has_edges && !request->preview && request->supersample <= 1 && !doc->context.team &&
                   request->view->display == OPR_DISPLAY_PICTURE && !may_be_paged(doc) &&
                   depth_has_samples(self, (opr_depth_mode)request->view->depth_mode)
               ? 4
               : 0;
}

// Multisampling happens in a framebuffer object too, since not every display offers it.
static opr_status bind_target(scene_renderer *self, const draw_request *request, opr_error *err)
{
    static const GLenum formats[] = {
        [DEPTH_DEFAULT] = GL_DEPTH24_STENCIL8, [DEPTH_D16] = GL_DEPTH_COMPONENT16,
        [DEPTH_D24] = GL_DEPTH_COMPONENT24,    [DEPTH_D24S8] = GL_DEPTH24_STENCIL8,
        [DEPTH_D32F] = GL_DEPTH_COMPONENT32F,  [DEPTH_D32FS8] = GL_DEPTH32F_STENCIL8};
    const view_settings *view = request->view;
    const int samples = count_samples(self, request);
    self->is_offscreen = view->depth_format || samples;
    if (self->is_offscreen)
        OPR_TRY(canvas_resize(&self->offscreen, request->width, request->height,
                              formats[view->depth_format], samples, err));
    glBindFramebuffer(GL_FRAMEBUFFER,
                      self->is_offscreen ? self->offscreen.framebuffer : request->framebuffer);
    glViewport(0, 0, request->width, request->height);
    return OPR_OK;
}

// Into a default framebuffer, NVIDIA's driver averages samples with a gamma, which suits no
// premultiplied colour. So they are resolved before they get there.
static opr_status copy_to_target(scene_renderer *self, const draw_request *request, opr_error *err)
{
    GLuint from = self->offscreen.framebuffer;
    if (self->offscreen.samples && !request->framebuffer) {
        OPR_TRY(canvas_resize(&self->resolved, request->width, request->height, 0, 0, err));
        canvas_copy(from, self->resolved.framebuffer, request->width, request->height, 0, 0);
        from = self->resolved.framebuffer;
    }
    canvas_copy(from, request->framebuffer, request->width, request->height, 0, 0);
    return OPR_OK;
}

// Leaves the matrices of this pass in `pass`.
static opr_status draw_meshes(scene_renderer *self, const draw_request *request,
                              geometry_pass *pass, opr_error *err)
{
    const view_settings *view = request->view;
    const bool reversed = view->reversed_z, from_zero = reversed && self->has_clip_control;
    const double low_z = from_zero ? 0 : -1;
    request_matrices(request, reversed ? 1 : low_z, reversed ? low_z : 1, pass->origin, pass->view,
                     pass->projection);
    if (from_zero)
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    peeler_begin(&self->layers, request->width, request->height, reversed);
    OPR_TRY(peeler_add(&self->layers, &self->shapes, pass, true, OPR_MAX_LAYERS, err));

    OPR_TRY(bind_target(self, request, err));
    glDepthFunc(reversed ? GL_GREATER : GL_LESS);
    glClearDepth(reversed ? 0 : 1);
    const double *background = view->background;
    glClearColor((float)background[0], (float)background[1], (float)background[2],
                 (float)background[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    geometry_draw(&self->shapes, pass);
    slice_plane_draw(&self->plane, pass);
    glDisable(GL_DEPTH_TEST);
    return OPR_OK;
}

// Rays end at once where the depth is that of the near plane.
static void stop_rays_outside_band(const draw_request *request)
{
    const int rows[] = {0, request->band[0], request->band[1], request->height};
    glEnable(GL_SCISSOR_TEST);
    for (int i = 0; i < 4; i += 2) {
        glScissor(0, rows[i], request->width, rows[i + 1] - rows[i]);
        glClearBufferfv(GL_DEPTH, 0, &(float){request->view->reversed_z ? 1 : 0});
    }
    glDisable(GL_SCISSOR_TEST);
}

// Projections of the overlays, over the picture. They have a renderer of their own, so that neither
// march undoes what the other keeps between frames.
static opr_status draw_see_through(scene_renderer *self, const draw_request *request,
                                   opr_scene scene, opr_error *err)
{
    instance_list list;
    document_list_see_through(request->doc, &list);
    if (!list.count || scene.display != OPR_DISPLAY_PICTURE) {
        opr_gl_destroy(&self->through);
        return OPR_OK;
    }
    const opr_backend backend = opr_renderer_describe(opr_gl_renderer(self->gl))->backend;
    if (!self->through)
        OPR_TRY(opr_gl_create(
            opr_renderer_params(.backend = backend, .memory_budget = self->memory_budget),
            &self->through, err));
    scene.instances = list.instances;
    scene.instance_count = list.count;
    scene.count_samples = false;
    return opr_gl_draw(self->through, &scene,
                       opr_gl_draw_params(.depth_mode = (opr_depth_mode)request->view->depth_mode,
                                          .downscale = request->downscale),
                       err);
}

opr_status scene_renderer_filter(scene_renderer *self, const draw_request *request, opr_error *err)
{
    const opr_filter *filter = document_filter(request->doc);
    return filter && request->view->display == OPR_DISPLAY_PICTURE
               ? opr_gl_filter(self->gl, filter, err)
               : OPR_OK;
}

opr_status scene_renderer_draw(scene_renderer *self, const draw_request *request, opr_error *err)
{
    const document *doc = request->doc;
    const view_settings *view = request->view;
    instance_list list;
    document_list_instances(doc, &list);
    OPR_TRY(geometry_update(&self->shapes, doc, err));
    OPR_TRY(slice_plane_update(&self->plane, doc, request->revision, request->preview, err));
    glDisable(GL_DITHER);
    opr_gl_begin_frame(self->gl);
    scene_renderer_reset_clipping(self);
    opr_scene scene = scene_of_request(request, &list), *volumes = &scene;
    opr_gl_draw_params *params = opr_gl_draw_params(.depth_mode = (opr_depth_mode)view->depth_mode,
                                                    .downscale = request->downscale);
    shadow_map *shadows = &self->shadows;
    OPR_TRY(shadow_map_draw(shadows, self->gl, volumes, params, doc, &self->shapes, err));
    geometry_pass pass = {.doc = doc,
                          .boxes = view->box == TOGGLE_ON,
                          .shadows = shadows->is_drawn ? &shadows->cast : NULL,
                          .magnification = request->supersample ? (float)request->supersample : 1};
    OPR_TRY(draw_meshes(self, request, &pass, err));
    if (request->band[1])
        stop_rays_outside_band(request);

    volumes->view = pass.view[0];
    volumes->projection = pass.projection[0];
    memcpy(volumes->view_origin_mm, pass.origin, sizeof pass.origin);
    params->layers = self->layers.layers;
    params->layer_count = self->layers.count;
    params->shadow_layers = shadows->meshes.layers;
    params->shadow_layer_count = shadows->meshes.count;
    params->shadow_matrix = shadows->cast.to_map;
    OPR_TRY(opr_gl_draw(self->gl, volumes, params, err));
    OPR_TRY(draw_see_through(self, request, *volumes, err));
    if (self->is_offscreen)
        OPR_TRY(copy_to_target(self, request, err));
    return request->unfiltered ? OPR_OK : scene_renderer_filter(self, request, err);
}

opr_status scene_renderer_check_mode(scene_renderer *self, opr_depth_mode mode, opr_error *err)
{
    // After a swap the buffers' contents are undefined, so the check gets a depth of its own.
    glBindFramebuffer(GL_FRAMEBUFFER, self->is_offscreen ? self->offscreen.framebuffer : 0);
    glClearBufferfv(GL_DEPTH, 0, &(float){0.3125F});
    return opr_gl_check_depth_mode(self->gl, mode, err);
}

opr_render_stats scene_renderer_march_stats(const scene_renderer *self, bool wait)
{
    opr_render_stats stats = {.struct_size = sizeof stats};
    opr_renderer_stats(opr_gl_renderer(self->gl), wait, &stats, NULL);
    return stats;
}

json_t *scene_renderer_stats(scene_renderer *self)
{
    const opr_renderer_info *info = opr_renderer_describe(opr_gl_renderer(self->gl));
    opr_gl_stats gl = {.struct_size = sizeof gl};
    opr_gl_get_stats(self->gl, true, &gl, NULL);
    const opr_render_stats marcher = scene_renderer_march_stats(self, true);
    const json_int_t samples = (json_int_t)marcher.samples;
    // clang-format off
    return json_pack("{ss so ss ss? si sb sI s[I] sf s{sI sI sI sf} s[ii] s{sf sf sf sf} so so}",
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
        "levels", marcher.finest_level, marcher.coarsest_level,
        "ms", "geometry", gl.geometry_ms, "depth", gl.depth_ms, "march", gl.march_ms,
              "composite", gl.composite_ms,
        "interop_failure", json_text(gl.interop_failure),
        "gl_warning", json_text(*self->warning ? self->warning : NULL));
    // clang-format on
}
