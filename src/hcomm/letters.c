/* What the ends of a channel tell each other, and what follows from it. */
#include "base/wait.h"
#include "hcomm/hchannel.h"

#include <inttypes.h>
#include <stdlib.h>

#define CATCHING_UP TUTTI_SECOND

/* The exhibits and the note follow. */
typedef struct heading {
    uint32_t notifies, count, note_bytes, has_news;
} heading;

static tutti_status unlock(tutti_hchannel *channel, tutti_status status)
{
    tutti_unlock(&channel->lock);
    return status;
}

/* ---- Telling ---- */

static tutti_status show(tutti_hchannel *channel, const tutti_exhibit *exhibit)
{
    for (size_t i = 0; i < channel->shown.count; i++)
        if (memcmp(&channel->shown.at[i], exhibit, sizeof *exhibit) == 0)
            return TUTTI_OK;
    if (!tutti_array_push(&channel->shown, *exhibit))
        return tutti_fail_memory("a channel's list of memory");
    return channel->has_own_regions ? tutti_regions_add(channel->spec.exposed, exhibit->region)
                                    : TUTTI_OK;
}

static tutti_status send_letter(tutti_hchannel *channel, const heading *head, const void *note)
{
    const size_t list_bytes = head->count * sizeof(tutti_exhibit);
    const size_t bytes = sizeof *head + list_bytes + head->note_bytes;
    char *letter = malloc(bytes);
    if (!letter)
        return tutti_fail_memory("a description of memory");

    memcpy(letter, head, sizeof *head);
    if (list_bytes)
        memcpy(letter + sizeof *head, &channel->shown.at[channel->shown.count - head->count],
               list_bytes);
    if (head->note_bytes)
        memcpy(letter + sizeof *head + list_bytes, note, head->note_bytes);
    const tutti_status status = tutti_remote_tell(channel->remote, letter, bytes);
    free(letter);
    return status;
}

tutti_status tutti_hchannel_tell(tutti_hchannel *channel, const tutti_showing *showing)
{
    tutti_status status = TUTTI_OK;

    tutti_take_lock(&channel->lock);
    const size_t shown = channel->shown.count;
    for (size_t i = 0; i < showing->count && status == TUTTI_OK; i++)
        status = show(channel, &showing->exhibits[i]);

    heading head = {TUTTI_MAX(showing->notifies, channel->notifies),
                    (uint32_t)(channel->shown.count - shown), showing->note_bytes, false};
    head.has_news = !channel->told.letters || head.count || head.note_bytes ||
                    head.notifies > channel->notifies;
    if (status == TUTTI_OK)
        status = send_letter(channel, &head, showing->note);
    if (status != TUTTI_OK) {
        channel->shown.count = shown;
        return unlock(channel, status);
    }
    channel->notifies = head.notifies;
    channel->awaits_news = head.has_news;
    channel->told.letters++;
    channel->told.with_news += head.has_news;
    return unlock(channel, TUTTI_OK);
}

/* ---- Listening ---- */

static tutti_status add_view(tutti_hchannel *channel, const void *data)
{
    tutti_exhibit exhibit;
    const tutti_status status = tutti_exhibit_read(data, sizeof exhibit, &exhibit);
    if (status != TUTTI_OK)
        return status;

    const tutti_region region = exhibit.region;
    const void *mapped =
        channel->spec.maps ? tutti_remote_map(channel->remote, region.address, region.bytes) : NULL;
    const uint64_t unmapped = region.address | (channel->spec.maps ? TUTTI_UNMAPPED : 0);
    char *tag =
        tutti_array_reserve(&channel->views, channel->views.count + 1) ? strdup(exhibit.tag) : NULL;
    if (!tag)
        return tutti_fail_memory("the list of a peer's memory");
    channel->views.at[channel->views.count++] =
        (tutti_view_of_peer){region, mapped ? (uintptr_t)mapped : unmapped, exhibit.type, tag};
    return TUTTI_OK;
}

static tutti_status keep_note(tutti_hchannel *channel, const void *note, uint32_t bytes)
{
    static _Atomic uint64_t serial;
    void *copy = realloc(channel->note.data, bytes);
    if (!copy)
        return tutti_fail_memory("a peer's exchange info");

    channel->note.data = memcpy(copy, note, bytes);
    channel->note.bytes = bytes;
    channel->note.serial = ++serial;
    return TUTTI_OK;
}

static tutti_status read_letter(tutti_hchannel *channel, const char *letter, size_t bytes)
{
    tutti_status status = TUTTI_OK;
    heading head = {0};

    memcpy(&head, letter, TUTTI_MIN(bytes, sizeof head));
    if (bytes != sizeof head + head.count * sizeof(tutti_exhibit) + head.note_bytes ||
        head.notifies > TUTTI_REMOTE_SIGNALS)
        return tutti_fail(HCCL_E_INTERNAL, "the peer's description of its channel makes no sense; "
                                           "see that both ends run one version of Tutti");
    for (uint32_t i = 0; i < head.count && status == TUTTI_OK; i++)
        status = add_view(channel, letter + sizeof head + i * sizeof(tutti_exhibit));
    if (status == TUTTI_OK && head.note_bytes)
        status = keep_note(channel, letter + bytes - head.note_bytes, head.note_bytes);
    channel->peer_notifies = head.notifies;
    channel->is_ready = true;
    channel->heard.letters++;
    channel->heard.with_news += head.has_news != 0;
    return status;
}

/* The counts of letters drift apart if one end alone acquires the channel again. */
static bool is_answered(const tutti_hchannel *channel)
{
    return channel->heard.letters >= channel->told.letters ||
           (channel->awaits_news && channel->heard.with_news >= channel->told.with_news);
}

/* A peer that is ahead has written for an acquisition that this end has yet to make. Read now, that
 * letter would replace the exchange info of the present one. */
static bool expects_letter(const tutti_hchannel *channel)
{
    return channel->heard.letters < channel->told.letters ||
           (channel->awaits_news && channel->heard.with_news < channel->told.with_news);
}

static bool must_wait(const tutti_hchannel *channel, bool any_answer)
{
    if (any_answer)
        return channel->heard.letters < channel->told.letters &&
               channel->given_up_on < channel->told.letters;
    return channel->awaits_news && !is_answered(channel);
}

/* What came before a failure counts, so that is looked for first. */
static tutti_status listen_for(tutti_hchannel *channel, bool any_answer)
{
    const bool has_failed = tutti_remote_has_failed(channel->remote);
    tutti_status status = TUTTI_OK;
    size_t bytes;

    tutti_take_lock(&channel->lock);
    for (char *letter; status == TUTTI_OK && expects_letter(channel) &&
                       (letter = tutti_remote_hear(channel->remote, &bytes));
         free(letter))
        status = read_letter(channel, letter, bytes);
    if (status != TUTTI_OK || !must_wait(channel, any_answer))
        return unlock(channel, status);
    return unlock(channel, has_failed ? tutti_remote_status(channel->remote) : HCCL_E_AGAIN);
}

tutti_status tutti_hchannel_listen(tutti_hchannel *channel)
{
    return listen_for(channel, false);
}

bool tutti_hchannel_catch_up(tutti_hchannel *channel)
{
    const tutti_time deadline = tutti_deadline(CATCHING_UP);
    tutti_waiter waiter = {0};

    while (listen_for(channel, true) == HCCL_E_AGAIN) {
        if (tutti_hub_wait(tutti_remote_hub(channel->remote), &waiter, deadline))
            continue;
        tutti_take_lock(&channel->lock);
        channel->given_up_on = channel->told.letters;
        tutti_unlock(&channel->lock);
        return false;
    }
    return true;
}

/* ---- What has been heard ---- */

static bool find_address(tutti_hchannel *channel, uint64_t seen_at, uint64_t bytes,
                         uint64_t *address)
{
    bool found = false;

    tutti_take_lock(&channel->lock);
    for (size_t i = 0; i < channel->views.count && !found; i++) {
        const tutti_view_of_peer *view = &channel->views.at[i];

        found =
            tutti_region_holds((tutti_region){view->seen_at, view->region.bytes}, seen_at, bytes);
        *address = view->region.address + (seen_at - view->seen_at);
    }
    tutti_unlock(&channel->lock);
    if (found || !channel->spec.imported)
        return found;
    *address = seen_at;
    return tutti_regions_cover(channel->spec.imported, seen_at, bytes);
}

tutti_status tutti_hchannel_locate(tutti_hchannel *channel, const void *seen_at, uint64_t bytes,
                                   uint64_t *address)
{
    if (find_address(channel, (uintptr_t)seen_at, bytes, address))
        return TUTTI_OK;
    tutti_hchannel_catch_up(channel);
    if (find_address(channel, (uintptr_t)seen_at, bytes, address))
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "%" PRIu64 " bytes at %p are outside what the peer has exposed; keep within "
                      "one region that %s",
                      bytes, seen_at,
                      channel->spec.imported ? "it named for the channel, or HcommMemImport gave"
                                             : "HcclChannelGetRemoteMems lists");
}

tutti_status tutti_hchannel_check_peer_notify(tutti_hchannel *channel, uint32_t index)
{
    if (index >= channel->peer_notifies)
        tutti_hchannel_catch_up(channel);
    if (index < channel->peer_notifies)
        return TUTTI_OK;
    return tutti_fail(
        HCCL_E_PARA,
        "there is no notify %u, as the peer's end of the channel has %u, counted from "
        "0; raise its notifyNum",
        index, channel->peer_notifies);
}

tutti_view_of_peer tutti_hchannel_first_view(tutti_hchannel *channel)
{
    tutti_take_lock(&channel->lock);
    const tutti_view_of_peer view =
        channel->views.count ? channel->views.at[0] : (tutti_view_of_peer){0};
    tutti_unlock(&channel->lock);
    return view;
}

static tutti_status update_lists(tutti_hchannel *channel)
{
    const size_t count = channel->views.count;
    CommMem *memories = reallocarray(channel->lists.memories, count, sizeof *memories);
    if (memories)
        channel->lists.memories = memories;
    char **tags = (char **)reallocarray((void *)channel->lists.tags, count, sizeof *tags);
    if (tags)
        channel->lists.tags = tags;
    if (!memories || !tags)
        return tutti_fail_memory("the list of a peer's memory");

    for (size_t i = 0; i < count; i++) {
        const tutti_view_of_peer *view = &channel->views.at[i];
        memories[i] = (CommMem){view->type, (void *)view->seen_at, view->region.bytes};
        tags[i] = view->tag;
    }
    channel->lists.count = count;
    return TUTTI_OK;
}

tutti_status tutti_hchannel_list(tutti_hchannel *channel, uint32_t *count, CommMem **memories,
                                 char ***tags)
{
    tutti_take_lock(&channel->lock);
    const tutti_status status =
        channel->lists.count < channel->views.count ? update_lists(channel) : TUTTI_OK;
    *count = (uint32_t)channel->lists.count;
    *memories = channel->lists.memories;
    *tags = channel->lists.tags;
    return unlock(channel, status);
}

uint64_t tutti_hchannel_note_serial(tutti_hchannel *channel)
{
    tutti_take_lock(&channel->lock);
    const uint64_t serial = channel->note.serial;
    tutti_unlock(&channel->lock);
    return serial;
}

tutti_status tutti_hchannel_take_note(tutti_hchannel *channel, void *into, uint32_t room,
                                      uint32_t *bytes)
{
    tutti_take_lock(&channel->lock);
    *bytes = channel->note.bytes;
    if (into && room < *bytes)
        return unlock(channel, tutti_fail(HCCL_E_PARA,
                                          "the peer's exchange info has %u bytes, but length is "
                                          "%u; pass more room",
                                          *bytes, room));
    if (into && *bytes)
        memcpy(into, channel->note.data, *bytes);
    free(channel->note.data);
    memset(&channel->note, 0, sizeof channel->note);
    return unlock(channel, TUTTI_OK);
}
