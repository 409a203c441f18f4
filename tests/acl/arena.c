/* The arena, as its own process and a peer see it. */
#include "channel/arena.h"
#include "support.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { MIB = 1 << 20, LIMIT = 8 * MIB };

static const tutti_arena *arena;

static char *allocate(size_t bytes, int owner)
{
    void *memory;
    MUST(tutti_arena_allocate(bytes, owner, &memory));
    return memory;
}

static long long resident_bytes(void)
{
    struct stat file;
    MUST(fstat(arena->fd, &file));
    return file.st_blocks * 512;
}

static bool holds_in_child(bool (*promise)(void))
{
    const pid_t child = fork();
    int status;

    if (child == 0)
        _exit(!promise());
    return waitpid(child, &status, 0) == child && status == 0;
}

static void test_pages(void)
{
    char *memory = allocate(LIMIT, 0);

    tap_is(resident_bytes(), 0, "an allocation takes no memory until it is used");
    memset(memory, 1, LIMIT);
    tap_ok(resident_bytes() >= LIMIT, "writing takes memory");
    tap_ok(tutti_arena_free(memory), "an allocation can be freed");
    tap_is(resident_bytes(), 0, "freeing gives the pages back");

    char *again = allocate(LIMIT, 0);
    tap_ok(again == memory && is_filled(again, 0, LIMIT), "the room is used again, zeroed");
    tutti_arena_free(again);
}

static void test_owners(void)
{
    const int page = getpagesize();
    char *first = allocate(1, 3), *second = allocate(page + 1, 4);
    int owner;

    tap_is((long long)tutti_arena_bytes_in_use(), 3LL * page, "allocations are whole pages");
    tap_ok(tutti_arena_owner(first, &owner) && owner == 3, "the start leads to the owner");
    tap_ok(tutti_arena_owner(second + page, &owner) && owner == 4, "so does the inside");
    tap_ok(!tutti_arena_owner(&owner, &owner), "the stack has no owner");
    tap_ok(!tutti_arena_free(second + page), "the inside cannot be freed");
    tutti_arena_free(first);
    tap_ok(!tutti_arena_owner(first, &owner), "freed memory has no owner");
    tap_ok(!tutti_arena_free(first), "nor can it be freed again");
    tutti_arena_free(second);
    tap_is((long long)tutti_arena_bytes_in_use(), 0, "nothing is in use after all is freed");
}

static void test_second_mapping(void)
{
    char *memory = allocate(MIB, 0);
    char *view = mmap(NULL, MIB, PROT_READ, MAP_SHARED, arena->fd, memory - arena->base);

    memset(memory, 7, MIB);
    tap_ok(view != MAP_FAILED && is_filled(view, 7, MIB), "a mapping of the file sees the data");
    munmap(view, MIB);
    tutti_arena_free(memory);
}

static bool scribbles(void)
{
    memset(allocate(MIB, 0), 9, MIB);
    return true;
}

static bool fills_a_small_arena(void)
{
    void *extra;

    MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}));
    char *low = allocate(LIMIT / 2, 0), *high = allocate(LIMIT / 2, 0);
    return tutti_arena_allocate(1, 0, &extra) == HCCL_E_OOM && tutti_arena_free(low) &&
           tutti_arena_free(high) && tutti_arena_allocate(LIMIT, 0, &extra) == TUTTI_OK;
}

int main(void)
{
    MUST(tutti_arena_get(&arena));
    test_pages();
    test_owners();
    test_second_mapping();
    tap_ok(holds_in_child(scribbles) && is_filled(allocate(MIB, 0), 0, MIB),
           "a forked child does not hand out its parent's pages");
    tap_ok(holds_in_child(fills_a_small_arena),
           "under ulimit -f the arena is that small, and freed neighbours make one gap");
    return tap_done();
}
