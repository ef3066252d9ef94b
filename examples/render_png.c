// Renders a volume file to memory and writes the picture. It needs no window and no OpenGL.
#include <opalray/io.h>

#include <cglm/cglm.h>
#include <stdio.h>

enum { SIDE = 512 };
static uint8_t pixels[SIDE * SIDE * 4];

// Looks at the whole volume from the front, with the head up.
static void aim(const opr_volume *volume, mat4 view, mat4 projection)
{
    double low[3], high[3];
    opr_volume_bounds(volume, low, high);
    vec3 box[2] = {{(float)low[0], (float)low[1], (float)low[2]},
                   {(float)high[0], (float)high[1], (float)high[2]}};
    vec3 centre;
    glm_aabb_center(box, centre);
    const float size = glm_aabb_size(box);
    glm_lookat((vec3){centre[0], centre[1] - 1.7f * size, centre[2]}, centre, GLM_ZUP, view);
    glm_perspective(glm_rad(30), 1, size, 3 * size, projection);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s VOLUME OUT.png\n", argv[0]);
        return 2;
    }
    opr_error err = {0};
    opr_volume *volume = NULL;
    opr_transfer *transfer = NULL;
    opr_renderer *renderer = NULL;
    if (opr_volume_open(argv[1], NULL, &volume, &err) ||
        opr_transfer_create_automatic(volume, 0, 0, &transfer, &err) ||
        opr_renderer_create(NULL, &renderer, &err))
        goto done;

    mat4 view, projection;
    aim(volume, view, projection);
    const opr_scene *scene =
        opr_scene(.instances = opr_instance(.volume = volume, .transfer = transfer),
                  .instance_count = 1, .view = view[0], .projection = projection[0]);
    const opr_target *target = opr_target(.width = SIDE, .height = SIDE, .pixels = pixels);
    if (opr_render(renderer, scene, target, &err) == OPR_OK)
        opr_png_write(argv[2], SIDE, SIDE, pixels, &err);

done:
    if (err.status)
        fprintf(stderr, "%s\n", err.message);
    opr_renderer_destroy(&renderer);
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);
    return err.status != OPR_OK;
}
