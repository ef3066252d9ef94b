#include "hostile.h"

#include "session/shader.h"

#include <string.h>

enum { UNITS = 4 };

static const GLenum switches[] = {GL_BLEND,
                                  GL_COLOR_LOGIC_OP,
                                  GL_CULL_FACE,
                                  GL_DEPTH_CLAMP,
                                  GL_DEPTH_TEST,
                                  GL_DITHER,
                                  GL_FRAMEBUFFER_SRGB,
                                  GL_LINE_SMOOTH,
                                  GL_POLYGON_OFFSET_FILL,
                                  GL_POLYGON_SMOOTH,
                                  GL_PRIMITIVE_RESTART,
                                  GL_PROGRAM_POINT_SIZE,
                                  GL_RASTERIZER_DISCARD,
                                  GL_SAMPLE_ALPHA_TO_COVERAGE,
                                  GL_SAMPLE_ALPHA_TO_ONE,
                                  GL_SAMPLE_COVERAGE,
                                  GL_SAMPLE_MASK,
                                  GL_SAMPLE_SHADING,
                                  GL_STENCIL_TEST,
                                  GL_TEXTURE_CUBE_MAP_SEAMLESS,
                                  GL_CLIP_DISTANCE0,
                                  GL_CLIP_DISTANCE3,
                                  GL_CLIP_DISTANCE0 + 7,
                                  GL_ALPHA_TEST,
                                  GL_FOG,
                                  GL_LIGHTING,
                                  GL_POLYGON_STIPPLE,
                                  GL_COLOR_SUM};

static const GLenum pixel_store[] = {
    GL_PACK_ALIGNMENT,    GL_UNPACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,  GL_UNPACK_ROW_LENGTH,
    GL_PACK_SKIP_ROWS,    GL_UNPACK_SKIP_ROWS,    GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS,
    GL_PACK_SWAP_BYTES,   GL_UNPACK_SWAP_BYTES,   GL_PACK_LSB_FIRST,   GL_UNPACK_LSB_FIRST,
    GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT, GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES};

static const GLenum pixel_transfer[] = {
    GL_DEPTH_SCALE, GL_DEPTH_BIAS, GL_RED_SCALE,   GL_GREEN_BIAS,  GL_BLUE_SCALE,
    GL_ALPHA_BIAS,  GL_MAP_COLOR,  GL_MAP_STENCIL, GL_INDEX_SHIFT, GL_INDEX_OFFSET};

static const GLenum values[] = {GL_DRAW_FRAMEBUFFER_BINDING,
                                GL_READ_FRAMEBUFFER_BINDING,
                                GL_RENDERBUFFER_BINDING,
                                GL_CURRENT_PROGRAM,
                                GL_PROGRAM_PIPELINE_BINDING,
                                GL_VERTEX_ARRAY_BINDING,
                                GL_ACTIVE_TEXTURE,
                                GL_ARRAY_BUFFER_BINDING,
                                GL_ELEMENT_ARRAY_BUFFER_BINDING,
                                GL_PIXEL_PACK_BUFFER_BINDING,
                                GL_PIXEL_UNPACK_BUFFER_BINDING,
                                GL_COPY_READ_BUFFER_BINDING,
                                GL_COPY_WRITE_BUFFER_BINDING,
                                GL_SHADER_STORAGE_BUFFER_BINDING,
                                GL_UNIFORM_BUFFER_BINDING,
                                GL_QUERY_BUFFER_BINDING,
                                GL_TEXTURE_BUFFER_BINDING,
                                GL_DRAW_BUFFER0,
                                GL_DRAW_BUFFER1,
                                GL_READ_BUFFER,
                                GL_BLEND_COLOR,
                                GL_COLOR_CLEAR_VALUE,
                                GL_DEPTH_CLEAR_VALUE,
                                GL_STENCIL_CLEAR_VALUE,
                                GL_DEPTH_FUNC,
                                GL_DEPTH_WRITEMASK,
                                GL_STENCIL_FUNC,
                                GL_STENCIL_REF,
                                GL_STENCIL_WRITEMASK,
                                GL_STENCIL_FAIL,
                                GL_CULL_FACE_MODE,
                                GL_FRONT_FACE,
                                GL_POLYGON_MODE,
                                GL_POLYGON_OFFSET_UNITS,
                                GL_LOGIC_OP_MODE,
                                GL_CLIP_ORIGIN,
                                GL_CLIP_DEPTH_MODE,
                                GL_CLAMP_READ_COLOR,
                                GL_PROVOKING_VERTEX,
                                GL_MULTISAMPLE,
                                GL_SAMPLE_COVERAGE_VALUE,
                                GL_MIN_SAMPLE_SHADING_VALUE,
                                GL_CURRENT_RASTER_POSITION,
                                GL_CURRENT_RASTER_POSITION_VALID,
                                GL_CURRENT_COLOR,
                                GL_ZOOM_X,
                                GL_ZOOM_Y,
                                GL_ATTRIB_STACK_DEPTH,
                                GL_MATRIX_MODE,
                                GL_PROJECTION_MATRIX};

static const GLenum per_unit[] = {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_MULTISAMPLE,
                                  GL_TEXTURE_BINDING_BUFFER, GL_SAMPLER_BINDING, GL_TEXTURE_2D};

static const GLenum indexed[] = {GL_COLOR_WRITEMASK,
                                 GL_BLEND_SRC_RGB,
                                 GL_BLEND_DST_RGB,
                                 GL_BLEND_SRC_ALPHA,
                                 GL_BLEND_DST_ALPHA,
                                 GL_BLEND_EQUATION_RGB,
                                 GL_BLEND_EQUATION_ALPHA,
                                 GL_VIEWPORT,
                                 GL_SCISSOR_BOX,
                                 GL_DEPTH_RANGE,
                                 GL_SHADER_STORAGE_BUFFER_BINDING,
                                 GL_SHADER_STORAGE_BUFFER_START,
                                 GL_SHADER_STORAGE_BUFFER_SIZE,
                                 GL_UNIFORM_BUFFER_BINDING,
                                 GL_IMAGE_BINDING_NAME};

static GLuint bind_buffers(void)
{
    static const GLenum targets[] = {
        GL_ARRAY_BUFFER,        GL_ELEMENT_ARRAY_BUFFER, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
        GL_PIXEL_UNPACK_BUFFER, GL_QUERY_BUFFER,         GL_TEXTURE_BUFFER,   GL_PIXEL_PACK_BUFFER};
    GLuint buffers[2], array = 0;
    uint8_t filling[4096];
    memset(filling, 0x77, sizeof filling);
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(2, buffers);
    for (size_t i = 0; i < COUNT(targets); i++)
        glBindBuffer(targets[i], buffers[0]);
    glBufferData(GL_PIXEL_PACK_BUFFER, sizeof filling, filling, GL_DYNAMIC_COPY);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffers[0], 256, 512);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[0]);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers[1]);
    return buffers[0];
}

static void bind_textures_and_programs(void)
{
    GLuint textures[3], sampler = 0, framebuffer = 0, renderbuffer = 0, program = 0, pipeline = 0;
    glGenTextures(3, textures);
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindTexture(GL_TEXTURE_2D, textures[0]);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);
    for (int unit = 0; unit < UNITS; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, textures[0]);
        glBindTexture(GL_TEXTURE_2D_MULTISAMPLE, textures[1]);
        glBindTexture(GL_TEXTURE_BUFFER, textures[2]);
        glBindSampler(unit, sampler);
        glEnable(GL_TEXTURE_2D);
    }
    glBindImageTexture(0, textures[0], 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer); // incomplete
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);

    const char *discard = "#version 410\nvoid main() { discard; }";
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT,
                       glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &discard));
    assert_ok(shader_build("", "void main() { gl_Position = vec4(0); }", "void main() { discard; }",
                           &program, &err));
    glUseProgram(program);
}

GLuint set_hostile_state(void)
{
    bind_textures_and_programs();
    const GLuint buffer = bind_buffers();
    glWindowPos2i(7, 9);
    for (size_t i = 0; i < COUNT(switches); i++)
        glEnable(switches[i]);
    glDisable(GL_MULTISAMPLE);
    for (size_t i = 0; i < COUNT(pixel_store); i++)
        glPixelStorei(pixel_store[i], i < 2 ? 8 : i < 4 ? 999 : 3);
    for (size_t i = 0; i < COUNT(pixel_transfer); i++)
        glPixelTransferf(pixel_transfer[i], i < 6 ? 0.3F : 1);
    glPixelZoom(2, -1);
    for (int i = 0; i < UNITS; i++) {
        glColorMaski(i, i & 1, i & 2, GL_FALSE, i == 3);
        glBlendFuncSeparatei(i, i % 2 ? GL_DST_COLOR : GL_ZERO, GL_ONE, GL_DST_ALPHA, GL_SRC_COLOR);
        glBlendEquationSeparatei(i, i % 2 ? GL_MIN : GL_FUNC_SUBTRACT, GL_MAX);
        if (i > 0) {
            glViewportIndexedf(i, i, 2, 3, 4);
            glEnablei(GL_SCISSOR_TEST, i);
        }
    }
    glDisablei(GL_BLEND, 2);
    glScissor(1, 1, 2, 2);
    glDepthFunc(GL_NEVER);
    glDepthMask(GL_FALSE);
    glStencilFunc(GL_NEVER, 1, 0xff);
    glStencilOp(GL_INVERT, GL_INVERT, GL_INVERT);
    glCullFace(GL_FRONT_AND_BACK);
    glFrontFace(GL_CW);
    glPolygonMode(GL_FRONT, GL_POINT);
    glPolygonMode(GL_BACK, GL_LINE);
    glPolygonOffset(50, 5000);
    glLogicOp(GL_INVERT);
    glSampleCoverage(0, GL_FALSE);
    glSampleMaski(0, 0);
    glMinSampleShading(1);
    glAlphaFunc(GL_NEVER, 0);
    glClampColor(GL_CLAMP_READ_COLOR, GL_TRUE);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return buffer;
}

static double *add_fact(gl_state *state, GLenum name, int index)
{
    require(state->count < MAX_FACTS);
    state->facts[state->count].name = name;
    state->facts[state->count].index = index;
    return state->facts[state->count++].values;
}

static void record_all(gl_state *state, const GLenum *names, size_t count, int index)
{
    for (size_t i = 0; i < count; i++)
        glGetDoublev(names[i], add_fact(state, names[i], index));
}

void record_state(gl_state *state)
{
    memset(state, 0, sizeof *state);
    record_all(state, switches, COUNT(switches), 0);
    record_all(state, pixel_store, COUNT(pixel_store), 0);
    record_all(state, pixel_transfer, COUNT(pixel_transfer), 0);
    record_all(state, values, COUNT(values), 0);
    GLint active = 0;
    glGetIntegerv(GL_ACTIVE_TEXTURE, &active);
    for (int i = 0; i < UNITS; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        record_all(state, per_unit, COUNT(per_unit), i);
        for (size_t n = 0; n < COUNT(indexed); n++) {
            GLint64 whole[4] = {0};
            glGetInteger64i_v(indexed[n], i, whole);
            double *fact = add_fact(state, indexed[n], i);
            for (int c = 0; c < 4; c++)
                fact[c] = whole[c];
        }
        *add_fact(state, GL_BLEND, i) = glIsEnabledi(GL_BLEND, i);
        *add_fact(state, GL_SCISSOR_TEST, i) = glIsEnabledi(GL_SCISSOR_TEST, i);
    }
    glActiveTexture(active);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

void assert_state_unchanged(const gl_state *before)
{
    static gl_state after;
    record_state(&after);
    for (int i = 0; i < before->count; i++)
        for (int c = 0; c < 16; c++)
            if (after.facts[i].values[c] != before->facts[i].values[c])
                fail_msg("state 0x%04x[%d] went from %g to %g", before->facts[i].name,
                         before->facts[i].index, before->facts[i].values[c],
                         after.facts[i].values[c]);
}
