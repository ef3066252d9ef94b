// The depth modes: each gets the viewport's depth into the exchange's depth buffer.
#include "gl/pipeline.h"
#include "gl/program.h"

extern const char opr_shader_depth_comp[], opr_shader_depth_frag[];

static const char *const sampling_defines[2] = {"", "#define MULTISAMPLED\n"};

static void read_into_exchange(opr_gl *gl, int x, int y, GLenum layout, GLenum type)
{
    const opr_layout *size = &gl->exchange.layout;
    void *to = opr_exchange_bind(&gl->exchange, OPR_BUFFER_DEPTH, 0, GL_PIXEL_PACK_BUFFER);
    glReadPixels(x, y, size->width, size->height * size->planes, layout, type, to);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

// A blit needs the same format and, unless it resolves, the same number of samples.
static opr_status blit_depth(opr_gl *gl, opr_texture *to, int samples, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    OPR_TRY(opr_texture_prepare(to, s->depth->internal, s->width, s->height, samples, err));
    opr_surface_blit(s, gl->footprint, to, GL_DEPTH_BUFFER_BIT);
    return OPR_OK;
}

opr_status opr_bind_plain_depth(opr_gl *gl, int *x, int *y, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    *x = s->samples ? 0 : s->x;
    *y = s->samples ? 0 : s->y;
    if (!s->samples) {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, s->framebuffer);
        return OPR_OK;
    }
    OPR_TRY(blit_depth(gl, &gl->depth_copy, 0, err));
    opr_texture_bind_framebuffer(&gl->depth_copy, GL_READ_FRAMEBUFFER);
    return OPR_OK;
}

static opr_status read_depth(opr_gl *gl, GLenum layout, GLenum type, opr_error *err)
{
    int x = 0, y = 0;
    OPR_TRY(opr_bind_plain_depth(gl, &x, &y, err));
    read_into_exchange(gl, x, y, layout, type);
    return opr_gl_check("read depth", err);
}

static opr_status capture_float(opr_gl *gl, opr_error *err)
{
    return read_depth(gl, GL_DEPTH_COMPONENT, GL_FLOAT, err);
}

static opr_status capture_packed(opr_gl *gl, opr_error *err)
{
    return read_depth(gl, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, err);
}

static void draw_into(opr_gl *gl, opr_texture *texture)
{
    opr_texture_bind_framebuffer(texture, GL_DRAW_FRAMEBUFFER);
    opr_guard_use_viewport(&gl->guard, texture->width, texture->height);
}

// Makes the program current, with the footprint's depth and all of its samples in a bound texture:
// the host's own if it can be read in place, and otherwise a copy.
static opr_status bind_depth(opr_gl *gl, GLuint program, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    const bool in_place = s->depth_texture != 0;
    opr_use_program(program, s->samples);
    glUniform2i(glGetUniformLocation(program, "depth_origin"), in_place * s->x, in_place * s->y);
    if (in_place) {
        glBindTexture(GL_TEXTURE_2D, s->depth_texture);
        opr_bind_plain_sampler(gl);
        return OPR_OK;
    }
    if (s->samples)
        return blit_depth(gl, &gl->depth_samples, s->samples, err);
    OPR_TRY(opr_texture_prepare(&gl->depth_copy, s->depth->internal, s->width, s->height, 0, err));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, s->framebuffer);
    const opr_rectangle part = gl->footprint;
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, part.x, part.y, s->x + part.x, s->y + part.y, part.width,
                        part.height);
    return OPR_OK;
}

static opr_status store_by_compute(opr_gl *gl, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    const int multisampled = s->samples > 0;
    GLuint *program = &gl->programs[OPR_PROGRAM_DEPTH_COMPUTE + multisampled];
    OPR_TRY(
        opr_compute_program(program, sampling_defines[multisampled], opr_shader_depth_comp, err));
    OPR_TRY(bind_depth(gl, *program, err));
    glUniform2i(glGetUniformLocation(*program, "size"), s->width, s->height);
    glUniform2i(glGetUniformLocation(*program, "corner"), gl->footprint.x, gl->footprint.y);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, gl->exchange.buffers[OPR_BUFFER_DEPTH]);
    opr_dispatch(gl->footprint.width, gl->footprint.height);
    glBindSampler(0, 0);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    return opr_gl_check("copy depth with a compute shader", err);
}

static opr_status draw_depth(opr_gl *gl, opr_texture *to, opr_error *err)
{
    const int multisampled = gl->surface.samples > 0;
    GLuint *program = &gl->programs[OPR_PROGRAM_DEPTH_DRAW + multisampled];
    OPR_TRY(opr_quad_program(program, sampling_defines[multisampled], opr_shader_depth_frag, err));
    OPR_TRY(bind_depth(gl, *program, err));
    draw_into(gl, to);
    opr_draw_quad();
    glBindSampler(0, 0);
    return opr_gl_check("draw depth as colour", err);
}

static opr_status capture_by_shader(opr_gl *gl, opr_error *err)
{
    if (opr_has_compute(&gl->context))
        return store_by_compute(gl, err);
    // Drivers do read colour quickly.
    const opr_layout *size = &gl->exchange.layout;
    OPR_TRY(opr_texture_prepare(&gl->depth_as_color, GL_R32F, size->width,
                                size->height * size->planes, 0, err));
    OPR_TRY(draw_depth(gl, &gl->depth_as_color, err));
    opr_texture_bind_framebuffer(&gl->depth_as_color, GL_READ_FRAMEBUFFER);
    read_into_exchange(gl, 0, 0, GL_RED, GL_FLOAT);
    return opr_gl_check("read depth as colour", err);
}

static opr_status capture_as_image(opr_gl *gl, opr_error *err)
{
    return draw_depth(gl, &gl->exchange.image, err);
}

// glCopyPixels makes fragments, so the fixed-function stages must leave them alone.
static void disable_fixed_function(void)
{
    static const GLenum targets[] = {GL_TEXTURE_1D, GL_TEXTURE_2D, GL_TEXTURE_3D,
                                     GL_TEXTURE_RECTANGLE, GL_TEXTURE_CUBE_MAP};
    for (GLenum unit = (GLenum)opr_get_integer(GL_MAX_TEXTURE_UNITS); unit-- > 0;) {
        glActiveTexture(GL_TEXTURE0 + unit);
        for (size_t i = 0; i < OPR_COUNT(targets); i++)
            glDisable(targets[i]);
    }
    glUseProgram(0);
    glPixelZoom(1, 1);
    glWindowPos2i(0, 0);
}

// The copy lands in a texture of our own, so the frame's colour needs no saving.
static opr_status capture_as_color(opr_gl *gl, opr_error *err)
{
    const opr_surface *s = &gl->surface;
    int x = 0, y = 0;
    OPR_TRY(opr_texture_prepare(&gl->depth_copy, GL_DEPTH24_STENCIL8, s->width, s->height, 0, err));
    OPR_TRY(opr_texture_prepare(&gl->depth_as_color, GL_RGBA8, s->width, s->height, 0, err));
    OPR_TRY(opr_bind_plain_depth(gl, &x, &y, err));
    draw_into(gl, &gl->depth_as_color);
    // Mesa wants depth and stencil in the destination too, though it writes neither.
    glFramebufferTexture(GL_DRAW_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, gl->depth_copy.name, 0);
    if (s->samples) // NVIDIA wants colour in the source, and the resolved copy is attached here too
        opr_texture_bind_framebuffer(&gl->depth_as_color, GL_READ_FRAMEBUFFER);
    const GLuint pipeline =
        gl->context.version >= 41 ? (GLuint)opr_get_integer(GL_PROGRAM_PIPELINE_BINDING) : 0;
    if (pipeline)
        glBindProgramPipeline(0);
    glPushAttrib(GL_CURRENT_BIT | GL_ENABLE_BIT | GL_PIXEL_MODE_BIT);
    disable_fixed_function();
    // BGRA puts depth's top byte in blue, so the bytes R, G, B are a little-endian number.
    glCopyPixels(x, y, s->width, s->height, GL_DEPTH_STENCIL_TO_BGRA_NV);
    glPopAttrib();
    if (pipeline)
        glBindProgramPipeline(pipeline);
    opr_texture_bind_framebuffer(&gl->depth_as_color, GL_READ_FRAMEBUFFER);
    read_into_exchange(gl, 0, 0, GL_RGBA, GL_UNSIGNED_BYTE);
    return opr_gl_check("copy depth to colour", err);
}

static const char *needs_d24s8(const opr_gl *gl)
{
    const opr_depth_format *depth = gl->surface.depth;
    if (!depth->has_stencil)
        return "the framebuffer has no stencil buffer";
    return depth->is_float ? "it would round floating-point depth to 24 bits" : NULL;
}

static const char *needs_depth_to_color(const opr_gl *gl)
{
    if (!gl->context.compatibility)
        return "it needs a compatibility-profile context";
    if (!gl->context.copy_depth_to_color)
        return "the driver lacks GL_NV_copy_depth_to_color";
    return needs_d24s8(gl);
}

static const char *needs_cuda(const opr_gl *gl)
{
    return gl->links.image ? NULL : "it needs the CUDA back end";
}

static const char *needs_import(const opr_gl *gl)
{
    if (!needs_cuda(gl) && !gl->context.memory_import)
        return "the driver lacks GL_EXT_memory_object_fd";
    return needs_cuda(gl);
}

// clang-format off
const opr_depth_route opr_depth_routes[OPR_DEPTH_MODES] = {
    [OPR_DEPTH_MODE_AUTO] = {.name = "auto"},
    [OPR_DEPTH_MODE_SHADER] = {"shader", capture_by_shader, .sees_samples = true},
    [OPR_DEPTH_MODE_SHARED] = {"shared", capture_by_shader, needs_import, .sees_samples = true},
    [OPR_DEPTH_MODE_IMAGE] = {"image", capture_as_image, needs_cuda, .sees_samples = true},
    [OPR_DEPTH_MODE_DEPTH_TO_COLOR] = {"depth-to-color", capture_as_color, needs_depth_to_color,
                                       .encoding = OPR_DEPTH_LOW_24},
    [OPR_DEPTH_MODE_PBO_PACKED] = {"pbo-packed", capture_packed, needs_d24s8,
                                   .encoding = OPR_DEPTH_HIGH_24, .reads_directly = true},
    [OPR_DEPTH_MODE_PBO_FLOAT] = {"pbo-float", capture_float, .reads_directly = true},
    [OPR_DEPTH_MODE_HOST] = {"host", .capture = capture_float},
    [OPR_DEPTH_MODE_OFF] = {.name = "off"},
};
// clang-format on

const char *opr_depth_mode_name(opr_depth_mode mode)
{
    return (unsigned)mode < OPR_DEPTH_MODES ? opr_depth_routes[mode].name : NULL;
}
