// XDMF: XML that lays arrays from other files on a grid, perhaps at many times.
#include "io/formats.h"
#include "io/volume/arrays/xdmf_item.h"
#include "io/volume/choice.h"
#include "io/volume/rectilinear.h"

enum { MAX_BYTES = 256 << 20 };

typedef struct reader {
    opr_input input; // with only its path and its progress
    opr_element *root;
    const opr_element **grids; // one for each frame
    size_t count, capacity;
    char *name; // of the attribute
    int64_t size[3];
    opr_type type;
    int channels;
    int frame;                // whose item is open, or -1
    opr_volume_params values; // of that item
} reader;

bool opr_xdmf_sniff(const opr_input *input)
{
    return opr_text_contains(input->text, "<Xdmf");
}

static void close_frame(reader *self)
{
    if (self->values.release)
        self->values.release(self->values.user);
    self->values = (opr_volume_params){0};
    self->frame = -1;
}

static void release(void *user)
{
    reader *self = user;
    close_frame(self);
    opr_xml_free(self->root);
    free((void *)self->grids);
    free(self->input.path);
    free(self->name);
    free(self);
}

// ---- Frames ----

static const opr_element *find_attribute(const opr_element *grid, const char *name)
{
    const opr_element *found = opr_xml_child(grid, "Attribute");
    while (found) {
        const opr_text own = opr_xml_value(found, "Name");
        if (opr_text_size(own) == strlen(name) && !memcmp(own.at, name, strlen(name)))
            break;
        found = opr_xml_find(found->sibling, "Attribute");
    }
    return found;
}

static opr_status open_frame(reader *self, int frame, opr_error *err)
{
    if (self->frame == frame)
        return OPR_OK;
    close_frame(self);
    const opr_element *attribute = find_attribute(self->grids[frame], self->name);
    if (!attribute)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "frame %d lacks \"%.60s\"; choose another array",
                        frame, self->name);
    opr_facts_draft draft;
    self->values = opr_header_start(&draft, 0);
    const opr_status status = opr_xdmf_item_open(&self->input, opr_xml_child(attribute, "DataItem"),
                                                 self->size, &self->values, err);
    opr_facts_draft_release(&draft);
    self->values.facts = NULL;
    OPR_TRY(status);
    if (self->type && (self->values.type != self->type || self->values.channels != self->channels))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "frame %d has values of another type than the first; save all in one",
                        frame);
    self->frame = frame;
    return OPR_OK;
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    reader *self = user;
    OPR_TRY(open_frame(self, region->frame, err));
    opr_region within = *region;
    within.frame = 0;
    return self->values.read(self->values.user, &within, voxels, err);
}

// A grid may be wrapped in collections that hold nothing else.
static const opr_element *only_grid(const opr_element *grid)
{
    for (const opr_element *inner; (inner = opr_xml_child(grid, "Grid")); grid = inner)
        if (opr_xml_find(inner->sibling, "Grid"))
            return NULL;
    return grid;
}

static const opr_element *find_series(const opr_element *root)
{
    while (root && !opr_text_is(opr_xml_value(root, "CollectionType"), "Temporal"))
        root = root->following;
    return root;
}

static opr_status list_grids(reader *self, opr_error *err)
{
    const opr_element *series = find_series(self->root);
    const opr_element *grid =
        opr_xml_child(series ? series : opr_xml_child(self->root, "Domain"), "Grid");
    for (; grid; grid = opr_xml_find(grid->sibling, "Grid")) {
        if (!only_grid(grid) || (!series && self->count))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "is made of several grids; " OPR_RESAMPLE);
        OPR_TRY(opr_reserve((void *)&self->grids, &self->capacity, self->count + 1,
                            sizeof(opr_element *), err));
        self->grids[self->count++] = only_grid(grid);
    }
    return self->count ? OPR_OK : OPR_FAIL(err, OPR_ERR_FORMAT, "has no Grid" OPR_AGAIN);
}

// Each grid has its time, or their collection has a list, or a start and a step.
static void take_times(const reader *self, opr_volume_params *header)
{
    const opr_element *list = opr_xml_child(find_series(self->root), "Time");
    double *times = self->count > 1 ? opr_facts_frame_times(header, false) : NULL, slab[3];
    const opr_element *item = opr_xml_child(list, "DataItem");
    bool has_all = times != NULL;
    if (has_all && item && opr_text_is(opr_xml_value(list, "TimeType"), "HyperSlab")) {
        has_all = opr_xdmf_item_load(&self->input, item, 3, slab, NULL) == OPR_OK;
        for (size_t i = 0; i < self->count && has_all; i++)
            times[i] = slab[0] + (double)i * slab[1];
    } else if (has_all && item) {
        has_all =
            opr_xdmf_item_load(&self->input, item, (int64_t)self->count, times, NULL) == OPR_OK;
    }
    for (size_t i = 0; i < self->count && has_all && !item; i++) {
        const opr_element *own = opr_xml_child(self->grids[i], "Time");
        own = own ? own : opr_xml_child(self->grids[i]->parent, "Time");
        has_all = opr_parse_double(opr_xml_value(own, "Value"), &times[i]);
    }
    for (size_t i = 0; i < self->count && has_all; i++)
        has_all = isfinite(times[i]);
    if (!has_all)
        opr_header_facts(header)->frame_times = NULL;
}

// ---- The grid ----

// A grid that only refers to its topology or geometry, or includes them, takes the file's first.
static const opr_element *find_part(const reader *self, const char *name)
{
    const opr_element *part = opr_xml_child(self->grids[0], name);
    if (part && !opr_text_size(opr_xml_value(part, "Reference")))
        return part;
    for (part = self->root; part; part = part->following)
        if (!strcmp(part->name, name) && !opr_text_size(opr_xml_value(part, "Reference")))
            break;
    return part;
}

static opr_text type_of(const opr_element *part, const char *key)
{
    const opr_text type = opr_xml_value(part, key);
    return opr_text_size(type) ? type : opr_xml_value(part, "Type");
}

// XDMF lists dimensions, origins and spacings with z first, but coordinates with x first.
static opr_status read_points(const reader *self, const int64_t points[3], int rank,
                              double *coordinates[3], opr_error *err)
{
    const opr_element *geometry = find_part(self, "Geometry"),
                      *item = opr_xml_child(geometry, "DataItem");
    const opr_text type = type_of(geometry, "GeometryType");
    const int stated = opr_text_among(type, "ORIGIN_DXDYDZ") ? 3
                       : opr_text_among(type, "ORIGIN_DXDY") ? 2
                                                             : 0;
    double origin[3] = {0}, step[3] = {0};
    if (!item || (stated < rank && !opr_text_among(type, "VXVYVZ VXVY")))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "has a geometry of type \"%.*s\"; " OPR_RESAMPLE,
                        OPR_QUOTE(type));
    if (stated) {
        OPR_TRY(opr_xdmf_item_load(&self->input, item, stated, origin, err));
        OPR_TRY(opr_xdmf_item_load(&self->input, opr_xml_find(item->sibling, "DataItem"), stated,
                                   step, err));
    }
    for (int axis = 0; axis < rank; axis++) {
        double *at = coordinates[axis] = calloc((size_t)points[axis], sizeof *at);
        if (!at)
            return opr_fail_memory(err, (size_t)points[axis] * sizeof *at, "coordinates");
        for (int64_t i = 0; stated && i < points[axis]; i++)
            at[i] = origin[stated - 1 - axis] + (double)i * step[stated - 1 - axis];
        OPR_TRY(stated ? OPR_OK : opr_xdmf_item_load(&self->input, item, points[axis], at, err));
        item = item ? opr_xml_find(item->sibling, "DataItem") : NULL;
    }
    return OPR_OK;
}

static opr_status choose_attribute(const opr_input *input, const char *wanted, reader *self,
                                   opr_error *err)
{
    opr_candidates all = {0};
    opr_status status = OPR_OK;
    size_t chosen = 0;
    for (const opr_element *a = opr_xml_child(self->grids[0], "Attribute"); a && status == OPR_OK;
         a = opr_xml_find(a->sibling, "Attribute"))
        status =
            opr_candidates_add(&all, opr_xml_value(a, "Name"),
                               !opr_text_among(opr_xml_value(a, "Center"), "Grid Face Edge"), err);
    if (status == OPR_OK)
        status = opr_candidates_choose(&all, input, wanted, &chosen, err);
    if (status == OPR_OK && chosen < all.count) {
        self->name = all.items[chosen].name;
        all.items[chosen].name = NULL;
    }
    opr_candidates_free(&all);
    return status;
}

static opr_status open_grid(const opr_input *input, const opr_open_params *params, reader *self,
                            double *coordinates[3], opr_volume_params *header, opr_error *err)
{
    const opr_element *topology = find_part(self, "Topology");
    const opr_text type = type_of(topology, "TopologyType");
    int64_t listed[3], points[3] = {1, 1, 1};
    const int rank = opr_xdmf_dimensions(topology, listed, 3);
    if (rank < 2 || !opr_text_among(type, "3DCoRectMesh 3DRectMesh 2DCoRectMesh 2DRectMesh"))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has a topology of type \"%.*s\", which is no regular grid; " OPR_RESAMPLE,
                        OPR_QUOTE(type));
    OPR_TRY(choose_attribute(input, params->array, self, err));
    const bool cells =
        opr_text_is(opr_xml_value(find_attribute(self->grids[0], self->name), "Center"), "Cell");
    for (int axis = 0; axis < 3; axis++) {
        points[axis] = axis < rank ? listed[rank - 1 - axis] : 1;
        self->size[axis] = points[axis] - (cells && points[axis] > 1);
    }
    OPR_TRY(open_frame(self, 0, err));
    header->type = self->type = self->values.type;
    header->sequential = self->values.sequential;
    self->channels = self->values.channels;
    OPR_TRY(opr_header_set_shape(header,
                                 (int64_t[]){self->size[0], self->size[1], self->size[2],
                                             self->channels, (int64_t)self->count},
                                 err));
    opr_header_guess_vectors(header);
    for (int c = 0; c < header->channels && c < OPR_MAX_INSTANCES; c++)
        opr_facts_name_channel(header, c, self->name, NULL);
    take_times(self, header);
    OPR_TRY(read_points(self, points, *type.at == '2' ? 2 : rank, coordinates, err));
    for (int axis = 0; axis < 3 && cells; axis++)
        opr_edges_to_centres(coordinates[axis], coordinates[axis] ? points[axis] - 1 : 0);
    return opr_place_rectilinear(input, coordinates, header, err);
}

opr_status opr_xdmf_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    OPR_TRY(opr_header_set_reader(header, read_region, release, sizeof(reader), err));
    reader *self = header->user;
    self->frame = -1;
    self->input.progress = params->progress;
    OPR_TRY(opr_path_beside("", opr_text_string(input->path), &self->input.path, err));
    char *bytes = NULL;
    opr_text text;
    opr_status status =
        opr_file_load_text(&input->file, opr_min(input->file.size, MAX_BYTES), &bytes, &text, err);
    if (status == OPR_OK)
        status = opr_xml_parse(text, &self->root, err);
    free(bytes);
    OPR_TRY(status);
    OPR_TRY(list_grids(self, err));
    double *coordinates[3] = {NULL, NULL, NULL};
    status = open_grid(input, params, self, coordinates, header, err);
    for (int axis = 0; axis < 3; axis++)
        free(coordinates[axis]);
    return status;
}
