// Only the first and the last file are looked at when the series opens. Each of the others is
// opened when its frame is first read, and must then prove to be like the first.
#include "io/volume/series/volumes.h"

#include "base/vector.h"
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/open.h"
#include "io/volume/series/list.h"

#include <fcntl.h>
#include <inttypes.h>

typedef struct member {
    size_t file; // OPR_NO_FILE while none is open
    opr_volume_params header;
} member;

typedef struct series {
    opr_paths files;
    opr_file_grid grid;
    opr_open_params params; // for each file; its strings are these:
    char *array, *series, *axes;
    opr_volume_params first; // only for its shape, scale and matrix
    bool rescales;           // the files differ in scale or type, so voxels are data values
    member open[OPR_MAX_INSTANCES];
} series;

static void close_member(member *self)
{
    if (self->header.release)
        self->header.release(self->header.user);
    *self = (member){.file = OPR_NO_FILE};
}

static void release(void *user)
{
    series *self = user;
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        close_member(&self->open[i]);
    opr_paths_free(&self->files);
    opr_file_grid_free(&self->grid);
    free(self->array);
    free(self->series);
    free(self->axes);
    free(self);
}

// ---- One file ----

static opr_status blame(const series *self, size_t file, opr_status status, opr_error *err)
{
    return opr_blame(opr_base_name(self->files.items[file]), status, err);
}

// `header` has been started, and its reader must be released even on failure.
static opr_status read_header(const series *self, size_t file, const opr_input *telling,
                              opr_volume_params *header, opr_error *err)
{
    opr_input input;
    opr_status status = opr_input_open(self->files.items[file],
                                       telling ? &telling->log : &(opr_log){0}, &input, err);
    input.name = telling ? telling->name : input.name;
    input.progress = self->params.progress;
    input.offers = telling ? telling->offers : input.offers;
    // One that led back to this series would never end.
    if (status == OPR_OK && (opr_pvd_sniff(&input) || opr_has_extension(input.path, ".pvd")))
        status = OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "is a collection itself; open that one");
    if (status == OPR_OK)
        status = opr_read_header(&input, &self->params, header, err);
    opr_input_close(&input);
    return status;
}

// Motion correction leaves each time point with a slightly different matrix.
static bool lies_alike(const opr_volume_params *a, const opr_volume_params *b)
{
    enum { VOXELS_APART = 3 };
    const double *m = a->index_to_lps, *n = b->index_to_lps;
    double apart = distance_between(m + 12, n + 12), spacing = 0;
    for (int axis = 0; axis < 3; axis++) {
        apart += distance_between(m + 4 * axis, n + 4 * axis) * (double)a->size[axis] / 2;
        spacing = fmax(spacing, length_of(m + 4 * axis));
    }
    return apart <= VOXELS_APART * spacing;
}

static bool scales_alike(const opr_volume_params *a, const opr_volume_params *b)
{
    return a->type == b->type && a->intercept == b->intercept &&
           (a->slope != 0 ? a->slope : 1) == (b->slope != 0 ? b->slope : 1);
}

static opr_status check_alike(const opr_volume_params *own, const opr_volume_params *first,
                              opr_error *err)
{
    if (memcmp(own->size, first->size, sizeof own->size) || own->channels != first->channels ||
        own->frames != first->frames)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %" PRId64 "x%" PRId64 "x%" PRId64
                        " voxels, %d channels and %d frames, "
                        "unlike the first file of its series; name one file, or some by a pattern",
                        own->size[0], own->size[1], own->size[2], own->channels, own->frames);
    if (!lies_alike(first, own))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "lies elsewhere than the first file of its series; name one file, or "
                        "resample all to one grid");
    return OPR_OK;
}

static opr_status open_member(const series *self, size_t file, member *out, opr_error *err)
{
    if (out->file == file)
        return OPR_OK;
    close_member(out);
    opr_facts_draft draft;
    out->header = opr_header_start(&draft, 0);
    const opr_status status = read_header(self, file, NULL, &out->header, err);
    opr_facts_draft_release(&draft);
    out->header.facts = NULL;
    OPR_TRY(status);
    OPR_TRY(check_alike(&out->header, &self->first, err));
    out->file = file;
    return OPR_OK;
}

// ---- Reading ----

// Has the system fetch a file while the one before it is decoded and drawn.
static void read_ahead(const char *path)
{
    opr_file file;
    if (opr_file_open(path, &file, NULL) == OPR_OK)
        posix_fadvise(file.descriptor, 0, 0, POSIX_FADV_WILLNEED);
    opr_file_close(&file);
}

static opr_status read_data_values(const opr_volume_params *from, const opr_region *region,
                                   float *values, opr_error *err)
{
    const size_t count = (size_t)(region->size[0] * region->size[1] * region->size[2]);
    void *stored = malloc(count * opr_type_size(from->type));
    if (!stored)
        return opr_fail_memory(err, count * opr_type_size(from->type), "the voxels");
    const opr_status status = from->read(from->user, region, stored, err);
    const double slope = from->slope != 0 ? from->slope : 1;
    for (size_t i = 0; i < count && status == OPR_OK; i++)
        values[i] = (float)(slope * opr_load_number(stored, from->type, i) + from->intercept);
    free(stored);
    return status;
}

static opr_status read_member(const series *self, size_t file, member *from,
                              const opr_region *region, void *voxels, opr_error *err)
{
    OPR_TRY(open_member(self, file, from, err));
    if (self->rescales)
        return read_data_values(&from->header, region, voxels, err);
    if (!scales_alike(&from->header, &self->first))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has another type or scale than the first and the last file of its series; "
                        "save all in one type");
    return from->header.read(from->header.user, region, voxels, err);
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    series *self = user;
    const int c = region->channel / self->first.channels, t = region->frame / self->first.frames;
    const size_t file = opr_file_grid_at(&self->grid, 0, c, t);
    member *from = &self->open[c % OPR_MAX_INSTANCES];
    const bool is_whole = !memcmp(region->size, self->first.size, sizeof region->size);
    if (is_whole && from->file != file && t + 1 < self->grid.count[OPR_GRID_T])
        read_ahead(self->files.items[opr_file_grid_at(&self->grid, 0, c, t + 1)]);
    opr_region within = *region;
    within.channel %= self->first.channels;
    within.frame %= self->first.frames;
    return blame(self, file, read_member(self, file, from, &within, voxels, err), err);
}

// ---- Opening ----

static opr_status keep_text(const char *text, char **copy, const char **kept, opr_error *err)
{
    *kept = *copy = text ? strdup(text) : NULL;
    return text && !*copy ? opr_fail_memory(err, strlen(text), "a name") : OPR_OK;
}

// The series has the facts of its first file, as far as they still fit its shape.
static opr_status take_first(const opr_input *input, series *self, opr_volume_params *header,
                             opr_error *err)
{
    const size_t file = self->grid.files[0],
                 last = self->grid.files[opr_file_grid_size(&self->grid) - 1];
    opr_volume_params *first = &self->open->header;
    *first = *header;
    first->release = NULL;
    OPR_TRY(blame(self, file, read_header(self, file, input, first, err), err));
    self->open->file = file;
    self->first = *first;
    member *other = &self->open[1];
    OPR_TRY(blame(self, last, open_member(self, last, other, err), err));
    // A scale is usually fitted to each file's own range.
    self->rescales =
        !scales_alike(first, &other->header) || (first->slope != 0 && first->slope != 1);

    *header = *first;
    opr_header_forget_reader(header);
    header->read = read_region;
    header->release = release;
    header->user = self;
    header->series = NULL;
    if (self->rescales) {
        header->type = OPR_F32;
        header->slope = 1;
        header->intercept = 0;
    }
    opr_volume_facts *facts = opr_header_facts(header);
    facts->frame_times = NULL;
    if (self->grid.count[OPR_GRID_C] > 1) {
        facts->channels = NULL;
        memset(header->channel_colors, 0, sizeof header->channel_colors);
    }
    const int64_t *count = self->grid.count, *size = first->size;
    return opr_header_set_shape(header,
                                (int64_t[]){size[0], size[1], size[2],
                                            count[OPR_GRID_C] * first->channels,
                                            count[OPR_GRID_T] * first->frames},
                                err);
}

static opr_status open_series(const opr_input *input, const opr_open_params *params,
                              opr_paths *files, bool goes_by_names, opr_volume_params *header,
                              opr_error *err)
{
    const opr_status status =
        opr_header_set_reader(header, read_region, release, sizeof(series), err);
    if (status != OPR_OK) {
        opr_paths_free(files);
        return status;
    }
    series *self = header->user;
    self->files = *files;
    *files = (opr_paths){0};
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        self->open[i].file = OPR_NO_FILE;
    OPR_TRY(goes_by_names
                ? opr_file_grid_arrange(input, params, &self->files, false, &self->grid, err)
                : opr_file_grid_line(self->files.count, OPR_GRID_T, &self->grid, err));
    // The first letter is for the list of files.
    if (!goes_by_names && params->axes && *params->axes == 't')
        self->grid.named_axes = 1;
    self->params = *params;
    self->params.log = (opr_log){0};
    self->params.offers = (opr_offers){0};
    OPR_TRY(keep_text(params->array, &self->array, &self->params.array, err));
    OPR_TRY(keep_text(params->series, &self->series, &self->params.series, err));
    OPR_TRY(keep_text(self->grid.named_axes ? params->axes + self->grid.named_axes : NULL,
                      &self->axes, &self->params.axes, err));
    OPR_TRY(take_first(input, self, header, err));
    opr_file_grid_describe(&self->grid, params, header);
    return OPR_OK;
}

opr_status opr_series_open_files(const opr_input *input, const opr_open_params *params,
                                 opr_paths *files, opr_volume_params *header, opr_error *err)
{
    return open_series(input, params, files, true, header, err);
}

opr_status opr_series_open_in_order(const opr_input *input, const opr_open_params *params,
                                    opr_paths *files, opr_volume_params *header, opr_error *err)
{
    return open_series(input, params, files, false, header, err);
}

// ---- Folders ----

// Files that only hold another's voxels count if there is nothing else.
static opr_status list_volumes(const opr_input *folder, bool takes_raw, opr_paths *files,
                               opr_error *err)
{
    opr_paths all = {0};
    opr_status status = opr_folder_list(folder, &all, err);
    for (int pass = 0; pass < 2 && !files->count; pass++)
        for (size_t i = 0; i < all.count && status == OPR_OK; i++) {
            const char *path = all.items[i];
            const bool is_payload = opr_has_extension(path, ".raw .raw.gz .img .img.gz");
            if (pass ? is_payload || takes_raw : !is_payload && opr_is_named_as_volume(path))
                status = opr_paths_add(files, "", opr_text_string(path), err);
        }
    opr_paths_free(&all);
    opr_series_sort(files);
    return status;
}

// Pictures beside a series are most likely pictures of it, unless they are far more.
bool opr_series_fills(const opr_input *input)
{
    opr_paths files = {0}, png = {0}, tiff = {0};
    list_volumes(input, false, &files, NULL);
    size_t alike = input->pattern ? files.count : 0;
    for (size_t i = 1; i < files.count; i++)
        alike += opr_named_alike(files.items[i - 1], files.items[i]);
    if (alike)
        opr_slices_find(input, &png, &tiff, NULL);
    const bool fills = alike && png.count + tiff.count <= 4 * (alike + 1);
    opr_paths_free(&files);
    opr_paths_free(&png);
    opr_paths_free(&tiff);
    return fills;
}

opr_status opr_series_open(const opr_input *input, const opr_open_params *params,
                           opr_volume_params *header, opr_error *err)
{
    opr_paths files = {0};
    opr_status status = list_volumes(input, opr_asks_for_raw(params), &files, err);
    if (status == OPR_OK && !files.count)
        status = OPR_FAIL(err, OPR_ERR_FORMAT, "holds no volume files; name a file");
    if (status == OPR_OK)
        status = opr_series_select(input, params, &files, err);
    if (status == OPR_OK)
        status = opr_series_open_files(input, params, &files, header, err);
    opr_paths_free(&files);
    return status;
}
