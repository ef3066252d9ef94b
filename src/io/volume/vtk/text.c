// VTK arrays written as decimal numbers.
#include "io/volume/vtk/blocks.h"
#include "io/volume/vtk/cursor.h"

#include <inttypes.h>
#include <math.h>

enum { BLOCK_VALUES = 1 << 14 };

static opr_status fail_count(const char *relation, uint64_t needed, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "the array has %s than the %" PRIu64 " numbers that its size needs" OPR_AGAIN,
                    relation, needed);
}

opr_status opr_vtk_text_find(opr_vtk_blocks *blocks, const opr_progress *progress, opr_error *err)
{
    const size_t size = opr_type_size(blocks->type);
    const uint64_t needed = blocks->bytes / size;
    if (needed > (blocks->end - blocks->start + 1) / 2)
        return fail_count("fewer", needed, err);
    blocks->block_bytes = BLOCK_VALUES * size;
    blocks->count = (needed + BLOCK_VALUES - 1) / BLOCK_VALUES;
    blocks->offsets = calloc(blocks->count + 1, sizeof *blocks->offsets);
    if (!blocks->offsets)
        return opr_fail_memory(err, blocks->count * sizeof *blocks->offsets, "an index");
    opr_cursor cursor = {.file = blocks->file, .progress = progress, .position = blocks->start};
    uint64_t found = 0;
    for (uint64_t i = 0; i < blocks->count; i++) {
        found += opr_cursor_skip_words(&cursor, opr_vtk_block_size(blocks, i) / size, blocks->end);
        blocks->offsets[i + 1] = cursor.position - blocks->start;
    }
    found += opr_cursor_skip_words(&cursor, 1, blocks->end);
    OPR_TRY(opr_cursor_outcome(&cursor, OPR_OK, err));
    return found == needed ? OPR_OK : fail_count(found < needed ? "fewer" : "more", needed, err);
}

static bool parse_bits(opr_text word, opr_type type, uint64_t *bits)
{
    if (type == OPR_U64) {
        for (const char *c = word.at; c < word.end; c++)
            if (!opr_is_digit(*c) || __builtin_mul_overflow(*bits, 10, bits) ||
                __builtin_add_overflow(*bits, *c - '0', bits))
                return false;
        return word.at < word.end;
    }
    int64_t value = 0;
    if (!opr_parse_integer(word, &value))
        return false;
    *bits = (uint64_t)value;
    if (type == OPR_I64)
        return true;
    const int64_t span = (int64_t)1 << 8 * opr_type_size(type);
    const int64_t lowest = type == OPR_I8 || type == OPR_I16 || type == OPR_I32 ? -span / 2 : 0;
    return value >= lowest && value < lowest + span;
}

static bool parse_value(const opr_vtk_blocks *blocks, opr_text word, size_t size, char *out)
{
    const opr_type type = blocks->type;
    double value = 0;
    if (blocks->storage == OPR_VTK_TEXT_COLORS) {
        if (!opr_parse_double(word, &value) || !(value >= 0 && value <= 1))
            return false;
        *(uint8_t *)out = (uint8_t)lround(255 * value);
        return true;
    }
    if (type != OPR_F32 && type != OPR_F64) {
        uint64_t bits = 0;
        const bool valid = parse_bits(word, type, &bits);
        memcpy(out, (char *)&bits + (OPR_HOST_BIG_ENDIAN ? sizeof bits - size : 0), size);
        return valid;
    }
    const bool valid = opr_parse_double(word, &value);
    const float single = (float)value;
    memcpy(out, type == OPR_F32 ? (const void *)&single : &value, size);
    return valid && (type == OPR_F64 || isfinite(single) || !isfinite(value));
}

opr_status opr_vtk_text_parse(const opr_vtk_blocks *blocks, uint64_t index, opr_text text,
                              char *out, opr_error *err)
{
    const size_t size = opr_type_size(blocks->type),
                 count = opr_vtk_block_size(blocks, index) / size;
    for (size_t i = 0; i < count; i++) {
        opr_text word;
        if (!opr_text_word(&text, &word) || !parse_value(blocks, word, size, out + i * size))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "value %" PRIu64 " is \"%.*s\", which is no %s; correct it or the type",
                            index * BLOCK_VALUES + i + 1, OPR_QUOTE(word),
                            blocks->storage == OPR_VTK_TEXT_COLORS ? "colour from 0 to 1"
                                                                   : opr_type_name(blocks->type));
    }
    return OPR_OK;
}
