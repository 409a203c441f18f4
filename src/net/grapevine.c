#include "net/grapevine.h"

#include "base/thread.h"
#include "net/conduit.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { REMEMBERED = 8192, MOST_DIALS = 4 };

/* A farewell may come by another connection than the one that ends, so a loss is told later. */
#define LOSS_DELAY (2 * TUTTI_MILLISECOND)

typedef struct header {
    enum { ASK, BULLETIN, FAREWELL } kind;
    uint32_t unused;
    tutti_topic topic;
} header;

/* Only the end that has dialled asks. If the other closes, it dials again to see who lives. */
typedef struct connection {
    tutti_conduit conduit; /* its socket is -1 until the next dial */
    bool is_outgoing;
    TUTTI_ARRAY(tutti_topic) followed; /* by the process that has dialled this one */

    tutti_contact contact;
    tutti_switchboard *board;
    tutti_time silence;
    int interests, dials;       /* the latter since anything was heard */
    tutti_time unreached_since; /* when one of these first found no way, or 0 */
    tutti_loss loss;
    tutti_time lost_at;
    struct connection *next;
} connection;

typedef struct interest {
    int peer;
    connection *connection; /* NULL once it has ended */
    bool is_answer_due, was_answered;
    struct interest *next;
} interest;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static char own_name[TUTTI_LOCAL_NAME_BYTES];
static int listener = -1, poller = -1;
static tutti_post *posts;
static connection *connections;
static tutti_topic closed[REMEMBERED]; /* the latest, this process's and others' */
static size_t closed_count;

void tutti_grapevine_lock(void)
{
    pthread_mutex_lock(&lock);
}

void tutti_grapevine_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static bool is_same(const tutti_topic *a, const tutti_topic *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static bool is_closed(const tutti_topic *topic)
{
    for (size_t i = 0; i < closed_count && i < REMEMBERED; i++)
        if (is_same(&closed[i], topic))
            return true;
    return false;
}

static void note_closed(const tutti_topic *topic)
{
    if (!is_closed(topic))
        closed[closed_count++ % REMEMBERED] = *topic;
}

static tutti_topic topic_of(const tutti_post *post, int peer)
{
    return (tutti_topic){{post->topic.id[0], post->topic.id[1]}, peer};
}

static void tell(connection *c, header h, const void *body, size_t bytes)
{
    if (c->conduit.socket >= 0)
        tutti_conduit_send(&c->conduit, &h, sizeof h, body, bytes);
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
    for (const tutti_post *post = posts; post; post = post->next)
        for (const interest *i = post->interests; i; i = i->next)
            if (i->connection == c)
                tell(c, (header){ASK, .topic = topic_of(post, i->peer)}, NULL, 0);
}

static connection *connect_to(const tutti_post *post, const tutti_contact *contact)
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

/* ---- Following others ---- */

static interest *find_interest(const tutti_post *post, const tutti_topic *topic)
{
    interest *i = post->interests;

    if (memcmp(post->topic.id, topic->id, sizeof topic->id) != 0)
        return NULL;
    while (i && !(i->connection && i->peer == topic->rank))
        i = i->next;
    return i;
}

static void end_interest(interest *i)
{
    if (i->connection)
        i->connection->interests--;
    i->connection = NULL;
}

void tutti_post_ask(tutti_post *post, int peer, const tutti_contact *contact)
{
    const tutti_topic topic = topic_of(post, peer);
    interest *i = find_interest(post, &topic);

    if (!i) {
        connection *c = connect_to(post, contact);
        if (!c || !(i = malloc(sizeof *i)))
            return;
        *i = (interest){peer, c, .next = post->interests};
        post->interests = i;
        c->interests++;
    }
    if (!i->is_answer_due)
        tell(i->connection, (header){ASK, .topic = topic}, NULL, 0);
    i->is_answer_due = true;
}

void tutti_post_prune(tutti_post *post, bool (*keeps)(const tutti_post *post, int peer))
{
    for (interest *i = post->interests; i; i = i->next)
        if (!keeps(post, i->peer))
            end_interest(i);
}

static void free_ended_interests(tutti_post *post)
{
    for (interest **place = &post->interests; *place;) {
        interest *i = *place;
        if (i->connection) {
            place = &i->next;
        } else {
            *place = i->next;
            free(i);
        }
    }
}

/* Frees what has ended, which a post's own functions may not do under their caller's feet. */
static void sweep(void)
{
    for (tutti_post *post = posts; post; post = post->next)
        free_ended_interests(post);
    for (connection *c = connections, *next; c; c = next) {
        next = c->next;
        if (c->is_outgoing ? !c->interests : c->conduit.socket < 0)
            drop(c);
    }
}

/* A farewell that comes by another connection may have overtaken the last bulletin. */
static void pass_on(const connection *c, const header *h, const char *body, size_t bytes)
{
    if (h->kind == FAREWELL)
        note_closed(&h->topic);
    for (tutti_post *post = posts; post; post = post->next) {
        interest *i = find_interest(post, &h->topic);
        if (!i || i->connection != c)
            continue;
        if (h->kind == FAREWELL) {
            end_interest(i);
            post->kind->lose(post, i->peer, TUTTI_LOSS_FAREWELL, i->was_answered);
        } else {
            i->is_answer_due = false;
            i->was_answered = true;
            post->kind->hear(post, i->peer, body, bytes);
        }
    }
}

static void report_loss(const connection *c)
{
    for (tutti_post *post = posts; post; post = post->next) {
        for (interest *i = post->interests; i; i = i->next) {
            if (i->connection != c)
                continue;
            const tutti_topic topic = topic_of(post, i->peer);
            end_interest(i);
            post->kind->lose(post, i->peer, is_closed(&topic) ? TUTTI_LOSS_FAREWELL : c->loss,
                             i->was_answered);
        }
    }
}

/* ---- Being followed ---- */

static tutti_topic *find_followed(const connection *c, const tutti_topic *topic)
{
    for (size_t i = 0; i < c->followed.count; i++)
        if (is_same(&c->followed.at[i], topic))
            return &c->followed.at[i];
    return NULL;
}

static void answer(connection *c, const tutti_topic *topic)
{
    tutti_post *post = posts;
    size_t bytes = 0;

    while (post && !is_same(&post->topic, topic))
        post = post->next;
    if (is_closed(topic)) {
        tell(c, (header){FAREWELL, .topic = *topic}, NULL, 0);
    } else if (find_followed(c, topic) || tutti_array_push(&c->followed, *topic)) {
        const void *bulletin = post ? post->kind->write(post, &bytes) : NULL;
        tell(c, (header){BULLETIN, .topic = *topic}, bulletin, bytes);
    }
}

tutti_post *tutti_post_next(const tutti_post *previous)
{
    return previous ? previous->next : posts;
}

void tutti_post_publish(tutti_post *post)
{
    size_t bytes;
    const void *bulletin = post->kind->write(post, &bytes);

    for (connection *c = connections; c; c = c->next)
        if (find_followed(c, &post->topic))
            tell(c, (header){BULLETIN, .topic = post->topic}, bulletin, bytes);
}

void tutti_post_open(tutti_post *post)
{
    post->next = posts;
    posts = post;
    tutti_post_publish(post);
}

/* Also to those that it follows, whose own question may not have got here yet. */
static void say_farewell(tutti_post *post)
{
    const header farewell = {FAREWELL, .topic = post->topic};

    tutti_post_publish(post);
    note_closed(&post->topic);
    for (connection *c = connections; c; c = c->next) {
        tutti_topic *followed = find_followed(c, &post->topic);
        if (followed) {
            tell(c, farewell, NULL, 0);
            *followed = c->followed.at[--c->followed.count];
        }
    }
    for (const interest *i = post->interests; i; i = i->next)
        if (i->connection)
            tell(i->connection, farewell, NULL, 0);
}

void tutti_post_close(tutti_post *post)
{
    tutti_post **place = &posts;

    say_farewell(post);
    for (interest *i = post->interests; i; i = i->next)
        end_interest(i);
    free_ended_interests(post);
    while (*place != post)
        place = &(*place)->next;
    *place = post->next;
    for (connection *c = connections; c && !posts; c = c->next)
        if (!c->is_outgoing)
            hang_up(c);
    sweep();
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
        if (h.kind == ASK)
            answer(c, &h.topic);
        else
            pass_on(c, &h, message + sizeof h, bytes - sizeof h);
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
            report_loss(c);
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
    for (tutti_post *post = posts; post; post = post->next)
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
        sweep();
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
    posts = NULL;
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
    for (tutti_post *post = posts; post; post = post->next)
        say_farewell(post);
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
