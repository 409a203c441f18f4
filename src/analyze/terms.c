#include "analyze/terms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tutti_terms tutti_terms_make(int ranks, int blocks)
{
    return (tutti_terms){.blocks = blocks, .first_node = (tutti_term)(1 + ranks * blocks)};
}

void tutti_terms_free(tutti_terms *terms)
{
    free(terms->nodes.at);
    free(terms->table);
}

/* Where the table holds that node, or would. */
static tutti_term *place_of(const tutti_terms *terms, tutti_term left, tutti_term right)
{
    const uint64_t hash = ((uint64_t)left << 29 ^ right) * UINT64_C(0x9e3779b97f4a7c15) >> 36;

    for (size_t i = hash;; i++) {
        tutti_term *place = &terms->table[i & (terms->table_size - 1)];
        if (*place == TUTTI_NO_TERM)
            return place;
        const tutti_node *node = &terms->nodes.at[*place - terms->first_node];
        if (node->left == left && node->right == right)
            return place;
    }
}

static bool grow_table(tutti_terms *terms)
{
    const size_t size = TUTTI_MAX(4 * terms->table_size, 1024);
    tutti_term *table = calloc(size, sizeof *table);

    if (!table)
        return false;
    free(terms->table);
    terms->table = table;
    terms->table_size = size;
    for (size_t i = 0; i < terms->nodes.count; i++)
        *place_of(terms, terms->nodes.at[i].left, terms->nodes.at[i].right) =
            terms->first_node + (tutti_term)i;
    return true;
}

tutti_term tutti_terms_join(tutti_terms *terms, tutti_term left, tutti_term right, int rank,
                            int step)
{
    const tutti_node node = {TUTTI_MIN(left, right), TUTTI_MAX(left, right), rank, step};

    if (node.left == TUTTI_NO_TERM)
        return TUTTI_NO_TERM;
    if (2 * terms->nodes.count >= terms->table_size && !grow_table(terms))
        return TUTTI_NO_TERM;

    tutti_term *place = place_of(terms, node.left, node.right);
    if (*place == TUTTI_NO_TERM && tutti_array_push(&terms->nodes, node))
        *place = terms->first_node + (tutti_term)terms->nodes.count - 1;
    return *place;
}

static void append(char *text, size_t bytes, const char *more)
{
    const size_t used = strlen(text);

    if (used + strlen(more) < bytes)
        memcpy(text + used, more, strlen(more) + 1);
    else
        memcpy(text + TUTTI_MIN(used, bytes - sizeof "..."), "...", sizeof "...");
}

void tutti_term_print(const tutti_terms *terms, tutti_term term, char *text, size_t bytes)
{
    const tutti_node *node = tutti_node_of(terms, term);
    char leaf[16];

    if (!node) {
        snprintf(leaf, sizeof leaf, "x%d", tutti_leaf_rank(terms, term));
        append(text, bytes, leaf);
        return;
    }
    const bool is_mixed = !tutti_node_of(terms, node->left) && tutti_node_of(terms, node->right);
    append(text, bytes, "(");
    tutti_term_print(terms, is_mixed ? node->right : node->left, text, bytes);
    append(text, bytes, " + ");
    tutti_term_print(terms, is_mixed ? node->left : node->right, text, bytes);
    append(text, bytes, ")");
}
