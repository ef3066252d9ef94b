// Finding the image to read in a Zarr store.
#include "io/formats.h"
#include "io/volume/adapt.h"
#include "io/volume/ome.h"
#include "io/volume/zarr/facts.h"
#include "io/volume/zarr/levels.h"

// Since OME-Zarr 0.5 its attributes lie under one key.
static const json_t *ome_attribute(const opr_zarr_node *node, const char *key)
{
    const json_t *found = json_object_get(json_object_get(node->attributes, "ome"), key);
    return found ? found : json_object_get(node->attributes, key);
}

static void read_channels(const opr_zarr_node *group, opr_volume_params *header)
{
    const json_t *channels = json_object_get(ome_attribute(group, "omero"), "channels");
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i),
                     *window = json_object_get(channel, "window");
        const char *hex = opr_zarr_text(channel, "color");
        hex += *hex == '#';
        if (strspn(hex, "0123456789abcdefABCDEF") == 6 && !hex[6])
            opr_header_set_color(header, i, (uint32_t)strtoul(hex, NULL, 16));
        opr_facts_name_channel(header, (int64_t)i, opr_zarr_text(channel, "label"), NULL);
        opr_facts_set_window(header, (int64_t)i,
                             json_number_value(json_object_get(window, "start")),
                             json_number_value(json_object_get(window, "end")));
    }
}

// A label's colour and its properties are in two lists.
static void read_labels(const json_t *about, opr_volume_params *header)
{
    const json_t *lists[] = {json_object_get(about, "colors"),
                             json_object_get(about, "properties")};
    opr_header_facts(header)->content = OPR_CONTENT_LABELS;
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < json_array_size(lists[list]); i++) {
            const json_t *item = json_array_get(lists[list], i),
                         *rgba = json_object_get(item, "rgba");
            const char *name =
                opr_zarr_text(item, json_object_get(item, "name") ? "name" : "class");
            opr_label_facts label = {json_integer_value(json_object_get(item, "label-value")),
                                     .has_color = json_array_size(rgba) >= 3,
                                     .name = opr_facts_text(header, name, SIZE_MAX)};
            for (size_t c = 0; c < 3; c++)
                label.rgb[c] = (float)json_number_value(json_array_get(rgba, c)) / 255;
            opr_facts_add_label(header, label);
        }
}

static opr_status open_group(const opr_input *input, const opr_zarr_node *group, const char *series,
                             int level, opr_volume_params *header, opr_error *err)
{
    const json_t *entries = ome_attribute(group, "multiscales");
    const size_t count = json_array_size(entries);
    if (!count)
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "is a Zarr group without \"multiscales\"; name the folder of an image or array in it");
    size_t index = 0;
    double most = 0;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const double size = opr_zarr_image_size(group, json_array_get(entries, i));
        index = size > most ? i : index;
        most = size > most ? size : most;
    }
    OPR_TRY(opr_ome_choose(input, series, count, &index, err));
    OPR_TRY(opr_zarr_open_image(input, group, json_array_get(entries, index), level, header, err));
    opr_header_facts(header)->orientation = OPR_ORIENTATION_PICTURES;
    const json_t *facts = json_object_get(group->attributes, OPR_ZARR_FACTS_KEY);
    if (json_is_object(facts))
        return opr_zarr_take_facts(facts, header, err);
    read_channels(group, header);
    if (ome_attribute(group, "image-label"))
        read_labels(ome_attribute(group, "image-label"), header);
    opr_header_guess_fluorescence(header);
    return OPR_OK;
}

// ---- Collections of images ----

// The items are paths, or objects that have one.
static opr_status add_listed(const json_t *list, opr_paths *paths, opr_error *err)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *path =
            json_is_object(item) ? opr_zarr_text(item, "path") : opr_zarr_string(item);
        OPR_TRY(opr_paths_add(paths, "", opr_text_string(path), err));
    }
    return OPR_OK;
}

// bioformats2raw lists its series in the group "OME", or else numbers them from 0.
static opr_status list_series(const opr_zarr_node *root, opr_paths *paths, opr_error *err)
{
    opr_zarr_node node;
    opr_status status = opr_zarr_node_load(root, "OME", &node, err);
    if (status == OPR_OK)
        status = add_listed(ome_attribute(&node, "series"), paths, err);
    opr_zarr_node_free(&node);
    for (bool more = !paths->count; more && status == OPR_OK;) {
        char name[24];
        snprintf(name, sizeof name, "%zu", paths->count);
        status = opr_zarr_node_load(root, name, &node, err);
        more = status == OPR_OK && node.version;
        if (more)
            status = opr_paths_add(paths, "", opr_text_string(name), err);
        opr_zarr_node_free(&node);
    }
    return status;
}

static opr_status find_largest(const opr_zarr_node *root, const opr_paths *paths,
                               const opr_progress *progress, size_t *index, opr_error *err)
{
    double most = 0;
    for (size_t i = 0; i < paths->count; i++) {
        OPR_TRY(opr_advance(progress, i, paths->count, err));
        opr_zarr_node group;
        const opr_status status = opr_zarr_node_load(root, paths->items[i], &group, err);
        const json_t *entry = json_array_get(ome_attribute(&group, "multiscales"), 0);
        const double size = entry ? opr_zarr_image_size(&group, entry) : 0;
        opr_zarr_node_free(&group);
        OPR_TRY(status);
        *index = size > most ? i : *index;
        most = size > most ? size : most;
    }
    return OPR_OK;
}

static opr_status open_member(const opr_input *input, const opr_zarr_node *root,
                              const opr_paths *paths, const opr_open_params *params,
                              opr_volume_params *header, opr_error *err)
{
    size_t index = 0;
    if (!params->series || !*params->series)
        OPR_TRY(find_largest(root, paths, &params->progress, &index, err));
    OPR_TRY(opr_ome_choose(input, params->series, paths->count, &index, err));
    opr_zarr_node group;
    const char *path = paths->items[index];
    opr_status status = opr_zarr_node_load(root, path, &group, err);
    if (status == OPR_OK)
        status = opr_blame(path, open_group(input, &group, NULL, params->level, header, err), err);
    opr_zarr_node_free(&group);
    return status;
}

static opr_status open_collection(const opr_input *input, const opr_zarr_node *root,
                                  const opr_open_params *params, opr_volume_params *header,
                                  opr_error *err)
{
    opr_paths paths = {0};
    const json_t *wells = json_object_get(ome_attribute(root, "plate"), "wells");
    opr_status status =
        ome_attribute(root, "bioformats2raw.layout")
            ? list_series(root, &paths, err)
            : add_listed(json_object_get(ome_attribute(root, "well"), "images"), &paths, err);
    if (status == OPR_OK && paths.count)
        status = open_member(input, root, &paths, params, header, err);
    else if (status == OPR_OK && wells)
        status = OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                          "is a plate; name the folder of one well in it, such as %.60s",
                          opr_zarr_text(json_array_get(wells, 0), "path"));
    else if (status == OPR_OK)
        status = open_group(input, root, params->series, params->level, header, err);
    opr_paths_free(&paths);
    return status;
}

// ---- Opening ----

static opr_status open_root(const opr_input *input, const opr_zarr_node *root,
                            const opr_open_params *params, opr_volume_params *header,
                            opr_error *err)
{
    if (!root->version)
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "has no zarr.json, .zattrs or .zarray; copy the store again, with its hidden files");
    opr_zarr_volume *self = header->user;
    self->root_size = strlen(root->folder);
    self->progress = params->progress;
    if (root->is_array)
        return opr_zarr_open_image(input, root, NULL, params->level, header, err);
    if (ome_attribute(root, "multiscales"))
        return open_group(input, root, params->series, params->level, header, err);
    return open_collection(input, root, params, header, err);
}

static void release(void *user)
{
    opr_zarr_volume *self = user;
    for (int i = 0; i < OPR_MAX_LEVELS; i++)
        opr_zarr_level_close(&self->stored[i]);
    pthread_mutex_destroy(&self->batch_lock);
    opr_archive_close(&self->archive);
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        free(self->batches[i].voxels);
    free(self);
}

// An archive may hold the store's files, or its folder.
static opr_status find_root(const opr_input *input, opr_zarr_volume *self, char **folder,
                            opr_error *err)
{
    if (input->folder)
        return opr_path_beside("", opr_text_string(input->path), folder, err);
    if (!opr_is_zip(input->head))
        return opr_path_beside(input->path, opr_text_string(""), folder, err);
    OPR_TRY(opr_archive_open(input->path, &self->archive, err));
    const opr_member *root = opr_zarr_find_root(self->archive);
    const char *name = root ? root->name : "";
    return opr_path_beside("/", (opr_text){name, opr_base_name(name), name}, folder, err);
}

opr_status opr_zarr_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    if (!input->folder && !opr_zarr_sniff(input))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is a file, where a Zarr store is a folder or a ZIP archive; name that");
    OPR_TRY(opr_header_set_reader(header, opr_zarr_read, release, sizeof(opr_zarr_volume), err));
    header->sequential = false;
    header->concurrent = true;
    opr_zarr_volume *self = header->user;
    pthread_mutex_init(&self->batch_lock, NULL);
    opr_zarr_node top = {0}, root;
    OPR_TRY(find_root(input, self, &top.folder, err));
    top.archive = self->archive;
    opr_status status = opr_zarr_node_load(&top, "", &root, err);
    if (status == OPR_OK)
        status = open_root(input, &root, params, header, err);
    opr_zarr_node_free(&root);
    free(top.folder);
    return status == OPR_OK && self->stored->array.is_half ? opr_adapt_halves(header, err) : status;
}
