// A deferred HDR host with a live volume that moves. host_renderer.c is the host's own renderer and
// knows nothing of Opalray; flame.c is its simulation, which stays on the GPU when the volume is
// drawn there.
#include "flame.h"
#include "host_renderer.h"

#include <opalray/gl.h>

#include <stdio.h>

static void print_note(void *stream, const char *message)
{
    fprintf(stream, "note: %s\n", message);
}

// The volume borrows the simulation's field, and stands on the origin of its own space.
static opr_volume *create_volume(const flame *fire)
{
    const double first = -(FLAME_WIDTH - 1) / 2.0;
    const opr_volume_params *params =
        opr_volume_params(.size = {FLAME_WIDTH, FLAME_WIDTH, FLAME_HEIGHT}, .type = OPR_F32,
                          .voxels = fire->heat, .borrow = true,
                          .memory = fire->on_device ? OPR_MEMORY_DEVICE : OPR_MEMORY_HOST,
                          .index_to_lps = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, first, first, 0, 1});
    opr_volume *volume = NULL;
    opr_error err;
    check(opr_volume_create(params, &volume, &err), &err);
    return volume;
}

static opr_transfer *create_glow(void)
{
    const opr_opacity_point opacity[] = {{0.14, 0}, {0.25, 0.03}, {0.5, 0.1}, {1, 0.35}};
    const opr_color_point color[] = {{0.14, {0.35, 0.04, 0.02}},
                                     {0.25, {0.7, 0.17, 0.03}},
                                     {0.45, {0.95, 0.42, 0.1}},
                                     {0.8, {1, 0.8, 0.45}}};
    const opr_transfer_params *params = opr_transfer_params(.opacity = opacity, .opacity_count = 4,
                                                            .color = color, .color_count = 4);
    opr_transfer *transfer = NULL;
    opr_error err;
    check(opr_transfer_create(params, &transfer, &err), &err);
    return transfer;
}

// Where the air has cooled, it holds smoke, which the host's lights shine on.
static opr_transfer *create_smoke(void)
{
    const opr_opacity_point opacity[] = {{0.02, 0}, {0.07, 0.04}, {0.16, 0}};
    const opr_transfer_params *params =
        opr_transfer_params(.opacity = opacity, .opacity_count = 3,
                            .color = &(opr_color_point){0, {0.45, 0.45, 0.45}}, .color_count = 1,
                            .lighting = OPR_LIGHTING_PHONG, .material = {1, 1, 0, 1});
    opr_transfer *transfer = NULL;
    opr_error err;
    check(opr_transfer_create(params, &transfer, &err), &err);
    return transfer;
}

// The fire is carried in a circle, and leans back as it goes. Its light goes with it.
static host_lights carry_fire(float seconds, mat4 model)
{
    glm_rotate_make(model, 0.9f * seconds, GLM_ZUP);
    glm_translate(model, (vec3){14, 0, 0});
    glm_rotate_x(model, 0.2f, model);
    host_lights lights = {.fire = {3.5f, 1.1f, 0.25f},
                          .fire_falloff = 30,
                          .to_moon = {-0.64f, 0.48f, 0.6f},
                          .moon = {0.4f, 0.5f, 0.75f},
                          .sky = {0.02f, 0.03f, 0.05f}};
    glm_mat4_mulv3(model, (vec3){0, 0, 22}, 1, lights.fire_place);
    glm_lookat(lights.to_moon, GLM_VEC3_ZERO, GLM_ZUP, lights.moon_view);
    glm_ortho(-70, 70, -50, 120, -200, 200, lights.moon_projection);
    return lights;
}

#define THREE(v)                                                                                   \
    {                                                                                              \
        (v)[0], (v)[1], (v)[2]                                                                     \
    }

int main(int argc, char **argv)
{
    window w = window_open("Opalray: a deferred host", 0, argc, argv);
    host_renderer host = host_renderer_create();

    opr_error err;
    opr_gl *gl = NULL;
    check(opr_gl_create(opr_renderer_params(.log = {print_note, stderr}), &gl, &err), &err);
    const opr_renderer_info *renderer = opr_renderer_describe(opr_gl_renderer(gl));

    flame fire;
    check(flame_create(&fire, renderer->cuda_device, &err), &err);
    opr_volume *volume = create_volume(&fire);
    opr_transfer *glow = create_glow(), *smoke = create_smoke();
    printf("Drawing on %s (%s), with the field in %s memory\n", opr_backend_name(renderer->backend),
           renderer->device, fire.on_device ? "device" : "host");

    while (window_next_frame(&w)) {
        check(flame_advance(&fire, &err), &err);
        check(opr_volume_update(volume, fire.heat, &err), &err);

        // Two instances share the voxels, and neither is uploaded again for moving.
        mat4 model, view, projection;
        host_lights lights = carry_fire(w.seconds, model);
        const opr_instance instances[] = {
            *opr_instance(.volume = volume, .transfer = glow, .model = model[0], .emission = 6),
            *opr_instance(.volume = volume, .transfer = smoke, .model = model[0])};
        const opr_light lamps[] = {
            {OPR_LIGHT_DIRECTIONAL, THREE(lights.to_moon), THREE(lights.moon), 0},
            {OPR_LIGHT_POINT, THREE(lights.fire_place), THREE(lights.fire), lights.fire_falloff}};
        opr_scene *scene = opr_scene(.instances = instances, .instance_count = 2, .lights = lamps,
                                     .light_count = 2, .ambient_rgb = THREE(lights.sky));

        // The floor lies behind all of the volume, so its shadow needs no depth to stop at.
        scene->view = lights.moon_view[0];
        scene->projection = lights.moon_projection[0];
        check(
            opr_gl_transmittance(gl, scene, opr_gl_textures(.color = host.moon_shadow), NULL, &err),
            &err);

        window_camera(&w, 185, 34, view, projection);
        host_renderer_draw(&host, &w, &lights, view, projection);

        // The G-buffer is still bound. Opalray reads its depth and blends into its first draw
        // buffer, which holds floats and so gets linear light; the others keep their contents.
        scene->view = view[0];
        scene->projection = projection[0];
        check(opr_gl_draw(gl, scene, NULL, &err), &err);

        host_renderer_present(&host);
    }

    opr_gl_destroy(&gl);
    opr_transfer_destroy(&glow);
    opr_transfer_destroy(&smoke);
    opr_volume_destroy(&volume);
    flame_destroy(&fire);
    window_close(&w);
    return 0;
}
