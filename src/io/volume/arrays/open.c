// Opens an HDF5 or NetCDF file: chooses an array, and finds out what its dimensions are.
#include "io/formats.h"
#include "io/volume/arrays/reader.h"
#include "io/volume/axes.h"

static const char hdf5_mark[] = "\x89HDF\r\n\x1A\n";

// MATLAB, among others, puts a block of its own first.
bool opr_hdf5_sniff(const opr_input *input)
{
    const size_t size = sizeof hdf5_mark - 1;
    return !memcmp(input->head, hdf5_mark, size) || !memcmp(input->head + 512, hdf5_mark, size) ||
           !memcmp(input->head + 1024, hdf5_mark, size);
}

bool opr_netcdf_sniff(const opr_input *input)
{
    return !memcmp(input->head, "CDF", 3) && input->head[3] && strchr("\1\2\5", input->head[3]);
}

// These formats are built on HDF5 or NetCDF, but their arrays alone would give a wrong picture.
static opr_status refuse_others(const opr_candidates *all, opr_error *err)
{
    for (size_t i = 0; i < all->count; i++) {
        const char *name = all->items[i].name;
        if (!strncmp(name, "minc-2.0/", strlen("minc-2.0/")) || !strcmp(name, "image-max"))
            return OPR_FAIL(
                err, OPR_ERR_UNSUPPORTED,
                "is a MINC file, which is not supported; convert it to NIfTI with mnc2nii");
        if (opr_text_among(opr_text_string(name), "connect1 VTKHDF/Points") ||
            strstr(name, "/ElementConnectivity"))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "is an unstructured grid, which is not supported; " OPR_RESAMPLE);
    }
    return OPR_OK;
}

// An array that another names as its coordinates or their bounds is no field, however large.
static void pass_over_coordinates(opr_store *store, opr_candidates *all)
{
    static const char *const attributes[] = {"coordinates", "bounds"};
    for (size_t i = 0; i < all->count * OPR_COUNT(attributes); i++) {
        char names[OPR_NAME_BYTES];
        store->kind->text(store, all->items[i / OPR_COUNT(attributes)].name,
                          attributes[i % OPR_COUNT(attributes)], names);
        for (opr_candidate *other = all->items; *names && other < all->items + all->count; other++)
            if (other->merit > 0 &&
                opr_text_among(opr_text_string(opr_base_name(other->name)), names))
                other->merit = 0;
    }
}

// Gives each dimension without a letter the last of `wanted` that is still free. Returns whether
// there were enough.
static bool fill_letters(char *letters, int rank, const char *wanted)
{
    const char *next = wanted + strlen(wanted);
    for (int i = rank; i-- > 0;) {
        while (!letters[i] && next > wanted)
            letters[i] = memchr(letters, *--next, (size_t)rank) ? 0 : *next;
        if (!letters[i])
            return false;
    }
    return true;
}

// Fills in a letter for each dimension, or '-' for one of length 1 that is left out. Returns
// whether any but x, y and z is a guess.
static bool find_letters(opr_array_reader *self, char letters[OPR_MAX_RANK + 1])
{
    const opr_array *array = &self->array;
    int unnamed = 0, named = 0, spatial = 0;
    for (int i = 0; i < array->rank; i++) {
        const char letter = opr_array_dimension_letter(&self->store, array->dimensions[i]);
        letters[i] = memchr(letters, letter, (size_t)i) ? 0 : letter;
        unnamed += !letters[i];
        named += letters[i] != 0;
        spatial += letters[i] >= 'x';
    }
    for (int i = 0; i < array->rank && unnamed + spatial > 3; i++)
        if (!letters[i] && array->shape[i] == 1) {
            letters[i] = '-';
            unnamed--;
        }
    const bool is_guess = unnamed + spatial > 3;
    const int last = array->rank - 1;
    if (is_guess && !letters[last] && array->shape[last] <= 4 &&
        !memchr(letters, 'c', (size_t)last))
        letters[last] = 'c';
    const bool has_two_more = unnamed + named == 5;
    if (!fill_letters(letters, array->rank,
                      has_two_more || memchr(letters, 't', (size_t)array->rank) ? "tczyx"
                                                                                : "ctzyx"))
        *letters = '\0';
    return is_guess;
}

static opr_status attach(const opr_input *input, const opr_open_params *params, const char *name,
                         opr_volume_params *header, opr_error *err)
{
    opr_array_reader *self = header->user;
    const opr_array *array = &self->array;
    OPR_TRY(self->store.kind->open_array(&self->store, name, &self->array, err));
    char letters[OPR_MAX_RANK + 1] = "", kept[OPR_MAX_RANK + 1] = "";
    const bool is_guess = find_letters(self, letters);
    if (params->axes && strlen(params->axes) == (size_t)array->rank)
        memcpy(letters, params->axes, (size_t)array->rank);
    int64_t shape[OPR_MAX_RANK];
    for (size_t i = 0, count = 0; letters[i]; i++)
        if (letters[i] != '-') {
            shape[count] = array->shape[i];
            kept[count++] = letters[i];
        }
    const char *axes = kept;
    OPR_TRY(*kept ? opr_choose_axes(input, params, &axes, is_guess, header, err) : OPR_OK);
    if (!strchr(axes, 'x') || !strchr(axes, 'y')) {
        // As in a section of depth and longitude, which is shown as it is stored.
        if (strlen(axes) < 2 || strlen(axes) > 5)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "has %d dimensions; choose or save an array with 2 to 5", array->rank);
        axes = opr_guess_axes((int)strlen(axes), shape);
    }
    const opr_axis_plan plan = opr_plan_axes(axes, shape, false);
    for (size_t i = 0, count = 0; letters[i]; i++)
        if (letters[i] != '-') {
            letters[i] = plan.axes[count];
            self->letters[i] = plan.read_as[count++];
        }
    header->type = array->type;
    OPR_TRY(opr_header_set_shape(header, plan.shape, err));
    if (axes[strlen(axes) - 1] == 'c')
        opr_header_guess_vectors(header);
    opr_array_take_values(self, name, header);
    if (!params->sets_missing)
        OPR_TRY(opr_array_take_valid_range(self, name, header, err));
    OPR_TRY(opr_finish_axes(&plan, &params->progress, header, err));
    return opr_array_take_coordinates(input, self, name, letters, header, err);
}

static opr_status open_store(const opr_input *input, const opr_open_params *params,
                             opr_volume_params *header, opr_error *err)
{
    OPR_TRY(opr_header_set_reader(header, opr_array_read, opr_array_release,
                                  sizeof(opr_array_reader), err));
    header->sequential = false;
    opr_array_reader *self = header->user;
    self->progress = params->progress;
    OPR_TRY(opr_store_open(&self->store,
                           opr_netcdf_sniff(input) ? opr_netcdf_store : opr_hdf5_store, input->path,
                           err));
    opr_candidates all = {0};
    size_t chosen = 0;
    opr_status status = self->store.kind->list(&self->store, &all, err);
    if (status == OPR_OK)
        status = refuse_others(&all, err);
    if (status == OPR_OK) {
        pass_over_coordinates(&self->store, &all);
        status = opr_candidates_choose(&all, input, params->array, &chosen, err);
    }
    if (status == OPR_OK) {
        const char *name = all.items[chosen].name;
        status = opr_blame(name, attach(input, params, name, header, err), err);
    }
    opr_candidates_free(&all);
    return status;
}

typedef struct trial {
    opr_input input; // with no log and no progress
    opr_open_params params;
    opr_volume_params *header;
} trial;

static void try_opening(void *user)
{
    trial *self = user;
    if (open_store(&self->input, &self->params, self->header, NULL) == OPR_OK) {
        opr_stores_unlock();
        self->header->read(self->header->user, &(opr_region){.size = {1, 1, 1}}, &(double){0},
                           NULL);
    }
}

opr_status opr_arrays_open(const opr_input *input, const opr_open_params *params,
                           opr_volume_params *header, opr_error *err)
{
    if (!opr_hdf5_sniff(input) && !opr_netcdf_sniff(input))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start as HDF5 or NetCDF does" OPR_AGAIN);
    trial first = {*input, *params, header};
    first.input.log = (opr_log){0};
    first.input.progress = first.params.progress = (opr_progress){0};
    opr_stores_lock();
    opr_status status =
        opr_store_load(opr_netcdf_sniff(input) ? opr_netcdf_store : opr_hdf5_store, err);
    if (status == OPR_OK)
        status = opr_rehearse(try_opening, &first, err);
    if (status == OPR_OK)
        status = open_store(input, params, header, err);
    opr_stores_unlock();
    return status;
}
