/* draft.h - writes rank tables for tests. Their addresses are those of loopback. */
#ifndef TABLE_DRAFT_H
#define TABLE_DRAFT_H

typedef struct draft {
    const char *version;
    const char *hosts;   /* a letter for each rank; host a is 127.0.0.1, b 127.0.0.2 and so on */
    const char *pods;    /* likewise, or NULL */
    const char *address; /* of all hosts instead, or NULL */
    int port;            /* of rank 0, or 0 */
} draft;

typedef struct draft_file {
    char path[32];
    int fd;
} draft_file;

/* The file has no name, and forked processes can read it at `path`. */
draft_file draft_write(draft spec);

/* A TCP port that the system gives to nobody else, though a listener may ask for it. */
int draft_reserve_port(void);

#endif
