#include "support/picture.h"

#include <string.h>

opr_renderer *renderer;

int open_renderer(void **state)
{
    return opr_renderer_create(opr_renderer_params(.backend = backend), &renderer, &err) != OPR_OK;
}

int close_renderer(void **state)
{
    opr_renderer_destroy(&renderer);
    return 0;
}

picture render_with(opr_renderer *chosen, setup *s, const depth_map *depth)
{
    picture result;
    memset(&result, 0xff, sizeof result); // NaN, so that a pixel left unwritten fails
    assert_ok(opr_render(chosen, scene_of(s),
                         opr_target(.width = SIDE, .height = SIDE, .pixels = &result,
                                    .pixel_format = OPR_PIXEL_RGBA32F, .depth = depth),
                         &err));
    return result;
}

picture render(setup *s, const depth_map *depth)
{
    return render_with(renderer, s, depth);
}

picture render_together(setup *s, const opr_instance *others, size_t count,
                        const opr_target *extras)
{
    opr_scene scene = *scene_of(s);
    opr_instance all[OPR_MAX_INSTANCES] = {s->instance};
    for (size_t i = 0; i < count; i++)
        all[scene.instance_count++] = others[i];
    scene.instances = all;
    picture result;
    memset(&result, 0xff, sizeof result);
    opr_target target = extras ? *extras : *opr_target();
    target.width = target.height = SIDE;
    target.pixels = &result;
    target.pixel_format = OPR_PIXEL_RGBA32F;
    assert_ok(opr_render(renderer, &scene, &target, &err));
    return result;
}

uint64_t samples_taken(setup *s, const depth_map *depth)
{
    s->scene.count_samples = true;
    render(s, depth);
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(renderer, true, &stats, &err));
    return stats.samples;
}

depth_map wall(const setup *s, const double normal[3], double offset)
{
    depth_map map;
    FOR_PIXELS (x, y) {
        const ray r = ray_of(s, x, y, SIDE, SIDE);
        map.at[y][x] = depth_at(s, r, distance_to_plane(r, normal, offset));
    }
    return map;
}

double largest_difference(const picture *a, const picture *b)
{
    double largest = 0;
    FOR_PIXELS (x, y)
        for (int c = 0; c < 4; c++) {
            const double difference = fabsf(a->at[y][x][c] - b->at[y][x][c]);
            if (isnan(difference))
                return NAN;
            largest = fmax(largest, difference);
        }
    return largest;
}

int pixels_differing(const picture *a, const picture *b, double by_more_than)
{
    int count = 0;
    FOR_PIXELS (x, y) {
        bool is_near = true;
        for (int c = 0; c < 4; c++)
            is_near &= fabsf(a->at[y][x][c] - b->at[y][x][c]) <= by_more_than;
        count += !is_near;
    }
    return count;
}

double mean_difference(const picture *a, const picture *b)
{
    double sum = 0;
    FOR_PIXELS (x, y)
        for (int c = 0; c < 4; c++)
            sum += fabsf(a->at[y][x][c] - b->at[y][x][c]);
    return sum / (SIDE * SIDE * 4);
}

double mean_alpha(const picture *p)
{
    double sum = 0;
    FOR_PIXELS (x, y)
        sum += p->at[y][x][3];
    return sum / (SIDE * SIDE);
}
