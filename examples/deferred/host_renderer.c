#include "host_renderer.h"

enum { BEADS = 260, COLOR_ATTACHMENTS = STAGE_DEPTH };

#define G_BUFFER_OUTPUTS                                                                           \
    "layout(location = 1) out vec4 albedo;\n"                                                      \
    "layout(location = 2) out vec4 normal;\n"                                                      \
    "layout(location = 3) out vec4 position;\n"

static const char floor_vertex[] =
    "#version 330 core\n"
    "uniform mat4 world_to_clip;\n"
    "out vec3 world;\n"
    "void main() {\n"
    "    world = vec3(800 * vec2(gl_VertexID % 2, gl_VertexID / 2) - 400, 0);\n"
    "    gl_Position = world_to_clip * vec4(world, 1);\n"
    "}\n";
static const char floor_fragment[] =
    "#version 330 core\n" G_BUFFER_OUTPUTS "in vec3 world;\n"
    "void main() {\n"
    "    vec2 to_joint = abs(fract(world.xy / 20) - 0.5) * 20;\n"
    "    vec2 tile = smoothstep(vec2(0), 0.2 + 1.5 * fwidth(world.xy), to_joint);\n"
    "    albedo = vec4(vec3(0.3 + 0.4 * tile.x * tile.y), 1);\n"
    "    normal = vec4(0, 0, 1, 0);\n"
    "    position = vec4(world, 1);\n"
    "}\n";

// Each bead is a point, shaded as a sphere.
static const char bead_vertex[] = "#version 330 core\n"
                                  "layout(location = 0) in vec4 bead; // centre and radius\n"
                                  "uniform mat4 world_to_clip;\n"
                                  "uniform float focal_pixels;\n"
                                  "flat out vec4 sphere;\n"
                                  "void main() {\n"
                                  "    sphere = bead;\n"
                                  "    gl_Position = world_to_clip * vec4(bead.xyz, 1);\n"
                                  "    gl_PointSize = 2 * bead.w * focal_pixels / gl_Position.w;\n"
                                  "}\n";
static const char bead_fragment[] =
    "#version 330 core\n" G_BUFFER_OUTPUTS "uniform mat4 view;\n"
    "flat in vec4 sphere;\n"
    "void main() {\n"
    "    vec2 p = (2 * gl_PointCoord - 1) * vec2(1, -1);\n"
    "    if (dot(p, p) > 1) discard;\n"
    "    albedo = vec4(0.35, 0.75, 1, 1);\n"
    "    normal = vec4(vec3(p, sqrt(1 - dot(p, p))) * mat3(view), 0);\n"
    "    position = vec4(sphere.xyz + sphere.w * normal.xyz, 1);\n"
    "}\n";

static const char light_vertex[] =
    "#version 330 core\n"
    "void main() { gl_Position = vec4(4 * vec2(gl_VertexID % 2, gl_VertexID / 2) - 1, 0, 1); }\n";
static const char light_fragment[] =
    "#version 330 core\n"
    "uniform sampler2D albedos, normals, positions, moon_shadow;\n"
    "uniform vec3 fire_place, fire, to_moon, moon, sky;\n"
    "uniform float fire_falloff;\n"
    "uniform mat4 world_to_clip; // the moon's\n"
    "out vec4 lit;\n"
    "void main() {\n"
    "    ivec2 pixel = ivec2(gl_FragCoord.xy);\n"
    "    vec4 albedo = texelFetch(albedos, pixel, 0);\n"
    "    vec3 n = texelFetch(normals, pixel, 0).xyz, p = texelFetch(positions, pixel, 0).xyz;\n"
    "    vec2 in_shadow = (world_to_clip * vec4(p, 1)).xy / 2 + 0.5;\n"
    "    float moonlit = p.z == 0 ? textureLod(moon_shadow, in_shadow, 0).r : 1;\n"
    "    float d = distance(fire_place, p), fading = 1 + pow(d / fire_falloff, 2);\n"
    "    vec3 light = sky + moonlit * moon * max(dot(n, to_moon), 0) +\n"
    "                 fire * max(dot(n, (fire_place - p) / d), 0) / fading;\n"
    "    float clarity = albedo.a * exp(-dot(p, p) / 14000);\n"
    "    lit = vec4(mix(vec3(0.002, 0.003, 0.006), pow(albedo.rgb, vec3(2.2)) * light, clarity), "
    "1);\n"
    "}\n";
static const char tone_fragment[] =
    "#version 330 core\n"
    "uniform sampler2D lit;\n"
    "out vec4 color;\n"
    "void main() {\n"
    "    vec3 light = texelFetch(lit, ivec2(gl_FragCoord.xy), 0).rgb;\n"
    "    color = vec4(pow(1 - exp(-light), vec3(1 / 2.2)), 1);\n"
    "}\n";

host_renderer host_renderer_create(void)
{
    host_renderer s = {.floor_program = link_program(floor_vertex, floor_fragment),
                       .bead_program = link_program(bead_vertex, bead_fragment),
                       .light_program = link_program(light_vertex, light_fragment),
                       .tone_program = link_program(light_vertex, tone_fragment)};
    glUseProgram(s.light_program);
    glUniform1i(glGetUniformLocation(s.light_program, "albedos"), STAGE_ALBEDO);
    glUniform1i(glGetUniformLocation(s.light_program, "normals"), STAGE_NORMAL);
    glUniform1i(glGetUniformLocation(s.light_program, "positions"), STAGE_POSITION);
    glUniform1i(glGetUniformLocation(s.light_program, "moon_shadow"), STAGE_TEXTURES);

    glActiveTexture(GL_TEXTURE0 + STAGE_TEXTURES);
    glGenTextures(1, &s.moon_shadow);
    glBindTexture(GL_TEXTURE_2D, s.moon_shadow);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R16F, SHADOW_SIDE, SHADOW_SIDE, 0, GL_RED, GL_FLOAT, NULL);

    glGenFramebuffers(1, &s.framebuffer);
    glGenTextures(STAGE_TEXTURES, s.textures);
    glGenVertexArrays(1, &s.bead_array);
    glGenBuffers(1, &s.bead_buffer);
    glBindVertexArray(s.bead_array);
    glBindBuffer(GL_ARRAY_BUFFER, s.bead_buffer);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    glEnable(GL_PROGRAM_POINT_SIZE);
    return s;
}

// Texture i stays bound to unit i.
static void resize(host_renderer *s, int width, int height)
{
    static const GLint formats[STAGE_TEXTURES] = {GL_RGBA16F, GL_RGBA8, GL_RGBA16F, GL_RGBA32F,
                                                  GL_DEPTH_COMPONENT32F};
    s->width = width;
    s->height = height;
    for (GLenum i = 0; i < STAGE_TEXTURES; i++) {
        const bool depth = i == STAGE_DEPTH;
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, s->textures[i]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, formats[i], width, height, 0,
                     depth ? GL_DEPTH_COMPONENT : GL_RGBA, GL_FLOAT, NULL);
    }
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, s->textures[STAGE_DEPTH], 0);
}

// Attaches the first `count` textures and draws to them. The rest are then free to be sampled.
static void draw_to(const host_renderer *s, int count)
{
    GLenum buffers[COLOR_ATTACHMENTS];
    for (int i = 0; i < COLOR_ATTACHMENTS; i++) {
        buffers[i] = GL_COLOR_ATTACHMENT0 + (GLenum)i;
        glFramebufferTexture(GL_FRAMEBUFFER, buffers[i], i < count ? s->textures[i] : 0, 0);
    }
    glDrawBuffers(count, buffers);
}

// The beads spiral up, from inside the fire to well outside it.
static void move_beads(const host_renderer *s, float seconds)
{
    vec4 beads[BEADS];
    for (int i = 0; i < BEADS; i++) {
        const float age = fmodf((float)i / BEADS + 0.05f * seconds, 1);
        const float angle = 2 * GLM_PIf * (float)(i % 3) / 3 + 9 * age + seconds;
        const float reach = 10 + 42 * age * age + 2 * sinf(7.0f * (float)i);
        glm_vec4_copy((vec4){reach * cosf(angle), reach * sinf(angle), 2 + 72 * age,
                             0.2f + 1.3f * sinf(GLM_PIf * age)},
                      beads[i]);
    }
    glBindBuffer(GL_ARRAY_BUFFER, s->bead_buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof beads, beads, GL_STREAM_DRAW);
}

static void use_lights(GLuint program, host_lights *lights)
{
    use_program(program, lights->moon_view, lights->moon_projection);
    glUniform3fv(glGetUniformLocation(program, "fire_place"), 1, lights->fire_place);
    glUniform3fv(glGetUniformLocation(program, "fire"), 1, lights->fire);
    glUniform1f(glGetUniformLocation(program, "fire_falloff"), lights->fire_falloff);
    glUniform3fv(glGetUniformLocation(program, "to_moon"), 1, lights->to_moon);
    glUniform3fv(glGetUniformLocation(program, "moon"), 1, lights->moon);
    glUniform3fv(glGetUniformLocation(program, "sky"), 1, lights->sky);
}

void host_renderer_draw(host_renderer *s, const window *w, host_lights *lights, mat4 view,
                        mat4 projection)
{
    glBindFramebuffer(GL_FRAMEBUFFER, s->framebuffer);
    if (s->width != w->width || s->height != w->height)
        resize(s, w->width, w->height);
    move_beads(s, w->seconds);

    draw_to(s, COLOR_ATTACHMENTS);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    use_program(s->floor_program, view, projection);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    use_program(s->bead_program, view, projection);
    glUniformMatrix4fv(glGetUniformLocation(s->bead_program, "view"), 1, GL_FALSE, view[0]);
    glUniform1f(glGetUniformLocation(s->bead_program, "focal_pixels"),
                projection[1][1] * (float)s->height / 2);
    glDrawArrays(GL_POINTS, 0, BEADS);

    draw_to(s, 1);
    glDisable(GL_DEPTH_TEST);
    use_lights(s->light_program, lights);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    draw_to(s, COLOR_ATTACHMENTS);
}

void host_renderer_present(const host_renderer *s)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glUseProgram(s->tone_program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}
