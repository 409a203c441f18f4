/* The grapevine's connections, and its thread. post.c has what is said on them. */
#include "net/grapevine_state.h"

#include "base/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { MOST_DIALS = 4 };

/* A farewell may come by another connection than the one that ends, so a loss is told later. */
#define LOSS_DELAY (2 * TUTTI_MILLISECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static char own_name[TUTTI_LOCAL_NAME_BYTES];
static int listener = -1, poller = -1;
static connection *connections;

void tutti_grapevine_lock(void)
{
    pthread_mutex_lock(&lock);
}

void tutti_grapevine_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* ---- Connections ---- */

static bool listen_to(int fd)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    return epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0;
}

static connection *add_connection(int socket)
{
    connection *c = malloc(sizeof *c);

    if (c) {
        *c = (connection){.conduit.socket = socket, .next = connections};
        connections = c;
    }
    return c;
}

static void hang_up(connection *c)
{
    epoll_ctl(poller, EPOLL_CTL_DEL, c->conduit.socket, NULL); /* a fork may have copied it */
    tutti_conduit_close(&c->conduit);
}

static void drop(connection *c)
{
    connection **place = &connections;

    while (*place != c)
        place = &(*place)->next;
    *place = c->next;
    hang_up(c);
    free(c->followed.at);
    free(c);
}

/* An open connection finds no way only when its time is up, but a dial does so at once. That, like
 * any other error, may pass, and the next tick dials again. */
static tutti_loss loss_of(const connection *c, int error)
{
    if (error == ECONNREFUSED || error == EACCES)
        return TUTTI_LOSS_ENDED;
    if (error == ETIMEDOUT || (tutti_is_out_of_reach(error) && !c->dials))
        return TUTTI_LOSS_SILENT;
    return TUTTI_LOSS_NONE;
}

static void note_error(connection *c, int error)
{
    hang_up(c);
    c->loss = loss_of(c, error);
    c->lost_at = tutti_now();
    if (tutti_is_out_of_reach(error) && !c->unreached_since)
        c->unreached_since = c->lost_at;
}

static bool is_silent(const connection *c, tutti_time now)
{
    if (c->unreached_since && !c->loss && !tutti_tcp_other_end(c->conduit.socket).port)
        return now - c->unreached_since > c->silence;
    return tutti_conduit_is_silent(&c->conduit);
}

static int open_conduit(connection *c)
{
    if (!c->board)
        return tutti_conduit_dial_local(&c->conduit, c->contact.name);

    const tutti_handshake handshake = tutti_switchboard_grapevine_handshake(c->board);
    return tutti_conduit_dial(&c->conduit, &c->contact.ip, &handshake, c->silence);
}

static void dial(connection *c)
{
    const int error = open_conduit(c);

    c->dials++;
    if (error || !listen_to(c->conduit.socket)) {
        note_error(c, error);
        return;
    }
    tutti_posts_ask_again(c);
}

connection *tutti_grapevine_connect(const tutti_post *post, const tutti_contact *contact)
{
    tutti_switchboard *board = tutti_ip_is_set(&contact->ip) ? post->board : NULL;
    connection *c = connections;

    while (c && !(c->is_outgoing && c->board == board &&
                  memcmp(c->contact.name, contact->name, sizeof contact->name) == 0))
        c = c->next;
    if (c || !(c = add_connection(-1)))
        return c;
    c->is_outgoing = true;
    c->contact = *contact;
    c->board = board;
    c->silence = post->silence / 5 * 4; /* the rest is left for telling all ranks */
    dial(c);
    return c;
}

void tutti_grapevine_tell(connection *c, header h, const void *body, size_t bytes)
{
    if (c->conduit.socket >= 0)
        tutti_conduit_send(&c->conduit, &h, sizeof h, body, bytes);
}

connection *tutti_grapevine_connections(void)
{
    return connections;
}

void tutti_grapevine_sweep(void)
{
    for (connection *c = connections, *next; c; c = next) {
        next = c->next;
        if (c->is_outgoing ? !c->interests : c->conduit.socket < 0)
            drop(c);
    }
}

void tutti_grapevine_hang_up_on_callers(void)
{
    for (connection *c = connections; c; c = c->next)
        if (!c->is_outgoing)
            hang_up(c);
}

/* ---- The thread ---- */

static void read_messages(connection *c)
{
    const char *message;
    size_t bytes;
    header h;
    int error;

    while (!(error = tutti_conduit_receive(&c->conduit, &message, &bytes)) && bytes >= sizeof h) {
        memcpy(&h, message, sizeof h);
        c->dials = 0;
        c->unreached_since = 0;
        tutti_posts_receive(c, &h, message + sizeof h, bytes - sizeof h);
    }
    if (error == EAGAIN)
        return;
    note_error(c, error);
    if (c->is_outgoing && !c->loss && c->dials < MOST_DIALS)
        dial(c);
}

/* A socket that is not known yet comes from the listener, or from a switchboard. */
static void attend_to(int fd)
{
    connection *c = connections;

    while (c && c->conduit.socket != fd)
        c = c->next;
    if (c || (c = add_connection(fd)))
        read_messages(c);
    else
        close(fd);
}

static void adopt(int socket)
{
    if (socket >= 0 && !listen_to(socket))
        close(socket);
}

/* False if descriptors have run out, and a caller keeps knocking. */
static bool attend_to_all(void)
{
    for (struct epoll_event event; epoll_wait(poller, &event, 1, 0) == 1;) {
        if (event.data.fd != listener) {
            attend_to(event.data.fd);
            continue;
        }
        const int socket = tutti_local_accept(listener);
        if (socket < 0 && errno != EACCES)
            return errno == EAGAIN;
        adopt(socket);
    }
    return true;
}

/* Returns whether any is still to be reported. */
static bool report_losses(tutti_time known_until)
{
    bool has_more = false;

    for (const connection *c = connections; c; c = c->next)
        if (c->loss && c->lost_at + LOSS_DELAY <= known_until)
            tutti_posts_report_loss(c);
    for (const connection *c = connections; c; c = c->next)
        has_more |= c->loss && c->interests;
    return has_more;
}

static void tick(tutti_time now)
{
    for (connection *c = connections; c; c = c->next) {
        if (is_silent(c, now))
            note_error(c, ETIMEDOUT);
        else if (c->conduit.socket >= 0)
            tutti_conduit_flush(&c->conduit);
        else if (c->interests && !c->loss)
            dial(c);
    }
    for (tutti_post *post = NULL; (post = tutti_post_next(post));)
        post->kind->tick(post, now);
}

static void *serve(void *unused)
{
    for (tutti_time next_tick = 0;;) {
        tutti_grapevine_lock();
        const tutti_time now = tutti_now();
        const bool can_go_on = attend_to_all();
        if (now >= next_tick) {
            tick(now);
            next_tick = now + TUTTI_GRAPEVINE_TICK;
        }
        const tutti_time nap = report_losses(now) ? LOSS_DELAY : next_tick - now;
        tutti_posts_sweep();
        tutti_grapevine_unlock();

        struct epoll_event event;
        if (!can_go_on)
            usleep(10000);
        if (epoll_wait(poller, &event, 1, (int)(nap / TUTTI_MILLISECOND) + 1) < 0 && errno != EINTR)
            return unused; /* the program has closed our descriptor */
    }
}

/* A forked child is another process, and must not make its parent look alive. */
static void close_in_child(void)
{
    close(poller);
    close(listener);
    listener = poller = -1;
    tutti_posts_forget();
    while (connections)
        drop(connections);
    tutti_grapevine_unlock();
}

/* A program that ends well need not destroy its communicators. The wait for the lock is bounded,
 * as a signal handler may exit while its own thread holds it. */
static void say_all_farewells(int status, void *unused)
{
    const struct timespec limit = tutti_timespec(tutti_clock_read(CLOCK_REALTIME) + TUTTI_SECOND);

    (void)unused;
    if (status != 0 || pthread_mutex_timedlock(&lock, &limit) != 0)
        return;
    tutti_posts_say_farewell();
    tutti_grapevine_unlock();
}

static void watch_process(void)
{
    pthread_atfork(tutti_grapevine_lock, tutti_grapevine_unlock, close_in_child);
    on_exit(say_all_farewells, NULL);
    tutti_switchboard_hand_grapevine_to(adopt);
}

static tutti_status start_listening(void)
{
    listener = tutti_local_new_name(own_name) ? tutti_local_listen(own_name) : -1;
    poller = listener >= 0 ? epoll_create1(EPOLL_CLOEXEC) : -1;

    const tutti_status status = poller >= 0 && listen_to(listener)
                                    ? tutti_thread_start("tutti-grapevine", serve, NULL)
                                    : tutti_fail_system("listen for the other ranks of this host");
    if (status != TUTTI_OK) {
        close(poller);
        close(listener);
        listener = poller = -1;
    }
    return status;
}

tutti_status tutti_grapevine_start(char name[TUTTI_LOCAL_NAME_BYTES])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_process);
    tutti_grapevine_lock();
    const tutti_status status = listener >= 0 ? TUTTI_OK : start_listening();
    memcpy(name, own_name, sizeof own_name);
    tutti_grapevine_unlock();
    return status;
}
