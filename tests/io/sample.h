// Random volumes for property tests.
#ifndef TESTS_IO_SAMPLE_H
#define TESTS_IO_SAMPLE_H

#include "io/fixture.h"

typedef struct sample {
    opr_type type;
    int shape[5]; // x, y, z, channels, frames
    uint64_t seed;
} sample;

// From 0 to count - 1.
int pick(uint64_t *seed, int count);

// Of any type, with one channel and frame.
sample random_sample(uint64_t *seed);
int sample_count(const sample *volume);

typedef enum form { LITTLE, BIG, TEXT } form;

// `order` lists the axes "xyzct" from fastest to slowest.
blob *add_sample(blob *to, const sample *volume, const char *order, form how);

// Reads the file whole and in random regions.
void assert_sample(const char *path, const sample *volume);

// Cuts the file at random places, other than in its last `spare` bytes, and expects refusals.
void assert_cuts_refused(const char *path, size_t spare, uint64_t *seed);

// Compares all of channel 0 and frame 0 with `voxels`.
void assert_voxels(const char *path, const char *array, const void *voxels, size_t size);

#define assert_unsupported(path, words)                                                            \
    assert_refused(path, OPR_FILE_VOLUME, OPR_ERR_UNSUPPORTED, words)

#endif
