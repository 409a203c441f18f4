#include "tally.h"

#include "base/log.h"
#include "call.h"

#include <inttypes.h>
#include <stdatomic.h>

static _Atomic uint64_t served, passed;

bool tally_served(int result)
{
    atomic_fetch_add_explicit(result == PASS_ON ? &passed : &served, 1, memory_order_relaxed);
    return result != PASS_ON;
}

void tally_report(int rank)
{
    tutti_log(TUTTI_LOG_INFO, "MPI calls of rank %d: %" PRIu64 " served, %" PRIu64 " passed on",
              rank, atomic_load(&served), atomic_load(&passed));
}
