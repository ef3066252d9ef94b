#include "render/matrices.h"

#include "base/common.h"
#include "base/matrix.h"

#include <math.h>

// An inverted matrix has rounding errors in its last row. NaN is left to the test for inversion.
static bool has_perspective(const float m[16])
{
    return fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) > 1e-5F * fabsf(m[15]);
}

static bool is_diagonal(const float m[16])
{
    return m[1] == 0 && m[2] == 0 && m[4] == 0 && m[6] == 0 && m[8] == 0 && m[9] == 0;
}

// A perspective has w = z or -z, and an orthographic projection a shift. Transposing moves those.
static bool is_transposed_projection(const float m[16])
{
    if (m[12] != 0 || m[13] != 0)
        return false;
    return m[15] == 0 ? fabsf(m[14]) == 1 && fabsf(m[11]) != 1
                      : m[15] == 1 && m[14] == 0 && has_perspective(m);
}

// Both are affine in an orthographic view. There a view only turns and moves, and a projection only
// scales and shifts, mostly with a mirror along z.
static bool are_swapped(const float view[16], const float projection[16])
{
    if (has_perspective(view))
        return !has_perspective(projection) && view[15] == 0;
    const opr_matrix v = opr_matrix_of_floats(view), p = opr_matrix_of_floats(projection);
    const bool moves = projection[12] != 0 || projection[13] != 0 || projection[14] != 0;
    return !has_perspective(projection) && opr_matrix_keeps_angles(&p) &&
           fabs(opr_matrix_determinant(&p) - 1) < 1e-4 && is_diagonal(view) &&
           (is_diagonal(projection)
                ? moves && opr_matrix_determinant(&v) < 0
                : opr_matrix_determinant(&v) < 0 || !opr_matrix_keeps_angles(&v));
}

opr_status opr_check_camera(const float view[16], const float projection[16], opr_error *err)
{
    if (!view || !projection)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the scene needs a view and a projection matrix");
    if (are_swapped(view, projection))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`view` holds a projection and `projection` a view; swap them");
    if (has_perspective(view))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the view matrix's last row is not 0 0 0 1, as if it were transposed; pass "
                        "it column-major, with the translation in elements 12 to 14");
    if (is_transposed_projection(projection))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the projection matrix is transposed; pass it column-major, as OpenGL "
                        "takes it");
    return OPR_OK;
}

opr_status opr_check_model(const float model[16], opr_error *err)
{
    if (has_perspective(model) || !(fabsf(model[15] - 1) < 1e-5F))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a model matrix's last row is not 0 0 0 1; pass it column-major, with the "
                        "translation in elements 12 to 14");
    if (!opr_matrix_invert(opr_matrix_of_floats(model), &(opr_matrix){0}))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a model matrix is singular or not finite; to hide a volume, leave its "
                        "instance out");
    return OPR_OK;
}
