// OpenGL itself. Like opalray-gl, this links libOpenGL, whose entry points serve GLX and EGL alike,
// so there is no loader to initialize.
#ifndef SESSION_OPENGL_H
#define SESSION_OPENGL_H

#include <opalray/base.h>

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

// Of the current context.
bool opengl_has_extension(const char *name);

#endif
