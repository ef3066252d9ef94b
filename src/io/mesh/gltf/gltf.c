// glTF's primitives, as vertices and triangles.
#include "io/mesh/gltf/gltf.h"

#include "io/formats.h"
#include "io/mesh/mesh.h"

#include <math.h>

enum { POINTS = 0, TRIANGLES = 4, STRIP = 5, FAN = 6 };

// Nodes may repeat a mesh, so a small file can describe a scene of any size.
enum { MAX_PRIMITIVES = 1 << 20, MAX_ELEMENTS = 1 << 29 };

typedef struct reader {
    opr_gltf file;
    opr_gltf_scene scene;
    opr_mesh_builder *mesh;
    size_t primitives, elements;
    bool has_mode[FAN + 1], deforms;
} reader;

typedef struct primitive {
    const json_t *json, *attributes;
    const opr_gltf_node *node;
    size_t mode;
    opr_gltf_accessor positions, colors, indices; // an absent one has no type
    double factor[4];
    bool colored;
} primitive;

typedef opr_status visit_fn(reader *self, primitive *part, opr_error *err);

bool opr_gltf_sniff(const opr_input *input)
{
    opr_text text = opr_text_trim(input->text);
    return !memcmp(input->head, "glTF", 4) ||
           (opr_text_skip(&text, "{") &&
            (opr_text_contains(text, "\"asset\"") || opr_text_contains(text, "\"accessors\"") ||
             opr_text_contains(text, "\"bufferViews\"")));
}

static opr_status visit_primitives(reader *self, visit_fn *visit, opr_error *err)
{
    for (size_t n = 0; n < self->scene.count; n++) {
        const json_t *list = json_object_get(self->scene.nodes[n].mesh, "primitives");
        for (size_t i = 0; i < json_array_size(list); i++) {
            primitive part = {.json = json_array_get(list, i),
                              .node = &self->scene.nodes[n],
                              .mode = TRIANGLES,
                              .factor = {1, 1, 1, 1}};
            part.attributes = json_object_get(part.json, "attributes");
            OPR_TRY(opr_gltf_size(part.json, "mode", &part.mode, err));
            if (part.mode > FAN || !json_is_object(part.attributes))
                return opr_gltf_invalid(part.mode > FAN ? "mode" : "attributes", err);
            const opr_status status = visit(self, &part, err);
            free(part.positions.copy);
            free(part.colors.copy);
            free(part.indices.copy);
            OPR_TRY(status);
        }
    }
    return OPR_OK;
}

// ---- The size of the whole, before any of it is made ----

// An accessor is copied whole if it is sparse. Otherwise no more than `used` elements are read.
static opr_status count_elements(reader *self, const json_t *index, size_t *used, opr_error *err)
{
    const json_t *accessor = NULL;
    size_t count = 0;
    if (!index)
        return OPR_OK;
    OPR_TRY(opr_gltf_item(&self->file, "accessors", index, &accessor, err));
    OPR_TRY(opr_gltf_size(accessor, "count", &count, err));
    *used = opr_min(*used, count);
    self->elements += json_object_get(accessor, "sparse") ? count : *used;
    return OPR_OK;
}

static opr_status count_primitive(reader *self, primitive *part, opr_error *err)
{
    size_t used = SIZE_MAX;
    OPR_TRY(count_elements(self, json_object_get(part->json, "indices"), &used, err));
    OPR_TRY(count_elements(self, json_object_get(part->attributes, "POSITION"), &used, err));
    OPR_TRY(count_elements(self, json_object_get(part->attributes, "COLOR_0"), &used, err));
    if (++self->primitives > MAX_PRIMITIVES || self->elements > MAX_ELEMENTS)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "its scene is over the limit of %d primitives, or of %d positions, colours "
                        "and indices; export less of it",
                        MAX_PRIMITIVES, MAX_ELEMENTS);
    self->has_mode[part->mode] = true;
    self->deforms |=
        json_object_get(part->json, "targets") || json_object_get(part->node->json, "skin");
    return OPR_OK;
}

// ---- Vertices and triangles ----

static opr_status find_colors(reader *self, primitive *part, opr_error *err)
{
    const json_t *index = json_object_get(part->json, "material"), *material = NULL;
    if (index)
        OPR_TRY(opr_gltf_item(&self->file, "materials", index, &material, err));
    const json_t *model = json_object_get(material, "pbrMetallicRoughness");
    OPR_TRY(opr_gltf_numbers(model, "baseColorFactor", 4, part->factor, err));
    index = json_object_get(part->attributes, "COLOR_0");
    part->colored = index || json_object_get(model, "baseColorFactor");
    if (!index)
        return OPR_OK;
    OPR_TRY(opr_gltf_access(&self->file, index, "VEC3 VEC4", &part->colors, err));
    part->colors.normalized = true; // as it must be, though some writers omit the flag
    return part->colors.count == part->positions.count ? OPR_OK : opr_gltf_invalid("COLOR_0", err);
}

// glTF's colours are linear, and a mesh's are sRGB.
static double to_srgb(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(fmin(linear, 1), 1 / 2.4) - 0.055;
}

static opr_status add_vertex(opr_mesh_builder *mesh, const primitive *part, size_t vertex,
                             opr_error *err)
{
    double local[3], world[3], color[3];
    for (size_t i = 0; i < 3; i++)
        local[i] = opr_gltf_value(&part->positions, vertex, i);
    opr_matrix_map_point(&part->node->to_world, local, world);
    OPR_TRY(opr_mesh_add_vertex(mesh, world, err));
    if (!part->colored)
        return OPR_OK;
    for (size_t i = 0; i < 3; i++)
        color[i] = to_srgb(part->factor[i] *
                           (part->colors.type ? opr_gltf_value(&part->colors, vertex, i) : 1));
    return opr_mesh_color_vertex(mesh, color, err);
}

static opr_status vertex_at(const primitive *part, size_t place, size_t *vertex, opr_error *err)
{
    *vertex = place;
    return part->indices.type
               ? opr_gltf_index(&part->indices, place, part->positions.count, vertex, err)
               : OPR_OK;
}

// The position of a triangle's corner in the vertex sequence of a list, strip or fan.
static size_t place_of(size_t mode, size_t triangle, size_t corner)
{
    if (mode == TRIANGLES)
        return 3 * triangle + corner;
    if (mode == FAN)
        return corner ? triangle + corner : 0;
    return triangle + (triangle % 2 && corner ? 3 - corner : corner);
}

// Reports progress. The total counted in the first pass approximates the number of vertices and
// corners that will be added.
static opr_status advance(const reader *self, opr_error *err)
{
    const uint64_t done = self->mesh->vertex_count + 3 * self->mesh->triangle_count;
    return opr_mesh_advance(self->mesh, opr_min(done, self->elements), self->elements, err);
}

static opr_status add_shapes(const reader *self, const primitive *part, opr_error *err)
{
    opr_mesh_builder *mesh = self->mesh;
    const size_t places = part->indices.type ? part->indices.count : part->positions.count;
    if (part->mode == TRIANGLES && places % 3)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has triangles with %zu corners in all" OPR_AGAIN,
                        places);
    // Many primitives may share one long list of vertices. Then each takes only those it uses.
    const bool picks = places < part->positions.count || part->mode == POINTS;
    const size_t first = mesh->vertex_count;
    for (size_t i = 0; i < (picks ? places : part->positions.count); i++) {
        size_t vertex = i;
        OPR_TRY(advance(self, err));
        if (picks)
            OPR_TRY(vertex_at(part, i, &vertex, err));
        OPR_TRY(add_vertex(mesh, part, vertex, err));
    }
    if (part->mode == POINTS || places < 3)
        return OPR_OK;
    const bool mirrored = opr_matrix_determinant(&part->node->to_world) < 0;
    for (size_t t = 0; t < (part->mode == TRIANGLES ? places / 3 : places - 2); t++) {
        for (size_t corner = 0; corner < 3; corner++) {
            size_t vertex = place_of(part->mode, t, mirrored ? 2 - corner : corner);
            if (!picks)
                OPR_TRY(vertex_at(part, vertex, &vertex, err));
            OPR_TRY(opr_mesh_add_corner(mesh, (int64_t)(first + vertex), err));
        }
        OPR_TRY(opr_mesh_end_face(mesh, err));
        OPR_TRY(advance(self, err));
    }
    return OPR_OK;
}

static opr_status add_primitive(reader *self, primitive *part, opr_error *err)
{
    const json_t *positions = json_object_get(part->attributes, "POSITION");
    const json_t *indices = json_object_get(part->json, "indices");
    if (!positions || (self->mesh->is_cloud ? part->mode != POINTS : part->mode < TRIANGLES))
        return OPR_OK;
    OPR_TRY(opr_gltf_access(&self->file, positions, "VEC3", &part->positions, err));
    if (indices)
        OPR_TRY(opr_gltf_access(&self->file, indices, "SCALAR", &part->indices, err));
    OPR_TRY(find_colors(self, part, err));
    return add_shapes(self, part, err);
}

static opr_status read_scene(reader *self, opr_error *err)
{
    OPR_TRY(opr_gltf_flatten(&self->file, &self->scene, err));
    OPR_TRY(visit_primitives(self, count_primitive, err));
    const bool *has = self->has_mode;
    self->mesh->is_cloud = !has[TRIANGLES] && !has[STRIP] && !has[FAN];
    OPR_TRY(visit_primitives(self, add_primitive, err));
    for (size_t mode = self->mesh->is_cloud ? POINTS + 1 : POINTS; mode < TRIANGLES; mode++)
        if (has[mode] && self->mesh->vertex_count) {
            opr_mesh_note(self->mesh, "its lines, and any points beside triangles, are left out");
            break;
        }
    if (self->deforms)
        opr_mesh_note(self->mesh, "its skins and morph targets are not applied");
    return OPR_OK;
}

opr_status opr_gltf_parse(char *bytes, size_t size, opr_mesh_builder *mesh, opr_error *err)
{
    mesh->unit = OPR_UNIT_M;
    mesh->is_y_up = true;
    reader self = {.mesh = mesh};
    opr_status status = opr_gltf_open(&self.file, mesh->path, bytes, size, err);
    if (status == OPR_OK)
        status = read_scene(&self, err);
    free(self.scene.nodes);
    opr_gltf_close(&self.file);
    return status;
}
