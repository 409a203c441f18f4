#include "comm/watch_state.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static_assert(sizeof(tutti_bulletin) < 15 << 10, "a conduit carries a bulletin");

/* A call that needs no more from a failed rank may still end well, and is given this long. */
#define GRACE (300 * TUTTI_MILLISECOND)

/* A link that fails may be only the echo of another failure. Its news is awaited this long. */
#define INQUEST (200 * TUTTI_MILLISECOND)

#define LONG_WAIT (100 * TUTTI_MILLISECOND)
#define SLOWEST_ASKING TUTTI_SECOND /* a peer that comes late does its own */
#define ROLL_CALL_TIME (2 * TUTTI_SECOND)

static const char cure[] = "shrink the communicator, or destroy it and make another";

tutti_rank_words tutti_watch_name(const tutti_watch *w, int rank)
{
    const tutti_person *p = &w->people[rank];
    tutti_rank_words words;

    snprintf(words.text, sizeof words.text, "rank %d (host %.*s, pid %d)", rank,
             (int)sizeof p->host, p->host, p->pid);
    return words;
}

void tutti_watch_ask(tutti_watch *w, int peer)
{
    if (peer == w->rank || w->news[peer].loss)
        return;
    if (!w->news[peer].asked_at)
        w->news[peer].asked_at = tutti_now();
    tutti_post_ask(&w->post, peer, &w->people[peer].contact);
}

/* ---- Verdicts ---- */

static bool has_stopped(const tutti_watch *w)
{
    return w->engine->is_stopping;
}

static void log_as(const tutti_watch *w, tutti_log_level level)
{
    const tutti_speaker *before = tutti_log_speak_as(&w->engine->speaker);

    tutti_log(level, "%s", tutti_error_message());
    tutti_log_speak_as(before);
}

static void stop_with(tutti_watch *w, const tutti_failure *failure)
{
    const tutti_status status = tutti_failure_raise(failure);

    log_as(w, TUTTI_LOG_ERROR);
    tutti_engine_stop(w->engine, status);
}

/* Takes the thread's latest message. The peers must have it before they see this rank go. */
static void announce(tutti_watch *w, tutti_status status)
{
    if (w->verdict.status != TUTTI_OK)
        return;
    tutti_failure_keep(&w->verdict, status);
    w->stop_at = tutti_now() + GRACE;
    tutti_post_publish(&w->post);
}

/* For a failure that is another rank's, with the thread's latest message. */
static void accept_verdict(tutti_watch *w, tutti_status status)
{
    announce(w, status);
    if (w->suspect != TUTTI_NOBODY && !has_stopped(w))
        stop_with(w, &w->verdict);
}

/* For a failure that is this rank's, with the thread's latest message. */
static void fail(tutti_watch *w, tutti_status status)
{
    tutti_failure own;

    if (has_stopped(w))
        return;
    tutti_failure_keep(&own, status);
    if (status != HCCL_E_PARA && status != HCCL_E_TIMEOUT && status != HCCL_E_REMOTE) {
        tutti_report_quietly("%s has failed: %s", tutti_watch_name(w, w->rank).text, own.message);
        status = HCCL_E_REMOTE;
    }
    announce(w, status);
    stop_with(w, &own);
}

void tutti_watch_withdraw(tutti_watch *w, const char *did)
{
    const tutti_saved_message own = tutti_message_save();

    tutti_report_quietly("%s has %s communicator \"%s\"; %s", tutti_watch_name(w, w->rank).text,
                         did, w->engine->name, cure);
    announce(w, HCCL_E_REMOTE);
    tutti_message_restore(&own);
    tutti_engine_stop(w->engine, HCCL_E_SUSPENDING);
}

static void report_loss(const tutti_watch *w, int peer)
{
    static const char *const words[] = {
        [TUTTI_LOSS_FAREWELL] = "has destroyed or suspended it, or exited, while others still need "
                                "it; see that all ranks make the same calls",
        [TUTTI_LOSS_ENDED] = "has died; its own output, or its host's kernel log, may say why",
        [TUTTI_LOSS_SILENT] = "is lost, as its host does not answer; check that host and the "
                              "network, or raise TUTTI_SILENCE_TIMEOUT",
    };

    tutti_report_quietly("in communicator \"%s\", %s %s. To go on without it, %s", w->engine->name,
                         tutti_watch_name(w, peer).text, words[w->news[peer].loss], cure);
}

static void close_inquest(tutti_watch *w)
{
    const tutti_status status = tutti_failure_raise(&w->link_failure);

    if (w->news[w->suspect].loss && status != HCCL_E_PARA) {
        report_loss(w, w->suspect);
        fail(w, HCCL_E_REMOTE);
    } else {
        fail(w, status);
    }
}

static void open_inquest(tutti_watch *w, tutti_status status, int peer)
{
    if (w->verdict.status != TUTTI_OK) {
        stop_with(w, &w->verdict);
    } else if (w->suspect == TUTTI_NOBODY) {
        tutti_failure_keep(&w->link_failure, status);
        w->suspect = peer;
        w->stop_at = tutti_now() + INQUEST;
        tutti_watch_ask(w, peer);
    }
}

static tutti_watch *watch_of(const tutti_engine *engine)
{
    tutti_watch *w = (tutti_watch *)tutti_post_next(NULL);

    while (w && w->engine != engine)
        w = (tutti_watch *)tutti_post_next(&w->post);
    return w;
}

void tutti_watch_alarm(tutti_engine *engine, tutti_status status, const tutti_wait_note *wait)
{
    tutti_grapevine_lock();
    tutti_watch *w = engine->is_stopping ? NULL : watch_of(engine);
    if (w && status == HCCL_E_TIMEOUT && w->verdict.status == TUTTI_OK) {
        tutti_roll_report(w, wait, engine->spec.timeout);
        tutti_report_quietly("%s; see that every rank makes this call, or raise HCCL_EXEC_TIMEOUT",
                             tutti_error_message());
        fail(w, status);
    } else if (w && wait->peer != TUTTI_NOBODY) {
        open_inquest(w, status, wait->peer);
    } else if (w) {
        fail(w, status);
    }
    tutti_grapevine_unlock();
}

void tutti_watch_relay(tutti_engine *engine, tutti_status status)
{
    tutti_grapevine_lock();
    tutti_watch *w = engine->is_stopping ? NULL : watch_of(engine);
    if (w && w->verdict.status != TUTTI_OK)
        stop_with(w, &w->verdict);
    else if (w)
        fail(w, status);
    tutti_grapevine_unlock();
}

void tutti_watch_abort(tutti_watch *w)
{
    tutti_grapevine_lock();
    w->is_aborted = true;
    tutti_report_quietly("communicator \"%s\" was aborted; %s", w->engine->name, cure);
    tutti_watch_withdraw(w, "aborted");
    tutti_grapevine_unlock();
}

/* ---- Bulletins ---- */

static void list_calls(const tutti_watch *w, tutti_bulletin *b)
{
    const tutti_lane_record *lane = &w->engine->record->lanes[TUTTI_COLLECTIVES];
    const tutti_wait_note wait = tutti_record_read_wait(lane);
    const tutti_wait_note transfer =
        tutti_record_read_wait(&w->engine->record->lanes[TUTTI_TRANSFERS]);

    memset(b->calls, 0, sizeof b->calls);
    if (wait.since)
        b->calls[0] = tutti_tag_of(&wait.call);
    const size_t count = tutti_record_read_calls(lane, b->calls + 1, TUTTI_PUBLISHED_CALLS);
    if (count < TUTTI_PUBLISHED_CALLS)
        b->calls[1 + count] = (tutti_tag){0};
    b->awaited = transfer.since ? transfer.peer : TUTTI_NOBODY;
    b->awaited = wait.since ? wait.peer : b->awaited;
}

static const void *write_bulletin(tutti_post *post, size_t *bytes)
{
    static tutti_bulletin b;
    const tutti_watch *w = (const tutti_watch *)post;
    const size_t survivors_bytes = ((size_t)w->size + 7) / 8;

    list_calls(w, &b);
    b.leader = w->leader;
    b.has_decided = w->has_decided;
    b.status = w->verdict.status;
    strncpy(b.cause, w->verdict.message, sizeof b.cause);
    *bytes = offsetof(tutti_bulletin, cause) + strlen(b.cause);
    if (w->has_decided) {
        memcpy(b.survivors, w->survivors, survivors_bytes);
        *bytes = offsetof(tutti_bulletin, survivors) + survivors_bytes;
    }
    return &b;
}

/* Ranks that chose different algorithms, or that both only send, never see each other's packets. */
static void compare_calls(tutti_watch *w, int peer, const tutti_bulletin *theirs)
{
    static tutti_bulletin ours;
    tutti_signature first[2] = {{.sequence = UINT32_MAX}};

    list_calls(w, &ours);
    for (size_t i = 0; i < TUTTI_COUNT(ours.calls); i++) {
        const tutti_signature own = tutti_signature_of(&ours.calls[i]);
        for (size_t k = 0; own.sequence && k < TUTTI_COUNT(theirs->calls); k++) {
            const tutti_signature peers = tutti_signature_of(&theirs->calls[k]);
            if (own.sequence < first[0].sequence && tutti_signatures_clash(&own, &peers)) {
                first[0] = own;
                first[1] = peers;
            }
        }
    }
    if (first[1].sequence) {
        tutti_report_mismatch(w->engine->name, w->rank, &first[0], peer, &first[1],
                              w->engine->spec.namer);
        fail(w, HCCL_E_PARA);
    }
}

static void hear(tutti_post *post, int peer, const char *data, size_t bytes)
{
    static tutti_bulletin b;
    tutti_watch *w = (tutti_watch *)post;
    tutti_news *news = &w->news[peer];

    news->has_answered = true;
    news->asked_at = 0;
    if (!bytes)
        return;
    memset(&b, 0, sizeof b);
    memcpy(&b, data, TUTTI_MIN(bytes, sizeof b));
    news->has_opened = true;
    news->awaited = b.awaited;
    news->leader = b.leader;
    news->latest_call = b.calls[1];

    if (b.status != TUTTI_OK) {
        const bool is_shared = b.status == HCCL_E_PARA || b.status == HCCL_E_TIMEOUT;
        tutti_report_quietly("%.*s", (int)sizeof b.cause, b.cause);
        accept_verdict(w, is_shared ? (tutti_status)b.status : HCCL_E_REMOTE);
    } else if (w->verdict.status == TUTTI_OK) {
        compare_calls(w, peer, &b);
    }
    tutti_survivors_advance(w, peer, &b);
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
        report_loss(w, peer);
        accept_verdict(w, HCCL_E_REMOTE);
    }
    tutti_survivors_advance(w, TUTTI_NOBODY, NULL);
}

/* ---- Ticks ---- */

static bool is_due(tutti_time waited, tutti_time limit)
{
    return waited >= limit - ROLL_CALL_TIME;
}

/* What a lost peer has sent may still be under way, but not for longer than a host may be silent.
 */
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

    if (!wait.since || waited < LONG_WAIT || has_stopped(w))
        return TUTTI_NOBODY;
    if (!has_warned && waited >= w->patience.warning) {
        tutti_roll_report(w, &wait, w->patience.warning);
        tutti_report_quietly("%s; `tutti status` tells more", tutti_error_message());
        log_as(w, TUTTI_LOG_WARN);
        w->warned_of = now;
    }
    if (waits_in_vain(w, &wait, now)) {
        report_loss(w, wait.peer);
        fail(w, HCCL_E_REMOTE);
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

    if (w->stop_at && now >= w->stop_at && !has_stopped(w)) {
        if (w->verdict.status != TUTTI_OK)
            stop_with(w, &w->verdict);
        else
            close_inquest(w);
    }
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

static const tutti_post_kind post_kind = {write_bulletin, hear, lose, tick};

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
