#include "io/volume/axes.h"

#include "io/volume/adapt.h"

static const char letters[] = "xyzct";

const char *opr_guess_axes(int count, const int64_t *shape)
{
    enum { MAX_LAST_CHANNELS = 4 };
    if (count < 4)
        return count == 2 ? "yx" : "zyx";
    if (shape[count - 1] <= MAX_LAST_CHANNELS)
        return count == 4 ? "zyxc" : "tzyxc";
    return count == 4 ? "tzyx" : "tczyx";
}

opr_axis_plan opr_plan_axes(const char *axes, const int64_t *shape, bool is_fortran)
{
    opr_axis_plan plan = {.shape = {1, 1, 1, 1, 1}};
    const size_t count = strlen(axes);
    memcpy(plan.axes, axes, count);
    for (size_t i = 0, spatial = 0; i < count; i++) {
        const size_t index = is_fortran ? i : count - 1 - i;
        size_t axis = strcspn(letters, (char[]){axes[index], '\0'});
        if (axis < 3) {
            plan.renamed[spatial] = axes[index];
            axis = spatial++;
        }
        plan.shape[axis] = shape[index];
        plan.read_as[index] = letters[axis];
    }
    return plan;
}

opr_status opr_finish_axes(const opr_axis_plan *plan, const opr_progress *progress,
                           opr_volume_params *header, opr_error *err)
{
    char spatial[4] = "";
    memcpy(spatial, letters, strlen(plan->renamed));
    OPR_TRY(opr_adapt_axes(header, spatial, plan->renamed, progress, err));
    memcpy(opr_header_draft(header)->axes, plan->axes, sizeof plan->axes);
    if (plan->axes[strlen(plan->axes) - 1] == 'c')
        opr_header_guess_rgb(header);
    return OPR_OK;
}

opr_status opr_choose_axes(const opr_input *input, const opr_open_params *params, const char **axes,
                           bool is_guess, opr_volume_params *header, opr_error *err)
{
    if (params->axes && strlen(params->axes) != strlen(*axes))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "has %zu axes, but \"%s\" names %zu; give one letter for each",
                        strlen(*axes), params->axes, strlen(params->axes));
    if (params->axes) {
        *axes = params->axes;
    } else if (is_guess && strlen(*axes) > 3) {
        opr_header_facts(header)->assumed |= OPR_ASSUMED_AXES;
        opr_input_note(input, "taking its axes as %s, where c is the channel and t the frame",
                       *axes);
    }
    return OPR_OK;
}
