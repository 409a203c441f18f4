#include "engine/recorder.h"

#include "base/array.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static_assert(sizeof(tutti_record) <= 4096, "a record fits the smallest page");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static int file = -1;
static TUTTI_ARRAY(tutti_record *) pages; /* of the file; NULL where one is free */

/* A forked child must not pass for a rank of its parent's communicators. */
static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    close(file);
    file = -1;
    pages.count = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static bool grow_file(size_t bytes)
{
    struct rlimit limit;

    if (file < 0)
        file = memfd_create(TUTTI_RECORDER_NAME, MFD_CLOEXEC);
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur && /* or SIGXFSZ */
           ftruncate(file, (off_t)bytes) == 0;
}

/* Under a low limit on the size of files, a record is private, and `tutti status` misses it. */
static tutti_record *map_page(void)
{
    const size_t page = (size_t)getpagesize();
    size_t i = 0;

    while (i < pages.count && pages.at[i])
        i++;
    if (i == pages.count && !(grow_file((i + 1) * page) && tutti_array_push(&pages, NULL)))
        return mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    tutti_record *record =
        mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)(i * page));
    pages.at[i] = record == MAP_FAILED ? NULL : record;
    return record;
}

tutti_record *tutti_record_open(const char *name, uint64_t id, int rank, int size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    tutti_record *record = map_page();
    pthread_mutex_unlock(&lock);
    if (record == MAP_FAILED) {
        tutti_report_errno("map the flight recorder");
        return NULL;
    }
    *record = (tutti_record){.id = id, .rank = rank, .size = size};
    snprintf(record->name, sizeof record->name, "%s", name);
    record->mark = TUTTI_RECORD_MARK;
    return record;
}

void tutti_record_close(tutti_record *record)
{
    record->mark = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < pages.count; i++)
        if (pages.at[i] == record)
            pages.at[i] = NULL;
    pthread_mutex_unlock(&lock);
    munmap(record, (size_t)getpagesize());
}

void tutti_record_wait(tutti_lane_record *lane, const tutti_wait_note *wait)
{
    const tutti_time since = lane->waits_since;

    if (since && since < wait->since)
        return;
    if (since != wait->since) {
        lane->waits_since = 0;
        tutti_shared_tag_store(&lane->waiting_call, &wait->call);
    }
    lane->awaited = wait->peer;
    lane->waits_since = wait->since;
}

void tutti_record_wait_over(tutti_lane_record *lane, tutti_time since)
{
    if (lane->waits_since == since)
        lane->waits_since = 0;
}

static tutti_tag load(const tutti_shared_tag *shared)
{
    return (tutti_tag){{shared->words[0], shared->words[1]}};
}

size_t tutti_record_read_calls(const tutti_lane_record *lane, tutti_tag *calls, size_t room)
{
    const uint64_t latest = lane->issued;
    size_t count = 0;

    for (; count < room && count < latest; count++) {
        calls[count] = load(&lane->calls[(latest - count) % TUTTI_RECORDED_CALLS]);
        if (lane->issued + 1 - (latest - count) >= TUTTI_RECORDED_CALLS)
            break; /* the writer may have come round to it */
    }
    return count;
}

tutti_wait_note tutti_record_read_wait(const tutti_lane_record *lane)
{
    const tutti_time since = lane->waits_since;
    const tutti_tag call = load(&lane->waiting_call);
    const int peer = lane->awaited;

    return (tutti_wait_note){lane->waits_since == since ? since : 0, peer,
                             tutti_signature_of(&call)};
}
