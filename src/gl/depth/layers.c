// Gets the host's translucent layers and its shadow map into the exchange: by a compute shader, or
// else as colour, which every driver reads quickly.
#include "gl/pipeline.h"
#include "gl/program.h"

extern const char opr_shader_depth_frag[], opr_shader_layer_comp[];

enum { FLOAT_PIXEL = 16 }; // its bytes, and so its alignment

static size_t aligned(size_t bytes)
{
    return (bytes + FLOAT_PIXEL - 1) / FLOAT_PIXEL * FLOAT_PIXEL;
}

// A stack's pictures are its depths, and then its colours.
static size_t picture_bytes(const opr_stack *stack, int picture)
{
    return (size_t)stack->width * (size_t)stack->height *
           (picture >= stack->count && stack->has_floats ? FLOAT_PIXEL : 4);
}

static size_t bytes_before(const opr_stack *stack, int picture)
{
    const size_t depth = picture_bytes(stack, 0), count = (size_t)stack->count;
    return picture < stack->count
               ? (size_t)picture * depth
               : aligned(count * depth) + ((size_t)picture - count) * picture_bytes(stack, picture);
}

static size_t stack_bytes(const opr_stack *stack)
{
    return bytes_before(stack, stack->count * (stack->has_colors ? 2 : 1));
}

// The first texture sets the size if the stack has none yet.
static opr_status check_texture(opr_stack *stack, GLuint name, bool is_color, const char *what,
                                opr_error *err)
{
    opr_host_texture texture;
    OPR_TRY(opr_texture_inspect(name, what, &texture, err));
    stack->width = stack->width ? stack->width : texture.width;
    stack->height = stack->height ? stack->height : texture.height;
    stack->has_floats |= is_color && texture.red_bits > 8;
    return opr_texture_check_size(&texture, what, stack->width, stack->height, err);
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
        OPR_TRY(check_texture(stack, layers[i].depth, false, what, err));
        if (stack->has_colors)
            OPR_TRY(check_texture(stack, layers[i].color, true, what, err));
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
    shadows->has_floats = false; // only alpha counts
    shadows->offset = stack_bytes(layers);

    // The number of layers changes as the camera moves, and the exchange should not.
    const size_t needed = stack_bytes(layers) + stack_bytes(shadows);
    const size_t bytes = needed ? needed + FLOAT_PIXEL : 0;
    const opr_layout *last = &gl->exchange.layout;
    if (bytes > gl->layer_bytes || last->width != s->width || last->height != s->height)
        gl->layer_bytes = bytes;
    return OPR_OK;
}

// Of one of a stack's pictures, in the exchange's depth buffer.
static size_t offset_of(const opr_gl *gl, const opr_stack *stack, int picture)
{
    const size_t planes = (size_t)gl->exchange.layout.planes;
    return aligned(planes * opr_plane_bytes(&gl->exchange, OPR_BUFFER_DEPTH)) + stack->offset +
           bytes_before(stack, picture);
}

static opr_status store_by_compute(opr_gl *gl, const opr_stack *stack, opr_error *err)
{
    enum { ALIGNMENT = 256 }; // the most that a driver may ask of a range
    GLuint *program = &gl->programs[OPR_PROGRAM_LAYER];
    OPR_TRY(opr_compute_program(program, "", opr_shader_layer_comp, err));
    opr_use_program(*program, 0);
    glUniform1i(glGetUniformLocation(*program, "has_floats"), stack->has_floats);
    for (int i = 0; i < stack->count * (stack->has_colors ? 2 : 1); i++) {
        const opr_gl_layer *layer = &stack->layers[i % stack->count];
        const size_t offset = offset_of(gl, stack, i), lead = offset % ALIGNMENT;
        glBindTexture(GL_TEXTURE_2D, i < stack->count ? layer->depth : layer->color);
        glUniform1i(glGetUniformLocation(*program, "is_color"), i >= stack->count);
        glUniform1i(glGetUniformLocation(*program, "first"), (GLint)lead / 4);
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, gl->exchange.buffers[OPR_BUFFER_DEPTH],
                          (GLintptr)(offset - lead), (GLsizeiptr)(lead + picture_bytes(stack, i)));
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
    glUniform2i(glGetUniformLocation(*program, "depth_origin"), 0, 0);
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
        read_picture(gl, stack, stack->count + i, GL_RGBA,
                     stack->has_floats ? GL_FLOAT : GL_UNSIGNED_BYTE);
    }
    glFramebufferTexture(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 0, 0);
}

opr_status opr_layers_capture(opr_gl *gl, opr_error *err)
{
    for (opr_stack *stack = gl->stacks; stack < gl->stacks + OPR_STACKS; stack++) {
        if (!stack->count)
            continue;
        if (!gl->layer_framebuffer)
            glGenFramebuffers(1, &gl->layer_framebuffer);
        const bool computes =
            opr_has_compute(&gl->context) && gl->exchange.buffers[OPR_BUFFER_DEPTH];
        opr_bind_plain_sampler(gl);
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
    target->layer_format =
        gl->stacks[OPR_STACK_LAYERS].has_floats ? OPR_PIXEL_RGBA32F : OPR_PIXEL_RGBA8;
    target->shadow = (opr_shadow_map){shadows->width, shadows->height, mapped_layers(gl, shadows),
                                      gl->params.shadow_matrix};
}
