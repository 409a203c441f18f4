/* array.h - arrays that grow. A zeroed one is empty; free(array.at) ends it. */
#ifndef TUTTI_BASE_ARRAY_H
#define TUTTI_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define TUTTI_COUNT(array) (sizeof(array) / sizeof *(array))
#define TUTTI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TUTTI_MAX(a, b) ((a) > (b) ? (a) : (b))

#define TUTTI_ARRAY(type)   \
    struct {                \
        type *at;           \
        size_t count, room; \
    }

/* Makes room for `wanted` items in all. False if memory ran out; the array is then unchanged. */
#define tutti_array_reserve(array, wanted) \
    ((wanted) <= (array)->room ||          \
     tutti_array_grow(&(array)->at, &(array)->room, wanted, sizeof(__typeof__(*(array)->at))))

/* Appends a value, which may move the items. False if memory ran out. */
#define tutti_array_push(array, ...)                   \
    (tutti_array_reserve(array, (array)->count + 1) && \
     ((array)->at[(array)->count] = (__VA_ARGS__), ++(array)->count))

bool tutti_array_grow(void *items_pointer, size_t *room, size_t wanted, size_t item_bytes);

#endif
