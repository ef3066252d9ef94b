// ParaView's collection: an XML list of files, each with its time.
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/series/volumes.h"
#include "io/volume/xml.h"

#include <expat.h>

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
    opr_status status;
    opr_error *err;
} collection;

bool opr_pvd_sniff(const opr_input *input)
{
    return opr_vti_sniff(input) && (opr_text_contains(input->text, "\"Collection\"") ||
                                    opr_text_contains(input->text, "'Collection'"));
}

static opr_status add_entry(collection *self, const char **attributes, opr_error *err)
{
    const size_t count = self->files.count;
    const char *time = opr_xml_attribute(attributes, "timestep", "0");
    const char *file = opr_xml_attribute(attributes, "file", "");
    OPR_TRY(opr_reserve(&self->entries, &self->capacity, count + 1, sizeof(entry), err));
    entry *added = &self->entries[count];
    added->file = count;
    if (!*file || !opr_parse_double(opr_text_trim(opr_text_string(time)), &added->time) ||
        !isfinite(added->time))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "data set %zu lacks a file, or a time with a decimal point; correct it",
                        count + 1);
    if (opr_has_extension(file, ".pvd"))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "lists another collection; open that one");
    return opr_paths_add(&self->files, self->input->path, opr_text_string(file), err);
}

static void on_start(void *user, const char *name, const char **attributes)
{
    collection *self = user;
    if (self->status == OPR_OK && !strcmp(name, "DataSet"))
        self->status = add_entry(self, attributes, self->err);
}

static opr_status parse(collection *self, const char *bytes, size_t size, opr_error *err)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return opr_fail_memory(err, size, "the XML");
    XML_SetUserData(parser, self);
    XML_SetStartElementHandler(parser, on_start);
    if (!XML_Parse(parser, bytes, (int)size, XML_TRUE))
        self->status = OPR_FAIL(err, OPR_ERR_FORMAT,
                                "its XML is cut short or damaged at line %lu (%s)" OPR_AGAIN,
                                (unsigned long)XML_GetCurrentLineNumber(parser),
                                XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    return self->status;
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
    const size_t size = opr_min(input->file.size, MAX_BYTES);
    OPR_TRY(opr_file_load(&input->file, size, &bytes, err));
    collection self = {.input = input, .err = err};
    opr_paths sorted = {0};
    opr_status status = parse(&self, bytes, size, err);
    if (status == OPR_OK)
        status = open_entries(&self, params, &sorted, header, err);
    opr_paths_free(&sorted);
    opr_paths_free(&self.files);
    free(self.entries);
    free(bytes);
    return status;
}
