// The members of a ZIP archive, through libzip.
#ifndef OPR_IO_COMMON_ARCHIVE_H
#define OPR_IO_COMMON_ARCHIVE_H

#include "io/common/input.h"

typedef struct opr_member {
    const char *name;
    uint64_t index, size;
} opr_member;

typedef struct opr_archive opr_archive;

static inline bool opr_is_zip(const char *head)
{
    return !memcmp(head, "PK\x03\x04", 4);
}

opr_status opr_archive_open(const char *path, opr_archive **out, opr_error *err);
void opr_archive_close(opr_archive **self);

// In the order of their names. Of several with one name, only the last written is listed.
const opr_member *opr_archive_members(const opr_archive *self, size_t *count);

// The first whose name starts with `prefix`, or NULL.
const opr_member *opr_archive_seek(const opr_archive *self, const char *prefix);

// Any thread may call it. Reading a whole member verifies its checksum.
opr_status opr_archive_read(opr_archive *self, const opr_member *member, uint64_t offset,
                            void *bytes, size_t size, opr_error *err);

// For one thread, to read through a member from its start. `*count` is 0 at the end.
opr_status opr_archive_begin(opr_archive *self, uint64_t index, opr_error *err);
opr_status opr_archive_next(opr_archive *self, void *bytes, size_t size, size_t *count,
                            opr_error *err);

#endif
