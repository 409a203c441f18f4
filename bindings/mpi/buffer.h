/* buffer.h - blocks of any MPI datatype, as the plain bytes that Tutti moves.
 *
 * Ranks may describe the same data with different types, and none knows what the others use. So no
 * type is a reason to pass a call on: what does not lie in memory as it travels is packed.
 */
#ifndef TUTTI_MPI_BUFFER_H
#define TUTTI_MPI_BUFFER_H

#include "numbers.h"
#include "types.h"

typedef struct buffer {
    /* As the caller has it. */
    char *start;
    MPI_Datatype type;
    type_layout layout;
    int blocks;
    const numbers *displacements; /* NULL if the blocks are equal and side by side */

    /* As Tutti gets it. */
    char *data;
    uint64_t bytes;              /* of a block; of the longest, if they differ */
    uint64_t *lengths, *offsets; /* in bytes, if there are displacements */
    bool needs_copy;             /* may be set before buffer_stage */
    char *copy;
} buffer;

/* These two return false if the arguments are wrong. `room` is for 2 * blocks numbers. */
bool buffer_even(buffer *b, const void *start, MPI_Count count, MPI_Datatype type, int blocks);
bool buffer_uneven(buffer *b, const void *start, numbers counts, const numbers *displacements,
                   MPI_Datatype type, int blocks, uint64_t *room);

/* One block of a buffer that has not been staged. */
void buffer_block(buffer *b, const buffer *whole, int index);

/* These three are for a buffer that needs a copy, and return one of MPI's codes. The caller frees
 * the copy. */
int buffer_stage(buffer *b);
int buffer_pack(const buffer *b);
int buffer_unpack(const buffer *b);

#endif
