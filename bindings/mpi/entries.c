/* MPI's collectives in C: each is offered to Tutti, and otherwise goes to the real MPI. */
#include "call.h"
#include "plain.h"
#include "reduce.h"

/* With link-time optimization, an ordinary call then makes no other on its way to Tutti. */
#define ENTRY __attribute__((flatten))

#define EVEN(start, count, type) ((even_blocks){start, count, type})
#define UNEVEN(start, counts, displacements, type) \
    ((uneven_blocks){start, NUMBERS(counts), NUMBERS(displacements), type})

ENTRY int MPI_Barrier(MPI_Comm comm)
{
    const int result = serve_barrier(comm);

    return result != PASS_ON ? result : PMPI_Barrier(comm);
}

#define FORM(name) name
#define COUNT int
#define DISPLACEMENT int
#include "entries.h"

/* A rank may answer another's call with the large-count form, so both must go the same way. */
#if MPI_VERSION >= 4
#undef FORM
#undef COUNT
#undef DISPLACEMENT
#define FORM(name) name##_c
#define COUNT MPI_Count
#define DISPLACEMENT MPI_Aint
#include "entries.h"
#endif
