/* Agreeing on the ranks that go on, while more may die.
 *
 * Each rank follows the lowest one that it does not know to be gone, and says so in its bulletin.
 * That leader decides once every other rank follows it or is gone. A rank takes a decision only
 * from its present leader, and a leader takes any that it finds. So if a leader dies with its
 * decision half told, either the next one finds it, or nobody who lives has it.
 */
#include "comm/watch_state.h"

#include "base/wait.h"
#include "stream/stream.h"

#include <stdlib.h>
#include <string.h>

/* Finding that a host is silent takes long, so the leaders to come are asked ahead of time. */
enum { LEADERS_ASKED = 16 };

static bool is_gone(const tutti_watch *w, int peer)
{
    return w->news[peer].loss ||
           (w->news[peer].has_opened && w->news[peer].leader == TUTTI_HAS_GIVEN_UP);
}

static bool follows_this_rank(const tutti_watch *w, int peer)
{
    return peer == w->rank || (w->news[peer].has_opened && w->news[peer].leader == w->rank);
}

/* From `first` on. The result is the size if there is none. */
static int next_present(const tutti_watch *w, int first)
{
    while (first < w->size && is_gone(w, first))
        first++;
    return first;
}

/* TUTTI_NOBODY if the leader has heard from all. */
static int find_straggler(const tutti_watch *w)
{
    for (int peer = 0; peer < w->size; peer++)
        if (!is_gone(w, peer) && !follows_this_rank(w, peer))
            return peer;
    return TUTTI_NOBODY;
}

static void publish_decision(tutti_watch *w)
{
    w->has_decided = true;
    tutti_post_publish(&w->post);
    tutti_wake();
}

static void decide(tutti_watch *w)
{
    for (int peer = 0; peer < w->size; peer++)
        w->survivors[peer / 8] |= (uint8_t)(!is_gone(w, peer) << peer % 8);
    publish_decision(w);
}

/* The answers to this are fresh, so a decision that was made earlier is not missed. */
static void turn_to(tutti_watch *w, int leader)
{
    const int count = leader == w->rank ? w->size : LEADERS_ASKED;

    for (int i = 0, peer = leader; i < count && peer < w->size; i++) {
        if (leader == w->rank || peer < w->rank)
            tutti_watch_ask(w, peer);
        peer = next_present(w, peer + 1);
    }
    w->turned_to = leader;
}

/* Only once the leader has answered is it sure to pass its decision on, however soon it exits. */
static void follow(tutti_watch *w, int leader)
{
    if (leader != w->turned_to)
        turn_to(w, leader);
    if (leader != w->leader && !w->news[leader].asked_at) {
        w->leader = leader;
        tutti_post_publish(&w->post);
    }
}

void tutti_survivors_advance(tutti_watch *w, int peer, const tutti_bulletin *bulletin)
{
    if (!tutti_watch_is_shrinking(w))
        return;

    const int leader = next_present(w, 0);
    follow(w, leader);
    if (bulletin && bulletin->has_decided && (peer == leader || leader == w->rank)) {
        memcpy(w->survivors, bulletin->survivors, ((size_t)w->size + 7) / 8);
        publish_decision(w);
    } else if (leader == w->rank && find_straggler(w) == TUTTI_NOBODY) {
        decide(w);
    }
}

static tutti_status begin(tutti_watch *w)
{
    if (w->survivors)
        return tutti_fail(HCCL_E_PARA,
                          "communicator \"%s\" can be shrunk only once; shrink the new one instead",
                          w->engine->name);
    w->survivors = calloc(((size_t)w->size + 7) / 8, 1);
    if (!w->survivors)
        return tutti_fail_memory("the list of survivors");

    w->is_aborted = false;
    tutti_report_quietly("communicator \"%s\" has been shrunk; use the new one, and destroy this",
                         w->engine->name);
    tutti_watch_withdraw(w, "begun to shrink");
    tutti_survivors_advance(w, TUTTI_NOBODY, NULL);
    return TUTTI_OK;
}

static tutti_status give_up(tutti_watch *w)
{
    const int awaited = w->leader == w->rank ? find_straggler(w) : w->turned_to;
    const bool is_led = w->leader != w->rank && w->news[awaited].has_opened &&
                        w->news[awaited].leader != TUTTI_NOT_SHRINKING;

    w->leader = TUTTI_HAS_GIVEN_UP;
    tutti_post_publish(&w->post);
    if (w->is_aborted)
        return tutti_fail(HCCL_E_SUSPENDING,
                          "communicator \"%s\" was aborted while it was being shrunk; destroy it",
                          w->engine->name);
    if (is_led)
        return tutti_fail(HCCL_E_TIMEOUT,
                          "communicator \"%s\" was not shrunk in %g s, as some rank has neither "
                          "shrunk nor destroyed it; the error of %s says which",
                          w->engine->name, tutti_seconds(w->patience.meeting),
                          tutti_watch_name(w, awaited).text);
    return tutti_fail(
        HCCL_E_TIMEOUT,
        "communicator \"%s\" was not shrunk in %g s, as %s held it up; every rank that "
        "lives must shrink or destroy it, or raise HCCL_CONNECT_TIMEOUT",
        w->engine->name, tutti_seconds(w->patience.meeting), tutti_watch_name(w, awaited).text);
}

static tutti_status list_survivors(const tutti_watch *w, uint32_t *ranks, int *count)
{
    bool is_among_them = false;

    *count = 0;
    for (int peer = 0; peer < w->size; peer++) {
        if (w->survivors[peer / 8] >> peer % 8 & 1) {
            ranks[(*count)++] = (uint32_t)peer;
            is_among_them |= peer == w->rank;
        }
    }
    if (is_among_them)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_REMOTE,
                      "the other ranks of communicator \"%s\" could not reach this one, and have "
                      "gone on without it; check the network",
                      w->engine->name);
}

static bool is_over(const void *watch)
{
    const tutti_watch *w = watch;
    return w->has_decided || w->is_aborted;
}

tutti_status tutti_watch_find_survivors(tutti_watch *w, uint32_t *ranks, int *count)
{
    tutti_grapevine_lock();
    tutti_status status = begin(w);
    tutti_grapevine_unlock();
    if (status != TUTTI_OK)
        return status;

    tutti_streams_wait(is_over, w, tutti_deadline(w->patience.meeting));
    tutti_grapevine_lock();
    status = w->has_decided ? list_survivors(w, ranks, count) : give_up(w);
    tutti_grapevine_unlock();
    return status;
}
