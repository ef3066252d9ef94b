#include "document/option_lists.h"

#include "base/common.h"
#include "document/outline.h"

static void put(double *n, const double *values, size_t count)
{
    memcpy(n, values, count * sizeof *n);
}

static void mark_from(const double *n, int count, void *item)
{
    mark *made = item;
    *made = (mark){.radius = count % 3 ? n[count - 1] : 0};
    for (int i = 0; i < count / 3; i++)
        put(made->points[i], n + 3 * i, 3);
}

static int put_points(const mark *own, int count, double *n)
{
    for (int i = 0; i < count; i++)
        put(n + 3 * i, own->points[i], 3);
    return 3 * count;
}

static int point_to(const void *item, double *n)
{
    return put_points(item, 1, n);
}

static int ruler_to(const void *item, double *n)
{
    return put_points(item, 2, n);
}

static int angle_to(const void *item, double *n)
{
    return put_points(item, 3, n);
}

static int sphere_to(const void *item, double *n)
{
    n[3] = ((const mark *)item)->radius;
    return point_to(item, n) + 1;
}

static void outline_from(const double *n, int count, void *item)
{
    put(((outline *)item)->eye, n, (size_t)count);
}

static int outline_to(const void *item, double *n)
{
    put(n, ((const outline *)item)->eye, 4);
    return 4;
}

static const char *bad_outline(const char *text)
{
    double points[MAX_OUTLINE_POINTS][3];
    return text && outline_parse(text, points) ? NULL
                                               : "the eye must be followed by 3 to 80 points, as "
                                                 "X,Y,Z with spaces between them";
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
    offsetof(list, items), sizeof(((list *)0)->items[0]), .capacity = OPR_COUNT(((list *)0)->items)
#define MARKS(to) {LAYOUT(mark_list), mark_from, to, offsetof(mark, name), NULL}
// clang-format on

const list_type ruler_list_type = MARKS(ruler_to);
const list_type angle_list_type = MARKS(angle_to);
const list_type point_list_type = MARKS(point_to);
const list_type sphere_list_type = MARKS(sphere_to);
const list_type outline_list_type = {LAYOUT(outline_list), outline_from, outline_to,
                                     offsetof(outline, points), bad_outline};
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
