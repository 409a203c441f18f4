#include "cli/hosts.h"

#include "base/array.h"
#include "base/hash.h"
#include "cli/args.h"
#include "cli/failure.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { HOST, POD };

typedef struct roster {
    TUTTI_ARRAY(tutti_place) places;
    int most_ranks;
    uint64_t pod; /* that is being filled */
} roster;

static void add_rank(roster *r, uint64_t host, uint64_t pod)
{
    if (r->places.count == (size_t)r->most_ranks)
        errx(CLI_EXIT_USAGE, "--hosts has more than %d ranks", r->most_ranks);
    if (!tutti_array_push(&r->places, (tutti_place){{[HOST] = host, [POD] = pod}}))
        err(EXIT_FAILURE, "cannot read --hosts");
}

static void add_name(roster *r, const char *word)
{
    const uint64_t host = tutti_hash_text(TUTTI_HASH_START, word);
    size_t first = 0;

    if (!isalpha((unsigned char)*word))
        errx(CLI_EXIT_USAGE, "a host's name in --hosts starts with a letter, unlike \"%s\"", word);
    while (first < r->places.count && r->places.at[first].keys[HOST] != host)
        first++;
    add_rank(r, host, first < r->places.count ? r->places.at[first].keys[POD] : r->pod);
}

static void add_hosts(roster *r, int hosts, int ranks_on_each)
{
    for (int i = 0; i < hosts; i++) {
        const uint64_t host = r->places.count;
        for (int k = 0; k < ranks_on_each; k++)
            add_rank(r, host, r->pod);
    }
}

/* RANKS, HOSTSxRANKS or PODSxHOSTSxRANKS. */
static void add_numbers(roster *r, char *word)
{
    int pods = 1, hosts = 1, ranks = 1, count = 0;

    for (const char *number; (number = strsep(&word, "xX"));) {
        if (++count > 3)
            errx(CLI_EXIT_USAGE, "--hosts takes at most pods x hosts x ranks, as in 4x16x8");
        pods = hosts;
        hosts = ranks;
        ranks = cli_parse_int("a number in --hosts", number, 1, r->most_ranks);
    }
    for (int i = 0; i < pods; i++) {
        r->pod += i > 0;
        add_hosts(r, hosts, ranks);
    }
}

static char *trim(char *word)
{
    word += strspn(word, " \t\r\n");
    for (char *end = word + strlen(word); end > word && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return word;
}

tutti_topology cli_parse_hosts(const char *text, int most_ranks)
{
    roster r = {.most_ranks = most_ranks};
    char *list = strdup(text);
    tutti_topology topology;

    if (!list)
        err(EXIT_FAILURE, "cannot read --hosts");
    char *pods = trim(list);
    const bool are_names = isalpha((unsigned char)*pods);
    for (char *words; (words = strsep(&pods, "/")); r.pod++) {
        for (char *word; (word = strsep(&words, ","));) {
            if (are_names)
                add_name(&r, trim(word));
            else
                add_numbers(&r, trim(word));
        }
    }
    if (tutti_topology_make(r.places.at, (int)r.places.count, &topology) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    free(list);
    free(r.places.at);
    return topology;
}
