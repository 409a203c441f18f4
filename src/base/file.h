/* file.h - reading the whole of a file that a user has named. */
#ifndef TUTTI_BASE_FILE_H
#define TUTTI_BASE_FILE_H

#include "base/error.h"

typedef struct tutti_file_kind {
    const char *name;   /* "rank table" */
    const char *reader; /* who must be able to read it: "every rank" */
    int most_mib;
} tutti_file_kind;

/* The text gets a zero after it, and the caller frees it. A failure is quiet, and leaves nothing to
 * free. */
tutti_status tutti_file_read(const tutti_file_kind *kind, const char *file, char **text,
                             size_t *bytes);

#endif
