// Small files and documents for the tests of documents and sessions.
#ifndef TESTS_DOCUMENT_SAMPLES_H
#define TESTS_DOCUMENT_SAMPLES_H

#include "support/check.h"
#include "support/scratch.h"

#include <opalray/document.h>

// cmocka's group set-up. It moves to the scratch folder, and writes there:
//   peaks.nrrd   9 x 9 x 9 voxels of 1 mm from the origin; 200 at z = 2, 100 at z = 6, and else 10
//   series.nrrd  two voxels, with two channels and three time points
//   plate.obj    a square across the volume at z = 4
int write_samples(void **state);

// A document of these files, either of which may be NULL. Nothing is loaded.
opr_document *document_of(const char *volume, const char *mesh);

// For the scene, or the last volume or mesh.
#define set_option(doc, name, value) assert_ok(opr_document_set(doc, OPR_LAST, name, value, &err))
// Lasts until the next call.
const char *get_option(const opr_document *doc, const char *name);

#endif
