// Sorts the files of a folder into series, and chooses one.
#include "io/common/tasks.h"
#include "io/volume/dicom/dicom.h"

#include <math.h>

// ---- Scanning ----

static bool is_index(const char *path)
{
    return opr_text_among(opr_text_string(opr_base_name(path)), "DICOMDIR DICOMDIR. DICOMDIR;1");
}

// Fails only if memory runs out. Any other error is stored, and reported if the file turns out to
// be needed.
static opr_status scan_file(const void *files, size_t index, void *scratch, opr_error *err)
{
    (void)scratch;
    dcm_file *file = &((const dcm_files *)files)->items[index];
    const dcm_look look = opr_dicom_look(file->path);
    const bool is_meant =
        file->named || look == DCM_MARKED || opr_has_extension(file->path, ".dcm");
    opr_error fault;
    if (is_index(file->path) || (!is_meant && look == DCM_FOREIGN) ||
        opr_dicom_describe(file, &fault) == OPR_OK || (!is_meant && !*file->series))
        return OPR_OK;
    file->fault = malloc(sizeof fault);
    if (!file->fault)
        return opr_fail_memory(err, sizeof fault, "a message");
    *file->fault = fault;
    return OPR_OK;
}

static int by_path(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

// A named file comes first, so that it wins over its copies.
static opr_status list_paths(const opr_input *input, bool named, opr_paths *paths, opr_error *err)
{
    char *inside = NULL;
    if (asprintf(&inside, "%s%s", input->path, input->folder ? "/" : "") < 0)
        return opr_fail_memory(err, strlen(input->path), "a path");
    opr_status status = OPR_OK;
    if (named)
        status = opr_paths_add(paths, inside, opr_text_string(inside), err);
    if (status == OPR_OK)
        status = opr_dicom_list(input, inside, named ? 0 : DCM_MAX_DEPTH, paths, err);
    free(inside);
    if (paths->count > 1)
        qsort(paths->items + named, paths->count - named, sizeof(char *), by_path);
    return named && status == OPR_ERR_IO ? OPR_OK : status;
}

static opr_status find_files(const opr_input *input, dcm_files *files, opr_error *err)
{
    const bool named = !input->folder && !is_index(input->path);
    opr_paths paths = {0};
    opr_status status = list_paths(input, named, &paths, err);
    files->items = calloc(paths.count + 1, sizeof *files->items);
    if (!files->items)
        status = opr_fail_memory(err, paths.count * sizeof *files->items, "the list of files");
    for (size_t i = 0; status == OPR_OK && i < paths.count; i++) {
        if (named && i && !strcmp(paths.items[i], input->path))
            continue;
        files->items[files->count++] = (dcm_file){.path = paths.items[i], .named = named && !i};
        paths.items[i] = NULL;
    }
    opr_paths_free(&paths);
    return status;
}

void opr_dicom_free_files(dcm_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        free(files->items[i].fault);
        free(files->items[i].images);
        free(files->items[i].table.entries);
        free(files->items[i].inflated);
    }
    free(files->items);
}

// ---- Grouping ----

// The images of a series that can form one volume. A localiser often shares its series with them.
typedef struct group {
    const dcm_image *first;
    size_t count;
} group;

typedef struct groups {
    group *items;
    size_t count, capacity;
} groups;

static bool belong_together(const dcm_image *a, const dcm_image *b)
{
    const dcm_layout *p = &a->file->layout, *q = &b->file->layout;
    bool same = p->width == q->width && p->height == q->height && p->samples == q->samples &&
                (a->file->table.planes == 3) == (b->file->table.planes == 3) &&
                a->file->segment_top == b->file->segment_top && a->placed == b->placed &&
                a->file->is_cine == b->file->is_cine;
    for (int i = 0; same && i < 6; i++)
        same = fabs(a->orientation[i] - b->orientation[i]) < 1e-3;
    for (int i = 0; same && i < 2; i++)
        same = fabs(a->spacing[i] - b->spacing[i]) <= 1e-3 * a->spacing[i];
    if (!same || a->file == b->file)
        return same;
    // Without positions, other files cannot be shown to belong to the same volume, so the named
    // file opens alone.
    const bool alone = a->file->named || b->file->named || a->file->count > 1 || b->file->count > 1;
    return !strcmp(a->file->series, b->file->series) && !a->file->is_cine && (a->placed || !alone);
}

static size_t find_group(const groups *all, const dcm_image *image)
{
    size_t i = 0;
    while (i < all->count && !belong_together(all->items[i].first, image))
        i++;
    return i;
}

static opr_status make_groups(const dcm_files *files, groups *all, opr_error *err)
{
    enum { MAX_GROUPS = 8192 };
    for (const dcm_file *file = files->items; file < files->items + files->count; file++)
        for (size_t i = 0; i < file->count; i++) {
            const size_t at = find_group(all, &file->images[i]);
            if (at == MAX_GROUPS)
                return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                                "has over %d series; put one in a folder of its own", MAX_GROUPS);
            OPR_TRY(opr_reserve(&all->items, &all->capacity, at + 1, sizeof(group), err));
            if (at == all->count)
                all->items[all->count++] = (group){&file->images[i], 0};
            all->items[at].count++;
        }
    return OPR_OK;
}

// ---- Choosing ----

static bool is_wanted(const dcm_file *file, const char *wanted)
{
    double number = 0;
    return !strcmp(file->series, wanted) ||
           (opr_parse_double(opr_text_string(wanted), &number) && number == file->series_number);
}

static const group *find_largest(const groups *all, const char *wanted, bool named)
{
    const group *best = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const group *g = &all->items[i];
        if ((wanted ? is_wanted(g->first->file, wanted) : !named || g->first->file->named) &&
            (!best || g->count > best->count))
            best = g;
    }
    return best;
}

// Finds the group that a saved identity names. The frames of one file may belong to several groups;
// the largest is taken, as when the series was first opened.
static const group *find_again(const dcm_files *files, const groups *all, const dcm_identity *known)
{
    const group *best = NULL;
    for (const dcm_file *file = files->items; file < files->items + files->count; file++) {
        if (!file->count || strcmp(file->series, known->series) ||
            opr_dicom_checksum(file) != known->witness)
            continue;
        for (size_t i = 0; i < file->count; i++) {
            const group *g = all->items + find_group(all, &file->images[i]);
            best = !best || g->count > best->count ? g : best;
        }
    }
    return best;
}

enum { LIST_BYTES = 400, ENTRY_BYTES = 240 };

static bool has_own_number(const groups *all, const dcm_file *file)
{
    for (size_t i = 0; i < all->count; i++) {
        const dcm_file *other = all->items[i].first->file;
        if (other->series_number == file->series_number && strcmp(other->series, file->series))
            return false;
    }
    return !isnan(file->series_number);
}

// Describes a series for a message, starting with the number or UID that selects it.
static void name_group(const groups *all, const group *g, char entry[ENTRY_BYTES])
{
    const dcm_file *file = g->first->file;
    char number[DCM_UID_BYTES];
    snprintf(number, sizeof number, "%.0f", file->series_number);
    snprintf(entry, ENTRY_BYTES, "%s (%s%s%zu image%s)",
             has_own_number(all, file) ? number : file->series, file->title,
             *file->title ? ", " : "", g->count, g->count == 1 ? "" : "s");
}

static void list_groups(const groups *all, const group *except, char list[LIST_BYTES])
{
    size_t used = 0, left_out = 0;
    *list = '\0';
    for (size_t i = 0; i < all->count; i++) {
        char entry[ENTRY_BYTES];
        if (&all->items[i] == except)
            continue;
        name_group(all, &all->items[i], entry);
        if (used + strlen(entry) + 40 > LIST_BYTES)
            left_out++;
        else
            used +=
                (size_t)snprintf(list + used, LIST_BYTES - used, "%s%s", used ? ", " : "", entry);
    }
    if (left_out)
        snprintf(list + used, LIST_BYTES - used, " and %zu more", left_out);
}

static opr_status fail_file(const dcm_file *file, opr_error *err)
{
    const opr_status status = file->fault ? file->fault->status : OPR_ERR_FORMAT;
    opr_fail(err, status, "%s",
             file->fault ? file->fault->message
                         : "holds no image; it is cut short, or a report, plan or the like");
    return file->named ? status : opr_blame(opr_base_name(file->path), status, err);
}

static opr_status fail_choice(const dcm_files *files, const groups *all, const char *wanted,
                              opr_error *err)
{
    for (const dcm_file *file = files->items; file < files->items + files->count; file++)
        if (wanted ? file->fault && *file->series && is_wanted(file, wanted)
                   : file->fault || file->named)
            return fail_file(file, err);
    if (!wanted || !all->count)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "holds no DICOM images; name the folder of a series");
    char list[LIST_BYTES];
    list_groups(all, NULL, list);
    return OPR_FAIL(err, OPR_ERR_FORMAT, "has no series \"%.80s\"; choose from %s", wanted, list);
}

static opr_status fail_again(const groups *all, const dcm_identity *known, opr_error *err)
{
    char list[LIST_BYTES];
    list_groups(all, NULL, list);
    bool has_part = false;
    for (size_t i = 0; i < all->count; i++)
        has_part |= !strcmp(all->items[i].first->file->series, known->series);
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "no longer holds %sthe DICOM series %s (%zu file%s) that was saved; put it "
                    "back%s%s",
                    has_part ? "exactly " : "", *known->series ? known->series : "without a UID",
                    known->files, known->files == 1 ? "" : "s",
                    all->count ? ", or choose a series from " : "", list);
}

static bool share_folder(const char *a, const char *b)
{
    const size_t length = (size_t)(opr_base_name(a) - a);
    return length == (size_t)(opr_base_name(b) - b) && !memcmp(a, b, length);
}

// A damaged file that may belong to the chosen series is an error, since skipping it would silently
// drop a slice.
static opr_status check_faults(const opr_input *input, const dcm_files *files, const group *chosen,
                               opr_error *err)
{
    const dcm_file *member = chosen->first->file;
    const bool complete = member->named && chosen->count == member->count;
    size_t ignored = 0;
    for (const dcm_file *file = files->items; file < files->items + files->count; file++) {
        const bool related = *file->series ? !strcmp(file->series, member->series) &&
                                                 !strcmp(file->sop_class, member->sop_class)
                                           : file->fault && share_folder(file->path, member->path);
        if (!file->count && related && !complete)
            return fail_file(file, err);
        ignored += file->fault != NULL;
    }
    if (ignored)
        opr_input_note(input, "DICOM files that cannot be read were left out: %zu", ignored);
    return OPR_OK;
}

static opr_status collect(const dcm_files *files, const groups *all, const group *chosen,
                          dcm_stack *stack, opr_error *err)
{
    stack->images = calloc(chosen->count, sizeof *stack->images);
    if (!stack->images)
        return opr_fail_memory(err, chosen->count * sizeof *stack->images, "the list of images");
    for (const dcm_file *file = files->items; file < files->items + files->count; file++)
        for (size_t i = 0; i < file->count; i++)
            if (all->items + find_group(all, &file->images[i]) == chosen)
                stack->images[stack->count++] = file->images[i];
    return OPR_OK;
}

// A UID opens the largest of the groups that have it.
static void offer_groups(const opr_input *input, const groups *all, const group *chosen)
{
    for (size_t i = 0; i < all->count && input->offers.hear; i++) {
        const group *g = &all->items[i];
        const dcm_file *file = g->first->file;
        if (*file->series && find_largest(all, file->series, false) == g)
            opr_dicom_offer(input, file, g->count,
                            chosen && !strcmp(chosen->first->file->series, file->series));
    }
}

static opr_status choose(const opr_input *input, const char *wanted, const dcm_files *files,
                         groups *all, dcm_stack *stack, opr_error *err)
{
    OPR_TRY(make_groups(files, all, err));
    const bool named = files->count && files->items[0].named;
    dcm_identity known = {0}, found;
    const bool is_known = wanted && opr_dicom_parse_identity(wanted, &known);
    const group *chosen =
        is_known ? find_again(files, all, &known) : find_largest(all, wanted, named);
    offer_groups(input, all, chosen);
    if (!chosen)
        return is_known ? fail_again(all, &known, err) : fail_choice(files, all, wanted, err);
    OPR_TRY(check_faults(input, files, chosen, err));
    OPR_TRY(collect(files, all, chosen, stack, err));
    OPR_TRY(opr_dicom_identify(stack, &found, err));
    opr_dicom_print_identity(&found, stack->identity);
    // Without a series UID, further files could be another patient's.
    if (is_known && (*known.series ? found.files < known.files : found.files != known.files))
        return fail_again(all, &known, err);
    if (is_known && found.files > known.files)
        opr_input_note(input, "the series has grown from %zu files to %zu since it was saved",
                       known.files, found.files);
    if (all->count > 1) {
        char entry[ENTRY_BYTES], list[LIST_BYTES];
        name_group(all, chosen, entry);
        list_groups(all, chosen, list);
        opr_input_note(input, "opened series %s; the others are %s", entry, list);
    }
    return OPR_OK;
}

opr_status opr_dicom_choose(const opr_input *input, const opr_open_params *params, dcm_files *files,
                            dcm_stack *stack, opr_error *err)
{
    OPR_TRY(find_files(input, files, err));
    for (size_t i = 0; i < files->count; i++)
        files->items[i].is_for_format_1 = params->scene_format == 1;
    OPR_TRY(
        opr_tasks_run(&(opr_tasks){files->count, files, .run = scan_file}, &params->progress, err));
    groups all = {0};
    const char *wanted = params->series && *params->series ? params->series : NULL;
    const opr_status status = choose(input, wanted, files, &all, stack, err);
    free(all.items);
    return status;
}
