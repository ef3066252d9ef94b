// The files of a Zarr store, in a folder or in a ZIP archive. In an archive, a path is the name of
// a member after a slash.
#ifndef OPR_IO_VOLUME_ZARR_STORE_H
#define OPR_IO_VOLUME_ZARR_STORE_H

#include "io/common/archive.h"

typedef struct opr_zarr_file {
    bool exists;
    uint64_t size;
    uint64_t stamp; // changes when the file does
    opr_file plain;
    opr_archive *archive;
    const opr_member *member;
} opr_zarr_file;

// `archive` is NULL for a folder. A file that does not exist is no error, but a dangling link is.
opr_status opr_zarr_file_open(opr_archive *archive, const char *path, opr_zarr_file *out,
                              opr_error *err);

// The two halves of that, for a caller that may not need the contents. Entering twice is harmless.
opr_status opr_zarr_file_find(opr_archive *archive, const char *path, opr_zarr_file *out,
                              opr_error *err);
opr_status opr_zarr_file_enter(opr_zarr_file *self, const char *path, opr_error *err);

void opr_zarr_file_close(opr_zarr_file *self);
opr_status opr_zarr_file_read(const opr_zarr_file *self, uint64_t offset, void *bytes, size_t size,
                              opr_error *err);

// What separates the numbers in the names of an array's chunks; 0 if it has none.
char opr_zarr_find_separator(const opr_archive *archive, const char *folder);

// The files that describe a group or an array.
extern const char *const opr_zarr_metadata_names[5];
bool opr_zarr_is_metadata(const char *name);

// The metadata file that lies least deep in an archive, or NULL.
const opr_member *opr_zarr_find_root(const opr_archive *archive);

#endif
