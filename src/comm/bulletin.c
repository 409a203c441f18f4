/* What a rank tells those that follow it, and what it makes of their bulletins. */
#include "comm/watch_state.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(tutti_bulletin) < 15 << 10, "a conduit carries a bulletin");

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

const void *tutti_bulletin_write(tutti_post *post, size_t *bytes)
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
        tutti_verdict_fail(w, HCCL_E_PARA);
    }
}

void tutti_bulletin_hear(tutti_post *post, int peer, const char *data, size_t bytes)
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
        tutti_verdict_accept(w, is_shared ? (tutti_status)b.status : HCCL_E_REMOTE);
    } else if (w->verdict.status == TUTTI_OK) {
        compare_calls(w, peer, &b);
    }
    tutti_survivors_advance(w, peer, &b);
}
