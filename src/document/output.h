// The one way by which documents, sessions and the program write a file.
//
// An output never replaces an input of the document, nor a file whose content is of another kind.
// It is written whole or not at all. A scene or transfer function, which a user may have worked on
// for hours, leaves the one that it replaces as a backup. The name "-" is standard output.
#ifndef DOCUMENT_OUTPUT_H
#define DOCUMENT_OUTPUT_H

#include "base/draft.h"
#include "document/inputs.h"

#include <jansson.h>

typedef enum output_kind {
    OUTPUT_PICTURE,
    OUTPUT_MP4,
    OUTPUT_SCENE,
    OUTPUT_TRANSFER,
    OUTPUT_STATS,
    OUTPUT_LAYOUT,
    OUTPUT_MESH,
    OUTPUT_TRANSFORM,
    OUTPUT_MEASUREMENTS,
} output_kind;

// A mesh or a transform from anywhere else is somebody's own, so ours are marked.
#define OUTPUT_MESH_MARK "Placed by Opalray."
#define OUTPUT_TRANSFORM_MARK "# Placed by Opalray, in LPS"
#define OUTPUT_MEASUREMENTS_KEY "opalray_measurements"

typedef struct output {
    output_kind kind;
    bool is_own; // the older file is this document's own work, and needs no backup
    const char *path;
    const document *doc; // whose inputs are spared, and whose log hears of backups; may be NULL
    const struct stat *model; // for a new file's permissions; NULL for the usual ones
    inputs spared;            // listed when first needed, and kept while `path` changes
} output;

// Like opr_destination_find(), but it knows "-".
opr_status output_find(const char *path, opr_destination *out, opr_error *err);

// Whether the path stands for standard output, a pipe or a device.
bool output_is_stream(const char *path);

// Finds whether it may be written, and changes nothing. `replaces` may be NULL; it is set where
// content would be replaced, and otherwise left alone.
opr_status output_check(output *self, bool *replaces, opr_error *err);

// Checks it and starts a draft, which the caller commits and releases.
opr_status output_open(output *self, opr_draft *draft, opr_error *err);

// After either of those two.
void output_release(output *self);

// These write a whole file. The last takes over `stats`.
opr_status output_write(output self, const void *bytes, size_t size, opr_error *err);
opr_status output_write_picture(const char *path, const document *doc, int width, int height,
                                const uint8_t *pixels, opr_error *err);
opr_status output_write_transfer(const char *path, const document *doc,
                                 const opr_transfer *transfer, opr_error *err);
opr_status output_write_stats(const char *path, const document *doc, json_t *stats, opr_error *err);

#endif
