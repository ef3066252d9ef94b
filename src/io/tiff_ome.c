// The OME-XML in a TIFF's description.
#include "io/header.h"
#include "io/tiff_layout.h"

#include <expat.h>
#include <limits.h>

#define NO_PAGE SIZE_MAX

// A <TiffData> element: planes that lie on consecutive pages.
typedef struct run {
    int64_t first[3], page, count;
} run;

typedef struct parser {
    const opr_input *input;
    opr_tiff_layout *layout;
    opr_status status;
    opr_error *err;

    int images;
    int order[3]; // of z, c and t, fastest first
    int64_t samples;
    run *runs;
    size_t run_count, run_capacity;

    char own_uuid[128], uuid[128];
    bool in_uuid, other_files;
} parser;

bool opr_is_ome_xml(opr_text description)
{
    opr_text start = opr_text_trim(description);
    return opr_text_skip(&start, "<") &&
           (opr_text_contains(description, "<OME") || opr_text_contains(description, ":OME "));
}

static const char *attribute(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(attributes[0], name))
            return attributes[1];
    return otherwise;
}

static opr_status fail_attribute(const char *name, const char *value, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "the OME-XML has %s=\"%.40s\", which is invalid" OPR_AGAIN,
                    name, value);
}

// Leaves `count` alone where the attribute is absent.
static opr_status get_count(const char **attributes, const char *name, int64_t least,
                            int64_t *count, opr_error *err)
{
    const char *value = attribute(attributes, name, NULL);
    if (value && (!opr_parse_integer(opr_text_trim(opr_text_string(value)), count) ||
                  *count < least || *count > INT_MAX))
        return fail_attribute(name, value, err);
    return OPR_OK;
}

static opr_status read_pixels(parser *self, const char **attributes)
{
    static const char *const counts[] = {"SizeZ", "SizeC", "SizeT"};
    static const char *const sizes[] = {"PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ"};
    static const char *const units[] = {"PhysicalSizeXUnit", "PhysicalSizeYUnit",
                                        "PhysicalSizeZUnit"};
    const char *order = attribute(attributes, "DimensionOrder", "");
    if (!opr_text_among(opr_text_string(order), "XYZCT XYZTC XYCZT XYCTZ XYTZC XYTCZ"))
        return fail_attribute("DimensionOrder", order, self->err);
    for (int i = 0; i < 3; i++) {
        const int letter = opr_lower(order[2 + i]);
        self->order[i] = letter == 'z' ? OPR_TIFF_Z : letter == 'c' ? OPR_TIFF_C : OPR_TIFF_T;
        OPR_TRY(get_count(attributes, counts[i], 1, &self->layout->count[i], self->err));

        double size = 0;
        const char *value = attribute(attributes, sizes[i], "0");
        if (!opr_parse_double(opr_text_trim(opr_text_string(value)), &size) || size < 0)
            return fail_attribute(sizes[i], value, self->err);
        const opr_text unit = opr_text_string(attribute(attributes, units[i], "um"));
        self->layout->spacing_mm[i] = size * opr_unit_mm(self->input, unit);
    }
    return OPR_OK;
}

static opr_status read_run(parser *self, const char **attributes)
{
    static const char *const firsts[] = {"FirstZ", "FirstC", "FirstT"};
    run found = {.count = attribute(attributes, "IFD", NULL) ? 1 : INT_MAX};
    for (int i = 0; i < 3; i++)
        OPR_TRY(get_count(attributes, firsts[i], 0, &found.first[i], self->err));
    OPR_TRY(get_count(attributes, "IFD", 0, &found.page, self->err));
    OPR_TRY(get_count(attributes, "NumPlanes", 0, &found.count, self->err));
    OPR_TRY(get_count(attributes, "PlaneCount", 0, &found.count, self->err));
    OPR_TRY(opr_reserve(&self->runs, &self->run_capacity, self->run_count + 1, sizeof found,
                        self->err));
    self->runs[self->run_count++] = found;
    return OPR_OK;
}

static void start_element(void *user, const char *name, const char **attributes)
{
    parser *self = user;
    const char *colon = strchr(name, ':');
    name = colon ? colon + 1 : name;
    if (!strcmp(name, "OME"))
        snprintf(self->own_uuid, sizeof self->own_uuid, "%s", attribute(attributes, "UUID", ""));
    self->other_files |= !strcmp(name, "BinaryOnly");
    self->images += !strcmp(name, "Pixels");
    if (self->images != 1 || self->status != OPR_OK)
        return;
    self->in_uuid = !strcmp(name, "UUID");
    *self->uuid = '\0';
    if (!strcmp(name, "Pixels"))
        self->status = read_pixels(self, attributes);
    else if (!strcmp(name, "TiffData"))
        self->status = read_run(self, attributes);
}

static void collect_text(void *user, const char *text, int size)
{
    parser *self = user;
    size_t used = strlen(self->uuid);
    for (int i = 0; self->in_uuid && i < size && used + 1 < sizeof self->uuid; i++)
        if (!opr_is_space(text[i]))
            self->uuid[used++] = text[i];
    self->uuid[used] = '\0';
}

// Planes name their file by its UUID, which survives renaming.
static void end_element(void *user, const char *name)
{
    (void)name;
    parser *self = user;
    if (self->in_uuid && !*self->own_uuid)
        memcpy(self->own_uuid, self->uuid, sizeof self->uuid);
    self->other_files |= self->in_uuid && strcmp(self->uuid, self->own_uuid);
    self->in_uuid = false;
}

static opr_status parse_xml(parser *self, opr_text xml)
{
    XML_Parser expat = XML_ParserCreate(NULL);
    if (!expat)
        return opr_fail_memory(self->err, opr_text_size(xml), "the OME-XML");
    XML_SetUserData(expat, self);
    XML_SetElementHandler(expat, start_element, end_element);
    XML_SetCharacterDataHandler(expat, collect_text);
    xml = opr_text_trim(xml);
    if (!XML_Parse(expat, xml.at, (int)opr_min(opr_text_size(xml), INT_MAX), XML_TRUE))
        self->status = OPR_FAIL(self->err, OPR_ERR_FORMAT, "the OME-XML is invalid (%s)" OPR_AGAIN,
                                XML_ErrorString(XML_GetErrorCode(expat)));
    XML_ParserFree(expat);
    OPR_TRY(self->status);
    if (self->other_files)
        return OPR_FAIL(self->err, OPR_ERR_UNSUPPORTED,
                        "is part of a multi-file OME-TIFF set, which is not supported; join the "
                        "set into one file, for example with bfconvert");
    if (!self->images)
        return OPR_FAIL(self->err, OPR_ERR_FORMAT, "the OME-XML describes no image" OPR_AGAIN);
    if (self->images > 1)
        opr_input_note(self->input, "holds %d images; reading the first", self->images);
    return OPR_OK;
}

// Fails unless the run's planes exist and are new, which also bounds the work.
static bool place_run(const parser *self, run planes, size_t page_count)
{
    const opr_tiff_layout *layout = self->layout;
    int64_t *at = planes.first;
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] >= layout->count[axis])
            return false;
    for (int64_t i = 0; i < planes.count && (size_t)(planes.page + i) < page_count; i++) {
        size_t *page = &layout->pages[opr_tiff_plane(layout, at[0], at[1], at[2])];
        if (*page != NO_PAGE)
            return false;
        *page = (size_t)(planes.page + i);
        int carry = 0;
        while (carry < 3 && ++at[self->order[carry]] == layout->count[self->order[carry]])
            at[self->order[carry++]] = 0;
        if (carry == 3)
            break;
    }
    return true;
}

static opr_status map_planes(const parser *self, size_t page_count)
{
    opr_tiff_layout *layout = self->layout;
    int64_t *count = layout->count;
    // SizeC counts samples, of which an RGB page has three.
    if (count[OPR_TIFF_C] % self->samples == 0)
        count[OPR_TIFF_C] /= self->samples;
    const double claimed = (double)count[0] * (double)count[1] * (double)count[2];
    if (claimed > (double)page_count)
        return OPR_FAIL(self->err, OPR_ERR_FORMAT,
                        "has %zu pages where its OME-XML describes %.0f" OPR_AGAIN, page_count,
                        claimed);
    const size_t planes = (size_t)claimed;
    size_t capacity = 0;
    OPR_TRY(opr_reserve(&layout->pages, &capacity, planes, sizeof(size_t), self->err));
    for (size_t i = 0; i < planes; i++)
        layout->pages[i] = NO_PAGE;

    bool valid = self->run_count || place_run(self, (run){.count = INT_MAX}, page_count);
    for (size_t i = 0; i < self->run_count; i++)
        valid = valid && place_run(self, self->runs[i], page_count);
    for (size_t i = 0; i < planes; i++)
        valid &= layout->pages[i] != NO_PAGE;
    if (!valid)
        return OPR_FAIL(self->err, OPR_ERR_FORMAT,
                        "its OME-XML does not give every plane one page" OPR_AGAIN);
    return OPR_OK;
}

opr_status opr_ome_layout(const opr_input *input, opr_text xml, size_t page_count, int samples,
                          opr_tiff_layout *layout, opr_error *err)
{
    parser self = {.input = input, .layout = layout, .err = err, .samples = samples};
    opr_status status = parse_xml(&self, xml);
    if (status == OPR_OK)
        status = map_planes(&self, page_count);
    free(self.runs);
    return status;
}
