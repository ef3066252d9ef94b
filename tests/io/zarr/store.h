// Writes the ramp as a Zarr array with the axes t, c, z, y, x.
#ifndef TESTS_IO_ZARR_STORE_H
#define TESTS_IO_ZARR_STORE_H

#include "../fixture.h"

enum { RANK = 5 };
typedef enum squeeze { NONE, WITH_GZIP, WITH_ZLIB, WITH_ZSTD, WITH_BLOSC, SQUEEZES } squeeze;

// Zero is a good default everywhere. Version 2 takes only `reversed` of the ways to transpose.
typedef struct store {
    bool v3, sharded, index_first, v2_keys, nested, big_endian, reversed, crc;
    squeeze how;
    int channels, frames;
    int chunk[RANK], per_shard[RANK];
    int outer_turn, inner_turn; // the axes are rotated by these, outside and inside the shards
} store;

// Like scratch_text(), but it makes the folders on the way.
const char *put_text(const char *folder, const char *name, const char *text);

// The same for JSON, which is written with single quotes here. Returns the folder.
const char *put_json(const char *folder, const char *name, const char *text);

// Returns the path of the last chunk or shard.
const char *put_array(const char *folder, store s);

#endif
