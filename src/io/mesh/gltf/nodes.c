// Where the scene puts each mesh. The tree is walked without recursion, since it may be deep.
#include "io/mesh/gltf/gltf.h"

typedef struct walk {
    const opr_gltf *file;
    opr_gltf_scene *scene;
    bool *taken; // for each node: whether the walk has reached it
} walk;

static opr_status local_transform(const json_t *node, opr_matrix *out, opr_error *err)
{
    double rotation[] = {0, 0, 0, 1}, scale[] = {1, 1, 1};
    OPR_TRY(opr_gltf_numbers(node, "rotation", 4, rotation, err));
    OPR_TRY(opr_gltf_numbers(node, "scale", 3, scale, err));
    *out = opr_matrix_multiply(opr_matrix_rotation(rotation), opr_matrix_scaling(scale));
    OPR_TRY(opr_gltf_numbers(node, "translation", 3, out->m + 12, err));
    return opr_gltf_numbers(node, "matrix", 16, out->m, err);
}

static opr_status append(opr_gltf_scene *scene, opr_gltf_node node, opr_error *err)
{
    OPR_TRY(opr_reserve(&scene->nodes, &scene->capacity, scene->count + 1, sizeof node, err));
    scene->nodes[scene->count++] = node;
    return OPR_OK;
}

static opr_status add_node(walk *self, const json_t *json, opr_matrix parent, opr_error *err)
{
    if (json_object_get(json_object_get(json, "extensions"), "EXT_mesh_gpu_instancing"))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "uses EXT_mesh_gpu_instancing, which is not supported; export it without "
                        "GPU instances");
    opr_gltf_node node = {.json = json};
    const json_t *mesh = json_object_get(json, "mesh");
    if (mesh)
        OPR_TRY(opr_gltf_item(self->file, "meshes", mesh, &node.mesh, err));
    OPR_TRY(local_transform(json, &node.to_world, err));
    node.to_world = opr_matrix_multiply(parent, node.to_world);
    return append(self->scene, node, err);
}

static opr_status add_nodes(walk *self, const json_t *indices, opr_matrix parent, opr_error *err)
{
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *index = json_array_get(indices, i), *node = NULL;
        OPR_TRY(opr_gltf_item(self->file, "nodes", index, &node, err));
        const size_t number = (size_t)json_number_value(index);
        if (self->taken[number])
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "its node %zu has two parents or is its own ancestor" OPR_AGAIN,
                            number);
        self->taken[number] = true;
        OPR_TRY(add_node(self, node, parent, err));
    }
    return OPR_OK;
}

static opr_status add_tree(walk *self, opr_error *err)
{
    const json_t *root = self->file->root, *chosen = json_object_get(root, "scene");
    const json_t *scene = json_array_get(json_object_get(root, "scenes"), 0);
    if (chosen)
        OPR_TRY(opr_gltf_item(self->file, "scenes", chosen, &scene, err));
    OPR_TRY(add_nodes(self, json_object_get(scene, "nodes"), OPR_IDENTITY, err));
    for (size_t i = 0; i < self->scene->count; i++) {
        const opr_gltf_node node = self->scene->nodes[i];
        OPR_TRY(add_nodes(self, json_object_get(node.json, "children"), node.to_world, err));
    }
    return OPR_OK;
}

// A file without scenes is a collection of meshes, each shown where it was modelled.
static opr_status add_every_mesh(const json_t *meshes, opr_gltf_scene *scene, opr_error *err)
{
    for (size_t i = 0; i < json_array_size(meshes); i++)
        OPR_TRY(append(scene, (opr_gltf_node){NULL, json_array_get(meshes, i), OPR_IDENTITY}, err));
    return OPR_OK;
}

opr_status opr_gltf_flatten(const opr_gltf *self, opr_gltf_scene *scene, opr_error *err)
{
    if (!json_object_get(self->root, "scene") &&
        !json_array_size(json_object_get(self->root, "scenes")))
        return add_every_mesh(json_object_get(self->root, "meshes"), scene, err);
    const size_t count = json_array_size(json_object_get(self->root, "nodes")) + 1;
    walk state = {self, scene, calloc(count, sizeof(bool))};
    if (!state.taken)
        return opr_fail_memory(err, count, "the scene");
    const opr_status status = add_tree(&state, err);
    free(state.taken);
    return status;
}
