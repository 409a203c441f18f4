/* numbers.h - a caller's array of counts or displacements, which MPI has in two widths. */
#ifndef TUTTI_MPI_NUMBERS_H
#define TUTTI_MPI_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

/* The most elements that Tutti takes in one block. */
#define MOST_ELEMENTS INT64_C(0x7FFFFFFFF)

typedef struct numbers {
    const void *at;
    size_t width;
} numbers;

#define NUMBERS(array) ((numbers){(array), sizeof *(array)})

static inline int64_t number_at(numbers list, int index)
{
    return list.width == sizeof(int) ? ((const int *)list.at)[index]
                                     : ((const int64_t *)list.at)[index];
}

#endif
