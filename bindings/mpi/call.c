#include "call.h"

#include "base/log.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

FAST_THREAD_LOCAL bool call_is_running;
static _Atomic uint64_t passed_on;

/* Tutti yields after each turn. With more ranks than cores Open MPI yields in a poll too, and the
 * rank would lose the core twice for one look at its peers. */
bool call_poll(void)
{
    enum { TURNS_PER_POLL = 16 };
    static FAST_THREAD_LOCAL unsigned turns;

    if (call_is_running && ++turns % TURNS_PER_POLL == 0)
        self_poll();
    return call_is_running;
}

int call_pass_on(void)
{
    passed_on++;
    return PASS_ON;
}

uint64_t calls_passed_on(void)
{
    return passed_on;
}

#ifdef OPEN_MPI
enum { MOST_CODES = 1000 }; /* MPI never takes one back */
#else
enum { MOST_CODES = 0 }; /* MPICH shows a wrong string for a new code of a predefined class */
#endif

static int code_for(int error_class, const char *text)
{
    static _Atomic int64_t failures;
    int code;

    if (failures++ >= MOST_CODES || PMPI_Add_error_code(error_class, &code) != MPI_SUCCESS)
        return error_class;
    PMPI_Add_error_string(code, text);
    return code;
}

int call_fail(const served_comm *comm, int error_class, const char *message)
{
    char text[MPI_MAX_ERROR_STRING - 1];

    if (!tutti_log_has_shown(message))
        tutti_log(TUTTI_LOG_ERROR, "%s", message);
    snprintf(text, sizeof text, "Tutti: %s", message);
    tutti_comm_abort(comm->tutti);

    const int code = code_for(error_class, text);
    PMPI_Comm_call_errhandler(comm->mpi, code);
    return code;
}

int call_refuse(served_comm *comm, int error_class, const char *message)
{
    comm->calls++;
    return call_fail(comm, error_class, message);
}
