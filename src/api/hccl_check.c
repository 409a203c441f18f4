#include "api/hccl_check.h"

tutti_status tutti_check_rank(const tutti_comm *comm, const char *name, uint32_t rank)
{
    if (rank < (uint32_t)comm->size)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "%s is %u, but the communicator has only the ranks 0 to %d",
                      name, rank, comm->size - 1);
}
