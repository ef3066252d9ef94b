// The metadata of one group or array in a Zarr store.
#ifndef OPR_IO_VOLUME_ZARR_NODE_H
#define OPR_IO_VOLUME_ZARR_NODE_H

#include "io/volume/zarr/store.h"

#include <jansson.h>

typedef struct opr_zarr_node {
    opr_archive *archive; // that holds the store, or NULL
    char *folder;         // ends in a slash
    int version;          // of Zarr; 0 where the folder holds no metadata
    bool is_array;
    json_t *metadata, *attributes; // either may be NULL
} opr_zarr_node;

// Loads the node at `path` below the folder of `parent`, or for "" that folder's. Call
// opr_zarr_node_free() afterwards, whether or not this succeeds.
opr_status opr_zarr_node_load(const opr_zarr_node *parent, const char *path, opr_zarr_node *node,
                              opr_error *err);
void opr_zarr_node_free(opr_zarr_node *node);

// Returns a JSON string's value, or "" for any other JSON value.
static inline const char *opr_zarr_string(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static inline const char *opr_zarr_text(const json_t *object, const char *key)
{
    return opr_zarr_string(json_object_get(object, key));
}

static inline opr_status opr_zarr_invalid(const char *key, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "its metadata lack a valid \"%s\"; correct them or export the store again",
                    key);
}

static inline opr_status opr_zarr_unsupported(const char *what, const char *name, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "uses the %s \"%.60s\", which is not supported; save it as OME-Zarr 0.4 or 0.5 "
                    "with plain numbers and Blosc, Zstandard or gzip",
                    what, name);
}

#endif
