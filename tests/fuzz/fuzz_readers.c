// The libFuzzer targets, one for each parser; scripts/fuzz runs them. OPALRAY_FUZZ_TARGET chooses
// one, which writes each input into the current folder and loads it from there.
#include "document/save.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Where a format has several files, this divides an input among them.
static const char divider[] = "<next file>";

// Larger volumes are read at two corners, since some formats may claim any size with a few bytes.
enum { MAX_SIDE = 40, MOST_FILES = 5 };

static void load_volume(const char *path)
{
    static double voxels[MAX_SIDE * MAX_SIDE * MAX_SIDE];
    opr_volume *volume = NULL;
    opr_error err;
    if (opr_volume_open(path, NULL, &volume, &err) != OPR_OK)
        return;
    const opr_volume_params *header = opr_volume_header(volume);
    opr_region first = {0}, last = {.channel = header->channels - 1, .frame = header->frames - 1};
    for (int axis = 0; axis < 3; axis++) {
        first.size[axis] = header->size[axis] < MAX_SIDE ? header->size[axis] : MAX_SIDE;
        last.size[axis] = (first.size[axis] + 1) / 2;
        last.origin[axis] = header->size[axis] - last.size[axis];
    }
    opr_volume_read(volume, &first, voxels, &err);
    opr_volume_read(volume, &last, voxels, &err);
    opr_volume_destroy(&volume);
}

// The file at `path` holds the name under which to open it.
static void load_renamed(const char *path)
{
    char name[NAME_MAX + 1] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    const bool named = fgets(name, sizeof name, file) && !strchr(name, '/');
    fclose(file);
    if (named && rename(path, name) == 0) {
        load_volume(name);
        remove(name);
    }
}

static void load_mesh(const char *path)
{
    opr_mesh *mesh = NULL;
    opr_error err;
    if (opr_mesh_load(path, NULL, &mesh, &err) != OPR_OK)
        return;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            abort();
    opr_mesh_destroy(&mesh);
}

static void load_transfer(const char *path)
{
    static const uint8_t voxels[8] = {0, 10, 20, 40, 80, 160, 200, 255};
    opr_volume *volume = NULL;
    opr_transfer *transfer = NULL;
    opr_error err;
    opr_volume_create(opr_volume_params(.size = {2, 2, 2}, .type = OPR_U8, .voxels = voxels),
                      &volume, &err);
    opr_transfer_load(path, volume, 0, &transfer, &err);
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);
}

static void load_kernel(const char *path)
{
    opr_filter *filter = NULL;
    opr_error err;
    opr_filter_load(path, &filter, &err);
    opr_filter_destroy(&filter);
}

static void load_transform(const char *path)
{
    double matrix[16];
    opr_error err;
    opr_transform_load(path, matrix, &err);
}

// Whatever is read can be written, unless its folders do not exist, and read again.
static void load_scene(const char *path)
{
    opr_document *doc = NULL;
    opr_error err;
    const bool is_saved = opr_document_open(path, NULL, &doc, &err) == OPR_OK &&
                          document_save(doc, "again.json", true, &err) == OPR_OK;
    opr_document_destroy(&doc);
    const bool fails = is_saved && opr_document_open("again.json", NULL, &doc, &err) != OPR_OK;
    opr_document_destroy(&doc);
    if (fails) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
}

typedef struct target {
    const char *name;
    void (*load)(const char *path);
    const char *files[MOST_FILES];
    const char *opened; // default: the first file
} target;

static const target targets[] = {
    {"arrays", load_volume, .files = {"a.h5"}},
    {"dat", load_volume, .files = {"a.dat", "data"}},
    {"dicom", load_volume, {"1.dcm", "2.dcm", "3.dcm"}, "."},
    {"label-table", load_volume, {"a.txt", "a.nrrd"}, "a.nrrd"},
    {"metaimage", load_volume, .files = {"a.mha", "data"}},
    {"mgh", load_volume, .files = {"a.mgh"}},
    {"mrc", load_volume, .files = {"a.mrc"}},
    {"nifti", load_volume, .files = {"a.nii"}},
    {"npy", load_volume, .files = {"a.npy"}},
    {"npz", load_volume, .files = {"a.npz"}},
    {"nrrd", load_volume, .files = {"a.nrrd", "data"}},
    {"ome-xml", load_volume, {"all.companion.ome", "a.tif", "b.tif"}, "b.tif"},
    {"ome-zarr", load_volume, {".zattrs", "0/.zarray", "zarr.json", "0/zarr.json"}, "."},
    {"pictures", load_volume, {"1.png", "2.png"}, "."},
    {"pvd", load_volume, .files = {"a.pvd", "0.vti", "1.vti"}},
    {"raw-name", load_renamed, .files = {"name"}},
    {"tiff", load_volume, .files = {"a.tif"}},
    {"vti", load_volume, .files = {"a.vti", "a_0.vti", "a_1.vti"}},
    {"vtk", load_volume, .files = {"a.vtk"}},
    {"xdmf", load_volume, .files = {"a.xdmf", "a.bin"}},
    {"zarr", load_volume, {".zarray", "zarr.json", "0.0.0.0.0", "c/0/0/0/0/0"}, "."},
    {"zarr-zip", load_volume, .files = {"a.zarr.zip"}},

    {"freesurfer", load_mesh, .files = {"a.pial"}},
    {"gifti", load_mesh, .files = {"a.gii"}},
    {"gltf", load_mesh, .files = {"a.gltf"}},
    {"obj", load_mesh, .files = {"a.obj"}},
    {"ply", load_mesh, .files = {"a.ply"}},
    {"stl", load_mesh, .files = {"a.stl"}},
    {"vtp", load_mesh, .files = {"a.vtp"}},

    {"clut", load_transfer, .files = {"a.clut"}},
    {"color-image", load_transfer, .files = {"a.png"}},
    {"paraview", load_transfer, .files = {"a.json"}},
    {"vp", load_transfer, .files = {"a.vp"}},
    {"vp-json", load_transfer, .files = {"a.vp.json"}},

    {"kernel", load_kernel, .files = {"a.txt"}},
    {"scene", load_scene, .files = {"a.json"}},
    {"transform", load_transform, .files = {"a.tfm"}},
};

static void give_up(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(EXIT_FAILURE);
}

static const target *chosen_target(void)
{
    const char *name = getenv("OPALRAY_FUZZ_TARGET");
    for (size_t i = 0; name && i < sizeof targets / sizeof *targets; i++)
        if (!strcmp(name, targets[i].name))
            return &targets[i];
    give_up("OPALRAY_FUZZ_TARGET names no target; use scripts/fuzz.");
    return NULL;
}

// An empty file is left out.
static void write_file(const char *path, const uint8_t *bytes, size_t size)
{
    remove(path);
    if (!size)
        return;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char folder[64];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(bytes, 1, size, file) == size;
    if (!file || fclose(file) != 0 || !written)
        give_up("The current folder cannot be written to.");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const target *self = chosen_target();
    const uint8_t *end = bytes + size;
    for (const char *const *file = self->files; *file; file++) {
        const uint8_t *cut = memmem(bytes, end - bytes, divider, strlen(divider));
        write_file(*file, bytes, (cut ? cut : end) - bytes);
        bytes = cut ? cut + strlen(divider) : end;
    }
    self->load(self->opened ? self->opened : self->files[0]);
    return 0;
}
