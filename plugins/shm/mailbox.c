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

enum { ANY_PEER = -1, REMEMBERED = 1024 };

/* With no half, it says that the sender has left. */
typedef struct envelope {
    uint64_t id[2];
    int32_t from, to;
    uint64_t common_bytes, half_offset, half_bytes;
    tutti_address sender;
} envelope;

const tutti_services *services;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static bool is_open;
static tutti_address own_address;
static int listener, poller;
static neighbour *neighbours;
static letter *letters;
static tutti_lane_spec left_lanes[REMEMBERED]; /* the latest */
static size_t left_count;

static size_t size_of(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? (size_t)file.st_size : 0;
}

/* NULL, with errno, if it fails. */
static void *map_part(int fd, size_t offset, size_t bytes, int protection)
{
    errno = EINVAL;
    if (offset > size_of(fd) || bytes > size_of(fd) - offset)
        return NULL;
    void *memory = mmap(NULL, bytes, protection, MAP_SHARED | MAP_NORESERVE, fd, (off_t)offset);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_DONTDUMP); /* a core dump would fill in every hole */
    return memory;
}

static bool find_own_arena(int *fd)
{
    const char *base;
    size_t bytes;
    return services->share_arena(fd, &base, &bytes);
}

static neighbour *meet(const tutti_address *address, const tutti_attachments *files)
{
    for (neighbour *known = neighbours; known; known = known->next)
        if (memcmp(&known->address, address, sizeof *address) == 0)
            return known;

    int own_arena;
    neighbour *n = calloc(1, sizeof *n);
    if (!n || !(n->bell = map_part(files->fds[BELL_FILE], 0, 1, PROT_READ | PROT_WRITE))) {
        free(n);
        return NULL;
    }
    n->address = *address;
    n->is_this_process = memcmp(address, &own_address, sizeof *address) == 0;
    if (!n->is_this_process && files->count > ARENA_FILE && find_own_arena(&own_arena)) {
        n->arena_bytes = size_of(files->fds[ARENA_FILE]);
        n->arena = map_part(files->fds[ARENA_FILE], 0, n->arena_bytes, PROT_READ);
    }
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

/* False, with errno, if it fails. */
static bool map_parts(letter *l, const envelope *e, int segment)
{
    if (memcmp(&e->sender, &own_address, sizeof own_address) == 0)
        l->mapping = mapping_find(segment);
    if (l->mapping) {
        l->common = l->mapping->base;
        l->half = l->mapping->base + e->half_offset;
        return true;
    }
    l->common = map_part(segment, 0, l->common_bytes, PROT_READ);
    if (l->common)
        l->half = map_part(segment, e->half_offset, l->half_bytes, PROT_READ | PROT_WRITE);
    return l->half != NULL;
}

/* Returns an errno, or 0. */
static int unpack(letter *l, const envelope *e, const tutti_attachments *files)
{
    if (!e->half_bytes)
        return EPIPE;
    if (files->count <= BELL_FILE)
        return EMFILE;

    l->common_bytes = e->common_bytes;
    l->half_bytes = e->half_bytes;
    if (!map_parts(l, e, files->fds[SEGMENT_FILE]) || !(l->sender = meet(&e->sender, files)))
        return errno;
    l->sender->users++;
    return 0;
}

/* False, with errno, if it fails. */
static bool deliver(const tutti_address *address, const envelope *e, const tutti_attachments *files)
{
    const int connection = tutti_local_connect(address->bytes);
    if (connection < 0)
        return false;

    const bool is_sent = tutti_local_send(connection, e, sizeof *e, files);
    const int error = errno;
    close(connection);
    errno = error;
    return is_sent;
}

static bool is_for(const letter *l, const tutti_lane_spec *spec, int peer)
{
    return l->id[0] == spec->id[0] && l->id[1] == spec->id[1] && l->to == spec->rank &&
           (peer == ANY_PEER || l->from == peer);
}

static bool comes_too_late(const letter *l)
{
    for (size_t i = 0; i < left_count && i < REMEMBERED; i++)
        if (is_for(l, &left_lanes[i], ANY_PEER))
            return true;
    return false;
}

static void turn_down(letter *l)
{
    const envelope farewell = {{l->id[0], l->id[1]}, .from = l->to, .to = l->from};

    if (l->sender)
        deliver(&l->sender->address, &farewell, NULL);
    letter_discard(l);
}

static void keep(const envelope *e, const tutti_attachments *files)
{
    letter *l = malloc(sizeof *l);
    if (!l)
        return; /* the addressee times out */

    pthread_mutex_lock(&lock);
    *l = (letter){.id = {e->id[0], e->id[1]}, .from = e->from, .to = e->to, .next = letters};
    l->error = unpack(l, e, files);
    const bool is_late = comes_too_late(l);
    if (!is_late)
        letters = l;
    pthread_mutex_unlock(&lock);
    if (is_late)
        turn_down(l);
    else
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

    is_open = status == HCCL_SUCCESS;
    if (status != HCCL_SUCCESS && poller >= 0)
        close(poller);
    if (status != HCCL_SUCCESS && listener >= 0)
        close(listener);
    return status;
}

/* A forked child is another process, and must not make its parent look alive. What it inherited
 * stays listed, but matches nothing. */
static void close_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    if (is_open) {
        close(poller);
        close(listener);
    }
    is_open = false;
    for (neighbour *n = neighbours; n; n = n->next)
        n->address = (tutti_address){0};
    for (letter *l = letters; l; l = l->next)
        l->to = -1;
}

HcclResult mailbox_open(const tutti_services *library, tutti_address *own)
{
    pthread_mutex_lock(&lock);
    if (!services) {
        services = library;
        pthread_atfork(NULL, NULL, close_in_child);
    }
    const HcclResult status = is_open ? HCCL_SUCCESS : start_listening();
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
                        const geometry *g, int segment_fd)
{
    const envelope e = {.id = {spec->id[0], spec->id[1]},
                        .from = spec->rank,
                        .to = peer,
                        .common_bytes = g->common_bytes,
                        .half_offset = half_offset(g, peer),
                        .half_bytes = g->half_bytes,
                        .sender = own_address};
    tutti_attachments files = {.fds[SEGMENT_FILE] = segment_fd, .count = ARENA_FILE};

    const HcclResult status = services->share_bell(&files.fds[BELL_FILE]);
    if (status != HCCL_SUCCESS)
        return status;
    files.count += find_own_arena(&files.fds[ARENA_FILE]);
    return deliver(address, &e, &files) ? HCCL_SUCCESS : explain_failure(peer);
}

bool mailbox_exists(const tutti_address *address)
{
    const int connection = tutti_local_connect(address->bytes);

    if (connection >= 0)
        close(connection);
    return connection >= 0 || errno != ECONNREFUSED;
}

void mailbox_leave(const tutti_lane_spec *spec)
{
    pthread_mutex_lock(&lock);
    left_lanes[left_count++ % REMEMBERED] = *spec;
    pthread_mutex_unlock(&lock);
    for (letter *unread; (unread = mailbox_take(spec, ANY_PEER));)
        turn_down(unread);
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
    if (l->mapping)
        mapping_release(l->mapping);
    if (l->common && !l->mapping)
        munmap(l->common, l->common_bytes);
    if (l->half && !l->mapping)
        munmap(l->half, l->half_bytes);
    pthread_mutex_lock(&lock);
    if (l->sender)
        part_from(l->sender);
    pthread_mutex_unlock(&lock);
    free(l);
}
