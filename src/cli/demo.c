#include "cli/demo.h"

#include "base/common.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern const char demo_mesh[];
extern const size_t demo_mesh_size;

enum { PHANTOM_SIDE = 144 };
static const double phantom_spacing_mm = 1.5;

// A soft-edged ellipsoid, in millimetres. Later ones paint over earlier ones.
typedef struct ellipsoid {
    double centre[3], radii[3], value;
    double folds_mm; // the height of the ripples on its surface
} ellipsoid;

// Placed like the MRI, in LPS, and mirrored in x.
static const ellipsoid anatomy[] = {
    {{0, 17, 8}, {80, 98, 88}, 150, 0},     // scalp
    {{0, 17, 8}, {76, 94, 84}, 10, 0},      // skull
    {{24, 17, 14}, {44, 80, 66}, 90, 2.5},  // grey matter
    {{24, 17, 16}, {33, 66, 52}, 120, 3},   // white matter
    {{11, 14, 16}, {6, 30, 10}, 25, 0},     // ventricles
    {{30, -62, -30}, {13, 13, 13}, 200, 0}, // eyes
};

static uint8_t phantom_at(const double p[3])
{
    const double ripple = sin(p[0] * 0.33 + 2 * sin(p[1] * 0.13)) *
                          sin(p[1] * 0.27 + 2 * sin(p[2] * 0.17)) * sin(p[2] * 0.3);
    double value = 0;
    for (const ellipsoid *e = anatomy; e < anatomy + OPR_COUNT(anatomy); e++) {
        const double x = (fabs(p[0]) - e->centre[0]) / e->radii[0];
        const double y = (p[1] - e->centre[1]) / e->radii[1];
        const double z = (p[2] - e->centre[2]) / e->radii[2];
        const double depth_mm =
            (1 - sqrt(x * x + y * y + z * z)) * e->radii[0] + e->folds_mm * ripple;
        const double t = fmin(fmax(0.5 + depth_mm / (3 * phantom_spacing_mm), 0), 1);
        value += (e->value - value) * t * t * (3 - 2 * t);
    }
    return (uint8_t)lround(value);
}

static double phantom_origin(int axis)
{
    return anatomy[0].centre[axis] - phantom_spacing_mm * (PHANTOM_SIDE - 1) / 2;
}

static opr_status read_phantom(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    (void)user;
    (void)err;
    const int64_t *size = region->size;
    for (int64_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        const int64_t index[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = phantom_origin(axis) +
                      phantom_spacing_mm * (double)(region->origin[axis] + index[axis]);
        ((uint8_t *)voxels)[i] = phantom_at(p);
    }
    return OPR_OK;
}

static bool find_mri(char path[PATH_MAX])
{
    const char *folders = getenv("XDG_DATA_DIRS");
    folders = folders && *folders ? folders : "/usr/local/share:/usr/share";
    while (*folders) {
        const size_t length = strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s/mricron/templates/ch2.nii.gz", (int)length, folders);
        if (access(path, R_OK) == 0)
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

opr_status demo_open_volume(opr_volume **out, const char **name, opr_error *err)
{
    char path[PATH_MAX];
    if (find_mri(path)) {
        *name = "ch2.nii.gz";
        return opr_volume_open(path, NULL, out, err);
    }
    *name = "phantom";
    opr_volume_params *params =
        opr_volume_params(.size = {PHANTOM_SIDE, PHANTOM_SIDE, PHANTOM_SIDE}, .type = OPR_U8,
                          .index_to_lps[15] = 1, .read = read_phantom);
    for (int axis = 0; axis < 3; axis++) {
        params->index_to_lps[5 * axis] = phantom_spacing_mm;
        params->index_to_lps[12 + axis] = phantom_origin(axis);
    }
    return opr_volume_create(params, out, err);
}

// The mesh is built into the program, and reaches the reader as a file in memory.
static opr_status add_electrodes(document *doc, opr_error *err)
{
    const int file = memfd_create("electrodes.ply", MFD_CLOEXEC);
    if (file < 0)
        return OPR_FAIL(err, OPR_ERR_IO, "the demonstration's mesh could not be unpacked");
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    document_mesh *item = doc->meshes;
    item->settings.source.path = path;
    const opr_status status = write(file, demo_mesh, demo_mesh_size) == (ssize_t)demo_mesh_size
                                  ? document_mesh_load(item, doc->mesh_units, &doc->context, err)
                                  : opr_fail_memory(err, demo_mesh_size, "the demonstration");
    close(file);
    item->settings.source.path = NULL;
    OPR_TRY(status);
    item->data->read_as.path = NULL;
    return document_fill_mesh(doc, 0, item->data, "electrodes", err);
}

// The head is cut open, so that the electrodes are seen to enter it. Whatever the user has set
// stays.
static void choose_look(document *doc)
{
    volume_settings *head = &doc->volumes->settings;
    camera_settings *view = &doc->settings.camera;
    optional_vector *metal = &doc->meshes->settings.color;
    *metal = metal->is_set ? *metal : (optional_vector){true, {1, 0.78, 0.25}};
    doc->settings.view.box = doc->settings.view.box ? doc->settings.view.box : TOGGLE_OFF;
    if (property_is_chosen(head) || head->mode)
        return;
    head->property.preset = "mri";
    head->lighting = head->lighting ? head->lighting : OPR_LIGHTING_SHADOWS;
    if (!head->cuts.planes.count && !doc->settings.cuts.planes.count)
        doc->settings.cuts.planes = (plane_list){.items = {{{0, 0.2, -1}, 20}}, .count = 1};
    if (!view->eye.is_set && !view->azimuth.is_set && !view->elevation.is_set) {
        view->azimuth = (optional_number){true, 22};
        view->elevation = (optional_number){true, 36};
        view->target = view->target.is_set ? view->target : (optional_vector){true, {0, 0, -6}};
    }
}

opr_status demo_load(document *doc, opr_error *err)
{
    opr_volume *volume = NULL;
    volume_source *source = NULL;
    const char *name = NULL;
    OPR_TRY(demo_open_volume(&volume, &name, err));
    OPR_TRY(volume_source_wrap(volume, volume, &source, err));
    OPR_TRY(document_fill_volume(doc, 0, source, name, err));
    opr_note(&doc->context.log, "no file was named, so here is %s with electrodes in it",
             strcmp(name, "phantom") == 0 ? "a phantom (install mricron-data for a real MRI)"
                                          : "mricron-data's MRI of a head");
    choose_look(doc);
    doc->settings.solo = 0;
    OPR_TRY(add_electrodes(doc, err));
    return document_load(doc, err);
}
