/* target.h - what a fuzz target NAME.c defines. run.sh links it with libFuzzer, and `make check`
 * with replay.c, which feeds it the files in NAME_corpus/.
 */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns 0, or aborts. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static inline void require(bool held, const char *promise)
{
    if (held)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

#endif
