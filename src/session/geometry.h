// Draws meshes, and the volumes' outlines.
#ifndef SESSION_GEOMETRY_H
#define SESSION_GEOMETRY_H

#include "document/document.h"
#include "session/opengl.h"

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
    mesh_data *uploaded[MAX_MESHES]; // held, so that no other mesh can get their addresses
    int mesh_count;
} geometry;

// Release it even on failure.
opr_status geometry_create(geometry *self, opr_error *err);
void geometry_release(geometry *self);

// Uploads the document's meshes if they have changed.
opr_status geometry_update(geometry *self, const document *doc, opr_error *err);

typedef enum mesh_choice {
    MESHES_OPAQUE,
    MESHES_TRANSLUCENT,
    MESHES_FOR_PICKING, // all of at least `least_opacity`
} mesh_choice;

// What meshes look their light up in. shadow_map.h makes it.
typedef struct cast_shadows {
    float to_map[16]; // from the world
    // For the opaque meshes and then the translucent: the depth of the first, or 0 if there are
    // none, and the volumes' transmittance up to there.
    GLuint depths[2], transmittance[2];
    GLuint comparing_sampler;
} cast_shadows;

typedef struct geometry_pass {
    const document *doc;
    mat4 view, projection;
    double origin[3]; // of the world, as `view` takes it
    mesh_choice meshes;
    double least_opacity;
    bool boxes;
    const cast_shadows *shadows; // may be NULL
    float magnification;         // of points

    // A translucent pass leaves out what is not behind the depth texture on unit 0. This is 1 if
    // depth grows with distance, -1 if it falls, and 0 to leave out nothing.
    float behind;
} geometry_pass;

// From a model's own space to that of the pass's view.
void geometry_to_eye(const geometry_pass *pass, opr_matrix model, mat4 out);

bool geometry_has_meshes(const document *doc, bool translucent);
void geometry_draw(const geometry *self, geometry_pass *pass);

#endif
