#include "session/geometry.h"

#include "base/common.h"
#include "document/shared.h"
#include "session/shader.h"

#include <stdlib.h>

extern const char opr_shader_mesh_vert[], opr_shader_mesh_frag[];

static const float box_color[3] = {0.42F, 0.46F, 0.52F};

enum { POSITION, NORMAL, COLOR }; // the shader's attributes

static GLuint upload_buffer(const void *bytes, size_t size)
{
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    return buffer;
}

// Triangles come as shaded_vertex. Lines and points are bare positions, and are drawn unlit.
static shape upload(GLenum primitive, const void *vertices, size_t count)
{
    const bool lit = primitive == GL_TRIANGLES;
    const size_t size = lit ? sizeof(shaded_vertex) : sizeof(vec3);
    shape made = {.primitive = primitive, .vertices = (GLsizei)count};
    glGenVertexArrays(1, &made.vertex_array);
    glBindVertexArray(made.vertex_array);
    made.buffer = upload_buffer(vertices, count * size);
    shader_attribute(POSITION, 3, size, 0);
    if (lit)
        shader_attribute(NORMAL, 3, size, offsetof(shaded_vertex, normal));
    return made;
}

// Adds to the shape that was uploaded last.
static opr_status upload_colors(shape *to, const opr_mesh *mesh, opr_error *err)
{
    const size_t count = (size_t)to->vertices;
    vec3 *colors = malloc(count * sizeof *colors);
    if (!colors)
        return opr_fail_memory(err, count * sizeof *colors, "a mesh's colours");
    for (size_t i = 0; i < count; i++)
        glm_vec3_copy(mesh->colors + 3 * (mesh->indices ? mesh->indices[i] : i), colors[i]);
    to->colors = upload_buffer(colors, count * sizeof *colors);
    shader_attribute(COLOR, 3, sizeof *colors, 0);
    free(colors);
    return OPR_OK;
}

static opr_status upload_mesh(shape *made, const mesh_data *data, opr_error *err)
{
    const opr_mesh *mesh = &data->mesh;
    const shaded_vertex *corners = data->corners;
    if (!corners && mesh->vertex_count > INT32_MAX)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "%zu points are too many to draw; thin them out",
                        mesh->vertex_count);

    *made = corners ? upload(GL_TRIANGLES, corners, 3 * mesh->triangle_count)
                    : upload(GL_POINTS, mesh->offsets, mesh->vertex_count);
    if (mesh->colors)
        OPR_TRY(upload_colors(made, mesh, err));
    if (glGetError() == GL_OUT_OF_MEMORY)
        return opr_fail_memory(err, (size_t)made->vertices * sizeof *corners, "a mesh on the GPU");
    return OPR_OK;
}

static void release_shape(shape *gone)
{
    glDeleteVertexArrays(1, &gone->vertex_array);
    glDeleteBuffers(1, &gone->buffer);
    glDeleteBuffers(1, &gone->colors);
}

static void release_meshes(geometry *self, int first)
{
    while (self->mesh_count > first) {
        release_shape(&self->meshes[--self->mesh_count]);
        shared_drop(self->uploaded[self->mesh_count]);
    }
}

opr_status geometry_create(geometry *self, opr_error *err)
{
    // The unit cube's twelve edges.
    vec3 edges[24] = {0};
    for (int i = 0; i < 24; i++)
        for (int bit = 0; bit < 3; bit++)
            edges[i][(i / 8 + bit) % 3] = (float)(i >> bit & 1);
    *self = (geometry){.cube = upload(GL_LINES, edges, OPR_COUNT(edges))};
    return shader_build("", opr_shader_mesh_vert, opr_shader_mesh_frag, &self->program, err);
}

void geometry_release(geometry *self)
{
    release_meshes(self, 0);
    release_shape(&self->cube);
    glDeleteProgram(self->program);
    glDeleteProgram(self->peeling_program);
}

opr_status geometry_update(geometry *self, const document *doc, opr_error *err)
{
    if (!self->peeling_program && geometry_has_meshes(doc, true))
        OPR_TRY(shader_build("#define PEELING\n", opr_shader_mesh_vert, opr_shader_mesh_frag,
                             &self->peeling_program, err));
    int kept = 0;
    while (kept < self->mesh_count && kept < doc->mesh_count &&
           self->uploaded[kept] == doc->meshes[kept].data)
        kept++;
    release_meshes(self, kept);
    for (int i = kept; i < doc->mesh_count; i++) {
        shape made = {0};
        const opr_status status = upload_mesh(&made, doc->meshes[i].data, err);
        if (status != OPR_OK) {
            release_shape(&made);
            return status;
        }
        self->meshes[self->mesh_count] = made;
        self->uploaded[self->mesh_count++] = shared_hold(doc->meshes[i].data);
    }
    return OPR_OK;
}

static void draw_shape(GLuint program, const shape *drawn, mat4 to_eye, const float color[3])
{
    glUniformMatrix4fv(glGetUniformLocation(program, "to_eye"), 1, GL_FALSE, to_eye[0]);
    // These hold where the shape has no array for the attribute.
    glVertexAttrib3f(NORMAL, 0, 0, 0);
    glVertexAttrib3fv(COLOR, color);
    glBindVertexArray(drawn->vertex_array);
    glDrawArrays(drawn->primitive, 0, drawn->vertices);
}

// In doubles, since a model's and the view's large shifts may cancel.
void geometry_to_eye(const geometry_pass *pass, opr_matrix model, mat4 out)
{
    advance(model.m + 12, pass->origin, -1, model.m + 12);
    const opr_matrix to_eye =
        opr_matrix_multiply(opr_matrix_of_floats((const float *)pass->view), model);
    for (int i = 0; i < 16; i++)
        out[i / 4][i % 4] = (float)to_eye.m[i];
}

static void draw_outline(const geometry *self, const document_volume *item,
                         const geometry_pass *pass)
{
    const opr_volume_params *header = opr_volume_header(item->volume);
    mat4 to_eye;
    geometry_to_eye(pass, document_volume_grid(item), to_eye);
    glm_translate(to_eye, (vec3){-0.5F, -0.5F, -0.5F});
    glm_scale(to_eye,
              (vec3){(float)header->size[0], (float)header->size[1], (float)header->size[2]});
    draw_shape(self->program, &self->cube, to_eye, box_color);
}

static void draw_mesh(GLuint program, const shape *drawn, const document_mesh *item, int place,
                      const geometry_pass *pass)
{
    mat4 to_eye;
    geometry_to_eye(pass, document_mesh_pose(item), to_eye);
    double rgb[3];
    glBindVertexArray(drawn->vertex_array);
    (document_mesh_color(item, place, rgb) ? glEnableVertexAttribArray
                                           : glDisableVertexAttribArray)(COLOR);
    draw_shape(program, drawn, to_eye, (float[]){(float)rgb[0], (float)rgb[1], (float)rgb[2]});
}

static bool is_drawn(const document_mesh *item, bool translucent)
{
    return document_mesh_is_visible(item) && (item->settings.opacity < 1) == translucent;
}

bool geometry_has_meshes(const document *doc, bool translucent)
{
    for (int i = 0; i < doc->mesh_count; i++)
        if (is_drawn(&doc->meshes[i], translucent))
            return true;
    return false;
}

// Leaves the textures bound, on units that nothing else uses.
static void use_shadows(GLuint program, const geometry_pass *pass)
{
    enum { TRANSMITTANCE_UNIT = 2, ENDS_UNIT, DEPTH_UNIT };
    const cast_shadows *shadows = pass->shadows;
    glUniform1i(glGetUniformLocation(program, "transmittance"), TRANSMITTANCE_UNIT);
    glUniform1i(glGetUniformLocation(program, "ray_ends"), ENDS_UNIT);
    glUniform1i(glGetUniformLocation(program, "shadow_map"), DEPTH_UNIT);
    glUniform1i(glGetUniformLocation(program, "takes_shadows"), shadows != NULL);
    if (!shadows)
        return;
    opr_matrix from_eye = opr_matrix_inverse(opr_matrix_of_floats((const float *)pass->view));
    advance(from_eye.m + 12, pass->origin, 1, from_eye.m + 12);
    const opr_matrix to_map = opr_matrix_multiply(opr_matrix_of_floats(shadows->to_map), from_eye);
    float narrowed[16];
    for (int i = 0; i < 16; i++)
        narrowed[i] = (float)to_map.m[i];
    glUniformMatrix4fv(glGetUniformLocation(program, "eye_to_map"), 1, GL_FALSE, narrowed);
    glUniform1i(glGetUniformLocation(program, "has_shadow_map"), shadows->depths[0] != 0);
    glActiveTexture(GL_TEXTURE0 + TRANSMITTANCE_UNIT);
    glBindTexture(GL_TEXTURE_2D, shadows->transmittance[pass->meshes == MESHES_TRANSLUCENT]);
    glActiveTexture(GL_TEXTURE0 + ENDS_UNIT);
    glBindTexture(GL_TEXTURE_2D, shadows->depths[pass->meshes == MESHES_TRANSLUCENT]);
    glActiveTexture(GL_TEXTURE0 + DEPTH_UNIT);
    glBindTexture(GL_TEXTURE_2D, shadows->depths[0]);
    glBindSampler(DEPTH_UNIT, shadows->comparing_sampler);
    glActiveTexture(GL_TEXTURE0);
}

void geometry_draw(const geometry *self, geometry_pass *pass)
{
    const document *doc = pass->doc;
    const bool translucent = pass->meshes == MESHES_TRANSLUCENT;
    const GLuint program = translucent ? self->peeling_program : self->program;
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE,
                       pass->projection[0]);
    glUniform1f(glGetUniformLocation(program, "behind"), pass->behind);
    use_shadows(program, pass);
    for (int i = 0; i < self->mesh_count; i++) {
        const document_mesh *item = &doc->meshes[i];
        if (pass->meshes == MESHES_FOR_PICKING
                ? !document_mesh_is_visible(item) || item->settings.opacity < pass->least_opacity
                : !is_drawn(item, translucent))
            continue;
        glPointSize((float)item->settings.point_pixels * pass->magnification);
        glUniform1f(glGetUniformLocation(program, "opacity"), (float)item->settings.opacity);
        draw_mesh(program, &self->meshes[i], item, i, pass);
    }
    for (int i = 0; i < doc->volume_count && pass->boxes && !translucent; i++)
        draw_outline(self, &doc->volumes[i], pass);
}
