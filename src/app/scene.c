#include "app/scene.h"

#include "app/demo.h"
#include "app/paths.h"
#include "app/placement.h"
#include "app/report.h"
#include "base/common.h"

#include <math.h>
#include <stdlib.h>

// A mesh need only meet one of the volumes.
static void check_placement(scene *self, const scene_mesh *item)
{
    char hint[sizeof self->hint];
    const mesh_settings *o = &item->options;
    const bool was_placed = dot(o->move, o->move) + dot(o->turn, o->turn) > 0;
    if (!self->volume_count || was_placed || (self->is_demo && item == self->meshes))
        return;
    for (int i = self->volume_count - 1; i >= 0; i--)
        if (!explain_placement(item, self->volumes[i].volume, hint, sizeof hint))
            return;
    opr_note(&self->heard.log, "%s", (char *)memcpy(self->hint, hint, sizeof hint));
}

static void remove_meshes(scene *self)
{
    while (self->mesh_count)
        scene_mesh_release(&self->meshes[--self->mesh_count]);
    self->mesh_revision++;
}

static void name_scene(scene *self)
{
    *self->name = '\0';
    for (int i = 0; i < self->volume_count; i++) {
        const size_t used = strlen(self->name);
        snprintf(self->name + used, sizeof self->name - used, "%s%.*s", used ? ", " : "",
                 (int)sizeof self->name - 3, self->volumes[i].name);
    }
}

void scene_remove_volume(scene *self, int index)
{
    scene_volume_release(&self->volumes[index]);
    memmove(self->volumes + index, self->volumes + index + 1,
            (size_t)(--self->volume_count - index) * sizeof *self->volumes);
    self->solo = 0;
    name_scene(self);
}

static void remove_volumes(scene *self)
{
    while (self->volume_count)
        scene_remove_volume(self, self->volume_count - 1);
}

int scene_find_channel(const scene *self, int *place)
{
    int index = 0;
    for (; index + 1 < self->volume_count && *place >= self->volumes[index].channel_count; index++)
        *place -= self->volumes[index].channel_count;
    return index;
}

int scene_channel_count(const scene *self)
{
    int count = 0;
    for (int i = 0; i < self->volume_count; i++)
        count += self->volumes[i].channel_count;
    return count;
}

int scene_frame_count(const scene *self)
{
    int most = 1;
    for (int i = 0; i < self->volume_count; i++) {
        const int frames = opr_volume_header(self->volumes[i].volume)->frames;
        most = frames > most ? frames : most;
    }
    return most;
}

int scene_frame(const scene *self)
{
    int latest = 0;
    for (int i = 0; i < self->volume_count; i++)
        latest = self->volumes[i].options.frame > latest ? self->volumes[i].options.frame : latest;
    return latest;
}

opr_status scene_set_frame(scene *self, int frame, opr_error *err)
{
    for (int i = 0; i < self->volume_count; i++)
        OPR_TRY(scene_volume_set_frame(&self->volumes[i], frame, err));
    return OPR_OK;
}

opr_status scene_prefetch(const scene *self, int frame, opr_error *err)
{
    for (int i = 0; i < self->volume_count; i++)
        OPR_TRY(scene_volume_prefetch(&self->volumes[i], frame, err));
    return OPR_OK;
}

// Takes over the item on success.
static opr_status adopt_volume(scene *self, scene_volume *item, const char *name, opr_error *err)
{
    if (scene_channel_count(self) + item->channel_count > OPR_MAX_INSTANCES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s: at most %d volumes and channels can be shown together; name fewer, or "
                        "choose with --channel",
                        name, OPR_MAX_INSTANCES);
    self->volumes[self->volume_count++] = *item;
    *item = (scene_volume){0};
    name_scene(self);
    self->solo = 0;
    *self->hint = '\0';
    for (int i = 0; i < self->mesh_count; i++)
        check_placement(self, &self->meshes[i]);
    return OPR_OK;
}

opr_status scene_add_volume(scene *self, opr_volume *volume, const char *name,
                            const volume_settings *options, opr_error *err)
{
    scene_volume item;
    opr_status status = scene_volume_load(&item, volume, name, options, self->heard, err);
    if (status == OPR_OK)
        status = adopt_volume(self, &item, name, err);
    scene_volume_release(&item);
    return status;
}

static opr_status check_room(const scene *self, const char *path, opr_error *err)
{
    if (self->mesh_count == MAX_MESHES)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: the scene has %d meshes already; merge some",
                        path, MAX_MESHES);
    return OPR_OK;
}

static void adopt_mesh(scene *self, const scene_mesh *item)
{
    self->meshes[self->mesh_count++] = *item;
    self->mesh_revision++;
    check_placement(self, &self->meshes[self->mesh_count - 1]);
}

opr_status scene_add_mesh(scene *self, const mesh_settings *options, opr_error *err)
{
    scene_mesh item;
    OPR_TRY(check_room(self, options->path, err));
    OPR_TRY(scene_mesh_load(&item, options, self->heard, err));
    adopt_mesh(self, &item);
    return OPR_OK;
}

static int find_mesh(const scene *self, const mesh_settings *options, const bool *taken)
{
    for (int i = 0; i < self->mesh_count; i++)
        if (!taken[i] && scene_mesh_is_read_as(&self->meshes[i], options))
            return i;
    return -1;
}

opr_status scene_set_meshes(scene *self, const mesh_settings *list, int count, opr_error *err)
{
    scene_mesh made[MAX_MESHES];
    int sources[MAX_MESHES];
    bool taken[MAX_MESHES] = {false}, is_same = count == self->mesh_count;
    for (int i = 0; i < count; i++) {
        sources[i] = find_mesh(self, &list[i], taken);
        is_same &= sources[i] == i;
        if (sources[i] >= 0) {
            taken[sources[i]] = true;
            made[i] = self->meshes[sources[i]];
            made[i].options = list[i];
        } else if (scene_mesh_load(&made[i], &list[i], self->heard, err) != OPR_OK) {
            while (i-- > 0)
                if (sources[i] < 0)
                    scene_mesh_release(&made[i]);
            return err->status;
        }
    }
    for (int i = 0; i < self->mesh_count; i++)
        if (!taken[i])
            scene_mesh_release(&self->meshes[i]);
    memcpy(self->meshes, made, (size_t)count * sizeof *made);
    self->mesh_count = count;
    self->mesh_revision += !is_same;
    *self->hint = '\0';
    return OPR_OK;
}

static opr_status open_volume_file(scene *self, const volume_settings *file, opr_error *err)
{
    opr_volume *volume = NULL;
    OPR_TRY(open_volume(file, self->heard, &volume, err));
    return scene_add_volume(self, volume, file->path, file, err);
}

static opr_status read_part(const scene *self, const volume_settings *file, opr_file_kind kind,
                            scene *part, opr_error *err)
{
    if (kind == OPR_FILE_VOLUME)
        return open_volume_file(part, file, err);
    if (kind == OPR_FILE_TRANSFER) {
        if (!self->volume_count)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "a transfer function needs a volume; open one first");
        part->new_looks_path = file->path;
        return scene_volume_read_looks(&self->volumes[self->volume_count - 1], file->path,
                                       &part->new_looks, err);
    }
    mesh_settings mesh = default_mesh_settings;
    mesh.path = file->path;
    OPR_TRY(check_room(self, file->path, err));
    OPR_TRY(scene_mesh_load(part->meshes, &mesh, part->heard, err));
    part->mesh_count = 1;
    return OPR_OK;
}

opr_status scene_read_part(const scene *self, const char *path, listener heard, scene *part,
                           opr_error *err)
{
    *part = (scene){.heard = heard};
    volume_settings file = default_volume_settings;
    file.path = kept_text(path);
    if (!file.path)
        return opr_fail_memory(err, strlen(path), "a file's name");
    opr_file_kind kind = OPR_FILE_VOLUME;
    OPR_TRY(identify_file(&file, &kind, err));
    return read_part(self, &file, kind, part, err) == OPR_OK ? OPR_OK : blame_file(path, err);
}

opr_status scene_merge(scene *self, scene *part, bool replace, opr_error *err)
{
    if (part->new_looks.of[0])
        return scene_volume_take_looks(&self->volumes[self->volume_count - 1], &part->new_looks,
                                       part->new_looks_path, err);
    if (part->mesh_count) {
        adopt_mesh(self, part->meshes);
        part->mesh_count = 0;
        return OPR_OK;
    }
    if (replace) {
        remove_meshes(self);
        remove_volumes(self);
        self->cuts = default_volume_settings.cuts;
    }
    self->is_demo = false;
    return adopt_volume(self, part->volumes, part->name, err);
}

opr_status scene_load(scene *self, const settings *given, listener heard, opr_error *err)
{
    *self = (scene){.heard = heard, .cuts = given->cuts};
    const filter_settings *filter = &given->filter;
    if (filter->kind == OPR_FILTER_KERNEL)
        OPR_TRY(opr_filter_load(filter->file, &self->filter, err));
    else if (filter->kind)
        OPR_TRY(opr_filter_create(opr_filter_params(.kind = filter->kind, .sigma = filter->sigma),
                                  &self->filter, err));
    if (!given->file_count && !given->mesh_count)
        return demo_load(self, given, err);
    for (int i = 0; i < given->file_count; i++)
        OPR_TRY(open_volume_file(self, &given->files[i], err));
    self->solo = given->solo;
    if (self->solo > scene_channel_count(self))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "--solo is %d, but the scene has %d volumes and channels", self->solo,
                        scene_channel_count(self));
    for (int i = 0; i < given->mesh_count; i++)
        OPR_TRY(scene_add_mesh(self, &given->meshes[i], err));
    return OPR_OK;
}

void scene_release(scene *self)
{
    remove_meshes(self);
    opr_filter_destroy(&self->filter);
    channel_looks_release(&self->new_looks);
    remove_volumes(self);
}

// Returns whether there is a box at all. Two that do not meet leave an empty one.
static bool intersect_crops(const double *a, const double *b, opr_box *out)
{
    if (isnan(a[0]) && isnan(b[0]))
        return false;
    a = isnan(a[0]) ? b : a;
    b = isnan(b[0]) ? a : b;
    for (int axis = 0; axis < 3; axis++) {
        out->low_mm[axis] = fmax(a[axis], b[axis]);
        out->high_mm[axis] = fmax(fmin(a[3 + axis], b[3 + axis]), out->low_mm[axis]);
    }
    return true;
}

static size_t add_planes(const number_rows *from, opr_clip_plane *to, size_t count)
{
    for (int i = 0; i < from->count && count < OPR_MAX_CLIP_PLANES; i++) {
        const double *row = from->rows[i];
        to[count++] = (opr_clip_plane){{row[0], row[1], row[2]}, row[3]};
    }
    return count;
}

void scene_list_instances(const scene *self, scene_instances *out)
{
    int number = 0;
    out->count = 0;
    for (int v = 0; v < self->volume_count; v++) {
        const scene_volume *item = &self->volumes[v];
        const cut_settings *cuts = &item->options.cuts;
        const bool cropped = intersect_crops(cuts->crop, self->cuts.crop, &out->crops[v]);
        const size_t planes = add_planes(&self->cuts.planes, out->planes[v],
                                         add_planes(&cuts->planes, out->planes[v], 0));
        for (int c = 0; c < item->channel_count; c++)
            if (++number == self->solo ||
                (!self->solo && !channel_row(&item->options.channels.hidden, item->channels[c])))
                out->instances[out->count++] =
                    *opr_instance(.volume = item->volume, .transfer = item->transfers.of[c],
                                  .channel = item->channels[c], .frame = item->options.frame,
                                  .crop = cropped ? &out->crops[v] : NULL,
                                  .clip_planes = out->planes[v], .clip_plane_count = planes,
                                  .labels = item->labels.volume ? &item->labels.map : NULL);
    }
}

bounds scene_volume_bounds(const scene *self)
{
    bounds box = empty_bounds;
    for (int i = 0; i < self->volume_count; i++) {
        bounds one;
        opr_volume_bounds(self->volumes[i].volume, one.low, one.high);
        bounds_include(&box, one.low);
        bounds_include(&box, one.high);
    }
    return box;
}

bounds scene_bounds(const scene *self)
{
    bounds box = scene_volume_bounds(self);
    for (int i = 0; i < self->mesh_count; i++) {
        const bounds one = scene_mesh_bounds(&self->meshes[i]);
        bounds_include(&box, one.low);
        bounds_include(&box, one.high);
    }
    return box;
}
