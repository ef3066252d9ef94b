// OME-TIFF: finding the file and the page of each plane of an image.
#include "io/volume/ome.h"
#include "io/volume/header.h"
#include "io/volume/tiff/stack.h"
#include "io/volume/tiff/xml.h"

#include <limits.h>

enum { MAX_COMPANION_BYTES = 256 << 20 };

bool opr_tiff_is_ome_set(const char *path)
{
    opr_tiff_file file;
    opr_ome_xml xml = {0};
    if (opr_tiff_file_open(path, &file, NULL) == OPR_OK &&
        opr_is_ome_xml(opr_tiff_file_description(&file)))
        opr_ome_xml_parse(opr_tiff_file_description(&file), &xml, NULL);
    bool set = xml.metadata_file != NULL;
    for (size_t i = 0; i < xml.run_count; i++)
        set |= xml.runs[i].elsewhere;
    opr_ome_xml_free(&xml);
    opr_tiff_file_close(&file);
    return set;
}

// ---- Metadata in another file ----

static opr_status parse_tiff(const char *path, opr_ome_xml *xml, opr_error *err)
{
    opr_tiff_file file;
    opr_status status = opr_tiff_file_open(path, &file, err);
    if (status == OPR_OK)
        status = opr_ome_xml_parse(opr_tiff_file_description(&file), xml, err);
    opr_tiff_file_close(&file);
    return status;
}

static opr_status parse_companion(const char *path, opr_ome_xml *xml, opr_error *err)
{
    opr_file file;
    char *bytes = NULL;
    OPR_TRY(opr_file_open(path, &file, err));
    const size_t size = opr_min(file.size, MAX_COMPANION_BYTES);
    opr_status status = opr_file_load(&file, size, &bytes, err);
    opr_file_close(&file);
    if (status == OPR_OK)
        status = opr_ome_xml_parse(opr_text_of(bytes, size), xml, err);
    free(bytes);
    // A companion holds no planes itself.
    for (size_t i = 0; i < xml->run_count; i++)
        xml->runs[i].elsewhere |= xml->runs[i].file != NULL;
    return status;
}

// Replaces XML that only points to a file by that file's. The caller frees `path`.
static opr_status follow_pointer(const char *from, opr_ome_xml *xml, char **path, opr_error *err)
{
    OPR_TRY(opr_ome_check_path(xml->metadata_file, err));
    OPR_TRY(opr_path_beside(from, opr_text_string(xml->metadata_file), path, err));
    opr_ome_xml_free(xml);
    const bool companion = opr_has_extension(*path, ".ome .xml");
    return opr_blame(opr_base_name(*path),
                     (companion ? parse_companion : parse_tiff)(*path, xml, err), err);
}

// ---- Choosing an image ----

static bool has_planes_in(const opr_ome_xml *xml, const opr_ome_image *image, const char *path)
{
    for (size_t i = 0; i < image->run_count; i++) {
        const char *file = xml->runs[image->first_run + i].file;
        if (file && !strcmp(file, opr_base_name(path)))
            return true;
    }
    return false;
}

// Returns the largest image. Among equal ones, such as stage positions, it prefers one that is
// stored in the file at `path`.
static size_t find_largest(const opr_ome_xml *xml, const char *path)
{
    size_t best = 0;
    double most = 0;
    for (size_t i = 0; i < xml->image_count; i++) {
        const opr_ome_image *image = &xml->images[i];
        double voxels = (double)image->width * (double)image->height;
        for (int axis = 0; axis < 3; axis++)
            voxels *= (double)image->count[axis];
        voxels += has_planes_in(xml, image, path) ? 0.5 : 0;
        if (voxels > most && (image->run_count || !i)) {
            most = voxels;
            best = i;
        }
    }
    return best;
}

// ---- Planes ----

static const char *file_of(const opr_ome_run *run)
{
    return run->elsewhere && run->file ? run->file : "";
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(file_of(a), file_of(b));
}

typedef struct page_range {
    size_t first, count;
} page_range;

// Finds the stack's pages that come from the file `name`, which is relative to `holder`; "" means
// `holder` itself. Any file but the stack's first is added to the stack.
static opr_status find_pages(opr_tiff_stack *stack, const char *holder, const char *name,
                             page_range *range, opr_error *err)
{
    char *path = NULL;
    OPR_TRY(opr_ome_check_path(name, err));
    OPR_TRY(
        opr_path_beside(holder, opr_text_string(*name ? name : opr_base_name(holder)), &path, err));
    const bool listed = !strcmp(path, stack->files.items[0]);
    *range = (page_range){listed ? 0 : stack->page_count, 0};
    const opr_status status = listed ? OPR_OK : opr_tiff_add_file(stack, path, NULL, err);
    free(path);
    const size_t file = listed ? 0 : stack->files.count - 1;
    for (size_t i = range->first; i < stack->page_count && stack->pages[i].file == file; i++)
        range->count++;
    return status;
}

// Adds the files that the runs name. Each run's page numbers become indices into the stack, and are
// limited to the pages that its file has.
static opr_status add_files(opr_tiff_stack *stack, const char *holder, opr_ome_run *runs,
                            size_t count, opr_error *err)
{
    qsort(runs, count, sizeof *runs, compare_files);
    page_range range = {0};
    for (size_t i = 0; i < count; i++) {
        opr_ome_run *run = &runs[i];
        if (run->elsewhere && !run->file)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "its OME-XML puts planes in a file that it does not name; join the "
                            "set into one file, for example with bfconvert");
        if (!i || compare_files(run - 1, run)) {
            OPR_TRY(opr_advance(&stack->progress, i, count, err));
            OPR_TRY(find_pages(stack, holder, file_of(run), &range, err));
        }
        const uint64_t page = opr_min((uint64_t)run->page, range.count);
        run->count = (int64_t)opr_min((uint64_t)run->count, range.count - page);
        run->page = (int64_t)(range.first + page);
    }
    return OPR_OK;
}

// Fails unless the run's planes exist and are new, which also bounds the work.
static bool place_run(const opr_tiff_layout *layout, const int order[3], opr_ome_run planes)
{
    int64_t *at = planes.first;
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] >= layout->count[axis])
            return false;
    for (int64_t i = 0; i < planes.count; i++) {
        size_t *page = &layout->pages[opr_tiff_plane(layout, at[0], at[1], at[2])];
        if (*page != OPR_TIFF_NO_PAGE)
            return false;
        *page = (size_t)(planes.page + i);
        int carry = 0;
        while (carry < 3 && ++at[order[carry]] == layout->count[order[carry]])
            at[order[carry++]] = 0;
        if (carry == 3)
            break;
    }
    return true;
}

static opr_status map_planes(opr_tiff_stack *stack, const opr_ome_image *image,
                             const opr_ome_run *runs, size_t run_count, opr_error *err)
{
    opr_tiff_layout *layout = &stack->layout;
    int64_t *count = memcpy(layout->count, image->count, sizeof layout->count);
    // SizeC counts samples, of which an RGB page has three.
    const int samples = stack->pages[opr_min((uint64_t)runs->page, stack->page_count - 1)].samples;
    if (count[OPR_TIFF_C] % samples == 0)
        count[OPR_TIFF_C] /= samples;
    const double claimed = (double)count[0] * (double)count[1] * (double)count[2];
    if (claimed > (double)stack->page_count)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %zu pages where its OME-XML describes %.0f" OPR_AGAIN,
                        stack->page_count, claimed);
    const size_t planes = (size_t)claimed;
    size_t capacity = 0;
    OPR_TRY(opr_reserve(&layout->pages, &capacity, planes, sizeof(size_t), err));
    for (size_t i = 0; i < planes; i++)
        layout->pages[i] = OPR_TIFF_NO_PAGE;

    bool valid = true;
    for (size_t i = 0; i < run_count; i++)
        valid = valid && place_run(layout, image->order, runs[i]);
    for (size_t i = 0; i < planes; i++)
        valid &= layout->pages[i] != OPR_TIFF_NO_PAGE;
    if (!valid)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "its OME-XML does not give every plane one page" OPR_AGAIN);
    return OPR_OK;
}

// They count only if every frame has one.
static opr_status keep_times(const opr_ome_xml *xml, const opr_ome_image *image,
                             opr_tiff_stack *stack, opr_error *err)
{
    const size_t count = image->time_count;
    if (count < 2 || count != (size_t)image->count[OPR_TIFF_T])
        return OPR_OK;
    stack->times = calloc(count, sizeof *stack->times);
    if (!stack->times)
        return opr_fail_memory(err, count * sizeof *stack->times, "the frames' times");
    for (const opr_ome_time *t = xml->times + image->first_time;
         t < xml->times + image->first_time + count; t++)
        if ((size_t)t->frame < count)
            stack->times[t->frame] = t->seconds;
    return OPR_OK;
}

// `holder` is the file that the XML came from.
static opr_status lay_out(const opr_input *input, const char *series, const opr_ome_xml *xml,
                          const char *holder, opr_tiff_stack *stack, opr_error *err)
{
    if (!xml->image_count)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "the OME-XML describes no image" OPR_AGAIN);
    size_t index = find_largest(xml, stack->files.items[0]);
    OPR_TRY(opr_ome_choose(input, series, xml->image_count, &index, err));
    const opr_ome_image *image = &xml->images[index];
    stack->ome = *image;
    for (int i = 0; i < 3; i++)
        stack->layout.order[i] = "zct"[image->order[i]];
    OPR_TRY(keep_times(xml, image, stack, err));
    // Without runs the first image starts at the first page; where others lie is unknown.
    opr_ome_run all = {.count = index ? 0 : INT_MAX};
    opr_ome_run *runs = image->run_count ? xml->runs + image->first_run : &all;
    const size_t count = image->run_count ? image->run_count : 1;
    OPR_TRY(add_files(stack, holder, runs, count, err));
    return map_planes(stack, image, runs, count, err);
}

opr_status opr_tiff_lay_out_ome(const opr_input *input, const char *series, opr_text xml,
                                opr_tiff_stack *stack, opr_error *err)
{
    opr_ome_xml parsed;
    const char *own = stack->files.items[0];
    char *other = NULL;
    opr_status status = opr_ome_xml_parse(xml, &parsed, err);
    if (status == OPR_OK && parsed.metadata_file)
        status = follow_pointer(own, &parsed, &other, err);
    if (status == OPR_OK)
        status = lay_out(input, series, &parsed, other ? other : own, stack, err);
    opr_ome_xml_free(&parsed);
    free(other);
    return status;
}

void opr_tiff_take_ome(const opr_input *input, const opr_tiff_stack *stack,
                       opr_volume_params *header)
{
    const opr_ome_image *image = &stack->ome;
    double spacing[3];
    bool stated[3];
    for (int axis = 0; axis < 3; axis++) {
        stated[axis] = opr_is_spacing(image->spacing[axis]);
        spacing[axis] =
            stated[axis]
                ? image->spacing[axis] *
                      opr_header_take_unit(input, opr_text_string(image->units[axis]), header)
                : 0;
    }
    opr_header_set_spacing(header, spacing);
    opr_header_state_geometry(header, stated, false);
    for (size_t i = 0; i < image->color_count && opr_tiff_first_page(stack)->samples == 1; i++) {
        opr_header_set_color(header, i, image->colors[i]);
        opr_facts_name_channel(header, (int64_t)i, image->names[i], NULL);
    }
    opr_facts_set_time_step(header, 0, image->time_step, true);
    const bool has_times = stack->times && header->frames == image->count[OPR_TIFF_T] &&
                           stack->times[1] > stack->times[0];
    double *times =
        has_times && !(image->time_step > 0) ? opr_facts_frame_times(header, true) : NULL;
    if (times)
        memcpy(times, stack->times, (size_t)header->frames * sizeof *times);
}
