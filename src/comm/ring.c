/* Whom a rank follows at all times, so that news gets round to everybody. */
#include "comm/watch_state.h"

enum { UPWARD, DOWNWARD };

#define QUIET_TIME (200 * TUTTI_MILLISECOND)

static int rank_at(const tutti_watch *w, int way, int steps)
{
    return (w->rank + (way == UPWARD ? steps : w->size - steps)) % w->size;
}

static bool is_within(const tutti_watch *w, int peer, const int reach[2])
{
    const int steps = (peer - w->rank + w->size) % w->size;

    return steps <= reach[UPWARD] || w->size - steps <= reach[DOWNWARD];
}

bool tutti_ring_is_neighbour(const tutti_watch *w, int peer)
{
    return is_within(w, peer, (int[]){1, 1});
}

bool tutti_ring_follows(const tutti_watch *w, int peer)
{
    return is_within(w, peer, w->reach);
}

void tutti_ring_ask(tutti_watch *w)
{
    for (int way = UPWARD; way <= DOWNWARD; way++)
        tutti_watch_ask(w, rank_at(w, way, w->reach[way]));
}

static bool is_gap(const tutti_news *news, tutti_time now)
{
    return news->loss || (news->asked_at && now - news->asked_at >= QUIET_TIME);
}

void tutti_ring_mend(tutti_watch *w, tutti_time now)
{
    for (int way = UPWARD; way <= DOWNWARD; way++) {
        int steps = 1;

        while (steps < w->size - 1 && is_gap(&w->news[rank_at(w, way, steps)], now))
            if (++steps > w->reach[way])
                tutti_watch_ask(w, rank_at(w, way, steps));
        w->reach[way] = steps;
    }
}
