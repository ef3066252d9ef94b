#include "session/slice_picture.h"

#include "base/common.h"
#include "document/channel_style.h"
#include "document/instances.h"

enum { LEVELS = 256, RUN = 256 };

typedef struct shading {
    double span[2];
    bool logarithmic;
    uint8_t colors[LEVELS][3];
} shading;

// A colour map keeps its colours. A ramp of one colour, or a volume without a ramp, goes from black
// to that colour or to white.
static void choose_shading(const opr_transfer *ramp, const double greys[2], shading *out)
{
    const opr_transfer_params *property = ramp ? opr_transfer_describe(ramp) : NULL;
    *out =
        (shading){.span = {greys[0], greys[1]}, .logarithmic = property && property->logarithmic};
    if (property)
        transfer_span(property, out->span);
    for (int level = 0; level < LEVELS; level++) {
        const double share = level / (LEVELS - 1.0);
        double rgba[4] = {1, 1, 1, 1};
        if (property)
            opr_transfer_evaluate(ramp, span_value(out->span, out->logarithmic, share), rgba);
        for (int c = 0; c < 3; c++)
            out->colors[level][c] = (uint8_t)lround(
                255 * rgba[c] * (property && property->color_count > 1 ? 1 : share));
    }
}

// Channels add up as light on a screen does.
static opr_status add_channel(const camera *eye, const opr_instance *what, const shading *shade,
                              const picture *out, opr_error *err)
{
    const double pixel_mm = eye->ortho_height / out->height;
    const opr_matrix from_world = instance_from_world(what);
    const int total = out->width * out->height;
    for (int first = 0; first < total; first += RUN) {
        const int count = total - first < RUN ? total - first : RUN;
        double points[RUN][3], values[RUN];
        for (int i = 0; i < count; i++) {
            const int x = (first + i) % out->width, y = (first + i) / out->width;
            double p[3];
            advance(eye->target, eye->right, (x + 0.5 - out->width / 2.0) * pixel_mm, p);
            advance(p, eye->up, (y + 0.5 - out->height / 2.0) * pixel_mm, p);
            opr_matrix_map_point(&from_world, p, points[i]);
        }
        const bool nearest =
            opr_transfer_describe(what->transfer)->sampling == OPR_SAMPLING_NEAREST;
        OPR_TRY(opr_volume_sample(what->volume, what->channel, what->frame,
                                  nearest ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR, *points,
                                  (size_t)count, values, err));
        for (int i = 0; i < count; i++) {
            if (!isfinite(values[i]))
                continue;
            const double share =
                clamp(span_share(shade->span, shade->logarithmic, values[i]), 0, 1);
            const uint8_t *color = shade->colors[(int)(share * (LEVELS - 1) + 0.5)];
            uint8_t *pixel = out->pixels + 4 * (first + i);
            for (int c = 0; c < 3; c++)
                pixel[c] = (uint8_t)(pixel[c] + color[c] - pixel[c] * color[c] / 255);
        }
    }
    return OPR_OK;
}

static opr_status add_instance(const slice_request *request, opr_instance what, const picture *out,
                               opr_error *err)
{
    int index = 0;
    while (request->doc->volumes[index].volume != what.volume)
        index++;
    const bool is_rgb = what.channel == OPR_CHANNEL_RGB;
    const bool has_ramp = !is_rgb && document_volume_has_ramp(&request->doc->volumes[index]);
    for (int part = 0; part < (is_rgb ? 3 : 1); part++) {
        shading shade;
        choose_shading(has_ramp ? what.transfer : NULL, request->greys[index], &shade);
        if (!has_ramp && opr_volume_describe(what.volume)->low_is_bright)
            memcpy(shade.span, (double[]){shade.span[1], shade.span[0]}, sizeof shade.span);
        what.channel = is_rgb ? part : what.channel;
        for (int level = 0; level < LEVELS && is_rgb; level++)
            shade.colors[level][(part + 1) % 3] = shade.colors[level][(part + 2) % 3] = 0;
        OPR_TRY(add_channel(request->eye, &what, &shade, out, err));
    }
    return OPR_OK;
}

// Takes a mesh's vertices to the picture's pixels, and to pixels in front of its plane.
static opr_matrix pose_on_slice(const camera *eye, const document_mesh *item, const picture *out)
{
    const double *const axes[3] = {eye->right, eye->up, eye->back};
    const double per_mm = out->height / eye->ortho_height;
    const double middle[3] = {out->width / 2.0, out->height / 2.0, 0};
    opr_matrix world = document_mesh_pose(item), made = OPR_IDENTITY;
    advance(world.m + 12, eye->target, -1, world.m + 12);
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++)
            made.m[4 * axis + i] = dot(axes[i], world.m + 4 * axis) * per_mm;
        made.m[12 + i] = dot(axes[i], world.m + 12) * per_mm + middle[i];
    }
    return made;
}

static void add_outline(const slice_request *request, int index, const picture *out)
{
    const document_mesh *item = &request->doc->meshes[index];
    const opr_mesh *mesh = &item->data->mesh;
    const opr_matrix to_slice = pose_on_slice(request->eye, item, out);
    double color[4] = {0, 0, 0, 1}, p[3][3], ends[2][2];
    document_mesh_color(item, index, color);
    for (size_t i = 0; i < mesh->vertex_count && !mesh->triangle_count; i++) {
        map_vertex(&to_slice, mesh->offsets + 3 * i, *p);
        if (fabs(p[0][2]) < request->line_pixels)
            draw_line(out, *p, *p, 2 * request->line_pixels, color);
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        int found = 0;
        for (size_t i = 0; i < 3; i++)
            map_vertex(&to_slice, mesh->offsets + 3 * (size_t)mesh->indices[3 * t + i], p[i]);
        for (int i = 0; i < 3; i++) {
            const double *a = p[i], *b = p[(i + 1) % 3];
            if ((a[2] > 0) == (b[2] > 0))
                continue;
            for (int c = 0; c < 2; c++)
                ends[found][c] = a[c] + (b[c] - a[c]) * a[2] / (a[2] - b[2]);
            found++;
        }
        if (found == 2)
            draw_line(out, ends[0], ends[1], request->line_pixels, color);
    }
}

opr_status slice_picture(const slice_request *request, const picture *out, opr_error *err)
{
    for (int i = 0; i < out->width * out->height; i++)
        memcpy(out->pixels + 4 * i, (uint8_t[]){0, 0, 0, 255}, 4);
    instance_list list;
    document_list_instances(request->doc, &list);
    for (size_t i = 0; i < list.count; i++)
        OPR_TRY(add_instance(request, list.instances[i], out, err));
    for (int i = 0; i < request->doc->mesh_count; i++)
        if (document_mesh_is_visible(&request->doc->meshes[i]))
            add_outline(request, i, out);
    return OPR_OK;
}
