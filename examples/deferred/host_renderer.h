// A small deferred renderer: a floor and a swarm of beads, lit by the fire in their midst.
// Its OpenGL objects last as long as the context.
#ifndef EXAMPLES_HOST_RENDERER_H
#define EXAMPLES_HOST_RENDERER_H

#include "../window.h"

enum { STAGE_LIT, STAGE_ALBEDO, STAGE_NORMAL, STAGE_POSITION, STAGE_DEPTH, STAGE_TEXTURES };

typedef struct host_renderer {
    GLuint framebuffer, textures[STAGE_TEXTURES];
    int width, height;
    GLuint floor_program, bead_program, light_program;
    GLuint bead_array, bead_buffer;
} host_renderer;

host_renderer host_renderer_create(void);

// Fills and lights the G-buffer. Leaves it bound, with every colour attachment as a draw buffer.
void host_renderer_draw(host_renderer *s, const window *w, mat4 view, mat4 projection);

// Copies the lit picture to the window.
void host_renderer_present(const host_renderer *s);

#endif
