// A deferred host with a live volume. host_renderer.c is the host's own renderer and knows nothing
// of Opalray; flame.c is its simulation, which stays on the GPU when the volume is drawn there.
#include "flame.h"
#include "host_renderer.h"

#include <opalray/gl.h>

#include <stdio.h>

static void print_note(void *stream, const char *message)
{
    fprintf(stream, "note: %s\n", message);
}

// The volume borrows the simulation's field, and stands on the middle of the floor.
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

static opr_transfer *create_transfer(void)
{
    const opr_opacity_point opacity[] = {{0.06, 0}, {0.2, 0.04}, {0.5, 0.1}, {1, 0.35}};
    const opr_color_point color[] = {{0.06, {0.35, 0.03, 0.1}},
                                     {0.2, {0.95, 0.2, 0.04}},
                                     {0.4, {1, 0.68, 0.12}},
                                     {0.75, {1, 1, 0.85}}};
    const opr_transfer_params *params = opr_transfer_params(.opacity = opacity, .opacity_count = 4,
                                                            .color = color, .color_count = 4);
    opr_transfer *transfer = NULL;
    opr_error err;
    check(opr_transfer_create(params, &transfer, &err), &err);
    return transfer;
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
    opr_transfer *transfer = create_transfer();
    printf("Drawing on %s (%s), with the field in %s memory\n", opr_backend_name(renderer->backend),
           renderer->device, fire.on_device ? "device" : "host");

    while (window_next_frame(&w)) {
        check(flame_advance(&fire, &err), &err);
        check(opr_volume_update(volume, fire.heat, &err), &err);

        mat4 view, projection;
        window_camera(&w, 185, 34, view, projection);
        host_renderer_draw(&host, &w, view, projection);

        // The G-buffer is still bound. Opalray reads its depth and blends into its first draw
        // buffer, which holds the lit picture; the other attachments keep their contents.
        const opr_scene *scene =
            opr_scene(.instances = opr_instance(.volume = volume, .transfer = transfer),
                      .instance_count = 1, .view = view[0], .projection = projection[0]);
        check(opr_gl_draw(gl, scene, NULL, &err), &err);

        host_renderer_present(&host);
    }

    opr_gl_destroy(&gl);
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);
    flame_destroy(&fire);
    window_close(&w);
    return 0;
}
