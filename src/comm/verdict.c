/* Settling on the one cause that all ranks give for a failure, and stopping the engine with it. */
#include "comm/watch_state.h"

/* A call that needs no more from a failed rank may still end well, and is given this long. */
#define GRACE (300 * TUTTI_MILLISECOND)

/* A link that fails may be only the echo of another failure. Its news is awaited this long. */
#define INQUEST (200 * TUTTI_MILLISECOND)

static const char cure[] = "shrink the communicator, or destroy it and make another";

static void stop_with(tutti_watch *w, const tutti_failure *failure)
{
    const tutti_status status = tutti_failure_raise(failure);

    tutti_watch_log(w, TUTTI_LOG_ERROR);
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

void tutti_verdict_accept(tutti_watch *w, tutti_status status)
{
    announce(w, status);
    if (w->suspect != TUTTI_NOBODY && !tutti_watch_has_stopped(w))
        stop_with(w, &w->verdict);
}

void tutti_verdict_fail(tutti_watch *w, tutti_status status)
{
    tutti_failure own;

    if (tutti_watch_has_stopped(w))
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

void tutti_verdict_report_loss(const tutti_watch *w, int peer)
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
        tutti_verdict_report_loss(w, w->suspect);
        tutti_verdict_fail(w, HCCL_E_REMOTE);
    } else {
        tutti_verdict_fail(w, status);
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

void tutti_verdict_enforce(tutti_watch *w, tutti_time now)
{
    if (!w->stop_at || now < w->stop_at || tutti_watch_has_stopped(w))
        return;
    if (w->verdict.status != TUTTI_OK)
        stop_with(w, &w->verdict);
    else
        close_inquest(w);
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
        tutti_verdict_fail(w, status);
    } else if (w && wait->peer != TUTTI_NOBODY) {
        open_inquest(w, status, wait->peer);
    } else if (w) {
        tutti_verdict_fail(w, status);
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
        tutti_verdict_fail(w, status);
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
