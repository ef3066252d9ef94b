#include "io/sample.h"

#include <lz4.h>
#include <lzma.h>

typedef enum place { ASCII, INLINE, WRAPPED, APPENDED_BASE64, APPENDED_RAW } place;
typedef enum codec { NONE, DEFLATE, LZ4, LZMA } codec;

typedef struct style {
    place where;
    codec how;
    size_t count_bytes, block_bytes;
    bool big, joined; // `joined` makes one run of base64 from the counts and the data
} style;

static void add_encoded(blob *to, const blob *from, place where)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (where == APPENDED_RAW) {
        add_packed(to, from, PLAIN);
        return;
    }
    for (size_t i = 0; i < from->size; i += 3) {
        const uint8_t *bytes = (const uint8_t *)from->bytes + i;
        const unsigned bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
        for (size_t k = 0; k < 4; k++)
            add_bytes(to, i + k > from->size ? "=" : &digits[bits >> (18 - 6 * k) & 63], 1);
        if (where == WRAPPED && i % 30 == 0)
            add_text(to, "\r\n  ");
    }
}

static void add_block(blob *to, const char *bytes, size_t size, codec how)
{
    if (how == DEFLATE)
        add_packed(to, add_bytes(&(blob){0}, bytes, size), ZLIB);
    else if (how == LZ4)
        to->size +=
            LZ4_compress_default(bytes, to->bytes + to->size, size, sizeof to->bytes - to->size);
    else
        require(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, (const uint8_t *)bytes, size,
                                        (uint8_t *)to->bytes, &to->size,
                                        sizeof to->bytes) == LZMA_OK);
}

static void add_binary(blob *to, const blob *values, const style *as)
{
    blob counts = {0}, data = {0};
    const size_t size = values->size, block = as->block_bytes;
    if (as->how == NONE) {
        add_integer(&counts, size, as->count_bytes, as->big);
        data = *values;
    } else {
        add_integer(&counts, (size + block - 1) / block, as->count_bytes, as->big);
        add_integer(&counts, block, as->count_bytes, as->big);
        add_integer(&counts, size % block, as->count_bytes, as->big);
    }
    for (size_t at = 0; as->how != NONE && at < size; at += block) {
        const size_t before = data.size;
        add_block(&data, values->bytes + at, size - at < block ? size - at : block, as->how);
        add_integer(&counts, data.size - before, as->count_bytes, as->big);
    }
    add_encoded(to, as->joined ? add_packed(&counts, &data, PLAIN) : &counts, as->where);
    if (!as->joined)
        add_encoded(to, &data, as->where);
}

static const char *save_image(const char *name, const sample *volume, int cells, const style *as)
{
    static const char *const types[] = {"",      "UInt8",  "Int16", "UInt16", "Float32", "Int8",
                                        "Int32", "UInt32", "Int64", "UInt64", "Float64"};
    static const char *const codecs[] = {"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                         "vtkLZMADataCompressor"};
    const int *shape = volume->shape;
    const bool appended = as->where >= APPENDED_BASE64;
    const char *section = cells ? "CellData" : "PointData";
    blob file = {0}, values = {0};
    add_sample(&values, volume, "cxyz", as->big);
    add_text(&file,
             "%s<?xml version='1.0'?>\r\n<VTKFile type='ImageData' byte_order='%sEndian' "
             "header_type='UInt%zu' compressor='%s'>",
             as->joined ? "\xEF\xBB\xBF" : "", as->big ? "Big" : "Little", 8 * as->count_bytes,
             codecs[as->how]);
    add_text(&file, "<ImageData WholeExtent='1 %d 1 %d 1 %d'><Piece><%s>", shape[0] + cells,
             shape[1] + cells, shape[2] + cells, section);
    add_text(&file,
             "<DataArray Name='é' type='%s' NumberOfComponents='%d' format='%s' offset='0'>\r\n ",
             types[volume->type], shape[3],
             appended    ? "appended"
             : as->where ? "binary"
                         : "ascii");
    if (as->where == ASCII)
        add_sample(&file, volume, "cxyz", TEXT);
    else if (!appended)
        add_binary(&file, &values, as);
    add_text(
        &file,
        "<InformationKey><Value>1</Value></InformationKey></DataArray></%s></Piece></ImageData>",
        section);
    if (appended) {
        add_text(&file, "<AppendedData encoding='%s'>\r\n _",
                 as->where == APPENDED_RAW ? "raw" : "base64");
        add_binary(&file, &values, as);
        add_text(&file, "\n</AppendedData>");
    }
    return save(name, add_text(&file, "</VTKFile>"));
}

static void random_images_survive_and_cuts_do_not(void **state)
{
    uint64_t seed = 5;
    for (int i = 0; i < 120; i++) {
        sample volume = random_sample(&seed);
        volume.shape[3] += pick(&seed, 3);
        style as = {.where = i % 5, .how = i / 5 % 4};
        as.count_bytes = 4 << pick(&seed, 2);
        as.block_bytes = 8 * (6 + pick(&seed, 30));
        as.big = pick(&seed, 2);
        as.joined = pick(&seed, 2);
        const char *path = save_image(i % 2 ? "A.VTI" : "bare", &volume, pick(&seed, 2), &as);
        assert_sample(path, &volume);
        assert_cuts_refused(path, 0, &seed);
    }
}

static void damage_does_no_harm(void **state)
{
    const sample volume = {OPR_I16, {3, 2, 2, 1, 1}, 1};
    for (codec how = NONE; how <= LZMA; how++) {
        const char *path =
            save_image("a.vti", &volume, 0,
                       &(style){how % 2 ? APPENDED_RAW : INLINE, how, 8, 32, false, false});
        assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
    }
}

#define ARRAY(attributes, values) "<DataArray type='UInt8' " attributes ">" values "</DataArray>"
#define PIECE(extent, arrays)                                                                      \
    "<Piece Extent='" extent "'><PointData Scalars='a'>" arrays "</PointData></Piece>"
#define ROW(extent, values) PIECE(extent " 0 0 0 0", ARRAY("Name='a'", values))

static const char *image(const char *attributes, const char *pieces)
{
    return save("a.vti", add_text(&(blob){0},
                                  "<VTKFile type='ImageData'><ImageData WholeExtent='0 3 0 0 0 0' "
                                  "%s>%s</ImageData></VTKFile>",
                                  attributes, pieces));
}

static void the_extent_starts_along_the_directions(void **state)
{
    assert_matrix(image("Origin='1 2 3' Spacing='2 3 4' Direction='0 -1 0 1 0 0 0 0 1'",
                        PIECE("5 5 -1 -1 0 0", ARRAY("", "7"))),
                  (double[]){0, -3, 0, 4, 2, 0, 0, 12, 0, 0, 4, 3});
}

static void pieces_join_if_they_tile(void **state)
{
    assert_voxels(image("", ROW("2 3", "3 4") ROW("0 -1", "") ROW("0 2", "1 2 3")), NULL,
                  "\1\2\3\4", 4);
    assert_voxels(image("", ROW("0 1", "1 2") ROW("2 3", "3 4")), NULL, "\1\2\3\4", 4);
    assert_voxels(image("", ROW("0 3", "1 2 3 4") ROW("0 3", "1 2 3 4")), NULL, "\1\2\3\4", 4);
    assert_unsupported(image("", ROW("0 0", "1") ROW("2 3", "3 4")), "2 pieces");
}

static void the_active_scalars_come_first_and_steps_are_frames(void **state)
{
    const char *path =
        image("", PIECE("0 0 0 0 0 0", ARRAY("Name='b'", "1") ARRAY("Name='a' TimeStep='1'", "3")
                                           ARRAY("Name='a' TimeStep='0'", "2")));
    assert_voxels(path, NULL, "\2", 1);
    assert_voxels(path, "b", "\1", 1);
    opr_volume *volume = open_volume(path);
    assert_contains(heard.last, "it also has \"b\"");
    char later = 0;
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {1, 1, 1}, .frame = 1}, &later, &err));
    assert_int_equal(later, 3);
    opr_volume_destroy(&volume);
}

static void bad_files_name_their_fault(void **state)
{
    assert_unsupported(scratch_text("a.vtu", "<VTKFile type='UnstructuredGrid'/>"), "Resample");
    assert_bad_volume(scratch_text("a.pvti", "<VTKFile type='PImageData'/>"), "no point or cell");
    assert_unsupported(scratch_text("a.vti", "<!DOCTYPE a [<!ENTITY b 'c'>]><VTKFile/>"),
                       "document type");
    assert_bad_volume(scratch_text("a.vti", "<VTKFile type='ImageData' compressor='x'/>"),
                      "compressor=\"x\"");
    assert_bad_volume(image("Spacing='0,5 1 1'", ""), "decimal points");
    assert_bad_volume(image("", ROW("0 1", "1 2 3")), "more than the 2");
    assert_bad_volume(image("", PIECE("0 99999 0 99999 0 99999", ARRAY("", "1"))), "fewer than");
    assert_bad_volume(image("", PIECE("0 1 0 0 0 0", ARRAY("format='binary'", "AQAAAAc="))),
                      "has 1 bytes");
    assert_bad_volume(image("", PIECE("0 1 0 0 0 0", ARRAY("format='binary'", "AgAAAA*H"))),
                      "base64");
    assert_bad_volume(image("", PIECE("0 1 0 0 0 0", ARRAY("format='appended'", ""))),
                      "do not reach");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_images_survive_and_cuts_do_not),
        cmocka_unit_test(damage_does_no_harm),
        cmocka_unit_test(the_extent_starts_along_the_directions),
        cmocka_unit_test(pieces_join_if_they_tile),
        cmocka_unit_test(the_active_scalars_come_first_and_steps_are_frames),
        cmocka_unit_test(bad_files_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
