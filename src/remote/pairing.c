/* The n-th end that one rank opens with a key pairs with the other's n-th. */
#include "remote/state.h"

tutti_remote *tutti_peer_end(const tutti_peer *peer, uint64_t number)
{
    return number < peer->own.all.count ? peer->own.all.at[number].remote : NULL;
}

/* The oldest that has this key and no partner yet, or the count if there is none. */
static size_t find_single(tutti_openings *openings, uint64_t key)
{
    const tutti_opening *all = openings->all.at;

    while (openings->paired < openings->all.count && all[openings->paired].is_paired)
        openings->paired++;
    size_t i = openings->paired;
    while (i < openings->all.count && (all[i].is_paired || all[i].key != key))
        i++;
    return i;
}

static void pair(tutti_peer *peer, size_t own, size_t theirs)
{
    if (own == peer->own.all.count || theirs == peer->theirs.all.count)
        return;

    tutti_remote *remote = tutti_peer_end(peer, own);
    peer->own.all.at[own].is_paired = peer->theirs.all.at[theirs].is_paired = true;
    if (!remote) {
        tutti_peer_say(peer, (tutti_errand){.message = {TUTTI_SAY_CLOSE, .end = (uint32_t)theirs}});
        return;
    }
    remote->peers_number = (uint32_t)theirs;
    remote->is_paired = true;
    remote->is_open = peer->is_welcome;
}

tutti_status tutti_pair_own(tutti_peer *peer, tutti_remote *remote, uint64_t key)
{
    remote->number = (uint32_t)peer->own.all.count;
    if (!tutti_array_push(&peer->own.all, (tutti_opening){.key = key, .remote = remote}))
        return tutti_fail_memory("a channel");
    tutti_peer_say(peer, (tutti_errand){.message = {TUTTI_SAY_OPEN, .value = key}});
    pair(peer, remote->number, find_single(&peer->theirs, key));
    return TUTTI_OK;
}

void tutti_pair_theirs(tutti_peer *peer, uint64_t key)
{
    if (tutti_array_push(&peer->theirs.all, (tutti_opening){.key = key}))
        pair(peer, find_single(&peer->own, key), peer->theirs.all.count - 1);
    else
        tutti_peer_give_up(peer, tutti_fail_memory("a channel"));
}

/* Only now is it settled whether the peer's memory is mapped. */
void tutti_pair_welcome(tutti_peer *peer)
{
    peer->is_welcome = true;
    for (size_t i = 0; i < peer->own.all.count; i++) {
        tutti_remote *remote = tutti_peer_end(peer, i);
        if (remote)
            remote->is_open = remote->is_paired;
    }
}
