// Faults to inject into OpenGL and CUDA. The linker's --wrap sends the libraries' calls here.
#ifndef TESTS_GL_MOCKS_H
#define TESTS_GL_MOCKS_H

#include <stdbool.h>

typedef struct faults {
    const char *gl_version;
    bool copies_do_nothing;
    int map_error; // fails OpenGL's own mapping too
    int register_error;
    int find_device_error;
    bool old_gpu_first; // lists a GPU from before Turing, then the real one
    bool little_memory;
} faults;

extern faults inject;

#endif
