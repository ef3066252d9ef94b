#include "document/mesh_export.h"

#include "base/common.h"
#include "document/output.h"

#include <endian.h>
#include <stdlib.h>
#include <strings.h>

static bool ends_in(const char *path, const char *extension)
{
    const char *own = strrchr(path, '.');
    return own && strcasecmp(own, extension) == 0;
}

static opr_status check_mesh(const document *self, int mesh, const char *path, opr_error *err)
{
    return mesh >= 0 && mesh < self->mesh_count
               ? OPR_OK
               : OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: the scene has no mesh; add one", path);
}

static opr_status find_transform(const document_mesh *item, opr_matrix *out, opr_error *err)
{
    const transform_source *given = &item->settings.source.transform;
    opr_matrix first = given->matrix[15] != 0 ? opr_matrix_of(given->matrix) : OPR_IDENTITY;
    if (given->file)
        OPR_TRY(opr_transform_load(given->file, first.m, err));
    advance(first.m + 12, item->data->mesh.centre_mm, -1, first.m + 12);
    *out = opr_matrix_multiply(document_mesh_pose(item), first);
    return OPR_OK;
}

opr_status document_save_transform(const document *self, int mesh, const char *path, opr_error *err)
{
    opr_matrix placed;
    OPR_TRY(check_mesh(self, mesh, path, err));
    OPR_TRY(find_transform(&self->meshes[mesh], &placed, err));
    char text[1024];
    int used = 0;
    if (ends_in(path, ".tfm")) { // ITK stores the direction of resampling
        const opr_matrix inverse = opr_matrix_inverse(placed);
        used = snprintf(text, sizeof text,
                        "#Insight Transform File V1.0\n" OUTPUT_TRANSFORM_MARK
                        "\nTransform: AffineTransform_double_3_3\nParameters:");
        for (int i = 0; i < 12; i++)
            used += snprintf(text + used, sizeof text - (size_t)used, " %.17g",
                             inverse.m[i < 9 ? i % 3 * 4 + i / 3 : i + 3] + 0.0);
        used += snprintf(text + used, sizeof text - (size_t)used, "\nFixedParameters: 0 0 0\n");
    } else {
        used = snprintf(text, sizeof text, OUTPUT_TRANSFORM_MARK "\n");
        for (int i = 0; i < 16; i++)
            used += snprintf(text + used, sizeof text - (size_t)used, "%.17g%c",
                             placed.m[i % 4 * 4 + i / 4] + 0.0, i % 4 == 3 ? '\n' : ' ');
    }
    return output_write((output){OUTPUT_TRANSFORM, .path = path, .doc = self}, text, (size_t)used,
                        err);
}

static char *put_word(char *at, uint32_t word)
{
    word = htole32(word);
    return (char *)memcpy(at, &word, sizeof word) + sizeof word;
}

static char *put_vector(char *at, const double v[3])
{
    for (int i = 0; i < 3; i++) {
        uint32_t word = 0;
        memcpy(&word, &(float){(float)v[i]}, sizeof word);
        at = put_word(at, word);
    }
    return at;
}

opr_status document_save_mesh(const document *self, int mesh, const char *path, opr_error *err)
{
    enum { TITLE_BYTES = 80, TRIANGLE_BYTES = 50 };
    OPR_TRY(check_mesh(self, mesh, path, err));
    const opr_mesh *own = &self->meshes[mesh].data->mesh;
    if (!own->triangle_count || !(ends_in(path, ".stl") || output_is_stream(path)))
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "%s: a mesh is written as STL, which needs triangles; end the name in .stl, "
            "or save the transform",
            path);
    const size_t size = TITLE_BYTES + 4 + own->triangle_count * TRIANGLE_BYTES;
    char *bytes = calloc(size, 1);
    if (!bytes)
        return opr_fail_memory(err, size, "the mesh");
    snprintf(bytes, TITLE_BYTES, OUTPUT_MESH_MARK " SPACE=LPS");
    char *at = put_word(bytes + TITLE_BYTES, (uint32_t)own->triangle_count);
    const opr_matrix pose = document_mesh_pose(&self->meshes[mesh]);
    for (size_t t = 0; t < own->triangle_count; t++, at += 2) {
        double p[3][3], a[3], b[3], normal[3];
        for (size_t i = 0; i < 3; i++)
            map_vertex(&pose, own->offsets + 3 * (size_t)own->indices[3 * t + i], p[i]);
        advance(p[1], p[0], -1, a);
        advance(p[2], p[0], -1, b);
        cross(a, b, normal);
        normalize(normal);
        at = put_vector(put_vector(put_vector(put_vector(at, normal), p[0]), p[1]), p[2]);
    }
    const opr_status status =
        output_write((output){OUTPUT_MESH, .path = path, .doc = self}, bytes, size, err);
    free(bytes);
    return status;
}
