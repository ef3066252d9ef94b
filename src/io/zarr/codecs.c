#include "io/zarr/codecs.h"

#include "io/stream.h"

#include <blosc.h>
#include <limits.h>
#include <pthread.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

// Row k advances the checksum past a byte that k more follow, so eight can go in one step.
static uint32_t crc_table[8][256];

static void fill_crc_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int row = 0; row < 8; row++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0x82F63B78U : 0);
            crc_table[row][byte] = crc;
        }
    }
}

opr_status opr_zarr_check_crc(const void *bytes, size_t size, opr_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_table);
    const uint8_t *at = bytes;
    uint32_t crc = UINT32_MAX;
    for (; size >= 8; size -= 8, at += 8) {
        const uint64_t word = opr_unpack(at, 8, false) ^ crc;
        crc = 0;
        for (int i = 0; i < 8; i++)
            crc ^= crc_table[7 - i][word >> 8 * i & 0xFF];
    }
    for (; size; size--)
        crc = crc >> 8 ^ crc_table[0][(crc ^ *at++) & 0xFF];
    if (~crc != (uint32_t)opr_unpack(at, OPR_ZARR_CRC_BYTES, false))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is cut short or corrupt (a checksum is wrong)" OPR_AGAIN);
    return OPR_OK;
}

bool opr_zarr_can_hold(const opr_zarr_codecs *codecs, uint64_t stored, size_t size)
{
    const size_t crc = codecs->outer_crc ? OPR_ZARR_CRC_BYTES : 0;
    if (codecs->compressor == OPR_ZARR_RAW)
        return stored == size + crc;
    if (codecs->compressor == OPR_ZARR_DEFLATE && size / OPR_DEFLATE_MAX_RATIO > stored)
        return false;
    // Compressors add little to what they cannot shrink.
    return stored > crc && stored <= size + size / 2 + (1 << 16);
}

static bool inflate_all(const void *in, size_t stored, void *out, size_t size)
{
    z_stream z = {
        .next_in = in, .avail_in = (uInt)stored, .next_out = out, .avail_out = (uInt)size};
    if (inflateInit2(&z, 32 + MAX_WBITS) != Z_OK)
        return false;
    int result = inflate(&z, Z_FINISH);
    // A gzip file may have several members.
    while (result == Z_STREAM_END && z.avail_in && inflateReset(&z) == Z_OK)
        result = inflate(&z, Z_FINISH);
    inflateEnd(&z);
    return result == Z_STREAM_END && !z.avail_out;
}

static bool expand(opr_zarr_compressor compressor, const void *in, size_t stored, void *out,
                   size_t size)
{
    size_t claimed = 0;
    switch (compressor) {
    case OPR_ZARR_BLOSC:
        return blosc_cbuffer_validate(in, stored, &claimed) == 0 && claimed == size &&
               blosc_decompress_ctx(in, out, size, 1) == (int)size;
    case OPR_ZARR_ZSTD:
        return ZSTD_decompress(out, size, in, stored) == size;
    case OPR_ZARR_DEFLATE:
        return inflate_all(in, stored, out, size);
    default:
        memcpy(out, in, opr_min(stored, size));
        return stored == size;
    }
}

opr_status opr_zarr_decode(const opr_zarr_codecs *codecs, const void *in, size_t stored, void *out,
                           size_t size, opr_error *err)
{
    if (codecs->outer_crc) {
        stored -= OPR_ZARR_CRC_BYTES;
        OPR_TRY(opr_zarr_check_crc(in, stored, err));
    }
    if (!expand(codecs->compressor, in, stored, out,
                size + (codecs->inner_crc ? OPR_ZARR_CRC_BYTES : 0)))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is cut short or corrupt (it does not decode to %zu bytes)" OPR_AGAIN,
                        size);
    return codecs->inner_crc ? opr_zarr_check_crc(out, size, err) : OPR_OK;
}
