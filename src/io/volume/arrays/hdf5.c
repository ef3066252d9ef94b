// HDF5 as a store of arrays. NetCDF 4's dimensions are HDF5's dimension scales.
#include "base/memory.h"
#include "io/common/library.h"
#include "io/volume/arrays/store.h"

#include <hdf5.h>
#include <math.h>

// clang-format off
#define SYMBOLS(X)                                                                                 \
    X(H5open) X(H5Eset_auto2) X(H5Ewalk2) X(H5Fopen) X(H5Fclose) X(H5Lvisit) X(H5Idec_ref)         \
    X(H5Dopen2) X(H5Dget_space) X(H5Dget_type) X(H5Dget_create_plist) X(H5Dget_storage_size)       \
    X(H5Dread) X(H5Screate_simple) X(H5Sselect_hyperslab) X(H5Sget_simple_extent_ndims)            \
    X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) X(H5Tget_class) X(H5Tget_size)    \
    X(H5Tget_sign) X(H5Tget_native_type) X(H5Tis_variable_str) X(H5Tvlen_create)                   \
    X(H5Aopen_by_name) X(H5Aget_type) X(H5Aget_space) X(H5Aread) X(H5Rget_name) X(H5free_memory)   \
    X(H5Pcreate) X(H5Pset_fclose_degree) X(H5Pset_chunk_cache) X(H5Pget_layout) X(H5Pget_chunk)    \
    X(H5Pget_nfilters) X(H5Pget_filter2) X(H5Pget_external_count) X(H5Zfilter_avail)               \
    X(H5T_NATIVE_FLOAT_g) X(H5T_NATIVE_DOUBLE_g) X(H5T_STD_REF_OBJ_g)                              \
    X(H5P_CLS_FILE_ACCESS_ID_g) X(H5P_CLS_DATASET_ACCESS_ID_g)
// clang-format on

static struct {
    SYMBOLS(OPR_AS_POINTER)
} h5;

// The identifiers that one step has opened. Those that failed to open are negative.
typedef struct held {
    hid_t ids[6];
    int count;
} held;

static hid_t hold(held *self, hid_t id)
{
    return self->ids[self->count++] = id;
}

// Each thread has its own switch for printing errors.
static held begin(void)
{
    h5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return (held){0};
}

static void end(held *self)
{
    while (self->count--)
        if (self->ids[self->count] > 0)
            h5.H5Idec_ref(self->ids[self->count]);
}

static herr_t keep_cause(unsigned depth, const H5E_error2_t *error, void *cause)
{
    if (!depth)
        snprintf(cause, OPR_NAME_BYTES, "%s", error->desc ? error->desc : "");
    return 0;
}

static opr_status fail(opr_error *err)
{
    char cause[OPR_NAME_BYTES] = "";
    h5.H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, cause);
    if (strstr(cause, "lock") && !strstr(cause, "block"))
        return OPR_FAIL(err, OPR_ERR_IO,
                        "is still open for writing; close it in the other program");
    return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short or damaged (HDF5: %.120s)" OPR_AGAIN, cause);
}

static opr_status load(opr_error *err)
{
    static const char *const names[] = {SYMBOLS(OPR_AS_NAME) NULL};
    OPR_TRY(opr_load_symbols(OPR_HDF5_SONAME, names, &h5, err));
    h5.H5open();
    return OPR_OK;
}

// Opening for reading only is 0. The macro for that would call the library directly.
static opr_status open_file(opr_store *self, const char *path, opr_error *err)
{
    held own = begin();
    const hid_t access = hold(&own, h5.H5Pcreate(*h5.H5P_CLS_FILE_ACCESS_ID_g));
    h5.H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    self->handle = h5.H5Fopen(path, 0, access);
    const opr_status status = self->handle < 0 ? fail(err) : OPR_OK;
    end(&own);
    return status;
}

static void close_file(opr_store *self)
{
    begin();
    h5.H5Fclose(self->handle);
}

// ---- Attributes ----

typedef struct attribute {
    hid_t id, type;
    hssize_t count; // 0 or less if it is absent
} attribute;

static attribute find_attribute(const opr_store *self, const char *owner, const char *name,
                                held *own)
{
    const hid_t id =
        hold(own, h5.H5Aopen_by_name(self->handle, owner, name, H5P_DEFAULT, H5P_DEFAULT));
    return (attribute){id, hold(own, h5.H5Aget_type(id)),
                       h5.H5Sget_simple_extent_npoints(hold(own, h5.H5Aget_space(id)))};
}

static size_t get_numbers(opr_store *self, const char *owner, const char *name, double *out,
                          size_t most)
{
    held own = begin();
    const attribute found = find_attribute(self, owner, name, &own);
    const bool is_read = found.count > 0 && (size_t)found.count <= most &&
                         h5.H5Aread(found.id, *h5.H5T_NATIVE_DOUBLE_g, out) >= 0;
    end(&own);
    return is_read ? (size_t)found.count : 0;
}

static bool holds_floats(opr_store *self, const char *owner, const char *name)
{
    held own = begin();
    const attribute found = find_attribute(self, owner, name, &own);
    const bool are_floats = found.count > 0 && h5.H5Tget_class(found.type) == H5T_FLOAT;
    end(&own);
    return are_floats;
}

// Leaves `out` alone unless the attribute is `count` strings.
static void get_texts(opr_store *self, const char *owner, const char *name,
                      char (*out)[OPR_NAME_BYTES], int count)
{
    held own = begin();
    const attribute found = find_attribute(self, owner, name, &own);
    const bool fits = found.count == count && h5.H5Tget_class(found.type) == H5T_STRING;
    char *texts[OPR_MAX_RANK] = {NULL};
    if (fits && h5.H5Tis_variable_str(found.type) > 0) {
        h5.H5Aread(found.id, found.type, (void *)texts);
    } else if (fits && count == 1 && h5.H5Tget_size(found.type) < OPR_NAME_BYTES) {
        memset(*out, 0, sizeof *out);
        h5.H5Aread(found.id, found.type, *out);
    }
    for (int i = 0; i < count; i++)
        if (texts[i]) {
            snprintf(out[i], sizeof *out, "%s", texts[i]);
            h5.H5free_memory(texts[i]);
        }
    end(&own);
}

static void get_text(opr_store *self, const char *owner, const char *name, char out[OPR_NAME_BYTES])
{
    *out = '\0';
    get_texts(self, owner, name, (char(*)[OPR_NAME_BYTES])out, 1);
}

static void name_dimensions(opr_store *self, const char *name, opr_array *out)
{
    get_texts(self, name, "DIMENSION_LABELS", out->dimensions, out->rank);
    held own = begin();
    const attribute found = find_attribute(self, name, "DIMENSION_LIST", &own);
    hvl_t scales[OPR_MAX_RANK] = {0};
    if (found.count == out->rank)
        h5.H5Aread(found.id, hold(&own, h5.H5Tvlen_create(*h5.H5T_STD_REF_OBJ_g)), scales);
    for (int i = 0; i < out->rank; i++) {
        if (scales[i].len && scales[i].p)
            h5.H5Rget_name(self->handle, H5R_OBJECT, scales[i].p, out->dimensions[i],
                           OPR_NAME_BYTES);
        h5.H5free_memory(scales[i].p);
    }
    end(&own);
}

// ---- Arrays ----

// Booleans are enumerations. Half floats become floats as they are read.
static opr_type type_of(hid_t type)
{
    static const opr_type integers[2][9] = {
        {[1] = OPR_U8, [2] = OPR_U16, [4] = OPR_U32, [8] = OPR_U64},
        {[1] = OPR_I8, [2] = OPR_I16, [4] = OPR_I32, [8] = OPR_I64}};
    const H5T_class_t kind = h5.H5Tget_class(type);
    const size_t size = h5.H5Tget_size(type);
    if (kind == H5T_FLOAT)
        return size > 4 ? OPR_F64 : OPR_F32;
    const bool is_integer = (kind == H5T_INTEGER || kind == H5T_ENUM) && size <= 8;
    return is_integer ? integers[h5.H5Tget_sign(type) == H5T_SGN_2][size] : 0;
}

// The type stays 0 for anything but an array of numbers.
static void describe(hid_t set, opr_array *out, held *own)
{
    const hid_t space = hold(own, h5.H5Dget_space(set));
    hsize_t shape[OPR_MAX_RANK] = {0};
    *out = (opr_array){.rank = h5.H5Sget_simple_extent_ndims(space)};
    if (out->rank < 1 || out->rank > OPR_MAX_RANK ||
        h5.H5Sget_simple_extent_dims(space, shape, NULL) < 0)
        out->rank = 0;
    else
        out->type = type_of(hold(own, h5.H5Dget_type(set)));
    for (int i = 0; i < out->rank; i++) {
        out->shape[i] = (int64_t)opr_min(shape[i], INT64_MAX);
        out->chunk[i] = 1;
    }
}

typedef struct listing {
    opr_candidates *out;
    opr_status status;
    opr_error *err;
} listing;

// Links to other files are not followed.
static herr_t list_link(hid_t root, const char *name, const H5L_info_t *link, void *user)
{
    listing *self = user;
    held own = begin();
    opr_array array = {0};
    if (link->type == H5L_TYPE_HARD)
        describe(hold(&own, h5.H5Dopen2(root, name, H5P_DEFAULT)), &array, &own);
    end(&own);
    if (array.rank)
        self->status = opr_candidates_add(
            self->out, opr_text_string(name),
            array.type ? opr_merit_of_shape(array.rank, array.shape) : 0, self->err);
    return self->status == OPR_OK ? 0 : -1;
}

static opr_status list(opr_store *self, opr_candidates *out, opr_error *err)
{
    listing found = {out, OPR_OK, err};
    begin();
    const herr_t result = h5.H5Lvisit(self->handle, H5_INDEX_NAME, H5_ITER_INC, list_link, &found);
    return result >= 0 || found.status != OPR_OK ? found.status : fail(err);
}

// An array that was never written reads as its fill value, whatever size it claims.
static opr_status check_storage(hid_t set, hid_t layout, const opr_array *array, opr_error *err)
{
    for (int i = 0; i < h5.H5Pget_nfilters(layout); i++) {
        char name[64] = "";
        const H5Z_filter_t filter =
            h5.H5Pget_filter2(layout, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (h5.H5Zfilter_avail(filter) <= 0)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "uses the HDF5 filter %d (%.30s), for which there is no plug-in; set "
                            "HDF5_PLUGIN_PATH to one, or save it with gzip",
                            filter, name);
    }
    const H5D_layout_t kind = h5.H5Pget_layout(layout);
    const double stored = (double)h5.H5Dget_storage_size(set);
    double count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= (double)array->shape[i];
    const bool is_enough = kind == H5D_CHUNKED
                               ? stored > 0 && count < fmax(0x1p28, 0x1p14 * stored)
                               : stored >= count * fmin((double)opr_type_size(array->type), 2);
    if (is_enough || kind == H5D_VIRTUAL || h5.H5Pget_external_count(layout) > 0)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT, "claims %.0f values but stores only %.0f bytes" OPR_AGAIN,
                    count, stored);
}

// A chunk that spans several frames should be decoded once for them all.
static size_t cache_bytes(const opr_array *array)
{
    double bytes = (double)array->chunk[0] * (double)opr_type_size(array->type);
    for (int i = 1; i < array->rank; i++)
        bytes *= ceil((double)array->shape[i] / (double)array->chunk[i]) * (double)array->chunk[i];
    const bool spans_frames = array->rank > 3 && array->chunk[0] > 1;
    return (size_t)fmax(spans_frames ? fmin(bytes, (double)opr_host_room() / 8) : 0, 1 << 20);
}

static opr_status inspect(opr_store *self, const char *name, opr_array *out, held *own,
                          opr_error *err)
{
    const hid_t set = hold(own, h5.H5Dopen2(self->handle, name, H5P_DEFAULT));
    if (set < 0)
        return fail(err);
    describe(set, out, own);
    if (!out->type)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "holds no plain numbers; save it as integers or floats");
    const hid_t layout = hold(own, h5.H5Dget_create_plist(set));
    hsize_t chunk[OPR_MAX_RANK] = {0};
    for (int i = h5.H5Pget_chunk(layout, out->rank, chunk) == out->rank ? 0 : out->rank;
         i < out->rank; i++)
        out->chunk[i] = chunk[i] ? (int64_t)chunk[i] : 1;
    return check_storage(set, layout, out, err);
}

static opr_status open_array(opr_store *self, const char *name, opr_array *out, opr_error *err)
{
    enum { CACHE_SLOTS = 100003 }; // a prime
    held own = begin();
    opr_status status = inspect(self, name, out, &own, err);
    end(&own);
    OPR_TRY(status);
    name_dimensions(self, name, out);
    own = begin();
    const hid_t access = hold(&own, h5.H5Pcreate(*h5.H5P_CLS_DATASET_ACCESS_ID_g));
    h5.H5Pset_chunk_cache(access, CACHE_SLOTS, cache_bytes(out), 0.75);
    out->handle = h5.H5Dopen2(self->handle, name, access);
    status = out->handle < 0 ? fail(err) : OPR_OK;
    end(&own);
    return status;
}

static opr_status read_box(opr_store *self, const opr_array *array, const int64_t *start,
                           const int64_t *count, bool as_doubles, void *out, opr_error *err)
{
    (void)self;
    hsize_t first[OPR_MAX_RANK], size[OPR_MAX_RANK];
    for (int i = 0; i < array->rank; i++) {
        first[i] = (hsize_t)start[i];
        size[i] = (hsize_t)count[i];
    }
    held own = begin();
    const hid_t type =
        as_doubles || array->type == OPR_F64 ? *h5.H5T_NATIVE_DOUBLE_g
        : array->type == OPR_F32
            ? *h5.H5T_NATIVE_FLOAT_g
            : hold(&own, h5.H5Tget_native_type(hold(&own, h5.H5Dget_type(array->handle)),
                                               H5T_DIR_DESCEND));
    const hid_t from = hold(&own, h5.H5Dget_space(array->handle));
    const hid_t to = hold(&own, h5.H5Screate_simple(array->rank, size, NULL));
    const bool is_read =
        h5.H5Tget_size(type) == opr_type_size(as_doubles ? OPR_F64 : array->type) &&
        h5.H5Sselect_hyperslab(from, H5S_SELECT_SET, first, NULL, size, NULL) >= 0 &&
        h5.H5Dread(array->handle, type, to, from, H5P_DEFAULT, out) >= 0;
    const opr_status status = is_read ? OPR_OK : fail(err);
    end(&own);
    return status;
}

const opr_store_kind *const opr_hdf5_store = &(const opr_store_kind){
    load, open_file, close_file, list, open_array, get_numbers, get_text, holds_floats, read_box};
