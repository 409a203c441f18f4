/* mapping.h - the mappings of this process's own segments.
 *
 * Ranks that are threads use the owner's mapping. With one each, a flag would have two addresses,
 * and ThreadSanitizer would see neither the order that it makes nor a race in a slot. Any thread
 * may call these functions.
 */
#ifndef TUTTI_SHM_MAPPING_H
#define TUTTI_SHM_MAPPING_H

#include <stddef.h>
#include <sys/types.h>

typedef struct mapping {
    char *base;
    size_t bytes;
    ino_t file;
    int users;
    struct mapping *next;
} mapping;

/* Gives a new file its size, and maps it. NULL, with errno, if that fails. */
mapping *mapping_create(int fd, size_t bytes);

/* Becomes one more user. NULL if the file's mapping has gone. */
mapping *mapping_find(int fd);

void mapping_release(mapping *m);

#endif
