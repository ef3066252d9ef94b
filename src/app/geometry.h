// Draws meshes, and the volumes' outlines.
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
    GLuint program, peeling_program;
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
typedef struct geometry_pass {
    const scene *shown;
    mat4 view, projection;
    bool translucent; // those meshes, or else the opaque ones
    bool boxes;
    float magnification; // of points

    // A translucent pass leaves out what is not behind the depth texture on unit 0. This is 1 if
    // depth grows with distance, -1 if it falls, and 0 to leave out nothing.
    float behind;
} geometry_pass;

bool geometry_has_meshes(const scene *shown, bool translucent);
void geometry_draw(const geometry *self, geometry_pass *pass);

#endif
