// ParaView's collection: an XML list of files, each with its time.
#include "io/common/xml_tree.h"
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/series/volumes.h"

enum { MAX_BYTES = 256 << 20 };

typedef struct entry {
    double time;
    size_t file;
} entry;

typedef struct collection {
    const opr_input *input;
    opr_paths files;
    entry *entries;
    size_t capacity;
} collection;

bool opr_pvd_sniff(const opr_input *input)
{
    return opr_vtk_is_xml(input) && (opr_text_contains(input->text, "\"Collection\"") ||
                                     opr_text_contains(input->text, "'Collection'"));
}

static opr_status add_entry(collection *self, const opr_element *set, opr_error *err)
{
    const size_t count = self->files.count;
    const opr_text time = opr_xml_value(set, "timestep"), file = opr_xml_value(set, "file");
    OPR_TRY(opr_reserve(&self->entries, &self->capacity, count + 1, sizeof(entry), err));
    entry *added = &self->entries[count];
    *added = (entry){.file = count};
    if (!opr_text_size(file) || (opr_text_size(time) && !opr_parse_double(time, &added->time)) ||
        !isfinite(added->time))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "data set %zu lacks a file, or a time with a decimal point; correct it",
                        count + 1);
    return opr_paths_add(&self->files, self->input->path, file, err);
}

static opr_status parse(collection *self, opr_text text, opr_error *err)
{
    opr_element *root = NULL;
    opr_status status = opr_xml_parse(text, &root, err);
    for (const opr_element *set = root; set && status == OPR_OK; set = set->following)
        if (!strcmp(set->name, "DataSet"))
            status = add_entry(self, set, err);
    opr_xml_free(root);
    return status;
}

static int by_time(const void *a, const void *b)
{
    const double x = ((const entry *)a)->time, y = ((const entry *)b)->time;
    return (x > y) - (x < y);
}

static opr_status open_entries(collection *self, const opr_open_params *params, opr_paths *sorted,
                               opr_volume_params *header, opr_error *err)
{
    const size_t count = self->files.count;
    const entry *entries = self->entries;
    if (!count || !entries)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "lists no data set" OPR_AGAIN);
    qsort(self->entries, count, sizeof *entries, by_time);
    for (size_t i = 0; i < count; i++) {
        if (i && entries[i].time == entries[i - 1].time)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "lists several files for the time %g; save each time as one file",
                            entries[i].time);
        OPR_TRY(
            opr_paths_add(sorted, "", opr_text_string(self->files.items[entries[i].file]), err));
    }
    OPR_TRY(opr_series_open_in_order(self->input, params, sorted, header, err));
    double *times = (size_t)header->frames == count ? opr_facts_frame_times(header, false) : NULL;
    for (size_t i = 0; times && i < count; i++)
        times[i] = entries[i].time;
    return OPR_OK;
}

opr_status opr_pvd_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    char *bytes = NULL;
    opr_text text;
    collection self = {.input = input};
    opr_paths sorted = {0};
    opr_status status =
        opr_file_load_text(&input->file, opr_min(input->file.size, MAX_BYTES), &bytes, &text, err);
    if (status == OPR_OK)
        status = parse(&self, text, err);
    if (status == OPR_OK)
        status = open_entries(&self, params, &sorted, header, err);
    opr_paths_free(&sorted);
    opr_paths_free(&self.files);
    free(self.entries);
    free(bytes);
    return status;
}
