// A view holds something if that reaches no farther than the view's four sides do. So all that is
// needed of the scene is how far it reaches along a few directions.
#include "document/framing.h"

#include "base/common.h"
#include "document/instances.h"
#include "document/layout.h"

enum { BOX_SIDES = 6, TURNS = 16, MOST_DIRECTIONS = BOX_SIDES + 4 * TURNS };

static const double margin = 1.08;

typedef struct extent {
    size_t count;
    double directions[MOST_DIRECTIONS][3], reach[MOST_DIRECTIONS];
} extent;

// Along each of these, the eye must lie beyond everything.
static void add_view(extent *self, const camera *eye, double aspect)
{
    const double slope = tan(eye->fov / 2) / margin;
    for (int side = 0; side < 4; side++)
        advance(eye->back, side < 2 ? eye->up : eye->right,
                (side % 2 ? 1 : -1) / (side < 2 ? slope : slope * aspect),
                self->directions[self->count++]);
}

// What a series shows changes, so all of its box counts.
static void add_instance(extent *self, opr_instance what, const document_volume *item)
{
    what.volume = volume_source_values(item->source);
    double reach[MOST_DIRECTIONS];
    const bool is_known =
        opr_volume_header(what.volume)->frames == 1 &&
        opr_instance_reach(&what, *self->directions, self->count, reach, NULL) == OPR_OK;
    const bounds box = document_volume_bounds(item);
    for (size_t n = 0; n < self->count; n++)
        self->reach[n] =
            fmax(self->reach[n], is_known ? reach[n] : bounds_reach(box, self->directions[n]));
}

static void add_mesh(extent *self, const document_mesh *item)
{
    const opr_mesh *mesh = &item->data->mesh;
    const opr_matrix pose = document_mesh_pose(item);
    const size_t count = mesh->indices ? 3 * mesh->triangle_count : mesh->vertex_count;
    for (size_t i = 0; i < count; i++) {
        double p[3];
        map_vertex(&pose, mesh->offsets + 3 * (mesh->indices ? mesh->indices[i] : i), p);
        for (size_t n = 0; n < self->count; n++) {
            const double along = dot(p, self->directions[n]);
            self->reach[n] = along > self->reach[n] ? along : self->reach[n];
        }
    }
}

static void measure(extent *self, const document *doc)
{
    for (size_t n = 0; n < self->count; n++)
        self->reach[n] = -INFINITY;
    instance_list list;
    document_list_instances(doc, &list);
    for (size_t i = 0; i < list.count; i++)
        add_instance(self, list.instances[i], list.items[i]);
    for (int i = 0; i < doc->mesh_count; i++)
        if (document_mesh_is_visible(&doc->meshes[i]))
            add_mesh(self, &doc->meshes[i]);
}

// A slice in the 3D view spans the volumes' box, which is what camera_init() frames.
opr_status document_fit_camera(const document *self, const camera_settings *given, double aspect,
                               camera *out, opr_error *err)
{
    OPR_TRY(
        camera_init(out, given, document_bounds(self), document_orientation(self), aspect, err));
    if (given->eye.is_set || self->settings.slices.plane > LAYOUT_3D)
        return OPR_OK;
    extent all = {.count = BOX_SIDES};
    for (int side = 0; side < BOX_SIDES; side++)
        all.directions[side][side % 3] = side < 3 ? 1 : -1;
    camera turned = *out;
    for (int turn = 0; turn < (self->settings.movie.turntable ? TURNS : 1); turn++) {
        add_view(&all, &turned, aspect);
        camera_spin(&turned, 2 * M_PI / TURNS);
    }
    measure(&all, self);
    double size[3];
    advance(all.reach, all.reach + 3, 1, size);
    if (!isnormal(length_of(size))) // nothing shows, or only a point
        return OPR_OK;
    for (int axis = 0; axis < 3 && !given->target.is_set; axis++)
        out->target[axis] = all.reach[axis] - size[axis] / 2;
    out->distance = length_of(size) / 2;
    for (size_t n = BOX_SIDES; n < all.count; n++)
        out->distance = fmax(out->distance, all.reach[n] - dot(out->target, all.directions[n]));
    return OPR_OK;
}

opr_status document_camera(const document *self, camera *out, opr_error *err)
{
    int width = 0, height = 0;
    settings_size(&self->settings, &width, &height);
    return document_fit_camera(self, &self->settings.camera,
                               layout_aspect(self->settings.slices.layout, width, height), out,
                               err);
}

opr_status document_load_camera(document *self, camera *out, opr_error *err)
{
    if (!self->volume_count && !self->mesh_count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the document is empty; add a volume or a mesh");
    OPR_TRY(document_load(self, err));
    return document_camera(self, out, err);
}
