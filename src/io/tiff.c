// TIFF stacks: plain pages, ImageJ hyperstacks, OME-TIFF and folders of slices.
#include "io/formats.h"
#include "io/header.h"
#include "io/payload.h"
#include "io/slices.h"
#include "io/tiff_stack.h"

#include <inttypes.h>

bool opr_tiff_sniff(const opr_input *input)
{
    const bool big_endian = !memcmp(input->head, "MM", 2);
    const uint64_t version = opr_unpack(input->head + 2, 2, big_endian);
    return (big_endian || !memcmp(input->head, "II", 2)) &&
           (version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG);
}

// A preview picture does not make a folder of one kind of slices a folder of the other.
bool opr_tiff_fills(const opr_input *input)
{
    opr_paths png = {0}, tiff = {0};
    const bool fills =
        opr_slices_find(input, &png, &tiff, NULL) == OPR_OK && tiff.count > png.count;
    opr_paths_free(&png);
    opr_paths_free(&tiff);
    return fills;
}

// ---- Pages ----

static void drop_thumbnails(opr_tiff_stack *self, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < self->page_count; i++)
        if (!self->pages[i].thumbnail)
            self->pages[kept++] = self->pages[i];
    if (kept > first)
        self->page_count = kept;
}

static size_t count_planes(const opr_tiff_stack *self)
{
    const int64_t *count = self->layout.count;
    return (size_t)(count[0] * count[1] * count[2]);
}

static opr_status check_planes(const opr_tiff_stack *self, size_t planes,
                               const opr_volume_params *header, opr_error *err)
{
    uint64_t ratio = 1;
    for (size_t i = 0; i < planes; i++) {
        const opr_tiff_page *page = opr_tiff_page_of(self, i);
        const opr_status status = opr_tiff_check_page(page, opr_tiff_page_of(self, 0), err);
        OPR_TRY(opr_tiff_blame(self, page->file, status, err));
        if (page->compression != COMPRESSION_NONE)
            ratio = OPR_TIFF_MAX_RATIO;
    }
    if (opr_header_bytes(header) / ratio > self->stored_bytes)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %" PRIu64 " bytes, too few for %" PRIu64 " bytes of voxels" OPR_AGAIN,
                        self->stored_bytes, opr_header_bytes(header));
    return OPR_OK;
}

// ---- ImageJ ----

// The value on the line "key=value"; empty where there is none.
static opr_text imagej_value(opr_text description, const char *key)
{
    opr_text line, name;
    while (opr_text_line(&description, &line))
        if (opr_text_split(&line, '=', &name) && opr_text_is(name, key))
            break;
    return line;
}

static opr_status imagej_count(opr_text description, const char *key, int64_t *count,
                               opr_error *err)
{
    const opr_text value = imagej_value(description, key);
    if (opr_text_size(value) &&
        (!opr_parse_integer(value, count) || *count < 1 || *count > INT32_MAX))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "its ImageJ description has %s=%.*s" OPR_AGAIN, key,
                        OPR_QUOTE(value));
    return OPR_OK;
}

static void imagej_spacing(const opr_input *input, opr_tiff_stack *self, TIFF *tiff,
                           opr_text description)
{
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    float per_unit[2] = {0};
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &per_unit[0]);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &per_unit[1]);
    double steps[] = {per_unit[0] > 0 ? 1.0 / per_unit[0] : 1,
                      per_unit[1] > 0 ? 1.0 / per_unit[1] : 1, 1};
    if (!opr_parse_double(imagej_value(description, "spacing"), &steps[2]) || steps[2] == 0)
        steps[2] = 1;
    const double common = opr_unit_mm(input, imagej_value(description, "unit"));
    for (int axis = 0; axis < 3; axis++) {
        const opr_text own = imagej_value(description, unit_keys[axis]);
        const double unit = axis && opr_text_size(own) ? opr_unit_mm(input, own) : common;
        self->layout.spacing_mm[axis] = (steps[axis] < 0 ? -steps[axis] : steps[axis]) * unit;
    }
}

static opr_status imagej_layout(const opr_input *input, opr_tiff_stack *self, TIFF *tiff,
                                opr_text description, opr_error *err)
{
    int64_t *count = self->layout.count, images = (int64_t)self->page_count;
    count[OPR_TIFF_Z] = 0;
    OPR_TRY(imagej_count(description, "images", &images, err));
    OPR_TRY(imagej_count(description, "slices", &count[OPR_TIFF_Z], err));
    OPR_TRY(imagej_count(description, "channels", &count[OPR_TIFF_C], err));
    OPR_TRY(imagej_count(description, "frames", &count[OPR_TIFF_T], err));
    const int64_t per_slice = count[OPR_TIFF_C] * count[OPR_TIFF_T];
    if (!count[OPR_TIFF_Z])
        count[OPR_TIFF_Z] = images / per_slice;
    const bool one_page =
        self->page_count == 1 && self->pages->compression == COMPRESSION_NONE && !TIFFIsTiled(tiff);
    if (images % per_slice || images / per_slice != count[OPR_TIFF_Z] ||
        ((size_t)images != self->page_count && !one_page))
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "has %zu pages where its ImageJ description has %" PRId64 " images in %" PRId64
            " slices, %" PRId64 " channels and %" PRId64 " frames; save it again from ImageJ",
            self->page_count, images, count[OPR_TIFF_Z], count[OPR_TIFF_C], count[OPR_TIFF_T]);
    imagej_spacing(input, self, tiff, description);
    return OPR_OK;
}

// ---- Opening ----

static void release(void *user)
{
    opr_tiff_stack *self = user;
    opr_paths_free(&self->files);
    free(self->layout.pages);
    free(self->pages);
    free(self);
}

// Leaves `file` open, for the caller to close.
static opr_status add_stack(const opr_input *input, const char *series, const char *path,
                            opr_tiff_stack *self, opr_tiff_file *file, opr_error *err)
{
    OPR_TRY(opr_tiff_add_file(self, path, file, err));
    const opr_text description = opr_tiff_file_description(file);
    self->layout = (opr_tiff_layout){.count = {1, 1, 1}};
    if (opr_is_ome_xml(description))
        return opr_tiff_lay_out_ome(input, series, description, self, err);
    drop_thumbnails(self, 0);
    if (!strncmp(description.at, "ImageJ=", strlen("ImageJ=")))
        return imagej_layout(input, self, file->tiff, description, err);
    self->layout.count[OPR_TIFF_Z] = (int64_t)self->page_count;
    return OPR_OK;
}

static opr_status fail_stacks(const char *path, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "holds %s, which is a stack and not a slice; name one stack, or keep only "
                    "slices in the folder",
                    opr_base_name(path));
}

// Goes on from the first slice, whose calibration holds for all.
static opr_status add_slices(const opr_paths *slices, opr_tiff_stack *self, opr_error *err)
{
    if (count_planes(self) > 1)
        return fail_stacks(slices->items[0], err);
    self->pages[0] = *opr_tiff_page_of(self, 0);
    self->page_count = 1;
    free(self->layout.pages);
    self->layout.pages = NULL;
    for (size_t i = 1; i < slices->count; i++) {
        OPR_TRY(opr_advance(&self->progress, i, slices->count, err));
        OPR_TRY(opr_tiff_add_file(self, slices->items[i], NULL, err));
        drop_thumbnails(self, i);
        if (self->page_count > i + 1)
            return fail_stacks(slices->items[i], err);
    }
    self->layout.count[OPR_TIFF_Z] = (int64_t)slices->count;
    return OPR_OK;
}

static opr_status add_listed(const opr_input *input, const char *series, opr_paths *slices,
                             opr_tiff_stack *self, opr_tiff_file *file, opr_error *err)
{
    if (!slices->count)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "no longer holds TIFF files; open it again");
    opr_slices_sort(slices);
    // The XML of an OME-TIFF set knows the order better than the names do.
    const bool set = opr_tiff_is_ome_set(slices->items[0]);
    if (!set)
        OPR_TRY(opr_slices_select(input, slices, err));
    OPR_TRY(add_stack(input, series, slices->items[0], self, file, err));
    return set || slices->count == 1 ? OPR_OK : add_slices(slices, self, err);
}

static opr_status add_folder(const opr_input *input, const char *series, opr_tiff_stack *self,
                             opr_tiff_file *file, opr_error *err)
{
    opr_paths png = {0}, slices = {0};
    opr_status status = opr_slices_find(input, &png, &slices, err);
    if (status == OPR_OK)
        status = add_listed(input, series, &slices, self, file, err);
    opr_paths_free(&png);
    opr_paths_free(&slices);
    return status;
}

// Beyond 4 GiB, ImageJ describes the first image only and puts the others right behind it.
static opr_status open_contiguous(const opr_input *input, opr_tiff_stack *self, TIFF *tiff,
                                  opr_volume_params *header, opr_error *err)
{
    const bool rgb = self->pages->samples > 1;
    if (rgb && self->layout.count[OPR_TIFF_C] > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has several RGB channels behind one page; save it as OME-TIFF");
    opr_payload payload = {.start.offset = TIFFGetStrileOffset(tiff, 0),
                           .big_endian = TIFFIsBigEndian(tiff)};
    snprintf(payload.order, sizeof payload.order, "%s", rgb ? "cxyzt" : "xyczt");
    // The input may be the folder that holds the file.
    opr_input file;
    opr_status status = opr_input_open(self->files.items[0], &input->log, &file, err);
    file.name = input->name;
    header->release = NULL;
    release(self);
    if (status == OPR_OK)
        status = opr_payload_attach(&payload, &file, header, err);
    opr_input_close(&file);
    return status;
}

static opr_status fill_header(const opr_input *input, opr_tiff_stack *self, TIFF *tiff,
                              opr_volume_params *header, opr_error *err)
{
    const opr_tiff_page *first = opr_tiff_page_of(self, 0);
    const int64_t *count = self->layout.count;
    const int64_t shape[] = {first->width, first->height, count[OPR_TIFF_Z],
                             count[OPR_TIFF_C] * first->samples, count[OPR_TIFF_T]};
    OPR_TRY(opr_tiff_check_page(first, first, err));
    header->type = opr_tiff_type(first);
    OPR_TRY(opr_header_set_shape(header, shape, err));
    opr_header_set_spacing(header, self->layout.spacing_mm);
    const size_t planes = count_planes(self);
    if (planes > self->page_count)
        return open_contiguous(input, self, tiff, header, err);
    return check_planes(self, planes, header, err);
}

opr_status opr_tiff_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    OPR_TRY(opr_header_set_reader(header, opr_tiff_read, release, sizeof(opr_tiff_stack), err));
    opr_tiff_stack *self = header->user;
    self->progress = params->progress;
    self->from_folder = input->folder;
    opr_tiff_file file = {.file.descriptor = -1};
    opr_status status = input->folder
                            ? add_folder(input, params->series, self, &file, err)
                            : add_stack(input, params->series, input->path, self, &file, err);
    if (status == OPR_OK)
        status = fill_header(input, self, file.tiff, header, err);
    opr_tiff_file_close(&file);
    return status;
}
