// glTF 2.0, in four parts:
//
//   document.c  the container, its JSON and its buffers
//   accessor.c  typed arrays in those buffers
//   nodes.c     where the scene puts each mesh
//   gltf.c      primitives, as vertices and triangles
//
// The usual library, assimp (5.2.5), crashes even on valid files, such as a long chain of nodes.
#ifndef OPR_IO_MESH_GLTF_GLTF_H
#define OPR_IO_MESH_GLTF_GLTF_H

#include "base/matrix.h"
#include "io/common/input.h"
#include "io/common/support.h"

#include <jansson.h>

typedef struct opr_gltf_bytes {
    const char *at;
    size_t size;
} opr_gltf_bytes;

typedef struct opr_gltf {
    const char *path;
    json_t *root;
    opr_gltf_bytes binary; // a GLB's own buffer
    char **buffers;        // the others, each loaded when first needed
} opr_gltf;

// Call opr_gltf_close() afterwards, whether or not this succeeds. `bytes` must outlive it.
opr_status opr_gltf_open(opr_gltf *self, const char *path, char *bytes, size_t size,
                         opr_error *err);
void opr_gltf_close(opr_gltf *self);

static inline opr_status opr_gltf_invalid(const char *key, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "has a missing or invalid \"%s\"" OPR_AGAIN, key);
}

// The object that `index` picks from the document's array `list`.
opr_status opr_gltf_item(const opr_gltf *self, const char *list, const json_t *index,
                         const json_t **out, opr_error *err);

// These leave `out` alone if the key is absent.
opr_status opr_gltf_size(const json_t *object, const char *key, size_t *out, opr_error *err);
opr_status opr_gltf_numbers(const json_t *object, const char *key, size_t count, double *out,
                            opr_error *err);

opr_status opr_gltf_buffer(opr_gltf *self, const json_t *index, opr_gltf_bytes *out,
                           opr_error *err);

// All of its elements are known to lie inside their buffer.
typedef struct opr_gltf_accessor {
    const char *first;
    size_t count, stride;
    size_t components;
    opr_type type;
    bool normalized;
    char *copy; // of a sparse one, which the caller frees even after a failure
} opr_gltf_accessor;

// `shapes` lists the types that will do, such as "VEC3 VEC4".
opr_status opr_gltf_access(opr_gltf *self, const json_t *index, const char *shapes,
                           opr_gltf_accessor *out, opr_error *err);
double opr_gltf_value(const opr_gltf_accessor *from, size_t element, size_t component);

// Reads an index, and checks that it is below `limit`.
opr_status opr_gltf_index(const opr_gltf_accessor *from, size_t element, size_t limit, size_t *out,
                          opr_error *err);

typedef struct opr_gltf_node {
    const json_t *json;
    const json_t *mesh; // may be NULL
    opr_matrix to_world;
} opr_gltf_node;

typedef struct opr_gltf_scene {
    opr_gltf_node *nodes; // the caller frees them, even after a failure
    size_t count, capacity;
} opr_gltf_scene;

opr_status opr_gltf_flatten(const opr_gltf *self, opr_gltf_scene *scene, opr_error *err);

#endif
