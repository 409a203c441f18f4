/* hash.h - FNV-1a, for telling apart things that nobody chose to collide. */
#ifndef TUTTI_BASE_HASH_H
#define TUTTI_BASE_HASH_H

#include <stdint.h>
#include <string.h>

#define TUTTI_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t tutti_hash(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t tutti_hash_text(uint64_t hash, const char *text)
{
    return tutti_hash(hash, text, strlen(text) + 1);
}

#endif
