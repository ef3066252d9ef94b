// From the stored bytes of a chunk to its elements.
#ifndef OPR_IO_VOLUME_ZARR_CODECS_H
#define OPR_IO_VOLUME_ZARR_CODECS_H

#include "io/common/support.h"

typedef enum opr_zarr_compressor {
    OPR_ZARR_RAW,
    OPR_ZARR_BLOSC,
    OPR_ZARR_ZSTD,
    OPR_ZARR_DEFLATE, // in gzip or zlib framing
} opr_zarr_compressor;

enum { OPR_ZARR_CRC_BYTES = 4 };

// In the order of encoding.
typedef struct opr_zarr_codecs {
    bool big_endian;
    bool inner_crc; // only with a compressor
    opr_zarr_compressor compressor;
    bool outer_crc;
} opr_zarr_codecs;

// Whether `stored` bytes can be the encoding of `size`.
bool opr_zarr_can_hold(const opr_zarr_codecs *codecs, uint64_t stored, size_t size);

uint32_t opr_zarr_crc(const void *bytes, size_t size);

// Checks the CRC32C that follows `size` bytes.
opr_status opr_zarr_check_crc(const void *bytes, size_t size, opr_error *err);

// Gives exactly `size` bytes in the stored byte order. `out` also needs room for any inner CRC.
opr_status opr_zarr_decode(const opr_zarr_codecs *codecs, const void *in, size_t stored, void *out,
                           size_t size, opr_error *err);

#endif
