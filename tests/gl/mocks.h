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
    bool has_watchdog;       // and only one multiprocessor
    bool pointers_elsewhere; // device memory seems to lie on another GPU
    int twin_is_current;     // 1 lists the real GPU twice, and the second as the thread's own
    int launches;            // counts them

    // EGL lists three NVIDIA GPUs that cannot be opened, with these CUDA ordinals; -1 for hidden.
    const int *egl_ordinals;
    char egl_tried[8]; // '0' to '2' for those, and 'm' for Mesa, in the order that they were tried
} faults;

extern faults inject;

#endif
