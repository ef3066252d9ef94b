// An array in memory becomes the volume that it would be as a .npy file, but without a copy.
#include "io/formats.h"
#include "io/volume/axes.h"
#include "io/volume/correct.h"
#include "io/volume/open.h"

static opr_status take_layout(const opr_ndarray *array, const char *axes, opr_volume_params *header,
                              opr_error *err)
{
    static const char letters[] = "xyzct";
    int64_t shape[5] = {1, 1, 1, 1, 1};
    for (int i = 0; i < array->dimensions; i++) {
        const ptrdiff_t axis = strchr(letters, axes[i]) - letters;
        shape[axis] = array->shape[i];
        header->strides[axis] = array->shape[i] > 1 ? array->strides[i] : 0;
        if (array->shape[i] < 1 || (array->shape[i] > 1 && !array->strides[i]))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "its axis %d is empty or has no stride; pass a full array", i);
    }
    header->type = array->type;
    header->voxels = array->data;
    header->memory = array->memory;
    header->borrow = true;
    OPR_TRY(opr_restate(opr_header_set_shape(header, shape, err), OPR_ERR_FORMAT, OPR_ERR_ARGUMENT,
                        err));
    if (axes[array->dimensions - 1] == 'c')
        opr_header_guess_rgb(header);
    return OPR_OK;
}

static opr_status create(const opr_ndarray *array, const opr_input *input,
                         const opr_open_params *params, opr_facts_draft *draft, opr_volume **out,
                         opr_error *err)
{
    if (array->dimensions < 2 || array->dimensions > (int)OPR_COUNT(array->shape))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "has %d dimensions; reshape it to 2 to 5",
                        array->dimensions);
    if (array->memory != OPR_MEMORY_HOST && params->sets_missing && params->missing)
        return OPR_FAIL(
            err, OPR_ERR_UNSUPPORTED,
            "on the GPU only NaN can stand for missing values; put that in their place");
    opr_volume_params header = opr_header_start(draft, 0);
    const char *axes = opr_guess_axes(array->dimensions, array->shape);
    OPR_TRY(opr_choose_axes(input, params, &axes, true, &header, err));
    OPR_TRY(take_layout(array, axes, &header, err));
    opr_correct_header(&header, params);
    OPR_TRY(opr_facts_draft_check(draft, err));
    return opr_volume_create(&header, out, err);
}

static opr_status open_array(const opr_ndarray *theirs, const char *name,
                             const opr_open_params *given, opr_volume **out, opr_error *err)
{
    opr_ndarray array;
    opr_open_params params;
    OPR_TRY(OPR_STRUCT_IN(opr_ndarray, &array, theirs, err));
    OPR_TRY(opr_take_open_params(given, &params, err));
    opr_facts_draft draft = {0};
    const opr_status status =
        create(&array, &(opr_input){.name = name, .log = params.log}, &params, &draft, out, err);
    opr_facts_draft_release(&draft);
    return status;
}

opr_status opr_volume_open_array(const opr_ndarray *array, const char *name,
                                 const opr_open_params *params, opr_volume **out, opr_error *err)
{
    if (out)
        *out = NULL;
    OPR_TRY(opr_check_call(__func__, name, out, err));
    return opr_blame(name, open_array(array, name, params, out, err), err);
}
