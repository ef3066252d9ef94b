// The description that Python's tifffile gives an array: {"shape": [2, 30, 512, 512]}, perhaps with
// "axes": "CZYX". The axes before those of a page run over the pages.
#include "io/volume/header.h"
#include "io/volume/tiff/stack.h"

#include <jansson.h>

enum { MAX_AXES = 3, UNKNOWN = -1 };

static const char letters[] = {[OPR_TIFF_Z] = 'z', [OPR_TIFF_C] = 'c', [OPR_TIFF_T] = 't'};

// The array's axes that run across pages, fastest first, without those of length 1.
typedef struct page_axes {
    int count;
    int64_t length[MAX_AXES];
    int role[MAX_AXES]; // OPR_TIFF_Z and so on, or UNKNOWN
    uint64_t pages;
} page_axes;

static bool has_role(const page_axes *axes, int role)
{
    for (int i = 0; i < axes->count; i++)
        if (axes->role[i] == role)
            return true;
    return false;
}

static opr_status add_axis(page_axes *axes, int64_t length, int letter, opr_error *err)
{
    if (length == 1)
        return OPR_OK;
    if (axes->count == MAX_AXES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has more axes than space, time and channels; split it first");
    const char *known = memchr(letters, opr_lower(letter), sizeof letters);
    const bool is_new = known && !has_role(axes, (int)(known - letters));
    axes->role[axes->count] = is_new ? (int)(known - letters) : UNKNOWN;
    axes->length[axes->count++] = length;
    axes->pages *= (uint64_t)length;
    return OPR_OK;
}

// Leaves `pages` at 0 unless the last axes make up a page.
static opr_status find_axes(const json_t *root, const opr_tiff_page *page, page_axes *axes,
                            opr_error *err)
{
    const json_t *shape = json_object_get(root, "shape"), *names = json_object_get(root, "axes");
    const size_t rank = json_array_size(shape);
    const bool named = json_string_length(names) == rank;
    double left = (double)page->width * page->height * page->samples;
    page_axes found = {.pages = 1};
    for (size_t i = rank; i-- > 0;) {
        const int64_t length = json_integer_value(json_array_get(shape, i));
        if (length < 1 || length > OPR_MAX_COUNT)
            return OPR_OK;
        if (left > 1)
            left /= (double)length;
        else
            OPR_TRY(add_axis(&found, length, named ? json_string_value(names)[i] : '?', err));
    }
    if (rank && left == 1)
        *axes = found;
    return OPR_OK;
}

static void give_role(page_axes *axes, int role)
{
    for (int i = 0; i < axes->count && !has_role(axes, role); i++)
        if (axes->role[i] == UNKNOWN)
            axes->role[i] = role;
}

// A short axis beside a longer one is the channels; the others are z and then time. Returns whether
// there was anything to guess.
static bool guess_roles(page_axes *axes)
{
    enum { FEW = 4 };
    int unknown = 0;
    for (int i = 0; i < axes->count; i++)
        unknown += axes->role[i] == UNKNOWN;
    const bool guesses = unknown > !has_role(axes, OPR_TIFF_Z);
    for (int i = 0; i < 2 && guesses && !has_role(axes, OPR_TIFF_C); i++)
        if (axes->role[i] == UNKNOWN && axes->length[i] <= FEW &&
            axes->length[i] < axes->length[1 - i])
            axes->role[i] = OPR_TIFF_C;
    give_role(axes, OPR_TIFF_Z);
    if (axes->count < MAX_AXES)
        give_role(axes, OPR_TIFF_T);
    give_role(axes, OPR_TIFF_C);
    give_role(axes, OPR_TIFF_T);
    return guesses;
}

static opr_status map_pages(const page_axes *axes, opr_tiff_layout *layout, opr_error *err)
{
    layout->pages = calloc(axes->pages, sizeof *layout->pages);
    if (!layout->pages)
        return opr_fail_memory(err, axes->pages * sizeof *layout->pages, "the list of pages");
    for (size_t page = 0; page < axes->pages; page++) {
        int64_t at[3] = {0}, rest = (int64_t)page;
        for (int i = 0; i < axes->count; rest /= axes->length[i++])
            at[axes->role[i]] = rest % axes->length[i];
        layout->pages[opr_tiff_plane(layout, at[OPR_TIFF_Z], at[OPR_TIFF_C], at[OPR_TIFF_T])] =
            page;
    }
    return OPR_OK;
}

opr_status opr_tiff_lay_out_shaped(const opr_input *input, opr_tiff_stack *stack, TIFF *tiff,
                                   opr_text description, opr_error *err)
{
    json_t *root = json_loadb(description.at, opr_text_size(description), 0, NULL);
    page_axes axes = {0};
    const opr_status status = find_axes(root, stack->pages, &axes, err);
    const bool truncated = json_is_true(json_object_get(root, "truncated"));
    json_decref(root);
    if (status != OPR_OK || axes.pages <= 1)
        return status;
    if (axes.pages != stack->page_count && !(truncated && opr_tiff_may_continue(stack, tiff))) {
        opr_input_note(input,
                       "has %zu pages, which its description does not cover; each is a slice",
                       stack->page_count);
        return OPR_OK;
    }

    const bool guessed = guess_roles(&axes);
    opr_tiff_layout *layout = &stack->layout;
    *layout = (opr_tiff_layout){.count = {1, 1, 1}, .is_guessed = guessed};
    for (int i = 0; i < axes.count; i++) {
        layout->count[axes.role[i]] = axes.length[i];
        layout->order[i] = letters[axes.role[i]];
    }
    if (guessed)
        opr_input_note(input,
                       "its axes are not named, and are taken as %d slices, %d channels and %d "
                       "frames; give its axes if that is wrong",
                       (int)layout->count[OPR_TIFF_Z], (int)layout->count[OPR_TIFF_C],
                       (int)layout->count[OPR_TIFF_T]);
    return axes.pages == stack->page_count ? map_pages(&axes, layout, err) : OPR_OK;
}
