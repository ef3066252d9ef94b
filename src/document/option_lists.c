#include "document/option_lists.h"

#include "base/common.h"
#include "document/settings.h"

static void put(double *n, const double *values, size_t count)
{
    memcpy(n, values, count * sizeof *n);
}

static void ruler_from(const double *n, int count, void *item)
{
    (void)count;
    *(ruler *)item = (ruler){{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}}};
}

static int ruler_to(const void *item, double *n)
{
    const ruler *own = item;
    put(n, own->ends[0], 3);
    put(n + 3, own->ends[1], 3);
    return 6;
}

static void plane_from(const double *n, int count, void *item)
{
    (void)count;
    *(opr_clip_plane *)item = (opr_clip_plane){{n[0], n[1], n[2]}, n[3]};
}

static int plane_to(const void *item, double *n)
{
    const opr_clip_plane *own = item;
    put(n, own->normal, 3);
    n[3] = own->offset;
    return 4;
}

static void isosurface_from(const double *n, int count, void *item)
{
    *(isosurface *)item = (isosurface){n[0], {count > 1, n[1]}};
}

static int isosurface_to(const void *item, double *n)
{
    const isosurface *own = item;
    n[0] = own->value;
    n[1] = own->opacity.value;
    return own->opacity.is_set ? 2 : 1;
}

static void keyframe_from(const double *n, int count, void *item)
{
    *(keyframe *)item = (keyframe){
        (int)n[0], {n[1], n[2], n[3]}, {n[4], n[5], n[6]}, {count > 7, {n[7], n[8], n[9]}}};
}

static int keyframe_to(const void *item, double *n)
{
    const keyframe *own = item;
    n[0] = own->frame;
    put(n + 1, own->eye, 3);
    put(n + 4, own->target, 3);
    put(n + 7, own->up.value, 3);
    return own->up.is_set ? 10 : 7;
}

static void label_color_from(const double *n, int count, void *item)
{
    (void)count;
    *(label_color *)item = (label_color){(int64_t)n[0], {n[1], n[2], n[3]}};
}

static int label_color_to(const void *item, double *n)
{
    const label_color *own = item;
    n[0] = (double)own->label;
    put(n + 1, own->rgb, 3);
    return 4;
}

static void channel_from(const double *n, int count, void *item)
{
    (void)count;
    *(int *)item = (int)n[0];
}

static int channel_to(const void *item, double *n)
{
    const int *own = item;
    n[0] = *own;
    return 1;
}

static void channel_color_from(const double *n, int count, void *item)
{
    (void)count;
    *(channel_color *)item = (channel_color){(int)n[0], {n[1], n[2], n[3]}};
}

static int channel_color_to(const void *item, double *n)
{
    const channel_color *own = item;
    n[0] = own->channel;
    put(n + 1, own->rgb, 3);
    return 4;
}

static void channel_range_from(const double *n, int count, void *item)
{
    (void)count;
    *(channel_range *)item = (channel_range){(int)n[0], {n[1], n[2]}};
}

static int channel_range_to(const void *item, double *n)
{
    const channel_range *own = item;
    n[0] = own->channel;
    put(n + 1, own->ends, 2);
    return 3;
}

static void color_point_from(const double *n, int count, void *item)
{
    (void)count;
    *(channel_point *)item = (channel_point){(int)n[0], n[1], {n[2], n[3], n[4]}};
}

static int color_point_to(const void *item, double *n)
{
    const channel_point *own = item;
    n[0] = own->channel;
    n[1] = own->value;
    put(n + 2, own->levels, 3);
    return 5;
}

static int opacity_point_to(const void *item, double *n)
{
    return color_point_to(item, n) - 2;
}

// clang-format off
#define LAYOUT(list) \
    offsetof(list, items), sizeof(((list *)0)->items[0]), OPR_COUNT(((list *)0)->items)
// clang-format on

const list_type ruler_list_type = {LAYOUT(ruler_list), ruler_from, ruler_to};
const list_type plane_list_type = {LAYOUT(plane_list), plane_from, plane_to};
const list_type isosurface_list_type = {LAYOUT(isosurface_list), isosurface_from, isosurface_to};
const list_type keyframe_list_type = {LAYOUT(keyframe_list), keyframe_from, keyframe_to};
const list_type label_color_list_type = {LAYOUT(label_color_list), label_color_from,
                                         label_color_to};
const list_type channel_list_type = {LAYOUT(channel_list), channel_from, channel_to};
const list_type channel_color_list_type = {LAYOUT(channel_color_list), channel_color_from,
                                           channel_color_to};
const list_type channel_range_list_type = {LAYOUT(channel_range_list), channel_range_from,
                                           channel_range_to};
const list_type color_point_list_type = {LAYOUT(channel_point_list), color_point_from,
                                         color_point_to};
const list_type opacity_point_list_type = {LAYOUT(channel_point_list), color_point_from,
                                           opacity_point_to};
