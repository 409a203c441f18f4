#include "channel/virtual.h"

#include "base/interval.h"
#include "base/pool.h"
#include "channel/arena.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct physical {
    tutti_pooled pooled;
    char *block;
    size_t bytes;
    int owner;
    size_t holders, mappings;
} physical;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for all below, and the physicals */
static tutti_pool physicals = TUTTI_POOL(physical, "blocks of physical memory", NULL);
static tutti_intervals reservations, mappings;
static atomic_bool was_ever_reserved; /* most programs never need the lock */

/* A forked child has an arena of its own. What it inherited stays mapped, but is not its to free.
 */
static void forget_in_child(void)
{
    pthread_mutex_init(&mutex, NULL);
    reservations.count = mappings.count = 0;
    for (physical *p; (p = tutti_pool_next(&physicals, NULL));)
        tutti_pool_revoke(&p->pooled, tutti_pool_handle(&p->pooled));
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

static tutti_status unlock(tutti_status status)
{
    pthread_mutex_unlock(&mutex);
    return status;
}

static physical *memory_of(const tutti_interval *mapping)
{
    return mapping->data;
}

size_t tutti_round_up_to_granules(size_t bytes)
{
    if (bytes > PTRDIFF_MAX)
        return PTRDIFF_MAX;
    return (bytes + TUTTI_GRANULE_BYTES - 1) / TUTTI_GRANULE_BYTES * TUTTI_GRANULE_BYTES;
}

/* ---- Addresses ---- */

static char *map_nothing(void *start, size_t bytes, int flags)
{
    return mmap(start, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1,
                0);
}

static tutti_status reserve_anywhere(size_t bytes, char **start)
{
    char *wide = map_nothing(NULL, bytes + TUTTI_GRANULE_BYTES, 0);
    if (wide == MAP_FAILED)
        return tutti_fail(HCCL_E_OOM,
                          "cannot reserve %zu bytes of addresses: %m; reserve fewer, or raise "
                          "ulimit -v",
                          bytes);

    const size_t before = tutti_round_up_to_granules((uintptr_t)wide) - (uintptr_t)wide;
    if (before)
        munmap(wide, before);
    munmap(wide + before + bytes, TUTTI_GRANULE_BYTES - before);
    *start = wide + before;
    return TUTTI_OK;
}

static tutti_status reserve_at(char *wanted, size_t bytes)
{
    char *start = map_nothing(wanted, bytes, 0);

    if (start == wanted)
        return TUTTI_OK;
    if (start != MAP_FAILED)
        munmap(start, bytes);
    return tutti_fail(HCCL_E_PARA,
                      "%p is not the start of a page with %zu free bytes of addresses; pass "
                      "another, or NULL",
                      (void *)wanted, bytes);
}

tutti_status tutti_virtual_reserve(size_t bytes, void *wanted, void **start)
{
    tutti_interval reserved = {wanted, tutti_round_up_to_granules(bytes), NULL};

    lock();
    if (!tutti_array_reserve(&reservations, reservations.count + 1))
        return unlock(tutti_fail_memory("the record of a reservation"));
    const tutti_status status = wanted ? reserve_at(wanted, reserved.bytes)
                                       : reserve_anywhere(reserved.bytes, &reserved.start);
    if (status == TUTTI_OK) {
        reservations.at[reservations.count++] = reserved;
        was_ever_reserved = true;
        *start = reserved.start;
    }
    return unlock(status);
}

tutti_status tutti_virtual_release(void *start)
{
    lock();
    tutti_interval *reserved = tutti_intervals_find_start(&reservations, start);
    if (!reserved)
        return unlock(tutti_fail(HCCL_E_PARA,
                                 "%p is not the start of a reservation; release what "
                                 "aclrtReserveMemAddress gave, and only once",
                                 start));
    const tutti_interval *mapped = tutti_intervals_find_overlap(&mappings, start, reserved->bytes);
    if (mapped)
        return unlock(tutti_fail(HCCL_E_PARA, "memory is still mapped at %p; unmap it first",
                                 (void *)mapped->start));

    munmap(start, reserved->bytes);
    tutti_intervals_remove(&reservations, reserved);
    return unlock(TUTTI_OK);
}

/* ---- Physical memory ---- */

tutti_status tutti_physical_allocate(size_t bytes, int owner, void **handle)
{
    void *block;

    bytes = tutti_round_up_to_granules(bytes);
    const tutti_status status = tutti_arena_allocate(bytes, owner, &block);
    if (status != TUTTI_OK)
        return status;

    lock();
    physical *p = tutti_pool_take(&physicals);
    if (!p) {
        tutti_arena_free(block);
        return unlock(HCCL_E_OOM);
    }
    p->block = block;
    p->bytes = bytes;
    p->owner = owner;
    p->holders = 1;
    p->mappings = 0;
    *handle = tutti_pool_publish(&p->pooled);
    return unlock(TUTTI_OK);
}

static tutti_status find_physical(const void *handle, physical **found)
{
    *found = tutti_pool_find(&physicals, handle);
    if (*found && (*found)->holders)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_NOT_FOUND,
                      "the physical memory %p was freed or never allocated; pass what "
                      "aclrtMallocPhysical gave",
                      handle);
}

static void free_if_unused(physical *p)
{
    if (p->holders || p->mappings)
        return;
    tutti_arena_free(p->block);
    tutti_pool_give_back(&physicals, &p->pooled);
}

tutti_status tutti_physical_retain(const void *address, void **handle)
{
    lock();
    const tutti_interval *mapped = tutti_intervals_find_overlap(&mappings, address, 1);
    if (!mapped)
        return unlock(tutti_fail(HCCL_E_PARA,
                                 "%p is in no mapping; pass what aclrtMapMem was given", address));
    memory_of(mapped)->holders++;
    *handle = tutti_pool_handle(&memory_of(mapped)->pooled);
    return unlock(TUTTI_OK);
}

tutti_status tutti_physical_free(const void *handle)
{
    physical *p;

    lock();
    const tutti_status status = find_physical(handle, &p);
    if (status == TUTTI_OK) {
        p->holders--;
        free_if_unused(p);
    }
    return unlock(status);
}

/* ---- Mappings ---- */

static tutti_status check_mapping(const tutti_interval *wanted)
{
    const tutti_interval *reserved = tutti_intervals_find_overlap(&reservations, wanted->start, 1);

    if (wanted->bytes != memory_of(wanted)->bytes)
        return tutti_fail(HCCL_E_PARA,
                          "the size is %zu, but the physical memory has %zu bytes, in granules of "
                          "%d; map all of it",
                          wanted->bytes, memory_of(wanted)->bytes, TUTTI_GRANULE_BYTES);
    if (!reserved || (uintptr_t)wanted->start % (uintptr_t)getpagesize() ||
        wanted->bytes > reserved->bytes - (size_t)(wanted->start - reserved->start))
        return tutti_fail(HCCL_E_PARA,
                          "%p does not start a page with %zu reserved bytes; reserve them with "
                          "aclrtReserveMemAddress",
                          (void *)wanted->start, wanted->bytes);
    if (tutti_intervals_find_overlap(&mappings, wanted->start, wanted->bytes))
        return tutti_fail(HCCL_E_PARA,
                          "memory is mapped within the %zu bytes at %p already; unmap it first",
                          wanted->bytes, (void *)wanted->start);
    return TUTTI_OK;
}

static tutti_status map(const tutti_interval *wanted)
{
    const tutti_arena *arena;
    const tutti_status status = tutti_arena_get(&arena);
    if (status != TUTTI_OK)
        return status;

    if (!tutti_array_reserve(&mappings, mappings.count + 1))
        return tutti_fail_memory("the record of a mapping");
    if (mmap(wanted->start, wanted->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             arena->fd, memory_of(wanted)->block - arena->base) == MAP_FAILED)
        return tutti_fail_system("map physical memory");
    mappings.at[mappings.count++] = *wanted;
    memory_of(wanted)->mappings++;
    return TUTTI_OK;
}

tutti_status tutti_virtual_map(void *start, size_t bytes, const void *handle)
{
    physical *memory = NULL;

    lock();
    tutti_status status = find_physical(handle, &memory);
    const tutti_interval wanted = {start, bytes, memory};
    if (status == TUTTI_OK)
        status = check_mapping(&wanted);
    return unlock(status == TUTTI_OK ? map(&wanted) : status);
}

tutti_status tutti_virtual_unmap(void *start)
{
    lock();
    tutti_interval *mapped = tutti_intervals_find_start(&mappings, start);
    if (!mapped)
        return unlock(
            tutti_fail(HCCL_E_PARA,
                       "%p is not the start of a mapping; pass what aclrtMapMem was given", start));
    if (map_nothing(start, mapped->bytes, MAP_FIXED) == MAP_FAILED)
        return unlock(tutti_fail_system("unmap physical memory"));

    memory_of(mapped)->mappings--;
    free_if_unused(memory_of(mapped));
    tutti_intervals_remove(&mappings, mapped);
    return unlock(TUTTI_OK);
}

bool tutti_virtual_owner(const void *address, int *owner)
{
    if (!was_ever_reserved)
        return false;

    lock();
    const tutti_interval *mapped = tutti_intervals_find_overlap(&mappings, address, 1);
    if (mapped)
        *owner = memory_of(mapped)->owner;
    (void)unlock(TUTTI_OK);
    return mapped != NULL;
}

static const tutti_interval *find_around(const tutti_intervals *list, const char *start,
                                         size_t bytes)
{
    const tutti_interval *found = tutti_intervals_find_overlap(list, start, 1);
    return found && bytes <= found->bytes - (size_t)(start - found->start) ? found : NULL;
}

bool tutti_virtual_is_reserved(const void *start, size_t bytes)
{
    lock();
    const bool is_reserved = find_around(&reservations, start, bytes);
    (void)unlock(TUTTI_OK);
    return is_reserved;
}

bool tutti_virtual_shows(const void *start, size_t bytes, const void *handle)
{
    lock();
    const tutti_interval *mapped = find_around(&mappings, start, bytes);
    const bool shows = mapped && tutti_pool_handle(&memory_of(mapped)->pooled) == handle;
    (void)unlock(TUTTI_OK);
    return shows;
}

const void *tutti_virtual_home(const void *start, size_t bytes)
{
    if (!was_ever_reserved)
        return start;

    lock();
    const tutti_interval *mapped = find_around(&mappings, start, bytes);
    const void *home =
        mapped ? memory_of(mapped)->block + ((const char *)start - mapped->start) : start;
    (void)unlock(TUTTI_OK);
    return home;
}

static size_t bytes_in_common(const tutti_intervals *list, uintptr_t start, uintptr_t end)
{
    size_t bytes = 0;

    for (size_t i = 0; i < list->count; i++) {
        const uintptr_t own = (uintptr_t)list->at[i].start;
        const uintptr_t from = TUTTI_MAX(start, own), to = TUTTI_MIN(end, own + list->at[i].bytes);
        bytes += from < to ? to - from : 0;
    }
    return bytes;
}

/* Mappings lie inside reservations, and neither overlap their own kind. */
bool tutti_virtual_has_gap(const void *start, size_t bytes)
{
    const uintptr_t from = (uintptr_t)start, to = from + bytes;

    if (!was_ever_reserved)
        return false;
    lock();
    const bool has_gap =
        bytes_in_common(&mappings, from, to) < bytes_in_common(&reservations, from, to);
    (void)unlock(TUTTI_OK);
    return has_gap;
}
