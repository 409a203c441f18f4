#include "cli/hosts.h"

#include "analyze/check.h"
#include "base/hash.h"
#include "cli/args.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { HOST, POD };

typedef struct roster {
    tutti_place places[TUTTI_CHECK_MOST_RANKS];
    int size;
} roster;

static void add_rank(roster *r, uint64_t host, uint64_t pod)
{
    if (r->size == TUTTI_CHECK_MOST_RANKS)
        errx(CLI_EXIT_USAGE, "--hosts has more than %d ranks", TUTTI_CHECK_MOST_RANKS);
    for (int rank = 0; rank < r->size; rank++)
        if (r->places[rank].keys[HOST] == host)
            pod = r->places[rank].keys[POD];
    r->places[r->size++] = (tutti_place){{[HOST] = host, [POD] = pod}};
}

static void add_word(roster *r, const char *word, uint64_t pod, bool are_names)
{
    if (are_names && !isalpha((unsigned char)*word))
        errx(CLI_EXIT_USAGE, "a host's name in --hosts starts with a letter, unlike \"%s\"", word);
    if (are_names) {
        add_rank(r, tutti_hash_text(TUTTI_HASH_START, word), pod);
        return;
    }
    const uint64_t host = (uint64_t)r->size;
    for (int n = cli_parse_int("a number in --hosts", word, 1, TUTTI_CHECK_MOST_RANKS); n > 0; n--)
        add_rank(r, host, pod);
}

tutti_topology cli_parse_hosts(const char *text)
{
    roster *r = calloc(1, sizeof *r);
    char *list = strdup(text);
    uint64_t pod = 0;
    tutti_topology topology;

    if (!r || !list)
        err(EXIT_FAILURE, "cannot read --hosts");
    for (char *pods = list, *words; (words = strsep(&pods, "/")); pod++)
        for (char *word; (word = strsep(&words, ","));)
            add_word(r, word, pod, isalpha((unsigned char)*text));
    if (tutti_topology_make(r->places, r->size, &topology) != TUTTI_OK)
        exit(EXIT_FAILURE); /* the library has said why */
    free(list);
    free(r);
    return topology;
}
