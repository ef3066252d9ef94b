#include "app/geometry.h"

#include "app/normals.h"
#include "app/shader.h"
#include "util/common.h"

#include <stdlib.h>

extern const char opr_shader_mesh_vert[], opr_shader_mesh_frag[];

static const float box_color[3] = {0.42F, 0.46F, 0.52F};

static shape upload(const shaded_vertex *vertices, size_t count)
{
    shape made = {.vertices = (GLsizei)count};
    glGenVertexArrays(1, &made.vertex_array);
    glGenBuffers(1, &made.buffer);
    glBindVertexArray(made.vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, made.buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *vertices), vertices, GL_STATIC_DRAW);
    shader_attribute(0, 3, sizeof *vertices, offsetof(shaded_vertex, position));
    shader_attribute(1, 3, sizeof *vertices, offsetof(shaded_vertex, normal));
    return made;
}

static void release_shape(shape *gone)
{
    glDeleteVertexArrays(1, &gone->vertex_array);
    glDeleteBuffers(1, &gone->buffer);
}

static void release_meshes(geometry *self)
{
    while (self->mesh_count)
        release_shape(&self->meshes[--self->mesh_count]);
}

opr_status geometry_create(geometry *self, opr_error *err)
{
    // The unit cube's twelve edges. Without normals they are drawn unlit.
    shaded_vertex edges[24] = {0};
    for (int i = 0; i < 24; i++)
        for (int bit = 0; bit < 3; bit++)
            edges[i].position[(i / 8 + bit) % 3] = (float)(i >> bit & 1);
    *self = (geometry){.cube = upload(edges, OPR_COUNT(edges))};
    return shader_build(opr_shader_mesh_vert, opr_shader_mesh_frag, &self->program, err);
}

void geometry_release(geometry *self)
{
    release_meshes(self);
    release_shape(&self->cube);
    glDeleteProgram(self->program);
}

opr_status geometry_update(geometry *self, const scene *shown, opr_error *err)
{
    if (self->mesh_revision == shown->mesh_revision)
        return OPR_OK;
    release_meshes(self);
    for (int i = 0; i < shown->mesh_count; i++) {
        const opr_mesh *mesh = shown->meshes[i].mesh;
        shaded_vertex *vertices = NULL;
        OPR_TRY(shade_mesh(mesh, &vertices, err));
        self->meshes[self->mesh_count++] = upload(vertices, 3 * mesh->triangle_count);
        free(vertices);
        if (glGetError() == GL_OUT_OF_MEMORY)
            return opr_fail_memory(err, 3 * mesh->triangle_count * sizeof *vertices,
                                   "a mesh on the GPU");
    }
    self->mesh_revision = shown->mesh_revision;
    return OPR_OK;
}

static void draw_shape(const geometry *self, const shape *drawn, GLenum primitive, mat4 to_eye,
                       const float color[3])
{
    glUniformMatrix4fv(glGetUniformLocation(self->program, "to_eye"), 1, GL_FALSE, to_eye[0]);
    glUniform3fv(glGetUniformLocation(self->program, "albedo"), 1, color);
    glBindVertexArray(drawn->vertex_array);
    glDrawArrays(primitive, 0, drawn->vertices);
}

static void draw_box(const geometry *self, const opr_volume *volume, mat4 view)
{
    const opr_volume_params *header = opr_volume_header(volume);
    mat4 to_eye;
    for (int i = 0; i < 16; i++)
        to_eye[i / 4][i % 4] = (float)header->index_to_lps[i];
    glm_translate(to_eye, (vec3){-0.5F, -0.5F, -0.5F});
    glm_scale(to_eye,
              (vec3){(float)header->size[0], (float)header->size[1], (float)header->size[2]});
    glm_mat4_mul(view, to_eye, to_eye);
    draw_shape(self, &self->cube, GL_LINES, to_eye, box_color);
}

void geometry_draw(const geometry *self, const scene *shown, bool box, mat4 view, mat4 projection)
{
    glUseProgram(self->program);
    glUniformMatrix4fv(glGetUniformLocation(self->program, "projection"), 1, GL_FALSE,
                       projection[0]);
    for (int i = 0; i < self->mesh_count; i++)
        draw_shape(self, &self->meshes[i], GL_TRIANGLES, view, shown->meshes[i].color);
    if (box && shown->volume)
        draw_box(self, shown->volume, view);
}
