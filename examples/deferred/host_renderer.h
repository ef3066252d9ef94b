// A small deferred renderer in linear HDR: a floor and a swarm of beads, lit by a fire and the
// moon. Its OpenGL objects last as long as the context.
#ifndef EXAMPLES_HOST_RENDERER_H
#define EXAMPLES_HOST_RENDERER_H

#include "../window.h"

enum { STAGE_LIT, STAGE_ALBEDO, STAGE_NORMAL, STAGE_POSITION, STAGE_DEPTH, STAGE_TEXTURES };

enum { SHADOW_SIDE = 256 };

// In linear light.
typedef struct host_lights {
    vec3 fire_place, fire, to_moon, moon, sky;
    float fire_falloff;
    mat4 moon_view, moon_projection;
} host_lights;

typedef struct host_renderer {
    GLuint framebuffer, textures[STAGE_TEXTURES];
    int width, height;
    GLuint floor_program, bead_program, light_program, tone_program;
    GLuint moon_shadow; // the share of its light that reaches the floor, for others to fill
    GLuint bead_array, bead_buffer;
} host_renderer;

host_renderer host_renderer_create(void);

// Fills and lights the G-buffer. Leaves it bound, with every colour attachment as a draw buffer.
void host_renderer_draw(host_renderer *s, const window *w, host_lights *lights, mat4 view,
                        mat4 projection);

// Tone-maps the lit picture into the window.
void host_renderer_present(const host_renderer *s);

#endif
