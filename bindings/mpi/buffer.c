#include "buffer.h"

#include "self.h"

#include <stdlib.h>
#include <string.h>

/* The type of an empty buffer is not looked at: some MPIs let a rank leave it null. */
static bool describe(buffer *b, const void *start, bool is_empty, MPI_Datatype type, int blocks)
{
    b->start = b->data = (char *)start;
    b->type = type;
    b->layout = (type_layout){.is_dense = true};
    b->blocks = blocks;
    b->displacements = NULL;
    b->lengths = b->offsets = NULL;
    b->copy = NULL;
    if (start == MPI_IN_PLACE || (!is_empty && !type_measure(type, &b->layout)))
        return false;
    b->needs_copy = !b->layout.is_dense;
    return true;
}

/* MPI_BOTTOM is NULL, and then the address is in the type or in the displacements. */
static bool has_address(const buffer *b)
{
    return b->data || !b->layout.size || !b->layout.is_dense;
}

static bool count_bytes(const buffer *b, MPI_Count count, uint64_t *bytes)
{
    return count >= 0 && !__builtin_mul_overflow(count, b->layout.size, bytes);
}

bool buffer_even(buffer *b, const void *start, MPI_Count count, MPI_Datatype type, int blocks)
{
    return describe(b, start, count == 0, type, blocks) && has_address(b) &&
           count_bytes(b, count, &b->bytes);
}

/* Unsigned, as MPI_BOTTOM has no object to point into, and displacements may be negative. */
static char *element_at(const buffer *b, int64_t index)
{
    return (char *)((uintptr_t)b->start + (uintptr_t)index * (uintptr_t)b->layout.extent);
}

bool buffer_uneven(buffer *b, const void *start, numbers counts, const numbers *displacements,
                   MPI_Datatype type, int blocks, uint64_t *room)
{
    int64_t first = INT64_MAX; /* Tutti's offsets cannot be negative */

    if (!counts.at || !displacements->at)
        return false;
    for (int i = 0; i < blocks; i++)
        if (number_at(counts, i) && number_at(*displacements, i) < first)
            first = number_at(*displacements, i);
    if (!describe(b, start, first == INT64_MAX, type, blocks))
        return false;

    b->displacements = displacements;
    b->data = element_at(b, first);
    b->bytes = 0;
    b->lengths = room;
    b->offsets = room + blocks;
    for (int i = 0; i < blocks; i++) {
        if (!count_bytes(b, number_at(counts, i), &b->lengths[i]))
            return false;
        b->offsets[i] = ((uint64_t)number_at(*displacements, i) - first) * b->layout.size;
        if (b->lengths[i] > b->bytes)
            b->bytes = b->lengths[i];
    }
    return has_address(b);
}

static uint64_t length_of(const buffer *b, int index)
{
    return b->displacements ? b->lengths[index] : b->bytes;
}

static MPI_Count count_of(const buffer *b, int index)
{
    return b->layout.size ? (MPI_Count)length_of(b, index) / b->layout.size : 0;
}

static char *start_of(const buffer *b, int index)
{
    if (b->displacements)
        return element_at(b, number_at(*b->displacements, index));
    return b->layout.is_dense ? (char *)((uintptr_t)b->start + index * b->bytes)
                              : element_at(b, index * count_of(b, index));
}

void buffer_block(buffer *b, const buffer *whole, int index)
{
    *b = *whole;
    b->start = b->data = start_of(whole, index);
    b->bytes = length_of(whole, index);
    b->blocks = 1;
    b->displacements = NULL;
}

int buffer_stage(buffer *b)
{
    size_t total = 0;

    for (int i = 0; i < b->blocks; i++) {
        if (b->displacements)
            b->offsets[i] = total;
        if (__builtin_add_overflow(total, length_of(b, i), &total))
            return MPI_ERR_NO_MEM;
    }
    b->data = b->copy = malloc(total ? total : 1);
    return b->copy ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

int buffer_pack(const buffer *b)
{
    char *packed = b->copy;
    int code = MPI_SUCCESS;

    for (int i = 0; code == MPI_SUCCESS && i < b->blocks; packed += length_of(b, i++)) {
        if (!length_of(b, i))
            continue;
        if (b->layout.is_dense)
            memcpy(packed, start_of(b, i), length_of(b, i));
        else
            code = self_pack(start_of(b, i), count_of(b, i), b->type, packed, length_of(b, i));
    }
    return code;
}

int buffer_unpack(const buffer *b)
{
    const char *packed = b->copy;
    int code = MPI_SUCCESS;

    for (int i = 0; code == MPI_SUCCESS && i < b->blocks; packed += length_of(b, i++))
        if (length_of(b, i))
            code = self_unpack(start_of(b, i), count_of(b, i), b->type, packed, length_of(b, i));
    return code;
}
