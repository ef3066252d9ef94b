#include "gl/guard.h"

// A piece of state, and the contexts that have it.
typedef struct setting {
    GLenum name;
    int plain; // the value that the library wants; for a buffer, its target
    int since; // the OpenGL version, LEGACY or MESA
} setting;

enum { LEGACY = -1, MESA = -2 }; // only in compatibility contexts, or with GL_MESA_pack_invert

static const setting switches[] = {
    {GL_DEPTH_TEST, 0, 0},
    {GL_DEPTH_CLAMP, 0, 0},
    {GL_MULTISAMPLE, 1, 0},
    {GL_STENCIL_TEST, 0, 0},
    {GL_CULL_FACE, 0, 0},
    {GL_PRIMITIVE_RESTART, 0, 0}, // NVIDIA applies it to glDrawArrays too
    {GL_RASTERIZER_DISCARD, 0, 0},
    {GL_COLOR_LOGIC_OP, 0, 0},
    {GL_DITHER, 0, 0},
    {GL_FRAMEBUFFER_SRGB, 0, 0},
    {GL_POLYGON_SMOOTH, 0, 0},
    {GL_SAMPLE_ALPHA_TO_COVERAGE, 0, 0},
    {GL_SAMPLE_ALPHA_TO_ONE, 0, 0},
    {GL_SAMPLE_COVERAGE, 0, 0},
    {GL_SAMPLE_MASK, 0, 0},
    {GL_SAMPLE_SHADING, 0, 40},
    {GL_CLIP_DISTANCE0, 0, 0},
    {GL_CLIP_DISTANCE1, 0, 0},
    {GL_CLIP_DISTANCE2, 0, 0},
    {GL_CLIP_DISTANCE3, 0, 0},
    {GL_CLIP_DISTANCE4, 0, 0},
    {GL_CLIP_DISTANCE5, 0, 0},
    {GL_CLIP_DISTANCE6, 0, 0},
    {GL_CLIP_DISTANCE7, 0, 0},
    {GL_ALPHA_TEST, 0, LEGACY},
    {GL_FOG, 0, LEGACY},
    {GL_COLOR_SUM, 0, LEGACY},
    {GL_POLYGON_STIPPLE, 0, LEGACY},
};

static const setting buffers[] = {
    {GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_PACK_BUFFER, 0},
    {GL_PIXEL_UNPACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER, 0},
    {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER, 43},
    {GL_QUERY_BUFFER_BINDING, GL_QUERY_BUFFER, 44},
};

static const setting pixel_store[] = {
    {GL_PACK_ALIGNMENT, 4, 0},    {GL_PACK_ROW_LENGTH, 0, 0},     {GL_PACK_SKIP_ROWS, 0, 0},
    {GL_PACK_SKIP_PIXELS, 0, 0},  {GL_PACK_SWAP_BYTES, 0, 0},     {GL_UNPACK_ALIGNMENT, 4, 0},
    {GL_UNPACK_ROW_LENGTH, 0, 0}, {GL_UNPACK_SKIP_ROWS, 0, 0},    {GL_UNPACK_SKIP_PIXELS, 0, 0},
    {GL_UNPACK_SWAP_BYTES, 0, 0}, {GL_PACK_INVERT_MESA, 0, MESA},
};

static const setting pixel_transfer[] = {
    {GL_MAP_COLOR, 0, LEGACY},   {GL_DEPTH_SCALE, 1, LEGACY}, {GL_DEPTH_BIAS, 0, LEGACY},
    {GL_RED_SCALE, 1, LEGACY},   {GL_RED_BIAS, 0, LEGACY},    {GL_GREEN_SCALE, 1, LEGACY},
    {GL_GREEN_BIAS, 0, LEGACY},  {GL_BLUE_SCALE, 1, LEGACY},  {GL_BLUE_BIAS, 0, LEGACY},
    {GL_ALPHA_SCALE, 1, LEGACY}, {GL_ALPHA_BIAS, 0, LEGACY},
};

_Static_assert(OPR_COUNT(switches) <= OPR_GUARD_SLOTS, "the longest table must fit");

static bool exists(const opr_context *context, const setting *s)
{
    return s->since == LEGACY ? context->compatibility
           : s->since == MESA ? context->pack_invert
                              : context->version >= s->since;
}

// Visits the settings of a table that this context has.
#define FOR_EACH(i, table)                                                                         \
    for (size_t i = 0; (i) < OPR_COUNT(table); (i)++)                                              \
        if (exists(guard->context, &(table)[i]))

static void set_switch(GLenum name, bool on)
{
    (on ? glEnable : glDisable)(name);
}

static void set_first_switch(GLenum name, bool on)
{
    (on ? glEnablei : glDisablei)(name, 0);
}

static void set_scissor(const opr_guard *guard, bool on)
{
    (guard->context->version >= 41 ? set_first_switch : set_switch)(GL_SCISSOR_TEST, on);
}

static void set_viewport(const opr_guard *guard, const GLfloat box[4])
{
    if (guard->context->version >= 41)
        glViewportIndexedfv(0, box);
    else
        glViewport((GLint)box[0], (GLint)box[1], (GLsizei)box[2], (GLsizei)box[3]);
}

static void set_blend(const opr_guard *guard, const GLint f[4], const GLint equations[2])
{
    if (guard->context->version >= 40) {
        glBlendFuncSeparatei(0, (GLenum)f[0], (GLenum)f[1], (GLenum)f[2], (GLenum)f[3]);
        glBlendEquationSeparatei(0, (GLenum)equations[0], (GLenum)equations[1]);
    } else {
        glBlendFuncSeparate((GLenum)f[0], (GLenum)f[1], (GLenum)f[2], (GLenum)f[3]);
        glBlendEquationSeparate((GLenum)equations[0], (GLenum)equations[1]);
    }
}

static GLuint draw_buffer_count(const opr_guard *guard)
{
    const int count = guard->context->draw_buffers;
    return (GLuint)(count < OPR_MAX_DRAW_BUFFERS ? count : OPR_MAX_DRAW_BUFFERS);
}

static void enter_bindings(opr_guard *guard)
{
    guard->draw_framebuffer = opr_get_integer(GL_DRAW_FRAMEBUFFER_BINDING);
    guard->read_framebuffer = opr_get_integer(GL_READ_FRAMEBUFFER_BINDING);
    guard->program = opr_get_integer(GL_CURRENT_PROGRAM);
    guard->vertex_array = opr_get_integer(GL_VERTEX_ARRAY_BINDING);
    guard->active_texture = opr_get_integer(GL_ACTIVE_TEXTURE);
    for (GLuint unit = OPR_MULTISAMPLE_UNIT + 1; unit-- > 0;) {
        glActiveTexture(GL_TEXTURE0 + unit);
        guard->textures[unit] =
            opr_get_integer(unit ? GL_TEXTURE_BINDING_2D_MULTISAMPLE : GL_TEXTURE_BINDING_2D);
        guard->samplers[unit] = opr_get_integer(GL_SAMPLER_BINDING);
        glBindSampler(unit, 0);
    }
    guard->buffer_texture = opr_get_integer(GL_TEXTURE_BINDING_BUFFER);
    FOR_EACH (i, buffers) {
        guard->buffers[i] = opr_get_integer(buffers[i].name);
        glBindBuffer((GLenum)buffers[i].plain, 0);
    }
    if (opr_has_compute(guard->context)) {
        glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_BINDING, 0, &guard->storage_range[0]);
        glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, 0, &guard->storage_range[1]);
        glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_SIZE, 0, &guard->storage_range[2]);
    }
}

static void leave_bindings(const opr_guard *guard)
{
    const GLint64 *range = guard->storage_range;
    if (range[2] > 0)
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, (GLuint)range[0], range[1], range[2]);
    else if (opr_has_compute(guard->context))
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, (GLuint)range[0]);
    FOR_EACH (i, buffers)
        glBindBuffer((GLenum)buffers[i].plain, (GLuint)guard->buffers[i]);
    glBindTexture(GL_TEXTURE_BUFFER, (GLuint)guard->buffer_texture);
    for (GLuint unit = 0; unit <= OPR_MULTISAMPLE_UNIT; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(unit ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D,
                      (GLuint)guard->textures[unit]);
        glBindSampler(unit, (GLuint)guard->samplers[unit]);
    }
    glActiveTexture((GLenum)guard->active_texture);
    glBindVertexArray((GLuint)guard->vertex_array);
    // A program that the host deleted while it was in use is gone by now.
    glUseProgram(glIsProgram((GLuint)guard->program) ? (GLuint)guard->program : 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)guard->read_framebuffer);
}

static void enter_output(opr_guard *guard)
{
    guard->blend = glIsEnabledi(GL_BLEND, 0);
    glDisablei(GL_BLEND, 0);
    guard->scissor = glIsEnabled(GL_SCISSOR_TEST);
    set_scissor(guard, false);
    glGetFloatv(GL_VIEWPORT, guard->viewport);
    for (GLuint i = 0; i < draw_buffer_count(guard); i++) {
        glGetBooleani_v(GL_COLOR_WRITEMASK, i, guard->color_masks[i]);
        glColorMaski(i, i == 0, i == 0, i == 0, i == 0);
    }
    static const GLenum factors[] = {GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA,
                                     GL_BLEND_DST_ALPHA};
    for (int i = 0; i < 4; i++)
        guard->blend_factors[i] = opr_get_integer(factors[i]);
    guard->blend_equations[0] = opr_get_integer(GL_BLEND_EQUATION_RGB);
    guard->blend_equations[1] = opr_get_integer(GL_BLEND_EQUATION_ALPHA);
    guard->depth_function = opr_get_integer(GL_DEPTH_FUNC);
    glGetBooleanv(GL_DEPTH_WRITEMASK, &guard->depth_mask);
    glGetIntegerv(GL_POLYGON_MODE, guard->polygon_mode);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
}

static void leave_output(const opr_guard *guard)
{
    glPolygonMode(GL_FRONT_AND_BACK, (GLenum)guard->polygon_mode[0]);
    if (guard->context->compatibility)
        glPolygonMode(GL_BACK, (GLenum)guard->polygon_mode[1]);
    glDepthFunc((GLenum)guard->depth_function);
    glDepthMask(guard->depth_mask);
    if (guard->front_face) {
        glFrontFace((GLenum)guard->front_face);
        glStencilMaskSeparate(GL_FRONT, (GLuint)guard->stencil_masks[0]);
        glStencilMaskSeparate(GL_BACK, (GLuint)guard->stencil_masks[1]);
    }
    set_blend(guard, guard->blend_factors, guard->blend_equations);
    for (GLuint i = 0; i < draw_buffer_count(guard); i++) {
        const GLboolean *mask = guard->color_masks[i];
        glColorMaski(i, mask[0], mask[1], mask[2], mask[3]);
    }
    opr_guard_use_host_target(guard);
    set_first_switch(GL_BLEND, guard->blend);
}

void opr_guard_enter(opr_guard *guard, const opr_context *context)
{
    *guard = (opr_guard){.context = context};
    enter_bindings(guard);
    enter_output(guard);
    FOR_EACH (i, switches) {
        guard->switches[i] = glIsEnabled(switches[i].name);
        set_switch(switches[i].name, switches[i].plain);
    }
    FOR_EACH (i, pixel_store) {
        guard->pixel_store[i] = opr_get_integer(pixel_store[i].name);
        glPixelStorei(pixel_store[i].name, pixel_store[i].plain);
    }
    FOR_EACH (i, pixel_transfer) {
        glGetFloatv(pixel_transfer[i].name, &guard->pixel_transfer[i]);
        glPixelTransferi(pixel_transfer[i].name, pixel_transfer[i].plain);
    }
}

void opr_guard_leave(const opr_guard *guard)
{
    FOR_EACH (i, pixel_transfer)
        glPixelTransferf(pixel_transfer[i].name, guard->pixel_transfer[i]);
    FOR_EACH (i, pixel_store)
        glPixelStorei(pixel_store[i].name, guard->pixel_store[i]);
    FOR_EACH (i, switches)
        set_switch(switches[i].name, guard->switches[i]);
    leave_output(guard);
    leave_bindings(guard);
}

void opr_guard_use_viewport(const opr_guard *guard, int width, int height)
{
    set_scissor(guard, false);
    set_viewport(guard, (GLfloat[]){0, 0, (GLfloat)width, (GLfloat)height});
}

void opr_guard_use_host_target(const opr_guard *guard)
{
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)guard->draw_framebuffer);
    set_scissor(guard, guard->scissor);
    set_viewport(guard, guard->viewport);
}

bool opr_guard_host_has(const opr_guard *guard, GLenum name)
{
    FOR_EACH (i, switches)
        if (switches[i].name == name)
            return guard->switches[i];
    return false;
}

// A quad then counts as a front face. It is drawn more than once, so it must not write.
void opr_guard_use_host_stencil(opr_guard *guard)
{
    guard->front_face = opr_get_integer(GL_FRONT_FACE);
    guard->stencil_masks[0] = opr_get_integer(GL_STENCIL_WRITEMASK);
    guard->stencil_masks[1] = opr_get_integer(GL_STENCIL_BACK_WRITEMASK);
    glFrontFace(GL_CCW);
    glStencilMask(0);
    set_switch(GL_STENCIL_TEST, opr_guard_host_has(guard, GL_STENCIL_TEST));
}

void opr_guard_use_host_color_mask(const opr_guard *guard)
{
    const GLboolean *mask = guard->color_masks[0];
    glColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
}

void opr_guard_blend_over(const opr_guard *guard)
{
    glEnablei(GL_BLEND, 0);
    set_blend(guard, (GLint[]){GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
              (GLint[]){GL_FUNC_ADD, GL_FUNC_ADD});
}
