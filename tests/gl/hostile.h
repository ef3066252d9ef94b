// OpenGL state that is as awkward as a host could leave it, and a record of all of it.
#ifndef TESTS_GL_HOSTILE_H
#define TESTS_GL_HOSTILE_H

#include "support/host.h"

enum { MAX_FACTS = 1024 };

typedef struct gl_state {
    struct {
        GLenum name;
        int index;
        double values[16];
    } facts[MAX_FACTS];
    int count;
} gl_state;

// Leaves alone what describes the frame: the draw framebuffer, first viewport and depth convention.
// Returns a pixel buffer that is bound everywhere and filled with 0x77.
GLuint set_hostile_state(void);

void record_state(gl_state *state);
void assert_state_unchanged(const gl_state *before);

#endif
