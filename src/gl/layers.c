// Gets the host's translucent layers and its shadow map into the exchange. Depth goes as colour,
// which every driver reads quickly.
#include "gl/pipeline.h"
#include "gl/program.h"

extern const char opr_shader_depth_frag[];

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

// Reads the bound framebuffer's colour, as one of a stack's pictures.
static void read_picture(opr_gl *gl, const opr_stack *stack, int index, GLenum layout, GLenum type)
{
    const int after_planes = gl->exchange.layout.planes[OPR_BUFFER_DEPTH];
    const uintptr_t start = (uintptr_t)opr_exchange_bind(&gl->exchange, OPR_BUFFER_DEPTH,
                                                         after_planes, GL_PIXEL_PACK_BUFFER);
    glReadPixels(0, 0, stack->width, stack->height, layout, type,
                 (void *)(start + stack->offset + (size_t)index * layer_bytes(stack)));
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
    glBindSampler(0, gl->layer_sampler);
    for (int i = 0; i < stack->count; i++) {
        glBindTexture(GL_TEXTURE_2D, stack->layers[i].depth);
        opr_draw_quad();
        read_picture(gl, stack, i, GL_RED, GL_FLOAT);
    }
    glBindSampler(0, 0);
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
        OPR_TRY(capture_depths(gl, stack, err));
        if (stack->has_colors)
            capture_colors(gl, stack);
        OPR_TRY(opr_gl_check("read a layer's textures", err));
    }
    return OPR_OK;
}

static opr_layers mapped_layers(const opr_gl *gl, const opr_stack *stack)
{
    if (!stack->count)
        return (opr_layers){0};
    const int after_planes = gl->exchange.layout.planes[OPR_BUFFER_DEPTH];
    const uint8_t *start =
        (uint8_t *)opr_mapped_plane(&gl->exchange, OPR_BUFFER_DEPTH, after_planes) + stack->offset;
    return (opr_layers){stack->count, (const void *)start,
                        stack->has_colors ? start + (size_t)stack->count * layer_bytes(stack)
                                          : NULL};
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
