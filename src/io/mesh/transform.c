// Transforms for meshes: a matrix as text, or ITK's text format.
#include "io/mesh/transform.h"

#include "base/vector.h"
#include "io/common/input.h"

#include <math.h>

enum { MAX_FILE_BYTES = 1 << 20, MAX_NUMBERS = 16 };

typedef struct numbers {
    double at[MAX_NUMBERS];
    size_t count; // of numbers found, which may exceed the array's size
} numbers;

// A comma is a separator only if a space follows it or the line has no spaces at all. Otherwise
// "0,5 0,5", which has decimal commas, would be read as four numbers.
static opr_status add_numbers(opr_text line, numbers *list, opr_error *err)
{
    opr_text word, rest = line, field;
    const bool one_word = opr_text_word(&rest, &word) && !opr_text_word(&rest, &word);
    while (opr_text_word(&line, &word)) {
        opr_text_drop(&word, ",");
        for (bool more = opr_text_size(word) > 0; more; list->count++) {
            field = word;
            more = one_word && opr_text_split(&word, ',', &field);
            OPR_TRY(opr_text_double(&field, &list->at[opr_min(list->count, MAX_NUMBERS - 1)], err));
        }
    }
    return OPR_OK;
}

opr_status opr_transform_check(const opr_matrix *map, opr_status status, opr_error *err)
{
    const double *m = map->m;
    for (int i = 0; i < 16; i++)
        if (!(fabs(m[i]) < 1e30))
            return OPR_FAIL(err, status, "the transform has a number that is not finite; fix it");
    // The last row of a numerically inverted matrix may differ from 0 0 0 1 by a rounding error.
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > 1e-6)
        return OPR_FAIL(err, status,
                        "the transform's last row is not 0 0 0 1; if the translation is there, "
                        "transpose the matrix");
    double lengths = 1;
    for (int column = 0; column < 12; column += 4)
        lengths *= length_of(m + column);
    if (!(fabs(opr_matrix_determinant(map)) > 1e-12 * lengths))
        return OPR_FAIL(err, status, "the transform flattens space; give an invertible one");
    return OPR_OK;
}

static opr_status parse_matrix(opr_text text, opr_matrix *out, opr_error *err)
{
    numbers list = {0};
    for (opr_text line, row; opr_text_line(&text, &line);) {
        opr_text_split(&line, '#', &row);
        OPR_TRY(add_numbers(row, &list, err));
    }
    if (list.count != 12 && list.count != 16)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "the matrix has %zu numbers; give 12 or 16, row by row", list.count);
    *out = OPR_IDENTITY;
    for (size_t i = 0; i < list.count; i++)
        out->m[i % 4 * 4 + i / 4] = list.at[i];
    return opr_transform_check(out, OPR_ERR_FORMAT, err);
}

// ---- ITK ----

typedef enum linear_part { NONE, MATRIX, EULER, VERSOR, SIMILARITY, QUATERNION, SCALE } linear_part;

typedef struct itk_kind {
    const char *names;
    size_t count;    // of parameters
    int translation; // the index of the translation's first parameter, or -1
    linear_part linear;
} itk_kind;

static const itk_kind itk_kinds[] = {
    {"AffineTransform MatrixOffsetTransformBase Rigid3DTransform", 12, 9, MATRIX},
    {"Euler3DTransform", 6, 3, EULER},
    {"VersorRigid3DTransform", 6, 3, VERSOR},
    {"VersorTransform", 3, -1, VERSOR},
    {"Similarity3DTransform", 7, 3, SIMILARITY},
    {"QuaternionRigidTransform", 7, 4, QUATERNION},
    {"ScaleTransform", 3, -1, SCALE},
    {"TranslationTransform", 3, 0, NONE},
    {"IdentityTransform CompositeTransform", 0, -1, NONE},
};

typedef struct itk_step {
    const itk_kind *kind;
    numbers parameters, fixed; // the fixed ones start with the centre
} itk_step;

static opr_matrix turn_about(int axis, double angle)
{
    double quaternion[4] = {0, 0, 0, cos(angle / 2)};
    quaternion[axis] = sin(angle / 2);
    return opr_matrix_rotation(quaternion);
}

static opr_matrix euler_turn(const double angles[3], bool zyx)
{
    const opr_matrix x = turn_about(0, angles[0]), y = turn_about(1, angles[1]);
    return opr_matrix_multiply(turn_about(2, angles[2]),
                               zyx ? opr_matrix_multiply(y, x) : opr_matrix_multiply(x, y));
}

static opr_matrix versor_turn(const double v[3])
{
    const double w = sqrt(fmax(0, 1 - dot(v, v)));
    return opr_matrix_rotation((double[]){v[0], v[1], v[2], w});
}

static opr_matrix linear_map(const itk_step *step)
{
    const double *p = step->parameters.at;
    switch (step->kind->linear) {
    case MATRIX:
        return (opr_matrix){{p[0], p[3], p[6], 0, p[1], p[4], p[7], 0, p[2], p[5], p[8], [15] = 1}};
    case EULER:
        return euler_turn(p, step->fixed.at[3] != 0);
    case VERSOR:
        return versor_turn(p);
    case SIMILARITY:
        return opr_matrix_multiply(versor_turn(p),
                                   opr_matrix_scaling((double[]){p[6], p[6], p[6]}));
    case QUATERNION:
        return opr_matrix_rotation(p);
    case SCALE:
        return opr_matrix_scaling(p);
    default:
        return OPR_IDENTITY;
    }
}

// A composite applies its last step first.
static opr_status append_step(const itk_step *step, opr_matrix *whole, opr_error *err)
{
    const itk_kind *kind = step->kind;
    if (!kind)
        return OPR_OK;
    const size_t fixed = kind->linear == NONE ? 0 : 3;
    if (step->parameters.count != kind->count || step->fixed.count < fixed)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has %zu parameters and %zu fixed ones where %zu and %zu belong" OPR_AGAIN,
                        step->parameters.count, step->fixed.count, kind->count, fixed);
    opr_matrix map = linear_map(step);
    double moved[3];
    opr_matrix_map_point(&map, step->fixed.at, moved);
    for (int i = 0; i < 3; i++)
        map.m[12 + i] = step->fixed.at[i] - moved[i] +
                        (kind->translation < 0 ? 0 : step->parameters.at[kind->translation + i]);
    *whole = opr_matrix_multiply(*whole, map);
    return OPR_OK;
}

// `type` is like "AffineTransform_double_3_3".
static opr_status start_step(opr_text type, itk_step *step, opr_error *err)
{
    opr_text name, rest = type;
    opr_text_split(&rest, '_', &name);
    for (size_t i = 0; i < OPR_COUNT(itk_kinds); i++)
        if (opr_text_among(name, itk_kinds[i].names) &&
            opr_text_among(rest, "double_3_3 float_3_3 double_3 float_3")) {
            *step = (itk_step){.kind = &itk_kinds[i]};
            return OPR_OK;
        }
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "holds an ITK %.*s, which is not supported; save an affine or rigid transform "
                    "in three dimensions",
                    OPR_QUOTE(type));
}

static opr_status parse_itk(opr_text text, opr_matrix *out, opr_error *err)
{
    opr_matrix whole = OPR_IDENTITY;
    itk_step step = {0};
    bool composite = false;
    for (opr_text line; opr_text_line(&text, &line);) {
        if (opr_text_skip(&line, "Transform:")) {
            if (step.kind && !composite)
                return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                                "holds several separate transforms; save just one");
            OPR_TRY(append_step(&step, &whole, err));
            OPR_TRY(start_step(opr_text_trim(line), &step, err));
            composite |= opr_text_contains(line, "Composite");
        } else if (step.kind && opr_text_skip(&line, "Parameters:")) {
            OPR_TRY(add_numbers(line, &step.parameters, err));
        } else if (step.kind && opr_text_skip(&line, "FixedParameters:")) {
            OPR_TRY(add_numbers(line, &step.fixed, err));
        } else if (opr_text_size(line) && *line.at != '#') {
            return opr_text_unexpected(line, "a transform or its parameters", err);
        }
    }
    if (!step.kind || (composite && !step.kind->count))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "ends where a transform belongs" OPR_AGAIN);
    OPR_TRY(append_step(&step, &whole, err));
    OPR_TRY(opr_transform_check(&whole, OPR_ERR_FORMAT, err));
    // ITK stores the resampling transform, from fixed to moving space; a mesh needs its inverse.
    *out = opr_matrix_inverse(whole);
    return OPR_OK;
}

// ---- The public functions ----

static opr_status parse(opr_text text, double matrix[16], opr_error *err)
{
    if (memchr(text.at, '\0', opr_text_size(text)))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is not text; save a transform in HDF5 or MATLAB form as .tfm instead");
    const bool itk =
        opr_text_contains(text, "#Insight Transform") || opr_text_contains(text, "\nParameters:");
    opr_matrix map;
    OPR_TRY(itk ? parse_itk(text, &map, err) : parse_matrix(text, &map, err));
    memcpy(matrix, map.m, sizeof map.m);
    return OPR_OK;
}

opr_status opr_transform_parse(const char *text, double matrix[16], opr_error *err)
{
    if (!text || !matrix)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_transform_parse: `text` or `matrix` is NULL");
    return parse(opr_text_of(text, strlen(text)), matrix, err);
}

static opr_status read_transform(const opr_input *input, double matrix[16], opr_error *err)
{
    if (input->folder || input->file.size > MAX_FILE_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is no affine transform; name a text file with a matrix, or an ITK .tfm");
    char *bytes = NULL;
    opr_text text;
    opr_status status = opr_file_load_text(&input->file, input->file.size, &bytes, &text, err);
    if (status == OPR_OK)
        status = parse(text, matrix, err);
    free(bytes);
    return status;
}

opr_status opr_transform_load(const char *path, double matrix[16], opr_error *err)
{
    if (!path || !matrix)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_transform_load: `path` or `matrix` is NULL");
    opr_input input;
    opr_status status = opr_input_open(path, &(opr_log){0}, &input, err);
    if (status == OPR_OK)
        status = read_transform(&input, matrix, err);
    opr_input_close(&input);
    return opr_blame(path, status, err);
}
