#include "channel/arena.h"

#include "base/array.h"
#include "channel/extents.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { ALIGNMENT = 64 };

typedef struct allocation {
    tutti_extent pages;
    size_t start, end; /* the caller's part of them; any that follows is a guard */
} allocation;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for all three below */
static tutti_arena arena;
static tutti_extent *blocks;
static size_t bytes_in_use;

/* A forked child starts an arena of its own, or it would hand out its parent's pages. What it
 * inherited stays mapped, but is no longer its to free. */
static void forget_in_child(void)
{
    if (arena.base)
        close(arena.fd);
    arena = (tutti_arena){0};
    blocks = NULL;
    bytes_in_use = 0;
    pthread_mutex_init(&mutex, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static size_t round_down_to_pages(size_t bytes)
{
    return bytes - bytes % (size_t)getpagesize();
}

/* A file beyond ulimit -f would bring SIGXFSZ, and half of ulimit -v is left to the program. */
static size_t largest_size(void)
{
    struct sysinfo machine = {0};
    struct rlimit file = {0}, addresses = {0};

    sysinfo(&machine);
    getrlimit(RLIMIT_FSIZE, &file);
    getrlimit(RLIMIT_AS, &addresses);
    const uint64_t memory = ((uint64_t)machine.totalram + machine.totalswap) * machine.mem_unit;
    const uint64_t allowed = TUTTI_MIN(file.rlim_cur, addresses.rlim_cur / 2);
    return round_down_to_pages(TUTTI_MIN(memory, allowed));
}

static tutti_status map(int fd)
{
    for (size_t bytes = largest_size(); bytes; bytes = round_down_to_pages(bytes / 2)) {
        if (ftruncate(fd, (off_t)bytes) != 0)
            continue;
        char *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0);
        if (base == MAP_FAILED)
            continue;

        madvise(base, bytes, MADV_DONTDUMP); /* a core dump would fill in every hole */
        arena = (tutti_arena){.fd = fd, .base = base, .bytes = bytes};
        return TUTTI_OK;
    }
    return tutti_fail_quietly(HCCL_E_OOM, "the process's limits leave no room for shared memory; "
                                          "raise them with ulimit -v and ulimit -f");
}

static tutti_status make_if_missing(void)
{
    if (arena.base)
        return TUTTI_OK;

    const int fd = memfd_create("tutti-arena", MFD_CLOEXEC);
    if (fd < 0)
        return tutti_fail_quietly(HCCL_E_OOM, "cannot create shared memory: %m; close some files, "
                                              "or raise the limit with ulimit -n");
    const tutti_status status = map(fd);
    if (status != TUTTI_OK)
        close(fd);
    return status;
}

tutti_status tutti_arena_get(const tutti_arena **result)
{
    lock();
    const tutti_status status = make_if_missing();
    unlock();
    if (status == TUTTI_OK)
        *result = &arena;
    return status;
}

/* Arenas are as large as the machine's memory. Under ulimit -v the program needs that room more. */
static bool addresses_are_scarce(void)
{
    struct rlimit addresses;
    return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY;
}

const tutti_arena *tutti_arena_to_share(void)
{
    const tutti_arena *own;
    return addresses_are_scarce() || tutti_arena_get(&own) != TUTTI_OK ? NULL : own;
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (TUTTI_MAX(bytes, 1) + unit - 1) / unit * unit;
}

/* Makes the last page a guard, and moves the caller's part up against it. */
static tutti_status add_guard(allocation *block, size_t bytes)
{
    block->end -= (size_t)getpagesize();
    block->start = block->end - round_up(bytes, ALIGNMENT);
    if (mprotect(arena.base + block->end, (size_t)getpagesize(), PROT_NONE) == 0)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_OOM, "cannot make a guard page: %m; keep fewer allocations, or raise "
                                  "vm.max_map_count");
}

static tutti_status carve(size_t bytes, int owner, bool is_guarded, void **memory)
{
    tutti_status status = make_if_missing();
    if (status != TUTTI_OK)
        return tutti_fail(status, "%s", tutti_error_message());

    const size_t page = (size_t)getpagesize();
    const size_t rounded = round_up(bytes, page) + (is_guarded ? page : 0);
    size_t start;
    if (bytes > arena.bytes || !tutti_extents_fit(blocks, 0, arena.bytes, rounded, &start))
        return tutti_fail(HCCL_E_OOM,
                          "no room for %zu bytes, with %zu of %zu in use; free some memory, or "
                          "raise ulimit -v and ulimit -f if they are set",
                          bytes, bytes_in_use, arena.bytes);
    allocation *block = malloc(sizeof *block);
    if (!block)
        return tutti_fail_memory("the record of an allocation");

    const size_t end = start + rounded;
    *block = (allocation){{.start = start, .end = end, .owner = owner}, start, end};
    status = is_guarded ? add_guard(block, bytes) : TUTTI_OK;
    if (status != TUTTI_OK) {
        free(block);
        return status;
    }
    blocks = tutti_extents_add(blocks, &block->pages);
    bytes_in_use += rounded;
    *memory = arena.base + block->start;
    return TUTTI_OK;
}

static tutti_status allocate(size_t bytes, int owner, bool is_guarded, void **memory)
{
    lock();
    const tutti_status status = carve(bytes, owner, is_guarded, memory);
    unlock();
    return status;
}

tutti_status tutti_arena_allocate(size_t bytes, int owner, void **memory)
{
    return allocate(bytes, owner, false, memory);
}

tutti_status tutti_arena_allocate_guarded(size_t bytes, int owner, void **memory)
{
    return allocate(bytes, owner, true, memory);
}

/* An address below the arena wraps to an offset beyond it. */
static allocation *block_around(const void *address)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)arena.base;
    allocation *block = (allocation *)tutti_extents_find(blocks, offset);

    return block && offset >= block->start && offset < block->end ? block : NULL;
}

static void release(allocation *block)
{
    char *pages = arena.base + block->pages.start;
    const size_t bytes = block->pages.end - block->pages.start;

    if (block->end < block->pages.end)
        mprotect(pages, bytes, PROT_READ | PROT_WRITE);
    /* Pages that the program has locked cannot be given back. */
    if (madvise(pages, bytes, MADV_REMOVE) != 0)
        memset(pages, 0, bytes);
    blocks = tutti_extents_remove(blocks, &block->pages);
    bytes_in_use -= bytes;
    free(block);
}

bool tutti_arena_free(void *memory)
{
    lock();
    allocation *block = block_around(memory);
    const bool found = block && arena.base + block->start == memory;
    if (found)
        release(block);
    unlock();
    return found;
}

bool tutti_arena_owner(const void *address, int *owner)
{
    lock();
    const allocation *block = block_around(address);
    if (block)
        *owner = block->pages.owner;
    unlock();
    return block != NULL;
}

bool tutti_arena_is_vacant(const void *address)
{
    lock();
    const bool is_vacant =
        (uintptr_t)address - (uintptr_t)arena.base < arena.bytes && !block_around(address);
    unlock();
    return is_vacant;
}

bool tutti_arena_holds(const void *start, size_t bytes)
{
    lock();
    const void *first = block_around(start), *last = block_around((const char *)start + bytes - 1);
    unlock();
    return first && first == last;
}

size_t tutti_arena_bytes_in_use(void)
{
    lock();
    const size_t bytes = bytes_in_use;
    unlock();
    return bytes;
}
