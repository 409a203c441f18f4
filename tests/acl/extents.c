/* The set of extents, against a table that holds the owner of every offset. */
#include "channel/extents.h"
#include "../tap.h"
#include "base/array.h"

#include <stdlib.h>

enum { RANGE = 600, LONGEST = 24, ROUNDS = 50000, IN_A_ROW = 100000 };

static tutti_extent *set;
static tutti_extent starting_at[RANGE], *covering[RANGE];

static bool first_gap(size_t length, size_t *start)
{
    for (size_t offset = 0, run = 0; offset < RANGE; offset++) {
        run = covering[offset] ? 0 : run + 1;
        if (run == length) {
            *start = offset + 1 - length;
            return true;
        }
    }
    return false;
}

static void cover(const tutti_extent *extent, tutti_extent *by)
{
    for (size_t offset = extent->start; offset < extent->end; offset++)
        covering[offset] = by;
}

static void test_random_changes(void)
{
    int wrong_fits = 0, wrong_finds = 0, refusals = 0;
    unsigned seed = 1;

    for (int round = 0; round < ROUNDS; round++) {
        const size_t length = 1 + (size_t)rand_r(&seed) % LONGEST;
        size_t got, want;
        const bool fits = tutti_extents_fit(set, 0, RANGE, length, &got);
        const bool should_fit = first_gap(length, &want);

        wrong_fits += fits != should_fit || (fits && got != want);
        refusals += !should_fit;
        if (should_fit) {
            tutti_extent *added = &starting_at[want];
            *added = (tutti_extent){.start = want, .end = want + length};
            set = tutti_extents_add(set, added);
            cover(added, added);
        }

        const size_t probe = (size_t)rand_r(&seed) % RANGE;
        const tutti_extent *hit = covering[probe];
        wrong_finds += tutti_extents_find(set, probe) != hit;
        if (hit && rand_r(&seed) % 4) {
            set = tutti_extents_remove(set, hit);
            cover(hit, NULL);
        }
    }
    tap_is(wrong_fits, 0, "the first gap that is wide enough is found");
    tap_is(wrong_finds, 0, "an offset leads to the extent around it");
    tap_ok(refusals > 0 && refusals < ROUNDS, "the range was full at times, and not at others");
}

static int depth(const tutti_extent *node)
{
    if (!node)
        return 0;
    const int left = depth(node->left), right = depth(node->right);
    return 1 + TUTTI_MAX(left, right);
}

static void test_pages_in_a_row(void)
{
    static tutti_extent pages[IN_A_ROW];
    tutti_extent *row = NULL;

    for (size_t i = 0; i < IN_A_ROW; i++) {
        pages[i] = (tutti_extent){.start = i * 4096, .end = (i + 1) * 4096};
        row = tutti_extents_add(row, &pages[i]);
    }
    tap_ok(depth(row) < 64, "extents added in order make a shallow tree");
    for (size_t i = 0; i < IN_A_ROW; i++)
        row = tutti_extents_remove(row, &pages[i]);
    tap_ok(!row, "removing them all leaves the empty set");
}

int main(void)
{
    size_t start;

    tap_ok(tutti_extents_fit(NULL, 5, 15, 10, &start) && start == 5, "an empty set is one gap");
    tap_ok(!tutti_extents_fit(NULL, 5, 15, 11, &start), "nothing wider than the range fits");
    test_random_changes();
    test_pages_in_a_row();
    return tap_done();
}
