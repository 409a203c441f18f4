#include "mailbox.h"

#include "net/local.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SEGMENT_FILE, BELL_FILE, ARENA_FILE };

typedef struct envelope {
    uint64_t id[2];
    int32_t from, to;
    tutti_address sender;
} envelope;

const tutti_services *services;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static pid_t owner;                                      /* a forked child needs its own mailbox */
static tutti_address own_address;
static int listener, poller;
static neighbour *neighbours;
static letter *letters;

/* NULL, with errno, if it fails. */
static void *map_file(int fd, int protection, size_t *bytes)
{
    struct stat file;

    if (fstat(fd, &file) != 0)
        return NULL;
    *bytes = (size_t)file.st_size;
    void *memory = mmap(NULL, *bytes, protection, MAP_SHARED | MAP_NORESERVE, fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, *bytes, MADV_DONTDUMP); /* a core dump would fill in every hole */
    return memory;
}

static neighbour *meet(const tutti_address *address, const tutti_attachments *files)
{
    for (neighbour *known = neighbours; known; known = known->next)
        if (memcmp(&known->address, address, sizeof *address) == 0)
            return known;

    size_t bell_bytes;
    neighbour *n = calloc(1, sizeof *n);
    if (!n || !(n->bell = map_file(files->fds[BELL_FILE], PROT_READ | PROT_WRITE, &bell_bytes))) {
        free(n);
        return NULL;
    }
    n->address = *address;
    n->is_this_process = memcmp(address, &own_address, sizeof *address) == 0;
    if (!n->is_this_process && files->count > ARENA_FILE)
        n->arena = map_file(files->fds[ARENA_FILE], PROT_READ, &n->arena_bytes);
    n->next = neighbours;
    neighbours = n;
    return n;
}

static void part_from(neighbour *n)
{
    if (--n->users)
        return;
    neighbour **place = &neighbours;
    while (*place != n)
        place = &(*place)->next;
    *place = n->next;
    if (n->arena)
        munmap((void *)n->arena, n->arena_bytes);
    munmap(n->bell, 1);
    free(n);
}

/* Returns an errno, or 0. */
static int unpack(letter *l, const envelope *e, const tutti_attachments *files)
{
    if (files->count <= BELL_FILE)
        return EMFILE;
    l->segment = map_file(files->fds[SEGMENT_FILE], PROT_READ | PROT_WRITE, &l->segment_bytes);
    if (!l->segment || !(l->sender = meet(&e->sender, files)))
        return errno;
    l->sender->users++;
    return 0;
}

static void keep(const envelope *e, const tutti_attachments *files)
{
    letter *l = malloc(sizeof *l);
    if (!l)
        return; /* the addressee times out */

    pthread_mutex_lock(&lock);
    *l = (letter){.id = {e->id[0], e->id[1]}, .from = e->from, .to = e->to, .next = letters};
    l->error = unpack(l, e, files);
    letters = l;
    pthread_mutex_unlock(&lock);
    services->wake();
}

static bool watch(int fd)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    return epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0;
}

/* A connection brings one letter. False if that is still to come. */
static bool read_letter(int connection)
{
    envelope e;
    tutti_attachments files;

    if (!tutti_local_receive(connection, &e, sizeof e, &files))
        return errno != EAGAIN;
    keep(&e, &files);
    tutti_attachments_close(&files);
    return true;
}

static void answer_door(void)
{
    const int connection = tutti_local_accept(listener);

    if (connection < 0 && errno != EACCES && errno != EAGAIN)
        usleep(10000); /* no descriptor is left, and the caller keeps knocking */
    if (connection >= 0 && (read_letter(connection) || !watch(connection)))
        close(connection);
}

static void *serve(void *unused)
{
    for (struct epoll_event event;;) {
        const int ready = epoll_wait(poller, &event, 1, -1);

        if (ready < 0 && errno != EINTR)
            return unused; /* the program has closed our descriptor */
        if (ready == 1 && event.data.fd == listener) {
            answer_door();
        } else if (ready == 1 && read_letter(event.data.fd)) {
            epoll_ctl(poller, EPOLL_CTL_DEL, event.data.fd, NULL); /* a fork may have copied it */
            close(event.data.fd);
        }
    }
}

static HcclResult start_listening(void)
{
    HcclResult status = HCCL_E_SYSCALL;

    listener = tutti_local_new_name(own_address.bytes) ? tutti_local_listen(own_address.bytes) : -1;
    poller = listener >= 0 ? epoll_create1(EPOLL_CLOEXEC) : -1;
    if (poller >= 0 && watch(listener))
        status = services->start_thread("tutti-shm", serve, NULL);
    else
        services->report_errno("listen for the other ranks of this host");

    if (status == HCCL_SUCCESS)
        owner = getpid();
    if (status != HCCL_SUCCESS && poller >= 0)
        close(poller);
    if (status != HCCL_SUCCESS && listener >= 0)
        close(listener);
    return status;
}

HcclResult mailbox_open(const tutti_services *library, tutti_address *own)
{
    pthread_mutex_lock(&lock);
    if (!services)
        services = library;
    const HcclResult status = owner == getpid() ? HCCL_SUCCESS : start_listening();
    *own = own_address;
    pthread_mutex_unlock(&lock);
    return status;
}

static HcclResult explain_failure(int peer)
{
    if (errno == EAGAIN || errno == ETOOMANYREFS) /* too many letters are under way */
        return HCCL_E_AGAIN;
    if (errno != ECONNREFUSED && errno != ECONNRESET && errno != EPIPE) {
        services->report_errno("share memory with a peer");
        return HCCL_E_SYSCALL;
    }
    services->report("the process of rank %d has ended; its own output may say why", peer);
    return HCCL_E_REMOTE;
}

HcclResult mailbox_send(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                        int segment_fd)
{
    const envelope e = {{spec->id[0], spec->id[1]}, spec->rank, peer, own_address};
    tutti_attachments files = {.fds[SEGMENT_FILE] = segment_fd, .count = ARENA_FILE};
    const char *arena;
    size_t arena_bytes;

    HcclResult status = services->share_bell(&files.fds[BELL_FILE]);
    if (status != HCCL_SUCCESS)
        return status;
    files.count += services->share_arena(&files.fds[ARENA_FILE], &arena, &arena_bytes);

    const int connection = tutti_local_connect(address->bytes);
    if (connection < 0)
        return explain_failure(peer);
    if (!tutti_local_send(connection, &e, sizeof e, &files))
        status = explain_failure(peer);
    close(connection);
    return status;
}

static bool is_for(const letter *l, const tutti_lane_spec *spec, int peer)
{
    return l->id[0] == spec->id[0] && l->id[1] == spec->id[1] && l->to == spec->rank &&
           (peer < 0 || l->from == peer);
}

letter *mailbox_take(const tutti_lane_spec *spec, int peer)
{
    letter **place = &letters;

    pthread_mutex_lock(&lock);
    while (*place && !is_for(*place, spec, peer))
        place = &(*place)->next;
    letter *found = *place;
    if (found)
        *place = found->next;
    pthread_mutex_unlock(&lock);
    return found;
}

void letter_discard(letter *l)
{
    if (l->segment)
        munmap(l->segment, l->segment_bytes);
    pthread_mutex_lock(&lock);
    if (l->sender)
        part_from(l->sender);
    pthread_mutex_unlock(&lock);
    free(l);
}
