// TIFF stacks: plain pages, ImageJ hyperstacks, tifffile's arrays, OME-TIFF and folders of slices.
#include "io/formats.h"
#include "io/volume/adapt.h"
#include "io/volume/payload.h"
#include "io/volume/series/list.h"
#include "io/volume/series/volumes.h"
#include "io/volume/tiff/stack.h"

#include <inttypes.h>

bool opr_tiff_sniff(const opr_input *input)
{
    const bool big_endian = !memcmp(input->head, "MM", 2);
    const uint64_t version = opr_unpack(input->head + 2, 2, big_endian);
    return (big_endian || !memcmp(input->head, "II", 2)) &&
           (version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG);
}

// A folder with both TIFF and PNG files is read as the more numerous kind; the rest may be
// previews.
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
    uint64_t ratio = 1, absent = 0;
    for (size_t i = 0; i < planes; i++) {
        const opr_tiff_page *page = opr_tiff_page_of(self, i);
        absent += !page;
        if (!page)
            continue;
        const opr_status status = opr_tiff_check_page(page, opr_tiff_first_page(self), err);
        OPR_TRY(opr_tiff_blame(self, page->file, status, err));
        if (page->compression != COMPRESSION_NONE)
            ratio = OPR_TIFF_MAX_RATIO;
    }
    // Samples are unpacked to whole bytes.
    const double packing =
        fmin(opr_tiff_first_page(self)->bits / (8 * (double)opr_type_size(header->type)), 1);
    const double present = (double)(planes - absent) / (double)planes;
    if ((double)opr_header_bytes(header) * packing * present / (double)ratio >
        (double)self->stored_bytes)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %" PRIu64 " bytes, too few for %" PRIu64 " bytes of voxels" OPR_AGAIN,
                        self->stored_bytes, opr_header_bytes(header));
    return OPR_OK;
}

// ---- Opening ----

static void release(void *user)
{
    opr_tiff_stack *self = user;
    opr_paths_free(&self->files);
    free(self->layout.pages);
    free(self->pages);
    free(self->times);
    free(self);
}

static bool is_imagej(opr_text description)
{
    return !strncmp(description.at, "ImageJ=", strlen("ImageJ="));
}

// Leaves `file` open, for the caller to close.
static opr_status add_stack(const opr_input *input, const char *series, const char *path,
                            opr_tiff_stack *self, opr_tiff_file *file, opr_error *err)
{
    OPR_TRY(opr_tiff_add_file(self, path, file, err));
    const opr_text description = opr_tiff_file_description(file);
    self->layout = (opr_tiff_layout){.count = {1, 1, 1}, .order = "czt"};
    if (opr_is_ome_xml(description))
        return opr_tiff_lay_out_ome(input, series, description, self, err);
    drop_thumbnails(self, 0);
    if (is_imagej(description))
        return opr_tiff_lay_out_imagej(self, file->tiff, description, err);
    self->layout.count[OPR_TIFF_Z] = (int64_t)self->page_count;
    return *description.at == '{'
               ? opr_tiff_lay_out_shaped(input, self, file->tiff, description, err)
               : OPR_OK;
}

static opr_status fail_stacks(const char *path, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "holds %s, which is a stack among slices; keep only one kind in the folder",
                    opr_base_name(path));
}

// Adds the slices after the first, whose calibration applies to all of them.
static opr_status add_slices(const opr_paths *slices, const opr_file_grid *grid,
                             opr_tiff_stack *self, opr_error *err)
{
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
    opr_file_grid copy;
    OPR_TRY(opr_file_grid_copy(grid, &copy, err));
    self->layout = (opr_tiff_layout){.count = {copy.count[0], copy.count[1], copy.count[2]},
                                     .pages = copy.files};
    return OPR_OK;
}

// ImageJ beyond 4 GiB, and tifffile on request, describe the first image only and put the others
// right behind it.
static opr_status open_contiguous(const opr_input *input, opr_tiff_stack *self, TIFF *tiff,
                                  opr_volume_params *header, opr_error *err)
{
    const bool rgb = self->pages->samples > 1;
    header->release = NULL; // the payload's reader takes the stack's place
    if (rgb && self->layout.count[OPR_TIFF_C] > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has several RGB channels behind one page; save it as OME-TIFF");
    opr_payload payload = {.start.offset = TIFFGetStrileOffset(tiff, 0),
                           .big_endian = TIFFIsBigEndian(tiff)};
    char *end = stpcpy(payload.order, rgb ? "cxy" : "xy");
    for (const char *letter = self->layout.order; *letter; letter++)
        if (!rgb || *letter != 'c')
            *end++ = *letter;
    // The input may be the folder that holds the file.
    opr_input file;
    opr_status status = opr_input_open(self->files.items[0], &input->log, &file, err);
    file.name = input->name;
    file.progress = input->progress;
    if (status == OPR_OK)
        status = opr_payload_attach(&payload, &file, header, err);
    opr_input_close(&file);
    return status;
}

static void list_axes(const opr_tiff_stack *self, opr_volume_params *header)
{
    char *axes = opr_header_draft(header)->axes;
    const bool has_samples = opr_tiff_first_page(self)->samples > 1;
    if (!*self->layout.order || (has_samples && self->layout.count[OPR_TIFF_C] > 1))
        return;
    for (size_t i = strlen(self->layout.order); i-- > 0;) {
        const char letter = self->layout.order[i];
        if (letter == 'z' || self->layout.count[letter == 'c' ? OPR_TIFF_C : OPR_TIFF_T] > 1)
            *axes++ = letter;
    }
    stpcpy(axes, has_samples ? "yxc" : "yx");
}

static opr_status take_facts(const opr_input *input, const opr_tiff_stack *self,
                             const opr_tiff_file *file, opr_volume_params *header, opr_error *err)
{
    const opr_text description = opr_tiff_file_description(file);
    list_axes(self, header);
    if (self->ome.width)
        opr_tiff_take_ome(input, self, header);
    else if (is_imagej(description))
        OPR_TRY(opr_tiff_take_imagej(input, file->tiff, description, header, err));
    opr_tiff_take_tags(file->tiff, !self->ome.width && !is_imagej(description), header);
    opr_header_guess_fluorescence(header);
    if (self->layout.is_guessed)
        opr_header_facts(header)->assumed |= OPR_ASSUMED_AXES;
    return OPR_OK;
}

static opr_status fill_header(const opr_input *input, opr_tiff_stack *self,
                              const opr_tiff_file *file, opr_volume_params *header, opr_error *err)
{
    const opr_tiff_page *first = opr_tiff_first_page(self);
    const int64_t *count = self->layout.count;
    const int64_t shape[] = {first->width, first->height, count[OPR_TIFF_Z],
                             count[OPR_TIFF_C] * first->samples, count[OPR_TIFF_T]};
    OPR_TRY(opr_tiff_check_page(first, first, err));
    header->type = opr_tiff_type(first);
    OPR_TRY(opr_header_set_shape(header, shape, err));
    header->is_rgb =
        count[OPR_TIFF_C] == 1 && first->samples >= 3 &&
        (first->photometric == PHOTOMETRIC_RGB || first->photometric == PHOTOMETRIC_YCBCR);
    const size_t planes = count_planes(self);
    const bool is_contiguous = !self->layout.pages && planes > self->page_count;
    opr_status status = is_contiguous ? open_contiguous(input, self, file->tiff, header, err)
                                      : check_planes(self, planes, header, err);
    if (status == OPR_OK && first->sample_format == SAMPLEFORMAT_IEEEFP && first->bits == 16)
        status = opr_adapt_halves(header, err);
    if (status == OPR_OK)
        status = take_facts(input, self, file, header, err);
    if (is_contiguous)
        release(self);
    return status;
}

// ---- Folders ----

static opr_status open_slices(const opr_input *input, const opr_open_params *params,
                              const opr_paths *slices, const opr_tiff_file *file,
                              opr_volume_params *header, opr_error *err)
{
    opr_tiff_stack *self = header->user;
    opr_file_grid grid;
    opr_status status = opr_file_grid_arrange(input, params, slices, true, &grid, err);
    if (status == OPR_OK)
        status = add_slices(slices, &grid, self, err);
    if (status == OPR_OK)
        status = fill_header(input, self, file, header, err);
    opr_file_grid_describe(&grid, params, header);
    if (status == OPR_OK && grid.has_gaps && !opr_header_facts(header)->label_count)
        status = opr_adapt_gaps(header, &grid, err);
    opr_file_grid_free(&grid);
    return status;
}

static opr_status open_listed(const opr_input *input, const opr_open_params *params,
                              opr_paths *files, opr_tiff_file *file, opr_volume_params *header,
                              opr_error *err)
{
    opr_tiff_stack *self = header->user;
    if (!files->count)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "no longer holds TIFF files; open it again");
    opr_series_sort(files);
    // In a multi-file OME-TIFF, the XML gives the order of the files, not their names.
    const bool set = opr_tiff_is_ome_set(files->items[0]);
    if (!set)
        OPR_TRY(opr_series_select(input, params, files, err));
    OPR_TRY(add_stack(input, params->series, files->items[0], self, file, err));
    if (set || files->count == 1)
        return fill_header(input, self, file, header, err);
    if (count_planes(self) == 1)
        return open_slices(input, params, files, file, header, err);
    header->release = NULL;
    release(self);
    return opr_series_open_files(input, params, files, header, err);
}

static opr_status open_folder(const opr_input *input, const opr_open_params *params,
                              opr_tiff_file *file, opr_volume_params *header, opr_error *err)
{
    opr_paths png = {0}, files = {0};
    opr_status status = opr_slices_find(input, &png, &files, err);
    if (status == OPR_OK)
        status = open_listed(input, params, &files, file, header, err);
    opr_paths_free(&png);
    opr_paths_free(&files);
    return status;
}

opr_status opr_tiff_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    OPR_TRY(opr_header_set_reader(header, opr_tiff_read, release, sizeof(opr_tiff_stack), err));
    opr_tiff_stack *self = header->user;
    self->progress = params->progress;
    self->from_folder = input->folder;
    opr_tiff_file file = {.file.descriptor = -1};
    opr_status status = OPR_OK;
    if (input->folder) {
        status = open_folder(input, params, &file, header, err);
    } else {
        status = add_stack(input, params->series, input->path, self, &file, err);
        status = status == OPR_OK ? fill_header(input, self, &file, header, err) : status;
    }
    opr_tiff_file_close(&file);
    return status;
}
