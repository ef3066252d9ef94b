// A small OpenGL application for the library to draw into.
#ifndef TESTS_SUPPORT_HOST_H
#define TESTS_SUPPORT_HOST_H

#include "support/fixtures.h"
#include "viewer/system/display.h"

#include <opalray/gl.h>

typedef struct host {
    display screen;
    opr_gl *gl;
    notes log;
    GLuint program, vertex_array;
    GLuint framebuffer, renderbuffers[2];
    GLenum color_format, depth_format;
    int samples;
    GLuint resolved, resolved_buffers[2];
    int width, height;
} host;

typedef struct image {
    int width, height;
    uint8_t (*pixels)[4];
} image;

// In a pbuffer, with a handle on the back end under test.
void open_host(host *h, int width, int height);
// False if the driver has no pbuffer with exactly these bits and samples.
bool open_host_with(host *h, int width, int height, int depth, int stencil, int samples);
// In whatever context is current.
void start_host(host *h, int width, int height);
void close_host(host *h);

// These replace the host's context by one without a surface. The second gives it a new handle.
void switch_context(host *h, EGLenum api, const EGLint *attributes);
void switch_to_core(host *h);

// Moves to a new framebuffer object. `depth` may be 0.
void use_framebuffer(host *h, int width, int height, GLenum color, GLenum depth, int samples);

// Starts a frame: fills the framebuffer with `grey`, the far plane and a busy stencil value.
void clear_frame(float grey);
void draw_triangle(host *h, setup *s, const float corners[3][3], const float color[3]);

// Black, through the middle of the slab, covering x < 0.
void draw_half_wall(host *h, setup *s);
// A coloured triangle that cuts through the blobs at a slant.
void draw_slanted(host *h, setup *s);

// One colour, at a depth for the left half and another for the right. Its textures are left
// incomplete, and comparing. They go with the context.
opr_gl_layer make_layer(int width, int height, float left, float right, const float color[4]);

// Fails if the call leaves an OpenGL error.
opr_status draw_volume(host *h, setup *s, opr_depth_mode mode);
opr_gl_stats stats_of(host *h);

// Whether the mode runs here. On a D24S8 framebuffer, only a missing extension, a core profile or
// the CPU back end excuses one.
bool mode_runs(host *h, opr_depth_mode mode);

// Binds for reading the frame, or a copy of it with one sample a pixel.
void resolve_frame(host *h, GLbitfield buffers);
image read_frame(host *h);
static inline const uint8_t *pixel_at(image picture, int x, int y)
{
    return picture.pixels[(size_t)y * picture.width + x];
}

// The largest difference in any byte. Frees `actual`.
int compare_and_free(image actual, image expected);

size_t resident_kib(void);
size_t free_device_kib(void); // 0 on the CPU
void assert_no_cuda_error(void);

#define FOR_MODES(mode)                                                                            \
    for (opr_depth_mode mode = OPR_DEPTH_MODE_AUTO; opr_depth_mode_name(mode); (mode)++)           \
        if ((mode) != OPR_DEPTH_MODE_OFF)

#endif
