#include "io/volume/series/list.h"

#include "io/formats.h"
#include "io/image/picture.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>

// ---- Which files ----

static opr_status sort_entry(const char *path, opr_paths *png, opr_paths *tiff, opr_paths *others,
                             opr_error *err)
{
    opr_input entry;
    opr_input_open(path, &(opr_log){0}, &entry, NULL);
    // A broken file that is named like a slice is still listed, so that reading it fails. Skipping
    // it would silently drop a slice.
    opr_paths *list = entry.folder             ? NULL
                      : opr_png_sniff(&entry)  ? png
                      : opr_tiff_sniff(&entry) ? tiff
                      : opr_is_picture(entry.head, sizeof entry.head) ||
                              opr_has_extension(path, ".jpg .jpeg .bmp")
                          ? others
                      : opr_has_extension(path, ".png")                 ? png
                      : opr_has_extension(path, ".tif .tiff .btf .tf8") ? tiff
                                                                        : NULL;
    opr_input_close(&entry);
    return list ? opr_paths_add(list, "", opr_text_string(path), err) : OPR_OK;
}

opr_status opr_folder_list(const opr_input *folder, opr_paths *paths, opr_error *err)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder->path, &entries, NULL, NULL);
    const int number = errno;
    if (count < 0)
        return OPR_FAIL(err, OPR_ERR_IO, "cannot list the folder (%s); check its permissions",
                        opr_errno_text(number));
    opr_status status = OPR_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s/%s", folder->path, entries[i]->d_name);
        if (status == OPR_OK && entries[i]->d_name[0] != '.' && opr_input_takes(folder, path))
            status = opr_paths_add(paths, "", opr_text_string(path), err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

opr_status opr_slices_find(const opr_input *folder, opr_paths *png, opr_paths *tiff, opr_error *err)
{
    enum { MOST_PREVIEWS = 7 };
    opr_paths all = {0}, others = {0};
    opr_status status = opr_folder_list(folder, &all, err);
    for (size_t i = 0; i < all.count && status == OPR_OK; i++)
        status = sort_entry(all.items[i], png, tiff, &others, err);
    // Beside a stack, JPEG and BMP files are most likely previews of it.
    if (png->count < 2 && tiff->count < 2 &&
        others.count > (png->count + tiff->count ? MOST_PREVIEWS : 0)) {
        opr_paths_free(png);
        *png = others;
    } else {
        opr_paths_free(&others);
    }
    opr_paths_free(&all);
    return status;
}

opr_status opr_folder_list_slices(const opr_input *folder, opr_paths *slices, opr_error *err)
{
    opr_paths tiff = {0};
    const opr_status status = opr_slices_find(folder, slices, &tiff, err);
    opr_paths_free(&tiff);
    if (status == OPR_OK && !slices->count)
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "is a folder without DICOM, TIFF, PNG, JPEG or BMP slices, or numbered volumes; name "
            "a volume file or a folder of those");
    return status;
}

// ---- In which order ----

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

// Compares names without regard to case: runs of digits by value, or all alike if not `by_value`.
static int compare_names(const char *a, const char *b, bool by_value)
{
    while (*a || *b) {
        if (opr_is_digit(*a) && opr_is_digit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            const size_t in_a = count_digits(a), in_b = count_digits(b);
            const int order = in_a == in_b ? memcmp(a, b, in_a) : in_a < in_b ? -1 : 1;
            if (by_value && order)
                return order;
            a += in_a;
            b += in_b;
        } else if (opr_lower(*a++) != opr_lower(*b++)) {
            return opr_lower(a[-1]) - opr_lower(b[-1]);
        }
    }
    return 0;
}

static int compare_series(const char *a, const char *b)
{
    return compare_names(opr_base_name(a), opr_base_name(b), false);
}

bool opr_named_alike(const char *a, const char *b)
{
    return compare_series(a, b) == 0;
}

static int compare_paths(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    int order = compare_series(a, b);
    if (!order)
        order = compare_names(opr_base_name(a), opr_base_name(b), true);
    return order ? order : strcmp(a, b);
}

// As "img.png" is beside "img 2.png" or "img_1.png": some programs leave the first number out.
static bool lacks_only_number(const char *stray, const char *member)
{
    const char *name = opr_base_name(stray), *other = opr_base_name(member);
    const char *dot = strchr(name, '.');
    const size_t stem = dot ? (size_t)(dot - name) : strlen(name);
    return !strncmp(name, other, stem) &&
           !strcmp(name + stem, other + stem + strspn(other + stem, "0123456789 _-()"));
}

// A series is two or more names that differ only in their numbers. Beside one, the rest are strays.
opr_status opr_series_select(const opr_input *folder, const opr_open_params *params,
                             opr_paths *files, opr_error *err)
{
    char **items = files->items;
    size_t first = 0, count = 0;
    for (size_t start = 0, end = 0; start < files->count; start = end) {
        while (end < files->count && !compare_series(items[start], items[end]))
            end++;
        if (end - start < 2)
            continue;
        if (count)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "holds more than one series (%s, %s); give each a folder of its own, "
                            "or name one by a pattern such as 'a_*'",
                            opr_base_name(items[first]), opr_base_name(items[start]));
        first = start;
        count = end - start;
    }
    if (!count)
        return OPR_OK;
    for (size_t i = 0; i < files->count && params->scene_format != 1; i++)
        if ((i < first || i >= first + count) && lacks_only_number(items[i], items[first]))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "%s has no number, and may or may not come before %s; number it, move "
                            "it away, or name the others by a pattern",
                            opr_base_name(items[i]), opr_base_name(items[first]));
    for (size_t i = 0; i < files->count; i++)
        if (i < first || i >= first + count) {
            opr_input_note(folder, "ignoring %s, which is not named like the rest",
                           opr_base_name(items[i]));
            free(items[i]);
        }
    memmove(items, items + first, count * sizeof *items);
    files->count = count;
    return OPR_OK;
}

void opr_series_sort(opr_paths *files)
{
    if (files->count)
        qsort(files->items, files->count, sizeof *files->items, compare_paths);
}
