// Open MPI is loaded only under mpirun, so other runs neither need it nor wait for it.
#include "base/common.h"
#include "cli/cluster/wire.h"
#include "cli/interrupt.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

static const char library_name[] = "libmpi.so.40"; // versions 3 to 5

struct wire {
    __typeof__(MPI_Init_thread) *init_thread;
    __typeof__(MPI_Finalize) *finalize;
    __typeof__(MPI_Comm_rank) *comm_rank;
    __typeof__(MPI_Comm_size) *comm_size;
    __typeof__(MPI_Iallreduce) *iallreduce;
    __typeof__(MPI_Test) *test;
    __typeof__(MPI_Ibcast) *ibcast;
    __typeof__(MPI_Ialltoall) *ialltoall;
    __typeof__(MPI_Iallgather) *iallgather;
    MPI_Comm world;
    MPI_Datatype byte, integer;
    MPI_Op least;
};

static opr_status load(wire *self, opr_error *err)
{
    const struct {
        const char *name;
        void *field;
    } symbols[] = {{"MPI_Init_thread", &self->init_thread},
                   {"MPI_Finalize", &self->finalize},
                   {"MPI_Comm_rank", &self->comm_rank},
                   {"MPI_Comm_size", &self->comm_size},
                   {"MPI_Iallreduce", &self->iallreduce},
                   {"MPI_Test", &self->test},
                   {"MPI_Ibcast", &self->ibcast},
                   {"MPI_Ialltoall", &self->ialltoall},
                   {"MPI_Iallgather", &self->iallgather},
                   {"ompi_mpi_comm_world", &self->world}, // what mpi.h's constants point at
                   {"ompi_mpi_byte", &self->byte},
                   {"ompi_mpi_int", &self->integer},
                   {"ompi_mpi_op_min", &self->least}};
    void *library = dlopen(library_name, RTLD_NOW | RTLD_GLOBAL); // its plug-ins look for it there
    for (size_t i = 0; i < OPR_COUNT(symbols); i++) {
        void *found = library ? dlsym(library, symbols[i].name) : NULL;
        if (!found)
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "Open MPI cannot be loaded (%s); install openmpi-bin, or add its "
                            "libraries' folder to LD_LIBRARY_PATH",
                            dlerror());
        memcpy(symbols[i].field, &found, sizeof found);
    }
    return OPR_OK;
}

opr_status wire_check(opr_error *err)
{
    return load(&(wire){0}, err);
}

opr_status wire_open(wire **out, int *rank, int *size, opr_error *err)
{
    wire loaded;
    OPR_TRY(load(&loaded, err));
    wire *self = *out = malloc(sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "MPI");
    *self = loaded;
    int provided = 0;
    self->init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided); // files load on a thread
    self->comm_rank(self->world, rank);
    self->comm_size(self->world, size);
    return OPR_OK;
}

void wire_close(wire *self, bool is_cut_off)
{
    if (!is_cut_off)
        self->finalize();
    free(self);
}

static opr_status await(const wire *self, MPI_Request *request, bool may_rest, opr_error *err)
{
    const double rest_from_ms = opr_now_ms() + 1;
    for (int is_done = 0;;) {
        self->test(request, &is_done, MPI_STATUS_IGNORE);
        if (is_done)
            return OPR_OK;
        OPR_TRY(check_interrupt(err));
        if (may_rest && opr_now_ms() > rest_from_ms)
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}

// The ranks wait here for the slowest one. They sleep, since it may share their cores.
opr_status wire_least(const wire *self, int *numbers, int count, opr_error *err)
{
    MPI_Request request = NULL;
    self->iallreduce(MPI_IN_PLACE, numbers, count, self->integer, self->least, self->world,
                     &request);
    return await(self, &request, true, err);
}

opr_status wire_pass(const wire *self, wire_call call, const void *sent, void *bytes, int size,
                     opr_error *err)
{
    MPI_Request request = NULL;
    if (call == WIRE_BROADCAST)
        self->ibcast(bytes, size, self->byte, 0, self->world, &request);
    else if (call == WIRE_ALL_TO_ALL)
        self->ialltoall(sent, size, self->byte, bytes, size, self->byte, self->world, &request);
    else if (call == WIRE_ALL_GATHER)
        self->iallgather(MPI_IN_PLACE, 0, self->byte, bytes, size, self->byte, self->world,
                         &request);
    return request ? await(self, &request, false, err) : OPR_OK;
}
