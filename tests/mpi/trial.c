#include "trial.h"

#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 8, MARGIN = 64 };

const char *const collective_names[] = {
    "Allreduce", "Reduce",    "Reduce_scatter_block", "Reduce_scatter", "Bcast",    "Gather",
    "Scatter",   "Allgather", "Allgatherv",           "Alltoall",       "Alltoallv"};

atomic_int calls_to_serve, calls_to_pass;

/* The V forms' blocks lie in reverse order with gaps between them. With an even number of
 * units, some lie before `at`. */
typedef struct side {
    char *memory, *at;
    size_t bytes;
    MPI_Datatype type;
    int count, counts[MOST_RANKS], displacements[MOST_RANKS];
} side;

void await(MPI_Request *request)
{
    for (int is_done; PMPI_Test(request, &is_done, MPI_STATUS_IGNORE), !is_done;)
        sched_yield();
}

/* Floats are small whole numbers, so that no order of reduction rounds. */
static void fill(const side *s, uint32_t seed)
{
    const bool has_floats = s->type == MPI_FLOAT || s->type == MPI_C_FLOAT_COMPLEX;
    const bool has_doubles =
        s->type == MPI_DOUBLE || s->type == MPI_C_DOUBLE_COMPLEX || s->type == MPI_DOUBLE_INT;

    for (size_t i = 0; i < s->bytes / 4; i++) {
        seed = seed * 1664525 + 1013904223;
        const int small = (int)(seed >> 28) * 2 - 15;
        if (has_floats)
            ((float *)s->memory)[i] = (float)small;
        else if (has_doubles)
            ((double *)s->memory)[i / 2] = small;
        else
            ((uint32_t *)s->memory)[i] = seed ^ seed >> 15;
    }
}

static side side_make(const trial *t, form f, int rank, int size, uint32_t seed)
{
    side s = {.type = f.type, .count = t->units * f.per_unit};
    const int stride = 2 * s.count + 1, before = t->units % 2 ? 0 : size / 2;
    MPI_Aint lower, extent;

    for (int i = 0; i < size; i++) {
        s.counts[i] = (t->what == ALLTOALLV ? i + rank + 1 : i + 2) % 3 * s.count;
        s.displacements[i] = (size - 1 - i - before) * stride;
    }
    PMPI_Type_get_extent(f.type, &lower, &extent);
    s.bytes = ((size_t)(before + size) * stride * extent + 2 * MARGIN) / 8 * 8;
    s.memory = malloc(s.bytes);
    s.at = s.memory + MARGIN + before * stride * extent;
    fill(&s, seed);
    return s;
}

/* The reference is the nonblocking form, so that its wait can yield. */
#define CALL(Name, name, ...) \
    (request ? PMPI_I##name(__VA_ARGS__, t->comm, request) : MPI_##Name(__VA_ARGS__, t->comm))

static int call(const trial *t, const side *s, const side *r, int rank, MPI_Request *request)
{
    const void *in = t->in_place ? MPI_IN_PLACE : s->at;
    const bool is_root = rank == t->root;

    switch (t->what) {
    case ALLREDUCE:
        return CALL(Allreduce, allreduce, in, r->at, r->count, r->type, t->op);
    case REDUCE:
        return CALL(Reduce, reduce, is_root ? in : s->at, is_root ? r->at : NULL, r->count, r->type,
                    t->op, t->root);
    case REDUCE_SCATTER_BLOCK:
        return CALL(Reduce_scatter_block, reduce_scatter_block, in, r->at, r->count, r->type,
                    t->op);
    case REDUCE_SCATTER:
        return CALL(Reduce_scatter, reduce_scatter, in, r->at, r->counts, r->type, t->op);
    case BCAST:
        return CALL(Bcast, bcast, r->at, r->count, r->type, t->root);
    case GATHER: /* what only the root needs is nonsense elsewhere */
        return is_root ? CALL(Gather, gather, in, s->count, s->type, r->at, r->count, r->type, rank)
                       : CALL(Gather, gather, s->at, s->count, s->type, NULL, -1, MPI_DATATYPE_NULL,
                              t->root);
    case SCATTER:
        return is_root ? CALL(Scatter, scatter, s->at, s->count, s->type,
                              t->in_place ? MPI_IN_PLACE : r->at, r->count, r->type, rank)
                       : CALL(Scatter, scatter, NULL, -1, MPI_DATATYPE_NULL, r->at, r->count,
                              r->type, t->root);
    case ALLGATHER:
        return CALL(Allgather, allgather, in, s->count, s->type, r->at, r->count, r->type);
    case ALLGATHERV:
        return CALL(Allgatherv, allgatherv, in, s->counts[rank], s->type, r->at, r->counts,
                    r->displacements, r->type);
    case ALLTOALL:
        return CALL(Alltoall, alltoall, in, s->count, s->type, r->at, r->count, r->type);
    default:
        return CALL(Alltoallv, alltoallv, in, s->counts, s->displacements, s->type, r->at,
                    r->counts, r->displacements, r->type);
    }
}

/* The real MPIs' nonblocking forms have bugs in place, so the reference sends from a copy. */
static void call_reference(const trial *t, const side *s, const side *r, int rank, int size,
                           uint32_t seed)
{
    trial apart = *t;
    side copy = side_make(t, t->received, rank, size, seed);
    MPI_Request request;

    apart.in_place = t->in_place && t->what != ALLTOALL && t->what != ALLTOALLV;
    call(&apart, apart.in_place == t->in_place ? s : &copy, r, rank, &request);
    await(&request);
    free(copy.memory);
}

static bool outputs_agree(const trial *t, const side *got, const side *want, int rank)
{
    int size;

    if (!t->in_place || (t->what != REDUCE_SCATTER && t->what != REDUCE_SCATTER_BLOCK))
        return memcmp(got->memory, want->memory, got->bytes) == 0;
    PMPI_Type_size(got->type, &size); /* the rest of the input is left undefined */
    const size_t count = t->what == REDUCE_SCATTER ? got->counts[rank] : got->count;
    return memcmp(got->at, want->at, count * size) == 0;
}

bool trial_agrees(const trial *t)
{
    int rank, size;

    PMPI_Comm_rank(t->comm, &rank);
    PMPI_Comm_size(t->comm, &size);
    const uint32_t seed = 77 * rank + t->units;
    const side input = side_make(t, t->sent, rank, size, ~seed);
    const side original = side_make(t, t->sent, rank, size, ~seed);
    const side got = side_make(t, t->received, rank, size, seed);
    const side want = side_make(t, t->received, rank, size, seed);

    const int code = call(t, &input, &got, rank, NULL);
    ++*(t->is_passed_on ? &calls_to_pass : &calls_to_serve);
    call_reference(t, &original, &want, rank, size, seed);
    const bool agrees = code == MPI_SUCCESS && outputs_agree(t, &got, &want, rank) &&
                        memcmp(input.memory, original.memory, input.bytes) == 0;
    if (!agrees) {
        char name[MPI_MAX_OBJECT_NAME];
        PMPI_Type_get_name(got.type, name, &(int){0});
        fprintf(stderr, "rank %d of %d differs in %s of %d units of %s, root %d%s\n", rank, size,
                collective_names[t->what], t->units, name, t->root,
                t->in_place ? ", in place" : "");
    }
    free(input.memory);
    free(original.memory);
    free(got.memory);
    free(want.memory);
    return agrees;
}
