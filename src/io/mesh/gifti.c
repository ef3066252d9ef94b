// GIFTI surfaces: XML with an array of points and one of triangles. The format's own library is not
// used, because it prints its errors.
#include "base/matrix.h"
#include "io/common/stream.h"
#include "io/common/xml_tree.h"
#include "io/formats.h"
#include "io/mesh/mesh.h"

#include <zlib.h>

// Rows of three numbers.
typedef struct table {
    size_t rows;
    double *values;
    bool is_by_column;
} table;

bool opr_gifti_sniff(const opr_input *input)
{
    return opr_text_contains(input->text, "<GIFTI");
}

static double cell(const table *self, size_t row, size_t column)
{
    return self->values[self->is_by_column ? column * self->rows + row : 3 * row + column];
}

static opr_status fail_data(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "has an array that does not match its size" OPR_AGAIN);
}

static bool decode(opr_text text, bool is_packed, uint8_t *letters, void *out, size_t size)
{
    size_t count = 0;
    for (const char *c = text.at; c < text.end; c++)
        if (!opr_is_space(*c))
            letters[count++] = (uint8_t)*c;
    count = opr_decode_base64(letters, count / 4);
    if (!is_packed)
        return count == size && memcpy(out, letters, size);
    enum { ZLIB_OR_GZIP = 32 + MAX_WBITS };
    z_stream z = {letters, (uInt)count, .next_out = out, .avail_out = (uInt)size};
    const bool is_whole = inflateInit2(&z, ZLIB_OR_GZIP) == Z_OK &&
                          inflate(&z, Z_FINISH) == Z_STREAM_END && !z.avail_out;
    inflateEnd(&z);
    return is_whole;
}

static opr_status read_binary(const opr_element *array, opr_text text, table *out, opr_error *err)
{
    static const opr_type_names names = {[OPR_I32] = "NIFTI_TYPE_INT32",
                                         [OPR_U32] = "NIFTI_TYPE_UINT32",
                                         [OPR_F32] = "NIFTI_TYPE_FLOAT32",
                                         [OPR_F64] = "NIFTI_TYPE_FLOAT64",
                                         [OPR_I64] = "NIFTI_TYPE_INT64"};
    const opr_type type = opr_type_named(opr_xml_value(array, "DataType"), names);
    const opr_text encoding = opr_xml_value(array, "Encoding");
    // Early versions of nibabel wrote the names of the library's constants.
    const bool is_packed = opr_text_among(encoding, "GZipBase64Binary GIFTI_ENCODING_B64GZ");
    if (!type || !(is_packed || opr_text_among(encoding, "Base64Binary GIFTI_ENCODING_B64BIN")))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has data in another file, or of an unusual type; convert it with "
                        "wb_command -gifti-convert GZIP_BASE64_BINARY");
    const size_t count = 3 * out->rows, size = opr_type_size(type);
    uint8_t *letters = malloc(opr_text_size(text) + 1);
    void *stored = malloc(count * size);
    opr_status status = letters && stored ? OPR_OK : opr_fail_memory(err, count * size, "a mesh");
    if (status == OPR_OK && !decode(text, is_packed, letters, stored, count * size))
        status = fail_data(err);
    if (status == OPR_OK && opr_text_among(opr_xml_value(array, "Endian"),
                                           "BigEndian GIFTI_ENDIAN_BIG") != OPR_HOST_BIG_ENDIAN)
        opr_swap_bytes(stored, count, size);
    for (size_t i = 0; i < count && status == OPR_OK; i++)
        out->values[i] = opr_load_number(stored, type, i);
    free(letters);
    free(stored);
    return status;
}

static opr_status read_table(const opr_element *array, table *out, opr_error *err)
{
    opr_text text = opr_xml_text(opr_xml_child(array, "Data"));
    int64_t rows = 0;
    if (!opr_parse_integer(opr_xml_value(array, "Dim0"), &rows) || rows < 1 ||
        rows > INT32_MAX / 24 || !opr_text_is(opr_xml_value(array, "Dim1"), "3") ||
        (opr_text_size(text) && (size_t)rows * 12 / OPR_DEFLATE_MAX_RATIO > opr_text_size(text)))
        return fail_data(err);
    *out = (table){(size_t)rows, calloc((size_t)rows, sizeof(double[3])),
                   opr_text_is(opr_xml_value(array, "ArrayIndexingOrder"), "ColumnMajorOrder")};
    if (!out->values)
        return opr_fail_memory(err, out->rows * sizeof(double[3]), "a mesh");
    if (!opr_text_among(opr_xml_value(array, "Encoding"), "ASCII GIFTI_ENCODING_ASCII"))
        return read_binary(array, text, out, err);
    for (size_t i = 0; i < 3 * out->rows; i++)
        if (opr_text_double(&text, &out->values[i], NULL) != OPR_OK)
            return fail_data(err);
    return opr_text_size(opr_text_trim(text)) ? fail_data(err) : OPR_OK;
}

// A transform to the scanner's space applies. Those to an atlas would take it off its own scan.
static opr_matrix find_to_scanner(const opr_element *points)
{
    static const char name[] = "CoordinateSystemTransformMatrix",
                      scanner[] = "NIFTI_XFORM_SCANNER_ANAT";
    for (const opr_element *t = opr_xml_child(points, name); t;
         t = opr_xml_find(t->sibling, name)) {
        opr_text numbers = opr_xml_text(opr_xml_child(t, "MatrixData"));
        opr_matrix map = OPR_IDENTITY;
        bool applies = opr_text_is(opr_xml_text(opr_xml_child(t, "TransformedSpace")), scanner) &&
                       !opr_text_is(opr_xml_text(opr_xml_child(t, "DataSpace")), scanner);
        for (int i = 0; i < 12 && applies; i++)
            applies = opr_text_double(&numbers, &map.m[i % 4 * 4 + i / 4], NULL) == OPR_OK;
        if (applies)
            return map;
    }
    return OPR_IDENTITY;
}

static const opr_element *find_array(const opr_element *root, const char *intent)
{
    const opr_element *array = opr_xml_child(root, "DataArray");
    while (array && !opr_text_is(opr_xml_value(array, "Intent"), intent))
        array = opr_xml_find(array->sibling, "DataArray");
    return array;
}

static opr_status build(const opr_element *root, table *points, table *faces,
                        opr_mesh_builder *mesh, opr_error *err)
{
    const opr_element *point_array = find_array(root, "NIFTI_INTENT_POINTSET");
    const opr_element *face_array = find_array(root, "NIFTI_INTENT_TRIANGLE");
    if (!point_array)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "holds values for a surface, but no surface; name the .surf.gii file");
    OPR_TRY(read_table(point_array, points, err));
    OPR_TRY(face_array ? read_table(face_array, faces, err) : OPR_OK);
    const opr_matrix to_scanner = find_to_scanner(point_array);
    for (size_t i = 0; i < points->rows; i++) {
        const double own[] = {cell(points, i, 0), cell(points, i, 1), cell(points, i, 2)};
        double position[3];
        opr_matrix_map_point(&to_scanner, own, position);
        OPR_TRY(opr_mesh_add_vertex(mesh, position, err));
    }
    for (size_t i = 0; i < faces->rows; i++) {
        OPR_TRY(opr_mesh_advance(mesh, i, faces->rows, err));
        for (size_t corner = 0; corner < 3; corner++)
            OPR_TRY(opr_mesh_add_corner(mesh, opr_mesh_index(cell(faces, i, corner)), err));
        OPR_TRY(opr_mesh_end_face(mesh, err));
    }
    mesh->is_cloud = !face_array;
    mesh->tagged = OPR_SPACE_RAS;
    mesh->unit = OPR_UNIT_MM;
    return OPR_OK;
}

// The whole file may be gzipped. Free `bytes` even after a failure.
static opr_status load(const opr_input *input, char **bytes, size_t *count, opr_error *err)
{
    opr_stream *stream = NULL;
    uint64_t size = 0;
    OPR_TRY(opr_stream_open(input->path, (opr_stream_start){0},
                            opr_is_gzip(input->head) ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW,
                            OPR_U8, &stream, err));
    opr_status status = opr_stream_measure(stream, &size, err);
    size = opr_min(size, OPR_XML_MAX_BYTES + 1);
    if (status == OPR_OK) {
        *bytes = malloc(size + 1);
        status = *bytes ? opr_stream_read(stream, 0, *bytes, size, count, err)
                        : opr_fail_memory(err, size, "a mesh");
    }
    opr_stream_close(&stream);
    return status;
}

opr_status opr_gifti_read(const opr_input *input, opr_mesh_builder *mesh, opr_error *err)
{
    char *bytes = NULL;
    size_t size = 0;
    opr_element *root = NULL;
    table points = {0}, faces = {0};
    opr_status status = load(input, &bytes, &size, err);
    if (status == OPR_OK)
        status = opr_xml_parse(opr_text_of(bytes, size), &root, err);
    free(bytes);
    if (status == OPR_OK)
        status = build(root, &points, &faces, mesh, err);
    free(points.values);
    free(faces.values);
    opr_xml_free(root);
    return status;
}
