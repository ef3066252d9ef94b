// Headerless voxels, described by the caller or by a name like skull_256x256x113_uint16.raw.
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/payload.h"

typedef struct raw_name {
    int64_t size[3];
    opr_type type;
    bool sure; // the type was spelled with its width
    bool big_endian;
    bool conflicting; // it holds two different sizes or types
} raw_name;

static bool take_count(opr_text *text, int64_t *count)
{
    opr_text digits = *text;
    while (text->at < text->end && opr_is_digit(*text->at))
        text->at++;
    digits.end = text->at;
    return opr_parse_integer(digits, count);
}

// Takes "256x256x113" from the start of `text`, or the same with `separator` for the x.
static bool take_size(opr_text *text, const char *separator, int64_t size[3])
{
    opr_text rest = *text;
    for (int axis = 0; axis < 3; axis++)
        if ((axis && !opr_text_skip(&rest, separator)) || !take_count(&rest, &size[axis]))
            return false;
    *text = rest;
    return true;
}

static void find_size(opr_text text, const char *separator, raw_name *name)
{
    for (int64_t size[3]; text.at < text.end;) {
        // With a separator other than x, the 2 in "ct2_64_64_32" could pass for a size.
        const bool in_word =
            strchr("_-", *separator) && text.at > text.file && !strchr("_-. ", text.at[-1]);
        if (!in_word && take_size(&text, separator, size)) {
            name->conflicting |= name->size[0] && memcmp(size, name->size, sizeof size);
            memcpy(name->size, size, sizeof size);
        } else if (!take_count(&text, size) && text.at < text.end) {
            text.at++;
        }
    }
}

static opr_type type_of(opr_text word)
{
    static const opr_type_names names = {
        [OPR_U8] = "uint8 u8 uchar ubyte byte 8bit",
        [OPR_I8] = "int8 i8 s8 sint8",
        [OPR_U16] = "uint16 u16 ushort",
        [OPR_I16] = "int16 i16 s16 sint16 short",
        [OPR_U32] = "uint32 u32 uint",
        [OPR_I32] = "int32 i32 s32 sint32",
        [OPR_U64] = "uint64 u64",
        [OPR_I64] = "int64 i64 s64",
        [OPR_F32] = "float32 f32 float",
        [OPR_F64] = "float64 f64 double",
    };
    return opr_type_named(word, names);
}

static void read_word(opr_text word, raw_name *name)
{
    // A byte order counts only from the type on, so that a title such as "to_be" does not.
    if (name->type && opr_text_among(word, "be msb bigendian big"))
        name->big_endian = true;
    const bool big_endian = !type_of(word) && opr_text_drop(&word, "be");
    if (!type_of(word))
        opr_text_drop(&word, "le");
    const opr_type type = type_of(word);
    if (!type)
        return;
    // A word such as "short" may be part of the title, so a type with a bit width, such as "int16",
    // takes precedence.
    const bool sure = opr_is_digit(word.end[-1]);
    name->conflicting |= sure && name->sure && type != name->type;
    if (sure || !name->sure)
        name->type = type;
    name->sure |= sure;
    name->big_endian = big_endian;
}

static raw_name parse_name(const char *path)
{
    raw_name name = {0};
    opr_text text = opr_text_string(opr_base_name(path));
    static const char *const separators[] = {"x", " x ", "\xC3\x97", "_", "-"};
    for (size_t i = 0; i < OPR_COUNT(separators) && !name.size[0]; i++)
        find_size(text, separators[i], &name);
    while (text.at < text.end) {
        const size_t length = strcspn(text.at, "_-., ()[]");
        read_word((opr_text){text.at, text.at + length, text.file}, &name);
        text.at += length + (text.at[length] != '\0');
    }
    return name;
}

bool opr_raw_is_named(const opr_input *input)
{
    const raw_name name = parse_name(input->name);
    return name.size[0] && name.type;
}

opr_status opr_raw_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    const raw_name name = parse_name(input->name);
    int64_t shape[] = {1, 1, 1, 1, 1};
    bool sized = true, all_given = params->raw_type != 0;
    for (int axis = 0; axis < 3; axis++) {
        shape[axis] = params->raw_size[axis] ? params->raw_size[axis] : name.size[axis];
        sized &= shape[axis] != 0;
        all_given &= params->raw_size[axis] != 0;
    }
    header->type = params->raw_type ? params->raw_type : name.type;
    if (!sized || !header->type || (name.conflicting && !all_given))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "its %s is unclear, as raw data have no header; give the size and type, "
                        "name it like skull_256x256x113_uint16.raw, or open its .mhd or .nhdr file",
                        !sized         ? "size"
                        : header->type ? "size or type"
                                       : "type");
    OPR_TRY(opr_header_set_shape(header, shape, err));

    const uint64_t raw_size = (uint64_t)params->raw_offset + opr_header_bytes(header);
    const bool gzip = opr_is_gzip(input->head) &&
                      (input->file.size != raw_size || opr_has_extension(input->name, ".gz"));
    opr_payload payload = {.skip = params->raw_offset,
                           .encoding = gzip ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW,
                           .big_endian = params->raw_big_endian || name.big_endian,
                           .exact = true,
                           .order = "xyz"};
    return opr_payload_attach(&payload, input, header, err);
}
