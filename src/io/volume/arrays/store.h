// A file of named arrays with attributes: HDF5, which NetCDF 4 is too, or classic NetCDF.
//
// Their libraries are large, so they are loaded when the first such file is opened. Neither may be
// used by two threads, so every call to a store is made between opr_stores_lock() and its unlock.
#ifndef OPR_IO_VOLUME_ARRAYS_STORE_H
#define OPR_IO_VOLUME_ARRAYS_STORE_H

#include "io/volume/choice.h"

enum { OPR_MAX_RANK = 8, OPR_NAME_BYTES = 256 };

typedef struct opr_array {
    int64_t handle;
    opr_type type;
    int rank;
    int64_t shape[OPR_MAX_RANK], chunk[OPR_MAX_RANK];
    char dimensions[OPR_MAX_RANK][OPR_NAME_BYTES]; // also the names of their coordinates; or ""
} opr_array;

typedef struct opr_store opr_store;
typedef struct opr_store_kind {
    opr_status (*load)(opr_error *err); // the library
    opr_status (*open)(opr_store *self, const char *path, opr_error *err);
    void (*close)(opr_store *self); // and all its arrays
    opr_status (*list)(opr_store *self, opr_candidates *out, opr_error *err);
    opr_status (*open_array)(opr_store *self, const char *name, opr_array *out, opr_error *err);

    // Of the array or group called `owner`. These give nothing if there is no such attribute.
    size_t (*numbers)(opr_store *self, const char *owner, const char *name, double *out,
                      size_t most);
    void (*text)(opr_store *self, const char *owner, const char *name, char out[OPR_NAME_BYTES]);
    bool (*holds_floats)(opr_store *self, const char *owner, const char *name);

    // A box, in the array's type or `as_doubles`.
    opr_status (*read)(opr_store *self, const opr_array *array, const int64_t *start,
                       const int64_t *count, bool as_doubles, void *out, opr_error *err);
} opr_store_kind;

struct opr_store {
    const opr_store_kind *kind; // NULL while it is closed
    int64_t handle;
};

// These are NULL in a build without their library.
extern const opr_store_kind *const opr_hdf5_store, *const opr_netcdf_store;

void opr_stores_lock(void);
void opr_stores_unlock(void);

// Loads the library of a kind, which may be NULL.
opr_status opr_store_load(const opr_store_kind *kind, opr_error *err);

// For a kind that is loaded. Close it even after a failure.
opr_status opr_store_open(opr_store *self, const opr_store_kind *kind, const char *path,
                          opr_error *err);
void opr_store_close(opr_store *self);

// The libraries can crash or hang on a damaged file. This runs `trial` in a child process, and
// fails if that does not get to its end.
opr_status opr_rehearse(void (*trial)(void *user), void *user, opr_error *err);

#endif
