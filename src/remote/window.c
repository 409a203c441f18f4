#include "remote/window.h"

#include "base/clock.h"
#include "channel/arena.h"
#include "net/handshake.h"
#include "remote/regions.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A visit takes under a millisecond, unless the visitor has died or been stopped. */
#define LONGEST_VISIT (200 * TUTTI_MILLISECOND)

enum { NO_DEVICE = -1 };

/* Another process's arena. It is as large as the machine's memory, so all windows share a mapping.
 */
typedef struct tutti_neighbour {
    ino_t file;
    char *base;
    size_t bytes;
    int users;
    struct tutti_neighbour *next;
} neighbour;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static neighbour *neighbours;
static neighbour this_process;

/* ---- Neighbours ---- */

static void unlock_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, unlock_in_child);
}

static neighbour *add_neighbour(int fd, const struct stat *file)
{
    const size_t bytes = (size_t)file->st_size;
    neighbour *n = malloc(sizeof *n);
    char *base = n ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0)
                   : MAP_FAILED;

    if (base == MAP_FAILED) {
        free(n);
        return NULL;
    }
    madvise(base, bytes, MADV_DONTDUMP); /* a core dump would fill in every hole */
    *n = (neighbour){file->st_ino, base, bytes, .next = neighbours};
    return neighbours = n;
}

static neighbour *meet(int fd)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const tutti_arena *arena = tutti_arena_to_share();
    struct stat file, own;

    if (!arena || fstat(fd, &file) != 0 || fstat(arena->fd, &own) != 0)
        return NULL;
    if (file.st_ino == own.st_ino)
        return &this_process;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    neighbour *n = neighbours;
    while (n && n->file != file.st_ino)
        n = n->next;
    if (n || (n = add_neighbour(fd, &file)))
        n->users++;
    pthread_mutex_unlock(&lock);
    return n;
}

static void part_from(neighbour *n)
{
    pthread_mutex_lock(&lock);
    if (--n->users == 0) {
        neighbour **place = &neighbours;
        while (*place != n)
            place = &(*place)->next;
        *place = n->next;
        munmap(n->base, n->bytes);
        free(n);
    }
    pthread_mutex_unlock(&lock);
}

/* ---- Windows ---- */

void tutti_window_offer(tutti_window *window, const tutti_gate *own, tutti_window_card *card)
{
    const tutti_arena *arena = own ? tutti_arena_to_share() : NULL;

    window->door = arena && tutti_local_new_name(card->door) ? tutti_local_listen(card->door) : -1;
    window->has_door = window->door >= 0;
    if (!arena || !window->has_door) {
        *card = (tutti_window_card){0};
        return;
    }
    card->arena = (uintptr_t)arena->base;
    card->gate = (uintptr_t)own;
    card->gate_number = own->number;
}

/* The file waits in the door's queue, so the peer needs no thread to take it. */
void tutti_window_answer(tutti_window *window, const tutti_window_card *card)
{
    const tutti_arena *arena = window->has_door && *card->door ? tutti_arena_to_share() : NULL;
    const int socket = arena ? tutti_local_connect(card->door) : -1;

    window->card = *card;
    if (socket < 0)
        return;
    tutti_local_send(socket, "", 1, &(tutti_attachments){{arena->fd}, 1});
    close(socket);
}

static void close_door(tutti_window *window)
{
    if (window->has_door)
        tutti_local_stop_listening(window->door);
    window->has_door = false;
}

void tutti_window_open(tutti_window *window)
{
    const int socket = window->has_door ? tutti_local_accept(window->door) : -1;
    tutti_attachments files = {0};
    char byte;

    close_door(window);
    if (socket < 0)
        return;
    if (tutti_local_receive(socket, &byte, 1, &files) && files.count)
        window->neighbour = meet(files.fds[0]);
    tutti_attachments_close(&files);
    close(socket);

    window->gate = tutti_window_find(window, window->card.gate, sizeof(tutti_gate));
    if (!window->gate)
        tutti_window_close(window);
}

void tutti_window_close(tutti_window *window)
{
    close_door(window);
    if (window->neighbour && window->neighbour != &this_process)
        part_from(window->neighbour);
    *window = (tutti_window){0};
}

void *tutti_window_find(const tutti_window *window, uint64_t address, uint64_t bytes)
{
    const neighbour *n = window->neighbour;

    if (n == &this_process)
        return (void *)address;
    if (!n || !tutti_region_holds((tutti_region){window->card.arena, n->bytes}, address, bytes))
        return NULL;
    return n->base + (address - window->card.arena);
}

/* ---- Gates. Visitor and owner each store and then load, so one of them sees the other. ---- */

tutti_gate *tutti_gate_open(tutti_gate *used)
{
    const tutti_arena *arena = tutti_arena_to_share();
    void *memory = used;
    uint64_t number;
    int owner;

    if (!arena)
        return NULL;
    if (!tutti_arena_owner(used, &owner) && /* none, or the parent's before a fork */
        tutti_arena_allocate(sizeof *used, NO_DEVICE, &memory) != TUTTI_OK)
        return NULL;

    tutti_gate *gate = memory;
    tutti_random_bytes(&number, sizeof number);
    gate->number = number | 1;
    return gate;
}

uint64_t tutti_gate_close(tutti_gate *gate)
{
    return atomic_exchange(&gate->number, 0);
}

bool tutti_window_enter(const tutti_window *window, tutti_gate *own)
{
    atomic_store(&own->visiting, window->card.gate_number);
    if (atomic_load(&window->gate->number) == window->card.gate_number)
        return true;
    tutti_window_leave(own);
    return false;
}

void tutti_window_leave(tutti_gate *own)
{
    atomic_store_explicit(&own->visiting, 0, memory_order_release);
}

void tutti_window_see_out(const tutti_window *window, uint64_t number)
{
    const tutti_time deadline = tutti_deadline(LONGEST_VISIT);

    while (window->gate && atomic_load(&window->gate->visiting) == number &&
           (window->neighbour == &this_process || tutti_now() < deadline))
        sched_yield();
}
