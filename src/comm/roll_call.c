/* Finding out, and putting into words, which ranks a long wait is due to. */
#include "comm/watch_state.h"

#include <inttypes.h>
#include <stdio.h>

enum { ASKED_AT_ONCE = 64, MOST_NAMED = 6 };

/* A running process answers far sooner, however busy its program is. */
#define ANSWER_TIME (500 * TUTTI_MILLISECOND)

void tutti_roll_call(tutti_watch *w)
{
    if (w->roll_from != w->roll_to) /* the other lane has begun this tick's */
        return;
    w->roll_from = w->roll_to % w->size;
    w->roll_to = TUTTI_MIN(w->roll_from + ASKED_AT_ONCE, w->size);
    for (int peer = w->roll_from; peer < w->roll_to; peer++)
        tutti_watch_ask(w, peer);
}

static bool is_mute(const tutti_news *news)
{
    return news->asked_at && tutti_now() - news->asked_at > ANSWER_TIME;
}

static bool is_absent(const tutti_watch *w, int peer, const tutti_wait_note *wait)
{
    const tutti_news *news = &w->news[peer];
    const uint32_t latest = tutti_signature_of(&news->latest_call).sequence;

    if (peer == w->rank || wait->call.op == TUTTI_TRANSFER)
        return false;
    return is_mute(news) || (news->has_answered && (int32_t)(wait->call.sequence - latest) > 0);
}

static void add_whereabouts(const tutti_watch *w, int peer)
{
    const tutti_news *news = &w->news[peer];
    const tutti_signature latest = tutti_signature_of(&news->latest_call);

    tutti_report_quietly("%s; %s", tutti_error_message(), tutti_watch_name(w, peer).text);
    if (news->loss)
        tutti_report_quietly("%s has left, and", tutti_error_message());
    else if (is_mute(news))
        tutti_report_quietly("%s seems to be stopped, and when last heard from,",
                             tutti_error_message());

    if (!news->has_opened)
        tutti_report_quietly("%s had not made the communicator", tutti_error_message());
    else if (!latest.sequence)
        tutti_report_quietly("%s had made no call", tutti_error_message());
    else
        tutti_report_quietly("%s had got to call %" PRIu32 " (%s)", tutti_error_message(),
                             latest.sequence, tutti_signature_operator(&latest));
    if (news->has_opened && news->awaited != TUTTI_NOBODY)
        tutti_report_quietly("%s, waiting for rank %d", tutti_error_message(), news->awaited);
}

void tutti_roll_report(const tutti_watch *w, const tutti_wait_note *wait, tutti_time waited)
{
    const tutti_news *awaited = &w->news[wait->peer];
    int absent = 0;

    tutti_report_quietly("rank %d has waited %g s for rank %d in call %" PRIu32
                         " (%s) of communicator \"%s\"",
                         w->rank, tutti_seconds(waited), wait->peer, wait->call.sequence,
                         tutti_signature_operator(&wait->call), w->engine->name);
    for (int peer = 0; peer < w->size; peer++)
        if (is_absent(w, peer, wait) && absent++ < MOST_NAMED)
            add_whereabouts(w, peer);

    if (absent > MOST_NAMED)
        tutti_report_quietly("%s; %d more are absent", tutti_error_message(), absent - MOST_NAMED);
    else if (!absent && (awaited->has_answered || is_mute(awaited)))
        add_whereabouts(w, wait->peer);
}
