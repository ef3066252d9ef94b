#include "io/volume/tiff/xml.h"

#include "io/volume/header.h"
#include "io/volume/xml.h"

#include <expat.h>
#include <limits.h>

typedef struct parser {
    opr_ome_xml *xml;
    opr_status status;
    opr_error *err;
    char own_uuid[128], uuid[128];
    bool in_uuid, own_guessed, several_files;
} parser;

bool opr_is_ome_xml(opr_text description)
{
    opr_text start = opr_text_trim(description);
    return opr_text_skip(&start, "<") &&
           (opr_text_contains(description, "<OME") || opr_text_contains(description, ":OME "));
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
    const char *value = opr_xml_attribute(attributes, name, NULL);
    if (value && (!opr_parse_integer(opr_text_trim(opr_text_string(value)), count) ||
                  *count < least || *count > INT_MAX))
        return fail_attribute(name, value, err);
    return OPR_OK;
}

// NaN if the attribute is absent or invalid.
static double get_seconds(const char **attributes, const char *name, const char *unit_name)
{
    double time = 0;
    const opr_text unit = opr_text_string(opr_xml_attribute(attributes, unit_name, "s"));
    const bool is_valid =
        opr_parse_double(opr_text_string(opr_xml_attribute(attributes, name, "")), &time);
    return is_valid && opr_unit_seconds(unit) > 0 ? time * opr_unit_seconds(unit) : (double)NAN;
}

static opr_status read_pixels(parser *self, const char **attributes)
{
    static const char *const counts[] = {"SizeZ", "SizeC", "SizeT"};
    static const char *const sizes[] = {"PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ"};
    static const char *const units[] = {"PhysicalSizeXUnit", "PhysicalSizeYUnit",
                                        "PhysicalSizeZUnit"};
    const char *order = opr_xml_attribute(attributes, "DimensionOrder", "");
    if (!opr_text_among(opr_text_string(order), "XYZCT XYZTC XYCZT XYCTZ XYTZC XYTCZ"))
        return fail_attribute("DimensionOrder", order, self->err);
    opr_ome_xml *xml = self->xml;
    opr_ome_image image = {1,
                           1,
                           {1, 1, 1},
                           .first_run = xml->run_count,
                           .first_time = xml->time_count,
                           .time_step =
                               get_seconds(attributes, "TimeIncrement", "TimeIncrementUnit")};
    OPR_TRY(get_count(attributes, "SizeX", 1, &image.width, self->err));
    OPR_TRY(get_count(attributes, "SizeY", 1, &image.height, self->err));
    for (int i = 0; i < 3; i++) {
        const int letter = opr_lower(order[2 + i]);
        image.order[i] = letter == 'z' ? OPR_TIFF_Z : letter == 'c' ? OPR_TIFF_C : OPR_TIFF_T;
        OPR_TRY(get_count(attributes, counts[i], 1, &image.count[i], self->err));

        double size = 0;
        const char *value = opr_xml_attribute(attributes, sizes[i], "0");
        if (!opr_parse_double(opr_text_trim(opr_text_string(value)), &size) || size < 0)
            return fail_attribute(sizes[i], value, self->err);
        image.spacing[i] = size;
        snprintf(image.units[i], sizeof image.units[i], "%s",
                 opr_xml_attribute(attributes, units[i], "um"));
    }
    OPR_TRY(opr_reserve(&xml->images, &xml->image_capacity, xml->image_count + 1, sizeof image,
                        self->err));
    xml->images[xml->image_count++] = image;
    return OPR_OK;
}

static opr_status read_run(parser *self, const char **attributes)
{
    static const char *const firsts[] = {"FirstZ", "FirstC", "FirstT"};
    opr_ome_xml *xml = self->xml;
    opr_ome_run found = {.count = opr_xml_attribute(attributes, "IFD", NULL) ? 1 : INT_MAX};
    for (int i = 0; i < 3; i++)
        OPR_TRY(get_count(attributes, firsts[i], 0, &found.first[i], self->err));
    OPR_TRY(get_count(attributes, "IFD", 0, &found.page, self->err));
    OPR_TRY(get_count(attributes, "NumPlanes", 0, &found.count, self->err));
    OPR_TRY(get_count(attributes, "PlaneCount", 0, &found.count, self->err));
    OPR_TRY(
        opr_reserve(&xml->runs, &xml->run_capacity, xml->run_count + 1, sizeof found, self->err));
    xml->runs[xml->run_count++] = found;
    xml->images[xml->image_count - 1].run_count++;
    return OPR_OK;
}

// A colour is a signed 0xRRGGBBAA. It is only a display hint, so an invalid one is ignored.
static void read_channel(opr_ome_image *image, const char **attributes)
{
    int64_t color = 0;
    if (!opr_parse_integer(opr_text_string(opr_xml_attribute(attributes, "Color", "0")), &color))
        color = 0;
    if (image->color_count == OPR_MAX_INSTANCES)
        return;
    snprintf(image->names[image->color_count], sizeof *image->names, "%s",
             opr_xml_attribute(attributes, "Name", opr_xml_attribute(attributes, "Fluor", "")));
    image->colors[image->color_count++] = (uint32_t)color >> 8;
}

// A frame's time is that of its first plane.
static opr_status read_plane(parser *self, const char **attributes)
{
    opr_ome_xml *xml = self->xml;
    opr_ome_time found = {.seconds = get_seconds(attributes, "DeltaT", "DeltaTUnit")};
    if (!isfinite(found.seconds) ||
        get_count(attributes, "TheT", 0, &found.frame, NULL) != OPR_OK ||
        strcmp(opr_xml_attribute(attributes, "TheZ", "0"), "0") ||
        strcmp(opr_xml_attribute(attributes, "TheC", "0"), "0"))
        return OPR_OK;
    OPR_TRY(opr_reserve(&xml->times, &xml->time_capacity, xml->time_count + 1, sizeof found,
                        self->err));
    xml->times[xml->time_count++] = found;
    xml->images[xml->image_count - 1].time_count++;
    return OPR_OK;
}

static opr_status keep_name(parser *self, const char *name, char **out)
{
    return name && !*out ? opr_path_beside("", opr_text_string(name), out, self->err) : OPR_OK;
}

static void start_element(void *user, const char *name, const char **attributes)
{
    parser *self = user;
    opr_ome_xml *xml = self->xml;
    const char *colon = strchr(name, ':');
    name = colon ? colon + 1 : name;
    if (self->status != OPR_OK)
        return;
    self->in_uuid = !strcmp(name, "UUID") && xml->run_count;
    *self->uuid = '\0';
    if (!strcmp(name, "OME"))
        snprintf(self->own_uuid, sizeof self->own_uuid, "%s",
                 opr_xml_attribute(attributes, "UUID", ""));
    else if (!strcmp(name, "BinaryOnly"))
        self->status = keep_name(self, opr_xml_attribute(attributes, "MetadataFile", NULL),
                                 &xml->metadata_file);
    else if (!strcmp(name, "Pixels"))
        self->status = read_pixels(self, attributes);
    else if (!strcmp(name, "TiffData") && xml->image_count)
        self->status = read_run(self, attributes);
    else if (!strcmp(name, "Channel") && xml->image_count)
        read_channel(&xml->images[xml->image_count - 1], attributes);
    else if (!strcmp(name, "Plane") && xml->image_count)
        self->status = read_plane(self, attributes);
    else if (self->in_uuid)
        self->status = keep_name(self, opr_xml_attribute(attributes, "FileName", NULL),
                                 &xml->runs[xml->run_count - 1].file);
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
    if (!self->in_uuid)
        return;
    self->in_uuid = false;
    if (!*self->own_uuid) {
        memcpy(self->own_uuid, self->uuid, sizeof self->uuid);
        self->own_guessed = true;
    }
    const bool elsewhere = strcmp(self->uuid, self->own_uuid) != 0;
    self->xml->runs[self->xml->run_count - 1].elsewhere = elsewhere;
    self->several_files |= elsewhere;
}

opr_status opr_ome_xml_parse(opr_text text, opr_ome_xml *xml, opr_error *err)
{
    *xml = (opr_ome_xml){0};
    parser self = {.xml = xml, .err = err};
    XML_Parser expat = XML_ParserCreate(NULL);
    if (!expat)
        return opr_fail_memory(err, opr_text_size(text), "the OME-XML");
    XML_SetUserData(expat, &self);
    XML_SetElementHandler(expat, start_element, end_element);
    XML_SetCharacterDataHandler(expat, collect_text);
    text = opr_text_trim(text);
    if (!XML_Parse(expat, text.at, (int)opr_min(opr_text_size(text), INT_MAX), XML_TRUE))
        self.status = OPR_FAIL(err, OPR_ERR_FORMAT, "the OME-XML is invalid (%s)" OPR_AGAIN,
                               XML_ErrorString(XML_GetErrorCode(expat)));
    XML_ParserFree(expat);
    // In a set whose XML has no UUID of its own, only the names tell the files apart.
    for (size_t i = 0; self.own_guessed && self.several_files && i < xml->run_count; i++)
        xml->runs[i].elsewhere |= xml->runs[i].file != NULL;
    return self.status;
}

void opr_ome_xml_free(opr_ome_xml *xml)
{
    for (size_t i = 0; i < xml->run_count; i++)
        free(xml->runs[i].file);
    free(xml->runs);
    free(xml->times);
    free(xml->images);
    free(xml->metadata_file);
    *xml = (opr_ome_xml){0};
}
