/* The grapevine's posts: who follows whom, and the questions, bulletins and farewells between them.
 */
#include "net/grapevine_state.h"

#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 8192 };

/* One post's wish to hear of one peer. */
typedef struct interest {
    int peer;
    connection *connection; /* NULL once it has ended */
    bool is_answer_due, was_answered;
    struct interest *next;
} interest;

static tutti_post *posts;
static tutti_topic closed[REMEMBERED]; /* the latest, this process's and others' */
static size_t closed_count;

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
        connection *c = tutti_grapevine_connect(post, contact);
        if (!c || !(i = malloc(sizeof *i)))
            return;
        *i = (interest){peer, c, .next = post->interests};
        post->interests = i;
        c->interests++;
    }
    if (!i->is_answer_due)
        tutti_grapevine_tell(i->connection, (header){ASK, .topic = topic}, NULL, 0);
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

void tutti_posts_report_loss(const connection *c)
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
        tutti_grapevine_tell(c, (header){FAREWELL, .topic = *topic}, NULL, 0);
    } else if (find_followed(c, topic) || tutti_array_push(&c->followed, *topic)) {
        const void *bulletin = post ? post->kind->write(post, &bytes) : NULL;
        tutti_grapevine_tell(c, (header){BULLETIN, .topic = *topic}, bulletin, bytes);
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

    for (connection *c = tutti_grapevine_connections(); c; c = c->next)
        if (find_followed(c, &post->topic))
            tutti_grapevine_tell(c, (header){BULLETIN, .topic = post->topic}, bulletin, bytes);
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
    for (connection *c = tutti_grapevine_connections(); c; c = c->next) {
        tutti_topic *followed = find_followed(c, &post->topic);
        if (followed) {
            tutti_grapevine_tell(c, farewell, NULL, 0);
            *followed = c->followed.at[--c->followed.count];
        }
    }
    for (const interest *i = post->interests; i; i = i->next)
        if (i->connection)
            tutti_grapevine_tell(i->connection, farewell, NULL, 0);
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
    if (!posts)
        tutti_grapevine_hang_up_on_callers();
    tutti_posts_sweep();
}

/* ---- For the thread ---- */

void tutti_posts_ask_again(connection *c)
{
    for (const tutti_post *post = posts; post; post = post->next)
        for (const interest *i = post->interests; i; i = i->next)
            if (i->connection == c)
                tutti_grapevine_tell(c, (header){ASK, .topic = topic_of(post, i->peer)}, NULL, 0);
}

void tutti_posts_receive(connection *c, const header *h, const char *body, size_t bytes)
{
    if (h->kind == ASK)
        answer(c, &h->topic);
    else
        pass_on(c, h, body, bytes);
}

void tutti_posts_sweep(void)
{
    for (tutti_post *post = posts; post; post = post->next)
        free_ended_interests(post);
    tutti_grapevine_sweep();
}

void tutti_posts_say_farewell(void)
{
    for (tutti_post *post = posts; post; post = post->next)
        say_farewell(post);
}

void tutti_posts_forget(void)
{
    posts = NULL;
}
