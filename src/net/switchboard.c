#include "net/switchboard.h"

#include "base/array.h"
#include "base/thread.h"
#include "base/wait.h"
#include "net/descriptors.h"
#include "net/interface.h"
#include "net/whitelist.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static_assert(sizeof(tutti_line) <= TUTTI_PURPOSE_BYTES, "a handshake carries a line");

/* In place of a line's index: calls that are never handed out. */
enum { PROBE = -1, GRAPEVINE = -2 };

/* The lower rank dials. The higher one probes now and then, to see that its peer still lives. */
#define PROBE_PERIOD (500 * TUTTI_MILLISECOND)

/* In place of a descriptor, in an event: a socket of tutti_switchboard_watch is ready. */
enum { WATCHED = -1 };

/* A caller that a crowd has pushed out has not failed, and dials for as long as it takes. */
enum { MOST_FAILURES = 3 };

enum { MOST_LISTENERS = 8 };

struct tutti_switchboard {
    int users;
    int listeners[MOST_LISTENERS], listener_count;
    tutti_secret secret;
    tutti_whitelist whitelist;
    tutti_time patience, longest_outage;
    struct tutti_switchboard *next;
};

typedef enum call_state { SHAKING, READY, FAILED } call_state;

typedef struct call {
    tutti_switchboard *board;
    tutti_line line; /* of an incoming call, known only once it is ready */
    call_state state;
    int error, failures;                     /* a dial counts as one until the listener speaks */
    tutti_time dialled_at, first_dialled_at; /* of those that count as failures */
    tutti_handshake handshake;               /* its socket is -1 after a failure */
    struct call *next;
} call;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static int poller = -1;
static tutti_switchboard *boards;
static call *calls; /* the newest first */
static void (*adopt_grapevine)(int socket);
static TUTTI_ARRAY(int) handed_out;

static bool listen_to(int fd)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    return epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0;
}

static void stop_listening_to(int fd)
{
    epoll_ctl(poller, EPOLL_CTL_DEL, fd, NULL);
}

static void close_socket(call *c)
{
    if (c->handshake.socket >= 0) {
        stop_listening_to(c->handshake.socket);
        close(c->handshake.socket);
    }
    c->handshake.socket = -1;
}

static void drop(call *c)
{
    call **place = &calls;

    while (*place != c)
        place = &(*place)->next;
    *place = c->next;
    close_socket(c);
    free(c);
}

static call *add_call(tutti_switchboard *board)
{
    call *c = malloc(sizeof *c);

    if (c) {
        *c = (call){.board = board, .handshake.socket = -1, .next = calls};
        calls = c;
    }
    return c;
}

/* A caller that is yet to give its proof. */
static bool is_stranger(const call *c)
{
    return !c->handshake.dials && c->state == SHAKING;
}

/* ---- The thread ---- */

static void admit(call *c)
{
    tutti_line callers;

    memcpy(&callers, c->handshake.purpose, sizeof callers);
    c->line =
        (tutti_line){{callers.id[0], callers.id[1]}, callers.peer, callers.rank, callers.index};
    if (callers.index == GRAPEVINE && adopt_grapevine) {
        adopt_grapevine(c->handshake.socket);
        c->handshake.socket = -1;
    }
    if (callers.index == PROBE || callers.index == GRAPEVINE)
        drop(c);
}

static void shake(call *c)
{
    const tutti_status status = tutti_handshake_advance(&c->handshake);

    if (status == HCCL_E_AGAIN)
        return;
    c->error = status == HCCL_E_TCP_CONNECT ? errno : EACCES;
    c->state = status == TUTTI_OK ? READY : FAILED;
    if (status != HCCL_E_PARA && tutti_handshake_has_begun(&c->handshake))
        c->failures = 0;
    stop_listening_to(c->handshake.socket);
    if (c->state == FAILED || c->line.index == PROBE)
        close_socket(c);
    if (!c->handshake.dials && c->state == FAILED)
        drop(c);
    else if (!c->handshake.dials)
        admit(c);
    tutti_wake();
}

/* Drops the earliest stranger, if there are more than `most`. */
static bool thin_out(int most)
{
    call *earliest = NULL;
    int strangers = 0;

    for (call *c = calls; c; c = c->next) {
        strangers += is_stranger(c);
        earliest = is_stranger(c) ? c : earliest;
    }
    if (earliest && strangers > most)
        drop(earliest);
    return strangers > most;
}

/* False if descriptors have run out. */
static bool accept_call(tutti_switchboard *board, int listener)
{
    const int socket = tutti_whitelist_accept(&board->whitelist, listener);
    if (socket < 0)
        return !tutti_descriptors_have_run_out() || thin_out(0);

    thin_out(tutti_descriptors_for_strangers() - 1);
    call *c = listen_to(socket) ? add_call(board) : NULL;
    if (!c) {
        close(socket);
        return true;
    }
    c->handshake = (tutti_handshake){.socket = socket, .secret = board->secret};
    shake(c);
    return true;
}

static bool attend_to(int fd)
{
    for (tutti_switchboard *board = boards; board; board = board->next)
        for (int i = 0; i < board->listener_count; i++)
            if (board->listeners[i] == fd)
                return accept_call(board, fd);
    for (call *c = calls; c; c = c->next) {
        if (c->state == SHAKING && c->handshake.socket == fd) {
            shake(c);
            break;
        }
    }
    return true;
}

static void *serve(void *unused)
{
    tutti_thread_be_prompt();
    for (struct epoll_event event;;) {
        const int ready = epoll_wait(poller, &event, 1, -1);

        if (ready < 0 && errno != EINTR)
            return unused; /* the program has closed our descriptor */
        if (ready == 1 && event.data.fd == WATCHED) {
            tutti_wake();
        } else if (ready == 1) {
            pthread_mutex_lock(&lock);
            const bool can_go_on = attend_to(event.data.fd);
            pthread_mutex_unlock(&lock);
            if (!can_go_on)
                usleep(10000);
        }
    }
}

static void close_listeners(tutti_switchboard *board)
{
    while (board->listener_count) {
        const int listener = board->listeners[--board->listener_count];
        stop_listening_to(listener);
        close(listener);
    }
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

/* A forked child must not answer for its parent, nor keep its ports and connections open. */
static void close_in_child(void)
{
    if (poller >= 0)
        close(poller);
    poller = -1;
    for (tutti_switchboard *board = boards; board; board = board->next)
        close_listeners(board);
    while (calls)
        drop(calls);
    while (handed_out.count)
        close(handed_out.at[--handed_out.count]);
    unlock_after_fork();
}

static tutti_status start_thread(void)
{
    static bool watches_forks;

    if (!watches_forks)
        pthread_atfork(lock_for_fork, unlock_after_fork, close_in_child);
    watches_forks = true;
    if (poller >= 0)
        return TUTTI_OK;
    poller = epoll_create1(EPOLL_CLOEXEC);
    if (poller < 0)
        return tutti_fail_system("wait for connections");

    const tutti_status status = tutti_thread_start("tutti-net", serve, NULL);
    if (status != TUTTI_OK) {
        close(poller);
        poller = -1;
    }
    return status;
}

/* ---- Boards ---- */

static void discard(tutti_switchboard *board)
{
    close_listeners(board);
    tutti_whitelist_free(&board->whitelist);
    free(board);
}

tutti_status tutti_switchboard_open(const tutti_settings *settings, const tutti_secret *secret,
                                    tutti_switchboard **result, tutti_ip *own, bool *is_everywhere)
{
    tutti_switchboard *board = malloc(sizeof *board);
    if (!board)
        return tutti_fail_memory("a listener");

    *board = (tutti_switchboard){1, .secret = *secret, .patience = settings->connect_timeout};
    /* Shorter than a silence, whose report could not name the address that is at fault. */
    board->longest_outage = TUTTI_MIN(settings->silence_timeout / 2, board->patience);
    /* A rank that looks for the job's meeting may call here too, and must not get in. */
    tutti_secret_mix(&board->secret, "switchboard", strlen("switchboard"));
    tutti_status status = tutti_whitelist_read(settings, &board->whitelist);
    if (status == TUTTI_OK)
        status = tutti_tcp_listen(settings, &board->listeners[0], own, is_everywhere);
    board->listener_count = status == TUTTI_OK;

    pthread_mutex_lock(&lock);
    if (status == TUTTI_OK)
        status = start_thread();
    if (status == TUTTI_OK && !listen_to(board->listeners[0]))
        status = tutti_fail_system("wait for connections");
    if (status == TUTTI_OK) {
        board->next = boards;
        *result = boards = board;
    } else {
        discard(board);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

void tutti_switchboard_widen(tutti_switchboard *board, const tutti_settings *settings,
                             const tutti_ip *own, tutti_ip *others, int room)
{
    tutti_ip candidates[MOST_LISTENERS - 1] = {0};
    tutti_settings of_family = *settings;

    of_family.socket_family = tutti_ip_is_ipv4(own) ? TUTTI_SOCKET_IPV4 : TUTTI_SOCKET_IPV6;
    tutti_interface_list_others(&of_family, own, candidates, MOST_LISTENERS - 1);
    pthread_mutex_lock(&lock);
    for (int i = 0; room && i < MOST_LISTENERS - 1 && tutti_ip_is_set(&candidates[i]); i++) {
        candidates[i].port = own->port;
        const int listener = tutti_tcp_listen_at(&candidates[i]);
        if (listener >= 0)
            board->listeners[board->listener_count++] = listener;
        if (listener >= 0 && listen_to(listener)) {
            *others++ = candidates[i];
            room--;
        } else {
            tutti_log(TUTTI_LOG_WARN, "no detour by %s, as this rank cannot listen there: %m",
                      tutti_ip_in_words(&candidates[i]).text);
        }
    }
    pthread_mutex_unlock(&lock);
}

void tutti_switchboard_hold(tutti_switchboard *board)
{
    pthread_mutex_lock(&lock);
    if (board)
        board->users++;
    pthread_mutex_unlock(&lock);
}

static void close_board(tutti_switchboard *board)
{
    tutti_switchboard **place = &boards;

    for (call *c = calls, *next; c; c = next) {
        next = c->next;
        if (c->board == board)
            drop(c);
    }
    while (*place != board)
        place = &(*place)->next;
    *place = board->next;
    discard(board);
}

void tutti_switchboard_release(tutti_switchboard *board)
{
    pthread_mutex_lock(&lock);
    if (board && --board->users == 0)
        close_board(board);
    pthread_mutex_unlock(&lock);
}

/* ---- Connecting ---- */

static bool is_on(const call *c, const tutti_switchboard *board, const uint64_t id[2], int rank)
{
    return c->board == board && !is_stranger(c) && c->line.id[0] == id[0] &&
           c->line.id[1] == id[1] && c->line.rank == rank;
}

static bool is_for(const call *c, const tutti_switchboard *board, const tutti_line *line)
{
    return is_on(c, board, line->id, line->rank) && c->line.peer == line->peer &&
           c->line.index == line->index;
}

static call *find(const tutti_switchboard *board, const tutti_line *line)
{
    call *c = calls;

    while (c && !is_for(c, board, line))
        c = c->next;
    return c;
}

static void dial(call *c, const tutti_ip *peer)
{
    c->handshake =
        (tutti_handshake){tutti_tcp_dial(peer), .dials = true, .secret = c->board->secret};
    c->dialled_at = tutti_now_roughly();
    if (c->failures++ == 0)
        c->first_dialled_at = c->dialled_at;
    c->state = c->handshake.socket >= 0 && listen_to(c->handshake.socket) ? SHAKING : FAILED;
    c->error = errno;
    if (c->state == FAILED && tutti_descriptors_have_run_out() && thin_out(0))
        c->failures = 0;
    memcpy(c->handshake.purpose, &c->line, sizeof c->line);
    if (c->state == FAILED)
        close_socket(c);
}

static tutti_status explain_failure(const tutti_line *line, int error, const tutti_ip *peer)
{
    if (error == ECONNREFUSED)
        return tutti_fail_quietly(
            HCCL_E_REMOTE,
            "rank %d no longer listens at %s: it has destroyed the communicator, "
            "failed or ended, or a firewall is in the way",
            line->peer, tutti_ip_in_words(peer).text);
    return tutti_fail_quietly(HCCL_E_TCP_CONNECT, "rank %d cannot connect to rank %d at %s: %s; %s",
                              line->rank, line->peer, tutti_ip_in_words(peer).text, strerror(error),
                              error == EMFILE
                                  ? "close some files, or raise the limit with ulimit -n"
                                  : "check the route, the firewall and the whitelist, or "
                                    "choose the interface with HCCL_SOCKET_IFNAME");
}

/* A peer whose host has answered may be stopped, and be late without harm. */
static bool is_unanswered(const call *c)
{
    return c->state == SHAKING && tutti_now_roughly() - c->dialled_at > c->board->patience &&
           !tutti_tcp_other_end(c->handshake.socket).port;
}

static bool may_be_outage(const call *c)
{
    return c->state == FAILED && tutti_is_out_of_reach(c->error) &&
           tutti_now_roughly() - c->first_dialled_at < c->board->longest_outage;
}

static bool is_worth_dialling(const call *c)
{
    if (c->state == READY || may_be_outage(c)) /* what is ready is a probe */
        return tutti_now_roughly() - c->dialled_at > PROBE_PERIOD;
    return c->state == FAILED && c->error != ECONNREFUSED && c->failures < MOST_FAILURES;
}

/* A probe counts as one that has just succeeded, so that a punctual peer is spared it. */
static call *add_outgoing_call(tutti_switchboard *board, const tutti_line *line)
{
    call *c = add_call(board);

    if (c) {
        c->line = *line;
        c->handshake.dials = true;
        c->state = line->index == PROBE ? READY : FAILED;
        c->dialled_at = tutti_now_roughly();
    }
    return c;
}

/* Starts or repeats an outgoing call. HCCL_E_AGAIN unless it has failed for good. */
static tutti_status keep_dialling(tutti_switchboard *board, const tutti_line *line,
                                  const tutti_ip *peer)
{
    call *c = find(board, line);

    if (!c && !(c = add_outgoing_call(board, line)))
        return tutti_fail_memory("a connection");
    while (is_worth_dialling(c))
        dial(c, peer);
    if (is_unanswered(c))
        return explain_failure(&c->line, ETIMEDOUT, peer);
    if (c->state == FAILED && !may_be_outage(c))
        return explain_failure(&c->line, c->error, peer);
    return HCCL_E_AGAIN;
}

static tutti_status hand_out(call *c, int *socket)
{
    if (!tutti_array_push(&handed_out, c->handshake.socket))
        return tutti_fail_memory("a connection");
    *socket = c->handshake.socket;
    c->handshake.socket = -1;
    drop(c);
    return TUTTI_OK;
}

tutti_status tutti_switchboard_answer(tutti_switchboard *board, const tutti_line *line, int *socket)
{
    call *oldest = NULL;

    pthread_mutex_lock(&lock);
    for (call *c = calls; c; c = c->next)
        if (c->state == READY && is_for(c, board, line))
            oldest = c;
    const tutti_status status = oldest ? hand_out(oldest, socket) : HCCL_E_AGAIN;
    pthread_mutex_unlock(&lock);
    return status;
}

tutti_status tutti_switchboard_connect(tutti_switchboard *board, const tutti_line *line,
                                       const tutti_ip *peer, int *socket)
{
    const tutti_line probe = {{line->id[0], line->id[1]}, line->rank, line->peer, PROBE};
    tutti_status status = TUTTI_OK;

    pthread_mutex_lock(&lock);
    call *c = find(board, line);
    if (c && c->state == READY) {
        status = hand_out(c, socket);
        if ((c = find(board, &probe)))
            drop(c);
    } else {
        status = keep_dialling(board, line->rank < line->peer ? line : &probe, peer);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

void tutti_switchboard_close(int socket)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < handed_out.count; i++)
        if (handed_out.at[i] == socket)
            handed_out.at[i] = handed_out.at[--handed_out.count];
    close(socket);
    pthread_mutex_unlock(&lock);
}

void tutti_switchboard_hang_up(tutti_switchboard *board, const uint64_t id[2], int rank)
{
    pthread_mutex_lock(&lock);
    for (call *c = calls, *next; c; c = next) {
        next = c->next;
        if (is_on(c, board, id, rank))
            drop(c);
    }
    pthread_mutex_unlock(&lock);
}

tutti_handshake tutti_switchboard_grapevine_handshake(const tutti_switchboard *board)
{
    const tutti_line line = {.index = GRAPEVINE};
    tutti_handshake handshake = {.dials = true, .secret = board->secret};

    memcpy(handshake.purpose, &line, sizeof line);
    return handshake;
}

void tutti_switchboard_hand_grapevine_to(void (*adopt)(int socket))
{
    pthread_mutex_lock(&lock);
    adopt_grapevine = adopt;
    pthread_mutex_unlock(&lock);
}

void tutti_switchboard_watch(int socket, bool reading, bool writing)
{
    struct epoll_event event = {
        .events = EPOLLONESHOT | (reading ? EPOLLIN : 0U) | (writing ? EPOLLOUT : 0U),
        .data.fd = WATCHED,
    };

    if (epoll_ctl(poller, EPOLL_CTL_MOD, socket, &event) != 0)
        epoll_ctl(poller, EPOLL_CTL_ADD, socket, &event);
}
