#include "hcomm/entity.h"

#include "base/pool.h"

#include <hcomm/hcomm_res_entity_defs.h>

#include <assert.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* ThreadEntity and ChannelEntity, from within. */
typedef struct record {
    CommAbiHeader header;
    void *_Atomic object;
    struct record *next_free;
    char unused[224];
} record;

static_assert(sizeof(record) == sizeof(ThreadEntity), "users may copy a record");
static_assert(offsetof(record, object) == offsetof(ThreadEntity, object), "and pass the copy");

static const struct {
    const char *noun;
    CommAbiHeader header;
} kinds[] = {
    [TUTTI_ENTITY_THREAD] = {"thread",
                             {HCOMM_RESOURCE_THREAD_VERSION, HCOMM_RESOURCE_THREAD_MAGIC_WORD,
                              HCOMM_RESOURCE_THREAD_ENTITY_SIZE, 0}},
    [TUTTI_ENTITY_CHANNEL] = {"channel",
                              {HCOMM_RESOURCE_CHANNEL_VERSION, HCOMM_RESOURCE_CHANNEL_MAGIC_WORD,
                               HCOMM_RESOURCE_CHANNEL_ENTITY_SIZE, 0}},
};

/* A record rests until this many others do, so that a stale handle is seldom a new object's. */
enum { RESTING = 1024 };
#define TABLE_BYTES (TUTTI_POOL_CAPACITY * sizeof(record))

/* All records lie in one sparse table that is never unmapped, so a stale handle is safe to read. */
static record *_Atomic table;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all below */
static size_t used, free_count;
static record *oldest_free, *newest_free;
static char destroyed; /* its address is the object of a free record */

static void unlock_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
}

static bool map_table(void)
{
    record *mapped = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        return false;
    pthread_atfork(NULL, NULL, unlock_in_child);
    table = mapped;
    return true;
}

static record *take_record(void)
{
    if (!table && !map_table())
        return NULL;
    if (free_count <= RESTING && used < TUTTI_POOL_CAPACITY)
        return &table[used++];

    record *taken = oldest_free;
    if (taken) {
        oldest_free = taken->next_free;
        free_count--;
    }
    return taken;
}

tutti_status tutti_entity_create(tutti_entity_kind kind, void *object, uint64_t *handle)
{
    pthread_mutex_lock(&lock);
    record *made = take_record();
    pthread_mutex_unlock(&lock);
    if (!made)
        return tutti_fail(HCCL_E_OOM,
                          "no room for another %s, as a process can have %d threads and channels "
                          "at most; destroy some, or raise ulimit -v",
                          kinds[kind].noun, TUTTI_POOL_CAPACITY);

    made->header = kinds[kind].header;
    made->object = object;
    *handle = (uintptr_t)made;
    return TUTTI_OK;
}

void tutti_entity_destroy(uint64_t handle)
{
    record *freed = (record *)(uintptr_t)handle;

    freed->object = &destroyed;
    pthread_mutex_lock(&lock);
    freed->next_free = NULL;
    *(free_count++ ? &newest_free->next_free : &oldest_free) = freed;
    newest_free = freed;
    pthread_mutex_unlock(&lock);
}

static bool is_in_table(uint64_t handle)
{
    const uint64_t offset = handle - (uintptr_t)table;
    return table && offset < TABLE_BYTES && offset % sizeof(record) == 0;
}

static bool is_mapped(uint64_t address, size_t bytes)
{
    const size_t into_page = address % (size_t)getpagesize();
    return msync((void *)(uintptr_t)(address - into_page), into_page + bytes, MS_ASYNC) == 0;
}

/* False if there is no memory at that address. */
static bool read_record(uint64_t handle, CommAbiHeader *header, void **object)
{
    const record *given = (const record *)(uintptr_t)handle;
    const char *bytes = (const char *)(uintptr_t)handle;

    if (is_in_table(handle)) {
        *object = given->object;
        *header = given->header;
        return true;
    }
    if (!is_mapped(handle, offsetof(record, next_free)))
        return false;
    memcpy(header, bytes, sizeof *header);
    *object = NULL;
    if (header->size >= sizeof(record)) /* or there may be nothing but the header */
        memcpy((void *)object, bytes + offsetof(record, object), sizeof *object);
    return true;
}

tutti_status tutti_entity_find(tutti_entity_kind kind, uint64_t handle, void **object)
{
    const char *noun = kinds[kind].noun;
    const CommAbiHeader *wanted = &kinds[kind].header;
    CommAbiHeader header;

    if (!handle)
        return tutti_fail(HCCL_E_PTR, "the %s handle is 0; pass one that you have acquired", noun);
    if (!read_record(handle, &header, object))
        return tutti_fail(HCCL_E_PARA, "%#" PRIx64 " is no %s; pass one that you have acquired",
                          handle, noun);
    if (header.magicWord != wanted->magicWord || header.version != wanted->version ||
        header.size < wanted->size)
        return tutti_fail(HCCL_E_PARA,
                          "%#" PRIx64 " is no %s: its header has the magic word %#x, version %u "
                          "and size %u, not %#x, %u and %u; pass one that you have acquired",
                          handle, noun, header.magicWord, header.version, header.size,
                          wanted->magicWord, wanted->version, wanted->size);
    if (*object == &destroyed)
        return tutti_fail(HCCL_E_PARA,
                          "the %s %#" PRIx64 " has been destroyed, alone or with its communicator; "
                          "pass a live one",
                          noun, handle);
    if (!*object)
        return tutti_fail(HCCL_E_PTR,
                          "the %s %#" PRIx64 " has no queue; pass one that you have acquired", noun,
                          handle);
    return TUTTI_OK;
}
