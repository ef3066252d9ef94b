#include "io/volume/zarr/codecs.h"

#include "io/common/stream.h"

#include <blosc.h>
#include <isa-l/crc.h>
#include <limits.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

uint32_t opr_zarr_crc(const void *bytes, size_t size)
{
    uint8_t *at = (uint8_t *)(uintptr_t)bytes; // ISA-L only reads them
    uint32_t crc = UINT32_MAX;
    for (size_t step = 0; size; size -= step, at += step) {
        step = opr_min(size, INT_MAX);
        crc = crc32_iscsi(at, (int)step, crc);
    }
    return ~crc;
}

opr_status opr_zarr_check_crc(const void *bytes, size_t size, opr_error *err)
{
    if (opr_zarr_crc(bytes, size) !=
        opr_unpack((const char *)bytes + size, OPR_ZARR_CRC_BYTES, false))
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
    // Incompressible data grow only slightly, which bounds the size of a valid chunk.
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
