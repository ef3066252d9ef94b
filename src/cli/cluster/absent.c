#include "cli/cluster/wire.h"

#include "base/common.h"

opr_status wire_check(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "MPI is not in this build; install libopenmpi-dev and build Opalray again");
}

// NOLINTBEGIN(readability-non-const-parameter): the header decides these
opr_status wire_open(wire **out, int *rank, int *size, opr_error *err)
{
    (void)out, (void)rank, (void)size;
    return wire_check(err);
}

opr_status wire_least(const wire *self, int *numbers, int count, opr_error *err)
{
    (void)self, (void)numbers, (void)count;
    return wire_check(err);
}
// NOLINTEND(readability-non-const-parameter)

opr_status wire_pass(const wire *self, wire_call call, const void *sent, void *bytes, int size,
                     opr_error *err)
{
    (void)self, (void)call, (void)sent, (void)bytes, (void)size;
    return wire_check(err);
}

void wire_close(wire *self, bool is_cut_off)
{
    (void)self, (void)is_cut_off;
}
