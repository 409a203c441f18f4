/* tuning_papers.h - the files that tuners are given, in one block that can travel between ranks. */
#ifndef TUTTI_SELECT_TUNING_PAPERS_H
#define TUTTI_SELECT_TUNING_PAPERS_H

#include "base/error.h"

#include <stdbool.h>

enum { TUTTI_TABLE_TUNER, TUTTI_USER_TUNER, TUTTI_TUNERS };
enum { TUTTI_PAPER_MOST_MIB = 1 };

typedef struct tutti_paper {
    char file[304]; /* the end of its name, or "" if there is none */
    uint32_t bytes;
} tutti_paper;

typedef struct tutti_papers {
    tutti_failure failure; /* why one could not be read */
    tutti_paper of[TUTTI_TUNERS];
    char texts[]; /* each with a zero after it */
} tutti_papers;

#define TUTTI_PAPERS_MOST_BYTES \
    (sizeof(tutti_papers) + TUTTI_TUNERS * (((size_t)TUTTI_PAPER_MOST_MIB << 20) + 1))

/* Either name may be "". If both are, the papers are NULL; otherwise the caller frees them. Only a
 * lack of memory fails: other trouble is kept in the papers, so that all ranks hear of it. */
tutti_status tutti_papers_read(const char *table_file, const char *config_file,
                               tutti_papers **papers);

size_t tutti_papers_bytes(const tutti_papers *papers);
const char *tutti_papers_text(const tutti_papers *papers, int tuner);

/* Papers come off the wire. Only sound ones may be used. */
bool tutti_papers_are_sound(const tutti_papers *papers, size_t bytes);

#endif
