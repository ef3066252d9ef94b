#include "io/volume/vtk/blocks.h"

#include "io/common/stream.h"

#include <inttypes.h>
#include <limits.h>
#include <lz4.h>
#include <lzma.h>
#include <zlib.h>

enum { PLAIN_BLOCK_BYTES = 1 << 18, LZMA_MEMORY = 256 << 20 };

static opr_status fail_short(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "the array's data are cut short" OPR_AGAIN);
}

// ---- Stored bytes ----

static opr_status read_stored(const opr_vtk_blocks *self, uint64_t at, void *out, size_t size,
                              opr_error *err)
{
    if (at + size > self->end - self->start)
        return fail_short(err);
    if (!self->unwrapped)
        return opr_file_read(self->file, self->start + at, out, size, err);
    memcpy(out, self->unwrapped + self->start + at, size);
    return OPR_OK;
}

// An upper bound on the array's bytes after `skip`, once any base64 is decoded.
static uint64_t room(const opr_vtk_blocks *self)
{
    const uint64_t stored = self->end - self->start;
    const uint64_t bytes = self->storage == OPR_VTK_BASE64 ? stored / 4 * 3 : stored;
    return bytes - opr_min(bytes, self->skip);
}

static opr_status fetch(const opr_vtk_blocks *self, uint64_t at, void *out, size_t size,
                        opr_error *err)
{
    at += self->skip;
    if (self->storage != OPR_VTK_BASE64)
        return read_stored(self, at, out, size, err);
    enum { GROUPS = 1 << 13 };
    uint8_t text[4 * GROUPS];
    for (size_t done = 0; done < size;) {
        const size_t lead = (at + done) % 3, taken = opr_min(size - done, 3 * GROUPS - lead);
        const size_t groups = (lead + taken + 2) / 3;
        OPR_TRY(read_stored(self, (at + done) / 3 * 4, text, 4 * groups, err));
        if (opr_decode_base64(text, groups) < lead + taken)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "the base64 data are corrupt or short" OPR_AGAIN);
        memcpy((char *)out + done, text + lead, taken);
        done += taken;
    }
    return OPR_OK;
}

// With line breaks in base64, a byte's position in the file cannot be computed. Such text is loaded
// into memory without its white space.
static opr_status unwrap(opr_vtk_blocks *self, opr_error *err)
{
    const size_t size = self->end - self->start;
    self->unwrapped = malloc(size + 1);
    if (!self->unwrapped)
        return opr_fail_memory(err, size, "the file's contents");
    OPR_TRY(opr_file_read(self->file, self->start, self->unwrapped, size, err));
    self->start = self->end = 0;
    for (size_t i = 0; i < size; i++)
        if (!opr_is_space(self->unwrapped[i]))
            self->unwrapped[self->end++] = self->unwrapped[i];
    return OPR_OK;
}

// ---- The counts before the data ----

static opr_status take_counts(opr_vtk_blocks *self, uint64_t *counts, size_t count, opr_error *err)
{
    const size_t size = self->framing.count_bytes;
    OPR_TRY(fetch(self, 0, counts, count * size, err));
    for (size_t i = count; i-- > 0;)
        counts[i] = opr_unpack((char *)counts + i * size, size, self->framing.big_endian);
    self->skip += count * size;
    return OPR_OK;
}

// Writers encode the byte counts and the data either as two padded base64 streams or as a single
// one.
static opr_status end_counts(opr_vtk_blocks *self, opr_error *err)
{
    if (self->storage != OPR_VTK_BASE64)
        return OPR_OK;
    const uint64_t letters = (self->skip + 2) / 3 * 4;
    char last = 0;
    OPR_TRY(read_stored(self, letters - 1, &last, 1, err));
    if (last == '=') {
        self->start += letters;
        self->skip = 0;
    }
    return OPR_OK;
}

static opr_status fail_size(const opr_vtk_blocks *self, uint64_t stated, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "the array has %" PRIu64 " bytes where its extent and type need %" PRIu64
                    "; check those, header_type and byte_order, or export the file again",
                    stated, self->bytes);
}

static opr_status find_plain(opr_vtk_blocks *self, opr_error *err)
{
    if (self->framing.count_bytes) {
        uint64_t stated = 0;
        OPR_TRY(take_counts(self, &stated, 1, err));
        OPR_TRY(end_counts(self, err));
        // Some writers include the count's own bytes, and VTK reads their files.
        if (stated != self->bytes && stated != self->bytes + self->framing.count_bytes)
            return fail_size(self, stated, err);
    }
    self->block_bytes = PLAIN_BLOCK_BYTES;
    self->count = (self->bytes + PLAIN_BLOCK_BYTES - 1) / PLAIN_BLOCK_BYTES;
    return self->bytes <= room(self) ? OPR_OK : fail_short(err);
}

// Turns the blocks' stored sizes into offsets.
static opr_status sum_sizes(opr_vtk_blocks *self, opr_error *err)
{
    static const uint64_t best_ratio[] = {
        [OPR_VTK_ZLIB] = OPR_DEFLATE_MAX_RATIO, [OPR_VTK_LZ4] = 256, [OPR_VTK_LZMA] = 8192};
    for (uint64_t i = 0; i < self->count; i++) {
        const uint64_t stored = self->offsets[i + 1];
        if (stored > room(self) - self->offsets[i])
            return fail_short(err);
        if (stored <= opr_vtk_block_size(self, i) / best_ratio[self->framing.codec])
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "block %" PRIu64 " is too small for what it claims to hold" OPR_AGAIN,
                            i + 1);
        self->offsets[i + 1] += self->offsets[i];
    }
    return OPR_OK;
}

static opr_status find_compressed(opr_vtk_blocks *self, opr_error *err)
{
    uint64_t counts[3] = {0}, stated = 0; // blocks, the size of one, and of the last if it is short
    OPR_TRY(take_counts(self, counts, 3, err));
    const uint64_t last = counts[2] ? counts[2] : counts[1];
    if (!counts[0] || !last || last > counts[1] ||
        __builtin_mul_overflow(counts[0] - 1, counts[1], &stated) ||
        __builtin_add_overflow(stated, last, &stated) || stated != self->bytes)
        return fail_size(self, stated, err);
    self->count = counts[0];
    self->block_bytes = opr_min(counts[1], self->bytes);
    if (self->block_bytes % opr_type_size(self->type))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "its blocks end in the middle of values; save it again with VTK");
    if (self->count > room(self) / self->framing.count_bytes)
        return fail_short(err);
    self->offsets = calloc(self->count + 1, sizeof *self->offsets);
    if (!self->offsets)
        return opr_fail_memory(err, self->count * sizeof *self->offsets, "an index");
    OPR_TRY(take_counts(self, self->offsets + 1, self->count, err));
    OPR_TRY(end_counts(self, err));
    return sum_sizes(self, err);
}

static bool is_text(const opr_vtk_blocks *self)
{
    return self->storage == OPR_VTK_TEXT || self->storage == OPR_VTK_TEXT_COLORS;
}

opr_status opr_vtk_blocks_find(opr_vtk_blocks *blocks, const opr_vtk_array *array, uint64_t values,
                               const opr_progress *progress, opr_error *err)
{
    blocks->storage = array->storage;
    blocks->type = array->type;
    blocks->start = array->start;
    blocks->end = array->end;
    blocks->framing = array->framing;
    blocks->bytes = values * opr_type_size(array->type);
    if (is_text(blocks))
        return opr_vtk_text_find(blocks, progress, err);
    if (array->wrapped)
        OPR_TRY(unwrap(blocks, err));
    return blocks->framing.codec ? find_compressed(blocks, err) : find_plain(blocks, err);
}

void opr_vtk_blocks_free(opr_vtk_blocks *blocks)
{
    free(blocks->offsets);
    free(blocks->unwrapped);
}

// ---- Decoding ----

static opr_status expand(opr_vtk_codec codec, const char *packed, size_t stored, char *out,
                         size_t size, opr_error *err)
{
    bool whole = false, starved = false;
    if (codec == OPR_VTK_ZLIB) {
        uLongf made = size;
        const int result = uncompress((Bytef *)out, &made, (const Bytef *)packed, stored);
        whole = result == Z_OK && made == size;
        starved = result == Z_MEM_ERROR;
    } else if (codec == OPR_VTK_LZ4) {
        whole = stored <= INT_MAX && size <= INT_MAX &&
                LZ4_decompress_safe(packed, out, (int)stored, (int)size) == (int)size;
    } else {
        uint64_t limit = LZMA_MEMORY;
        size_t used = 0, made = 0;
        const lzma_ret result = lzma_stream_buffer_decode(
            &limit, 0, NULL, (const uint8_t *)packed, &used, stored, (uint8_t *)out, &made, size);
        whole = result == LZMA_OK && made == size;
        starved = result == LZMA_MEM_ERROR;
    }
    if (starved)
        return opr_fail_memory(err, size, "decompression");
    return whole ? OPR_OK
                 : OPR_FAIL(err, OPR_ERR_FORMAT, "the compressed data are corrupt" OPR_AGAIN);
}

static opr_status decode_indexed(const opr_vtk_blocks *self, uint64_t index, char *out,
                                 opr_error *err)
{
    const size_t stored = self->offsets[index + 1] - self->offsets[index];
    char *bytes = malloc(stored);
    if (!bytes)
        return opr_fail_memory(err, stored, "a block");
    opr_status status = fetch(self, self->offsets[index], bytes, stored, err);
    if (status == OPR_OK && is_text(self))
        status = opr_vtk_text_parse(self, index, opr_text_of(bytes, stored), out, err);
    else if (status == OPR_OK)
        status =
            expand(self->framing.codec, bytes, stored, out, opr_vtk_block_size(self, index), err);
    free(bytes);
    return status;
}

opr_status opr_vtk_block_decode(const opr_vtk_blocks *blocks, uint64_t index, char *out,
                                opr_error *err)
{
    const size_t bytes = opr_vtk_block_size(blocks, index), size = opr_type_size(blocks->type);
    if (blocks->offsets)
        OPR_TRY(decode_indexed(blocks, index, out, err));
    else
        OPR_TRY(fetch(blocks, index * blocks->block_bytes, out, bytes, err));
    if (!is_text(blocks) && blocks->framing.big_endian != OPR_HOST_BIG_ENDIAN)
        opr_swap_bytes(out, bytes / size, size);
    return OPR_OK;
}

// ---- Whole arrays ----

static opr_status load_blocks(opr_vtk_blocks *blocks, const opr_vtk_array *array, uint64_t count,
                              double **out, opr_error *err)
{
    if (!array->type || count > UINT64_MAX / 16)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has coordinates or faces of an impossible type or size" OPR_AGAIN);
    if (count)
        OPR_TRY(opr_vtk_blocks_find(blocks, array, count, &(opr_progress){0}, err));
    *out = calloc(count + 1, sizeof **out);
    char *stored = malloc(blocks->block_bytes + 1);
    opr_status status =
        *out && stored ? OPR_OK : opr_fail_memory(err, count * sizeof **out, "an array");
    for (uint64_t i = 0, done = 0; i < blocks->count && status == OPR_OK; i++) {
        status = opr_vtk_block_decode(blocks, i, stored, err);
        const size_t length =
            status == OPR_OK ? opr_vtk_block_size(blocks, i) / opr_type_size(array->type) : 0;
        for (size_t k = 0; k < length; k++)
            (*out)[done++] = opr_load_number(stored, array->type, k);
    }
    free(stored);
    return status;
}

opr_status opr_vtk_load(const char *path, const opr_vtk_array *array, uint64_t count, double **out,
                        opr_error *err)
{
    opr_file file;
    opr_vtk_blocks blocks = {.file = &file};
    *out = NULL;
    OPR_TRY(opr_file_open(path, &file, err));
    const opr_status status = load_blocks(&blocks, array, count, out, err);
    opr_vtk_blocks_free(&blocks);
    opr_file_close(&file);
    return status;
}
