// Classic NetCDF as a store of arrays.
#include "io/common/library.h"
#include "io/volume/arrays/store.h"

#include <netcdf.h>
#include <netcdf_mem.h>
#include <sys/mman.h>

// clang-format off
#define SYMBOLS(X)                                                                                 \
    X(nc_open) X(nc_open_mem) X(nc_close) X(nc_strerror) X(nc_inq_nvars) X(nc_inq_varid)           \
    X(nc_inq_varndims) X(nc_inq_var) X(nc_inq_dim) X(nc_inq_att) X(nc_get_att_double)              \
    X(nc_get_att_text) X(nc_get_vara) X(nc_get_vara_double) X(nc_get_var1)
// clang-format on

static struct {
    SYMBOLS(OPR_AS_POINTER)
} nc;

static opr_status check(int result, opr_error *err)
{
    if (result == NC_NOERR)
        return OPR_OK;
    // Reading past the end of a file in memory would need leave to extend it.
    return result > 0
               ? OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short, or claims a false size" OPR_AGAIN)
               : OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short or damaged (%s)" OPR_AGAIN,
                          nc.nc_strerror(result));
}

// The type stays 0 for anything but an array of numbers.
static int describe(int file, int variable, opr_array *out, char name[NC_MAX_NAME + 1])
{
    static const opr_type types[] = {
        [NC_BYTE] = OPR_I8,   [NC_UBYTE] = OPR_U8,  [NC_SHORT] = OPR_I16, [NC_USHORT] = OPR_U16,
        [NC_INT] = OPR_I32,   [NC_UINT] = OPR_U32,  [NC_INT64] = OPR_I64, [NC_UINT64] = OPR_U64,
        [NC_FLOAT] = OPR_F32, [NC_DOUBLE] = OPR_F64};
    *out = (opr_array){.handle = variable};
    int ids[OPR_MAX_RANK] = {0}, result = nc.nc_inq_varndims(file, variable, &out->rank);
    nc_type type = 0;
    if (result == NC_NOERR && out->rank <= OPR_MAX_RANK)
        result = nc.nc_inq_var(file, variable, name, &type, NULL, ids, NULL);
    else
        out->rank = 0;
    for (int i = 0; i < out->rank && result == NC_NOERR; i++) {
        char dimension[NC_MAX_NAME + 1] = "";
        size_t length = 0;
        result = nc.nc_inq_dim(file, ids[i], dimension, &length);
        snprintf(out->dimensions[i], OPR_NAME_BYTES, "%.200s", dimension);
        out->shape[i] = (int64_t)length;
        out->chunk[i] = 1;
    }
    out->type = (size_t)type < OPR_COUNT(types) && out->rank ? types[type] : 0;
    return result;
}

static int read_last_values(int file)
{
    int count = 0, result = nc.nc_inq_nvars(file, &count);
    for (int variable = 0; variable < count && result == NC_NOERR; variable++) {
        opr_array array;
        size_t last[OPR_MAX_RANK] = {0};
        result = describe(file, variable, &array, (char[NC_MAX_NAME + 1]){0});
        bool has_values = array.type != 0;
        for (int i = 0; i < array.rank; i++) {
            has_values &= array.shape[i] > 0;
            last[i] = (size_t)array.shape[i] - 1;
        }
        if (result == NC_NOERR && has_values)
            result = nc.nc_get_var1(file, variable, last, &(double){0});
    }
    return result;
}

// From a file that is cut, the library reads zeros. Only in memory does it notice the end.
static opr_status check_length(const char *path, opr_error *err)
{
    opr_file file;
    OPR_TRY(opr_file_open(path, &file, err));
    const size_t size = file.size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file.descriptor, 0);
    opr_file_close(&file);
    if (bytes == MAP_FAILED)
        return check(size ? NC_ENOMEM : NC_ENOTNC, err);
    int id = 0, result = nc.nc_open_mem("memory", NC_NOWRITE, size, bytes, &id);
    if (result == NC_NOERR) {
        result = read_last_values(id);
        nc.nc_close(id);
    }
    munmap(bytes, size);
    return check(result, err);
}

static opr_status load(opr_error *err)
{
    static const char *const names[] = {SYMBOLS(OPR_AS_NAME) NULL};
    return opr_load_symbols(OPR_NETCDF_SONAME, names, &nc, err);
}

static opr_status open_file(opr_store *self, const char *path, opr_error *err)
{
    OPR_TRY(check_length(path, err));
    int id = 0;
    OPR_TRY(check(nc.nc_open(path, NC_NOWRITE, &id), err));
    self->handle = id;
    return OPR_OK;
}

static void close_file(opr_store *self)
{
    nc.nc_close((int)self->handle);
}

static opr_status list(opr_store *self, opr_candidates *out, opr_error *err)
{
    int count = 0;
    OPR_TRY(check(nc.nc_inq_nvars((int)self->handle, &count), err));
    for (int variable = 0; variable < count; variable++) {
        char name[NC_MAX_NAME + 1] = "";
        opr_array array;
        OPR_TRY(check(describe((int)self->handle, variable, &array, name), err));
        OPR_TRY(opr_candidates_add(out, opr_text_string(name),
                                   array.type ? opr_merit_of_shape(array.rank, array.shape) : 0,
                                   err));
    }
    return OPR_OK;
}

static opr_status open_array(opr_store *self, const char *name, opr_array *out, opr_error *err)
{
    int variable = 0;
    OPR_TRY(check(nc.nc_inq_varid((int)self->handle, name, &variable), err));
    OPR_TRY(check(describe((int)self->handle, variable, out, (char[NC_MAX_NAME + 1]){0}), err));
    return out->type ? OPR_OK
                     : OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                                "holds no plain numbers; save it as integers or floats");
}

// Returns its length, or 0.
static size_t find_attribute(int file, const char *owner, const char *name, int *variable)
{
    size_t length = 0;
    const bool is_found = nc.nc_inq_varid(file, owner, variable) == NC_NOERR &&
                          nc.nc_inq_att(file, *variable, name, NULL, &length) == NC_NOERR;
    return is_found ? length : 0;
}

static size_t get_numbers(opr_store *self, const char *owner, const char *name, double *out,
                          size_t most)
{
    int variable = 0;
    const size_t count = find_attribute((int)self->handle, owner, name, &variable);
    return count && count <= most &&
                   nc.nc_get_att_double((int)self->handle, variable, name, out) == NC_NOERR
               ? count
               : 0;
}

static bool holds_floats(opr_store *self, const char *owner, const char *name)
{
    int variable = 0;
    nc_type type = 0;
    return find_attribute((int)self->handle, owner, name, &variable) &&
           nc.nc_inq_att((int)self->handle, variable, name, &type, NULL) == NC_NOERR &&
           (type == NC_FLOAT || type == NC_DOUBLE);
}

static void get_text(opr_store *self, const char *owner, const char *name, char out[OPR_NAME_BYTES])
{
    int variable = 0;
    const size_t length = find_attribute((int)self->handle, owner, name, &variable);
    memset(out, 0, OPR_NAME_BYTES);
    if (length && length < OPR_NAME_BYTES)
        nc.nc_get_att_text((int)self->handle, variable, name, out);
}

static opr_status read_box(opr_store *self, const opr_array *array, const int64_t *start,
                           const int64_t *count, bool as_doubles, void *out, opr_error *err)
{
    size_t first[OPR_MAX_RANK], size[OPR_MAX_RANK];
    for (int i = 0; i < array->rank; i++) {
        first[i] = (size_t)start[i];
        size[i] = (size_t)count[i];
    }
    const int file = (int)self->handle, variable = (int)array->handle;
    return check(as_doubles ? nc.nc_get_vara_double(file, variable, first, size, out)
                            : nc.nc_get_vara(file, variable, first, size, out),
                 err);
}

const opr_store_kind *const opr_netcdf_store = &(const opr_store_kind){
    load, open_file, close_file, list, open_array, get_numbers, get_text, holds_floats, read_box};
