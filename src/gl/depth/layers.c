// Gets the host's translucent layers and its shadow map into the exchange: by a compute shader, or
// else as colour, which every driver reads quickly.
#include "gl/pipeline.h"
#include "gl/program.h"

extern const char opr_shader_depth_frag[], opr_shader_layer_comp[];

static size_t layer_bytes(const opr_stack *stack)
{
    return (size_t)stack->width * (size_t)stack->height * 4;
}

static size_t stack_bytes(const opr_stack *stack)
{
    return layer_bytes(stack) * (size_t)stack->count * (stack->has_colors ? 2 : 1);
}

// The first texture sets the size if the stack has none yet.
static opr_status check_texture(opr_stack *stack, GLuint name, const char *what, opr_error *err)
{
    GLint width = 0, height = 0;
    if (glIsTexture(name)) {
        glBindTexture(GL_TEXTURE_2D, name);
        if (glGetError() == GL_NO_ERROR) {
            glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
            glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &height);
        }
    }
    if (!width || !height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s names %u, which is no GL_TEXTURE_2D with an image", what, name);
    stack->width = stack->width ? stack->width : width;
    stack->height = stack->height ? stack->height : height;
    if (width != stack->width || height != stack->height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s has a texture of %dx%d; make it %dx%d", what,
                        width, height, stack->width, stack->height);
    return OPR_OK;
}

static opr_status check_stack(opr_stack *stack, const opr_gl_layer *layers, size_t count,
                              const char *what, opr_error *err)
{
    if (count > OPR_MAX_LAYERS || (count && !layers))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s should hold %zu; pass an array of at most %d",
                        what, count, OPR_MAX_LAYERS);
    stack->layers = layers;
    stack->count = (int)count;
    for (size_t i = 0; i < count; i++)
        stack->has_colors |= layers[i].color != 0;
    for (size_t i = 0; i < count; i++) {
        OPR_TRY(check_texture(stack, layers[i].depth, what, err));
        if (stack->has_colors)
            OPR_TRY(check_texture(stack, layers[i].color, what, err));
    }
    return OPR_OK;
}

opr_status opr_layers_plan(opr_gl *gl, opr_error *err)
{
    const opr_gl_draw_params *p = &gl->params;
    const opr_surface *s = &gl->surface;
    opr_stack *layers = &gl->stacks[OPR_STACK_LAYERS], *shadows = &gl->stacks[OPR_STACK_SHADOWS];
    *layers = (opr_stack){.width = s->width,
                          .height = s->height,
                          .has_colors = true,
                          .depth_as_color = layers->depth_as_color};
    *shadows = (opr_stack){.depth_as_color = shadows->depth_as_color};
    OPR_TRY(check_stack(layers, p->layers, p->layer_count, "`layers`", err));
    OPR_TRY(check_stack(shadows, p->shadow_layers, p->shadow_layer_count, "`shadow_layers`", err));
    shadows->offset = stack_bytes(layers);

    // The number of layers changes as the camera moves, and the exchange should not.
    const size_t bytes = stack_bytes(layers) + stack_bytes(shadows);
    const opr_layout *last = &gl->exchange.layout;
    if (bytes > gl->layer_bytes || last->width != s->width || last->height != s->height)
        gl->layer_bytes = bytes;
    return OPR_OK;
}

// Of one of a stack's pictures, in the exchange's depth buffer.
static size_t offset_of(const opr_gl *gl, const opr_stack *stack, int picture)
{
    const size_t planes = (size_t)gl->exchange.layout.planes[OPR_BUFFER_DEPTH];
    return planes * opr_plane_bytes(&gl->exchange) + stack->offset +
           (size_t)picture * layer_bytes(stack);
}

static opr_status store_by_compute(opr_gl *gl, const opr_stack *stack, opr_error *err)
{
    enum { ALIGNMENT = 256 }; // the most that a driver may ask of a range
    GLuint *program = &gl->programs[OPR_PROGRAM_LAYER];
    OPR_TRY(opr_compute_program(program, "", opr_shader_layer_comp, err));
    opr_use_program(*program, 0);
    for (int i = 0; i < stack->count * (stack->has_colors ? 2 : 1); i++) {
        const opr_gl_layer *layer = &stack->layers[i % stack->count];
        const size_t offset = offset_of(gl, stack, i), lead = offset % ALIGNMENT;
        glBindTexture(GL_TEXTURE_2D, i < stack->count ? layer->depth : layer->color);
        glUniform1i(glGetUniformLocation(*program, "is_color"), i >= stack->count);
        glUniform1i(glGetUniformLocation(*program, "first"), (GLint)lead / 4);
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, gl->exchange.buffers[OPR_BUFFER_DEPTH],
                          (GLintptr)(offset - lead), (GLsizeiptr)(lead + layer_bytes(stack)));
        opr_dispatch(stack->width, stack->height);
    }
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    return OPR_OK;
}

// Reads the bound framebuffer's colour.
static void read_picture(opr_gl *gl, const opr_stack *stack, int picture, GLenum layout,
                         GLenum type)
{
    const uintptr_t start =
        (uintptr_t)opr_exchange_bind(&gl->exchange, OPR_BUFFER_DEPTH, 0, GL_PIXEL_PACK_BUFFER);
    glReadPixels(0, 0, stack->width, stack->height, layout, type,
                 (void *)(start + offset_of(gl, stack, picture)));
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static opr_status capture_depths(opr_gl *gl, opr_stack *stack, opr_error *err)
{
    GLuint *program = &gl->programs[OPR_PROGRAM_DEPTH_DRAW];
    OPR_TRY(opr_quad_program(program, "", opr_shader_depth_frag, err));
    OPR_TRY(
        opr_texture_prepare(&stack->depth_as_color, GL_R32F, stack->width, stack->height, 0, err));
    opr_texture_bind_framebuffer(&stack->depth_as_color, GL_FRAMEBUFFER);
    opr_guard_use_viewport(&gl->guard, stack->width, stack->height);
    opr_use_program(*program, 0);
    for (int i = 0; i < stack->count; i++) {
        glBindTexture(GL_TEXTURE_2D, stack->layers[i].depth);
        opr_draw_quad();
        read_picture(gl, stack, i, GL_RED, GL_FLOAT);
    }
    return OPR_OK;
}

static void capture_colors(opr_gl *gl, const opr_stack *stack)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gl->layer_framebuffer);
    for (int i = 0; i < stack->count; i++) {
        glFramebufferTexture(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, stack->layers[i].color, 0);
        read_picture(gl, stack, stack->count + i, GL_RGBA, GL_UNSIGNED_BYTE);
    }
    glFramebufferTexture(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 0, 0);
}

opr_status opr_layers_capture(opr_gl *gl, opr_error *err)
{
    for (opr_stack *stack = gl->stacks; stack < gl->stacks + OPR_STACKS; stack++) {
        if (!stack->count)
            continue;
        if (!gl->layer_sampler) { // the host's own settings may compare depths, or want mipmaps
            glGenSamplers(1, &gl->layer_sampler);
            glSamplerParameteri(gl->layer_sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
            glSamplerParameteri(gl->layer_sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
            glGenFramebuffers(1, &gl->layer_framebuffer);
        }
        const bool computes =
            opr_has_compute(&gl->context) && gl->exchange.buffers[OPR_BUFFER_DEPTH];
        glBindSampler(0, gl->layer_sampler);
        OPR_TRY(computes ? store_by_compute(gl, stack, err) : capture_depths(gl, stack, err));
        glBindSampler(0, 0);
        if (!computes && stack->has_colors)
            capture_colors(gl, stack);
        OPR_TRY(opr_gl_check("read a layer's textures", err));
    }
    return OPR_OK;
}

static opr_layers mapped_layers(const opr_gl *gl, const opr_stack *stack)
{
    if (!stack->count)
        return (opr_layers){0};
    const uint8_t *start = gl->exchange.mapped[OPR_BUFFER_DEPTH];
    return (opr_layers){stack->count, (const void *)(start + offset_of(gl, stack, 0)),
                        stack->has_colors ? start + offset_of(gl, stack, stack->count) : NULL};
}

void opr_layers_describe(const opr_gl *gl, opr_target *target)
{
    const opr_stack *shadows = &gl->stacks[OPR_STACK_SHADOWS];
    target->layers = mapped_layers(gl, &gl->stacks[OPR_STACK_LAYERS]);
    target->shadow = (opr_shadow_map){shadows->width, shadows->height, mapped_layers(gl, shadows),
                                      gl->params.shadow_matrix};
}

void opr_layers_release(opr_gl *gl)
{
    for (int i = 0; i < OPR_STACKS; i++)
        opr_texture_release(&gl->stacks[i].depth_as_color);
    glDeleteSamplers(1, &gl->layer_sampler);
    glDeleteFramebuffers(1, &gl->layer_framebuffer);
}
