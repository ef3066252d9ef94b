// Open MPI is loaded only under mpirun, so other runs neither need it nor wait for it.
#include "app/cluster/wire.h"

#include "app/interrupt.h"
#include "base/common.h"

#include <dlfcn.h>
#include <mpi.h>
#include <time.h>

static const char library_name[] = "libmpi.so.40"; // versions 3 to 5

static struct {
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
} mpi;

opr_status wire_check(opr_error *err)
{
    const struct {
        const char *name;
        void *field;
    } symbols[] = {{"MPI_Init_thread", &mpi.init_thread},
                   {"MPI_Finalize", &mpi.finalize},
                   {"MPI_Comm_rank", &mpi.comm_rank},
                   {"MPI_Comm_size", &mpi.comm_size},
                   {"MPI_Iallreduce", &mpi.iallreduce},
                   {"MPI_Test", &mpi.test},
                   {"MPI_Ibcast", &mpi.ibcast},
                   {"MPI_Ialltoall", &mpi.ialltoall},
                   {"MPI_Iallgather", &mpi.iallgather},
                   {"ompi_mpi_comm_world", &mpi.world}, // what mpi.h's constants point at
                   {"ompi_mpi_byte", &mpi.byte},
                   {"ompi_mpi_int", &mpi.integer},
                   {"ompi_mpi_op_min", &mpi.least}};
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

opr_status wire_open(int *rank, int *size, opr_error *err)
{
    OPR_TRY(wire_check(err));
    int provided = 0;
    mpi.init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided); // files load on a thread
    mpi.comm_rank(mpi.world, rank);
    mpi.comm_size(mpi.world, size);
    return OPR_OK;
}

void wire_close(void)
{
    mpi.finalize();
}

static opr_status await(MPI_Request *request, bool may_rest, opr_error *err)
{
    const double rest_from_ms = opr_now_ms() + 1;
    for (int is_done = 0;;) {
        mpi.test(request, &is_done, MPI_STATUS_IGNORE);
        if (is_done)
            return OPR_OK;
        OPR_TRY(check_interrupt(err));
        if (may_rest && opr_now_ms() > rest_from_ms)
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}

// Here the ranks wait for the slowest, which may have a use for their cores.
opr_status wire_least(int *numbers, int count, opr_error *err)
{
    MPI_Request request = NULL;
    mpi.iallreduce(MPI_IN_PLACE, numbers, count, mpi.integer, mpi.least, mpi.world, &request);
    return await(&request, true, err);
}

opr_status wire_pass(wire_call call, const void *sent, void *bytes, int size, opr_error *err)
{
    MPI_Request request = NULL;
    if (call == WIRE_BROADCAST)
        mpi.ibcast(bytes, size, mpi.byte, 0, mpi.world, &request);
    else if (call == WIRE_ALL_TO_ALL)
        mpi.ialltoall(sent, size, mpi.byte, bytes, size, mpi.byte, mpi.world, &request);
    else if (call == WIRE_ALL_GATHER)
        mpi.iallgather(MPI_IN_PLACE, 0, mpi.byte, bytes, size, mpi.byte, mpi.world, &request);
    return request ? await(&request, false, err) : OPR_OK;
}
