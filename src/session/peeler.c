#include "session/peeler.h"

#include "base/common.h"

static void release_layers(peeler *self)
{
    for (; self->made; self->made--) {
        glDeleteTextures(1, &self->layers[self->made - 1].depth);
        glDeleteTextures(1, &self->layers[self->made - 1].color);
    }
}

void peeler_release(peeler *self)
{
    release_layers(self);
    glDeleteFramebuffers(1, &self->framebuffer);
    glDeleteQueries(OPR_MAX_LAYERS, self->queries);
    *self = (peeler){0};
}

void peeler_begin(peeler *self, int width, int height, bool reversed_z)
{
    if (width != self->width || height != self->height)
        release_layers(self);
    self->width = width;
    self->height = height;
    self->reversed_z = reversed_z;
    self->count = 0;
}

static GLuint create_texture(const peeler *self, GLint format, GLenum layout)
{
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, format, self->width, self->height, 0, layout, GL_FLOAT, NULL);
    return name;
}

static opr_status bind_next_layer(peeler *self, opr_error *err)
{
    if (!self->framebuffer) {
        glGenFramebuffers(1, &self->framebuffer);
        glGenQueries(OPR_MAX_LAYERS, self->queries);
    }
    opr_gl_layer *layer = &self->layers[self->count];
    if (self->count == self->made) {
        layer->depth = create_texture(self, GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT);
        layer->color = create_texture(self, GL_RGBA8, GL_RGBA);
        self->made++;
        if (glGetError() != GL_NO_ERROR) {
            release_layers(self);
            return OPR_FAIL(
                err, OPR_ERR_MEMORY,
                "the GPU has no room for %zu layers of translucent meshes at %dx%d; lower `size`",
                self->count + 1, self->width, self->height);
        }
    }
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, layer->depth, 0);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, layer->color, 0);
    return OPR_OK;
}

static void draw_layer(peeler *self, const geometry *shapes, geometry_pass *pass)
{
    glClearBufferfv(GL_COLOR, 0, (float[]){0, 0, 0, 0});
    glClearBufferfv(GL_DEPTH, 0, &(float){self->reversed_z ? 0.0F : 1.0F});
    glDepthFunc(self->reversed_z ? GL_GREATER : GL_LESS);
    glEnable(GL_DEPTH_TEST);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, self->queries[self->count++]);
    geometry_draw(shapes, pass);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glDisable(GL_DEPTH_TEST);
}

// Waits for the GPU.
static bool last_is_empty(const peeler *self)
{
    GLuint any = GL_FALSE;
    glGetQueryObjectuiv(self->queries[self->count - 1], GL_QUERY_RESULT, &any);
    return !any;
}

opr_status peeler_add(peeler *self, const geometry *shapes, const geometry_pass *pass,
                      bool translucent, size_t most, opr_error *err)
{
    if (!geometry_has_meshes(pass->doc, translucent))
        return OPR_OK;
    geometry_pass own = *pass;
    own.meshes = translucent ? MESHES_TRANSLUCENT : MESHES_OPAQUE;
    const size_t first = self->count;
    glViewport(0, 0, self->width, self->height);
    for (size_t i = 0; i < most && self->count < OPR_MAX_LAYERS; i++) {
        OPR_TRY(bind_next_layer(self, err));
        glBindTexture(GL_TEXTURE_2D, i > 0 ? self->layers[self->count - 1].depth : 0);
        own.behind = i == 0 ? 0.0F : self->reversed_z ? -1.0F : 1.0F;
        draw_layer(self, shapes, &own);
        // As many layers as the last frame had are drawn without asking.
        if (translucent && i >= self->depth && last_is_empty(self))
            break;
    }
    while (translucent && self->count > first && last_is_empty(self))
        self->count--;
    self->depth = translucent ? self->count - first : self->depth;
    return OPR_OK;
}
