// The smallest host: it draws one opaque ring, then makes one call that adds a volume around it.
#include "window.h"

#include <opalray/gl.h>

// A torus of 96 by 32 quads, made from the vertex numbers alone.
enum { RING_VERTICES = 96 * 32 * 6 };
static const char ring_vertex[] =
    "#version 330 core\n"
    "uniform mat4 world_to_clip;\n"
    "out vec3 normal;\n"
    "const vec2 corners[6] = vec2[](vec2(0), vec2(1, 0), vec2(1), vec2(0), vec2(1), vec2(0, 1));\n"
    "void main() {\n"
    "    int quad = gl_VertexID / 6;\n"
    "    vec2 turn = (vec2(quad / 32, quad % 32) + corners[gl_VertexID % 6]) / vec2(96, 32);\n"
    "    vec2 c = cos(radians(360.0) * turn), s = sin(radians(360.0) * turn);\n"
    "    vec3 spoke = vec3(c.x, 0.8 * s.x, 0.6 * s.x);\n"
    "    normal = c.y * spoke + s.y * vec3(0, -0.6, 0.8);\n"
    "    gl_Position = world_to_clip * vec4(vec3(14, 0, 0) + 30 * spoke + 3 * normal, 1);\n"
    "}\n";
static const char ring_fragment[] =
    "#version 330 core\n"
    "in vec3 normal;\n"
    "out vec4 color;\n"
    "void main() {\n"
    "    float light = 0.5 + 0.5 * dot(normalize(normal), vec3(0.36, -0.48, 0.8));\n"
    "    color = vec4(vec3(1, 0.62, 0.16) * (0.2 + 0.8 * light) + 0.4 * pow(light, 60), 1);\n"
    "}\n";

// A ball cut from a gyroid, 64 mm across and centred on the origin.
static opr_volume *create_volume(void)
{
    enum { SIDE = 96 };
    static float voxels[SIDE][SIDE][SIDE];
    for (int k = 0; k < SIDE; k++)
        for (int j = 0; j < SIDE; j++)
            for (int i = 0; i < SIDE; i++) {
                vec3 p = {(float)i, (float)j, (float)k};
                glm_vec3_subs(p, (SIDE - 1) / 2.0f, p);
                const float ball = 1 - glm_smoothstep(40, 47, glm_vec3_norm(p));
                glm_vec3_scale(p, 0.14f, p);
                const float gyroid =
                    sinf(p[0]) * cosf(p[1]) + sinf(p[1]) * cosf(p[2]) + sinf(p[2]) * cosf(p[0]);
                voxels[k][j][i] = ball * expf(-2 * gyroid * gyroid);
            }

    const double step = 64.0 / SIDE, first = -step * (SIDE - 1) / 2;
    const opr_volume_params *params =
        opr_volume_params(.size = {SIDE, SIDE, SIDE}, .type = OPR_F32, .voxels = voxels,
                          .index_to_lps = {[0] = step,
                                           [5] = step,
                                           [10] = step, // scale
                                           [12] = first,
                                           first,
                                           first,
                                           1});
    opr_volume *volume = NULL;
    opr_error err;
    check(opr_volume_create(params, &volume, &err), &err);
    return volume;
}

static opr_transfer *create_transfer(void)
{
    const opr_opacity_point opacity[] = {{0.45, 0}, {0.55, 0.45}, {0.75, 0.02}};
    const opr_color_point color[] = {{0.5, {0.5, 0.9, 1}}, {0.8, {0.25, 0.5, 1}}};
    const opr_transfer_params *params =
        opr_transfer_params(.opacity = opacity, .opacity_count = 3, .color = color,
                            .color_count = 2, .lighting = OPR_LIGHTING_PHONG);
    opr_transfer *transfer = NULL;
    opr_error err;
    check(opr_transfer_create(params, &transfer, &err), &err);
    return transfer;
}

int main(int argc, char **argv)
{
    window w = window_open("Opalray: a minimal host", 4, argc, argv);
    const GLuint ring = link_program(ring_vertex, ring_fragment);
    GLuint no_attributes = 0;
    glGenVertexArrays(1, &no_attributes);
    glBindVertexArray(no_attributes);
    glEnable(GL_DEPTH_TEST);
    glClearColor(0.04f, 0.05f, 0.08f, 1);

    opr_error err;
    opr_gl *gl = NULL;
    check(opr_gl_create(NULL, &gl, &err), &err);
    opr_volume *volume = create_volume();
    opr_transfer *transfer = create_transfer();

    while (window_next_frame(&w)) {
        mat4 view, projection;
        window_camera(&w, 135, 0, view, projection);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        use_program(ring, view, projection);
        glDrawArrays(GL_TRIANGLES, 0, RING_VERTICES);

        const opr_scene *scene =
            opr_scene(.instances = opr_instance(.volume = volume, .transfer = transfer),
                      .instance_count = 1, .view = view[0], .projection = projection[0]);
        check(opr_gl_draw(gl, scene, NULL, &err), &err);
    }

    opr_gl_destroy(&gl);
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);
    window_close(&w);
    return 0;
}
