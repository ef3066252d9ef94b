// Calls into all three libraries, and checks one ray against the Beer-Lambert law.
#include <opalray/gl.h>
#include <opalray/io.h>

#include <stdio.h>
#include <string.h>

int main(void)
{
    // A cube of 4 mm whose every millimetre lets 0.8 through, seen along z.
    static const uint8_t voxels[4 * 4 * 4];
    const float expected = 1 - 0.8f * 0.8f * 0.8f * 0.8f;
    const opr_opacity_point opacity = {0, 0.2};
    const float view[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1.5f, -1.5f, 0, 1};
    const float projection[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -0.1f, 0, 0, 0, 0, 1};

    opr_error err = {0};
    opr_volume *volume = NULL;
    opr_transfer *transfer = NULL;
    opr_renderer *renderer = NULL;
    float pixel[4] = {0};
    if (opr_volume_create(opr_volume_params(.size = {4, 4, 4}, .type = OPR_U8, .voxels = voxels),
                          &volume, &err) ||
        opr_transfer_create(opr_transfer_params(.opacity = &opacity, .opacity_count = 1), &transfer,
                            &err) ||
        opr_renderer_create(NULL, &renderer, &err) ||
        opr_render(
            renderer,
            opr_scene(.instances = opr_instance(.volume = volume, .transfer = transfer),
                      .instance_count = 1, .view = view, .projection = projection),
            opr_target(.width = 1, .height = 1, .pixel_format = OPR_PIXEL_RGBA32F, .pixels = pixel),
            &err))
        fprintf(stderr, "%s\n", err.message);
    opr_renderer_destroy(&renderer);
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);

    printf("Opalray %s: opacity %g, expected %g\n", opr_version(), pixel[3], expected);
    const bool right = pixel[3] > expected - 0.005f && pixel[3] < expected + 0.005f &&
                       strcmp(opr_version(), OPR_VERSION) == 0 && opr_format_at(0) &&
                       opr_depth_mode_name(OPR_DEPTH_MODE_AUTO);
    return right ? 0 : 1;
}
