// The opaque pass: meshes, and the volume's outline.
#ifndef APP_GEOMETRY_H
#define APP_GEOMETRY_H

#include "app/camera.h"
#include "app/display.h"

typedef struct shape {
    GLuint vertex_array, buffer;
    GLuint colors; // 0 for a shape of one colour
    GLenum primitive;
    GLsizei vertices;
} shape;

typedef struct geometry {
    GLuint program;
    shape cube;
    shape meshes[MAX_MESHES];
    int mesh_count;
    unsigned mesh_revision;
} geometry;

// Release it even on failure.
opr_status geometry_create(geometry *self, opr_error *err);
void geometry_release(geometry *self);

// Uploads the scene's meshes if they have changed.
opr_status geometry_update(geometry *self, const scene *shown, opr_error *err);
void geometry_draw(const geometry *self, const scene *shown, bool box, mat4 view, mat4 projection);

#endif
