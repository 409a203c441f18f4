#include "comm/watch_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONG_WAIT (100 * TUTTI_MILLISECOND)
#define SLOWEST_ASKING TUTTI_SECOND /* a peer that comes late does its own */
#define ROLL_CALL_TIME (2 * TUTTI_SECOND)

tutti_rank_words tutti_watch_name(const tutti_watch *w, int rank)
{
    const tutti_person *p = &w->people[rank];
    tutti_rank_words words;

    snprintf(words.text, sizeof words.text, "rank %d (host %.*s, pid %d)", rank,
             (int)sizeof p->host, p->host, p->pid);
    return words;
}

void tutti_watch_log(const tutti_watch *w, tutti_log_level level)
{
    const tutti_speaker *before = tutti_log_speak_as(&w->engine->speaker);

    tutti_log(level, "%s", tutti_error_message());
    tutti_log_speak_as(before);
}

void tutti_watch_ask(tutti_watch *w, int peer)
{
    if (peer == w->rank || w->news[peer].loss)
        return;
    if (!w->news[peer].asked_at)
        w->news[peer].asked_at = tutti_now();
    tutti_post_ask(&w->post, peer, &w->people[peer].contact);
}

/* A rank that was not followed to its end may have left in good order, unless it is a
 * neighbour on this host: that one would have said so. */
static void lose(tutti_post *post, int peer, tutti_loss loss, bool was_followed)
{
    tutti_watch *w = (tutti_watch *)post;
    tutti_news *news = &w->news[peer];
    const bool is_near =
        tutti_ring_is_neighbour(w, peer) && !tutti_ip_is_set(&w->people[peer].contact.ip);

    news->loss = loss;
    news->lost_at = tutti_now();
    if (loss != TUTTI_LOSS_FAREWELL && (was_followed || is_near)) {
        tutti_verdict_report_loss(w, peer);
        tutti_verdict_accept(w, HCCL_E_REMOTE);
    }
    tutti_survivors_advance(w, TUTTI_NOBODY, NULL);
}

/* ---- Ticks ---- */

static bool is_due(tutti_time waited, tutti_time limit)
{
    return waited >= limit - ROLL_CALL_TIME;
}

/* What a lost peer sent may still be under way, but for no longer than a host may be silent. */
static bool waits_in_vain(const tutti_watch *w, const tutti_wait_note *wait, tutti_time now)
{
    const tutti_news *news = &w->news[wait->peer];

    return news->loss == TUTTI_LOSS_SILENT ||
           (news->loss && now - TUTTI_MAX(news->lost_at, wait->since) > w->patience.silence);
}

/* Returns whom the lane has long waited for, if anybody. */
static int attend_to_wait(tutti_watch *w, int lane, tutti_time now)
{
    const tutti_wait_note wait = tutti_record_read_wait(&w->engine->record->lanes[lane]);
    const tutti_time waited = now - wait.since;
    const bool has_warned = w->warned_of >= wait.since;

    if (!wait.since || waited < LONG_WAIT || tutti_watch_has_stopped(w))
        return TUTTI_NOBODY;
    if (!has_warned && waited >= w->patience.warning) {
        tutti_roll_report(w, &wait, w->patience.warning);
        tutti_report_quietly("%s; `tutti status` tells more", tutti_error_message());
        tutti_watch_log(w, TUTTI_LOG_WARN);
        w->warned_of = now;
    }
    if (waits_in_vain(w, &wait, now)) {
        tutti_verdict_report_loss(w, wait.peer);
        tutti_verdict_fail(w, HCCL_E_REMOTE);
    }
    if (is_due(waited, w->engine->spec.timeout) ||
        (!has_warned && is_due(waited, w->patience.warning)))
        tutti_roll_call(w);
    if (now - w->asked_at[lane] >= TUTTI_MIN(waited / 2, SLOWEST_ASKING)) {
        tutti_watch_ask(w, wait.peer);
        tutti_ring_ask(w);
        w->asked_at[lane] = now;
    }
    return wait.peer;
}

static bool is_of_interest(const tutti_post *post, int peer)
{
    const tutti_watch *w = (const tutti_watch *)post;

    return tutti_ring_follows(w, peer) || peer == w->suspect || tutti_watch_is_shrinking(w) ||
           peer == w->awaited[TUTTI_COLLECTIVES] || peer == w->awaited[TUTTI_TRANSFERS] ||
           (w->roll_from <= peer && peer < w->roll_to);
}

static void tick(tutti_post *post, tutti_time now)
{
    tutti_watch *w = (tutti_watch *)post;
    const uint64_t issued = w->engine->record->lanes[TUTTI_COLLECTIVES].issued;

    tutti_verdict_enforce(w, now);
    if (issued != w->compared)
        tutti_ring_ask(w);
    w->compared = issued;

    tutti_ring_mend(w, now);
    w->roll_from = w->roll_to;
    for (int i = 0; i < TUTTI_LANES; i++)
        w->awaited[i] = attend_to_wait(w, i, now);
    tutti_post_prune(post, is_of_interest);
}

/* ---- Opening and closing ---- */

static const tutti_post_kind post_kind = {tutti_bulletin_write, tutti_bulletin_hear, lose, tick};

static void discard(tutti_watch *w)
{
    free(w->survivors);
    free(w->news);
    free(w->people);
    free(w);
}

tutti_status tutti_watch_open(tutti_engine *engine, const tutti_person *people,
                              const tutti_patience *patience, tutti_watch **result)
{
    const tutti_lane_spec *lane = &engine->spec.lane;
    tutti_watch *w = malloc(sizeof *w);
    if (!w)
        return tutti_fail_memory("a communicator");

    *w = (tutti_watch){
        .post = {&post_kind,
                 {{lane->id[0], lane->id[1]}, lane->rank},
                 .board = lane->network,
                 .silence = patience->silence},
        .users = 1,
        .rank = lane->rank,
        .size = lane->size,
        .engine = engine,
        .patience = *patience,
        .people = calloc((size_t)lane->size, sizeof *people),
        .news = calloc((size_t)lane->size, sizeof *w->news),
        .reach = {1, 1},
        .suspect = TUTTI_NOBODY,
        .turned_to = TUTTI_NOBODY,
        .leader = TUTTI_NOT_SHRINKING,
    };
    if (!w->people || !w->news) {
        discard(w);
        return tutti_fail_memory("a communicator");
    }
    memcpy(w->people, people, (size_t)w->size * sizeof *people);
    tutti_engine_hold(engine);

    tutti_grapevine_lock();
    tutti_post_open(&w->post);
    tutti_ring_ask(w);
    tutti_grapevine_unlock();
    *result = w;
    return TUTTI_OK;
}

void tutti_watch_hold(tutti_watch *w)
{
    tutti_grapevine_lock();
    w->users++;
    tutti_grapevine_unlock();
}

void tutti_watch_release(tutti_watch *w)
{
    if (!w)
        return;

    tutti_grapevine_lock();
    const bool is_last = --w->users == 0;
    if (is_last) {
        tutti_post_close(&w->post);
        tutti_engine_stop(w->engine, HCCL_E_SUSPENDING);
    }
    tutti_grapevine_unlock();
    if (is_last) {
        tutti_engine_release(w->engine);
        discard(w);
    }
}
