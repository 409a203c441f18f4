/* Whatever the guests tell a meeting, or a meeting its guest, is refused or makes a sound roster.
 *
 * Random bytes would hardly be a card, so the input is damage to what would really be said. Its
 * first byte gives the number of ranks and who listens. Each further four say where to put which
 * byte, and how many times.
 */
#include "base/array.h"
#include "comm/roll.h"
#include "target.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_RANKS = 8 };

static const tutti_transport near = {.name = "near"}, far = {.name = "far", .is_network = true};
static const tutti_offer offer = {{&near, &far}, .count = 2};

static tutti_card card_of(int rank)
{
    const tutti_settings settings = {.host_id = rank % 2 ? "odd" : "even", .pod_id = ""};
    tutti_card card = {.ip = {{0xfd, (uint8_t)rank}, 1}, .ip_is_guess = true, .buffer_mib = 1};

    tutti_whereabouts_find(&settings, NULL, &offer, &card.where);
    card.where.kernel = card.where.network = card.where.place.keys[0] = rank % 2;
    return card;
}

static void damage(void *message, size_t message_bytes, const uint8_t *data, size_t bytes)
{
    for (; bytes >= 4; data += 4, bytes -= 4) {
        const size_t at = (data[0] + 256U * data[1]) % message_bytes;
        memset((char *)message + at, data[2], TUTTI_MIN(1 + data[3] % 16U, message_bytes - at));
    }
}

static void check_roster(const tutti_roster *roster, int size)
{
    tutti_topology topology;

    for (int rank = 0; rank < size; rank++)
        require(roster->routes[rank].transport == &near || roster->routes[rank].transport == &far,
                "each rank is reached by a transport of this one's");
    require(tutti_topology_make(roster->places, size, &topology) == TUTTI_OK, "there is memory");
    require(topology.layers <= TUTTI_MOST_NET_LAYERS && topology.counts[topology.layers - 1] == 1,
            "the last layer joins all ranks");
    tutti_topology_free(&topology);
}

static bool use_cards(const tutti_card *cards, int size)
{
    tutti_registry registry = {0};
    tutti_roster roster = {0};
    tutti_agreement agreed;

    if (tutti_cards_agree(cards, size, &registry, &agreed) != TUTTI_OK)
        return false;
    require(agreed.cpus > 0 && agreed.buffer_mib > 0 && agreed.detours >= 0 &&
                agreed.detours <= TUTTI_MOST_DETOURS,
            "what is agreed makes sense");
    const bool is_made = tutti_roster_make(&roster, cards, size, size - 1, &offer) == TUTTI_OK;
    if (is_made)
        check_roster(&roster, size);
    tutti_roster_free(&roster);
    return is_made;
}

static bool hear_guests(int size, const uint8_t *data, size_t bytes)
{
    tutti_arrival guests[MOST_RANKS];
    tutti_roll roll = {0};
    tutti_status status = HCCL_E_AGAIN;

    for (int rank = 0; rank < size; rank++)
        guests[rank] = (tutti_arrival){TUTTI_MEETING_VERSION, rank, size, .card = card_of(rank)};
    damage(guests, (size_t)size * sizeof *guests, data, bytes);
    for (int i = 0; i < size && status == HCCL_E_AGAIN; i++)
        if (tutti_arrival_is_sound(&guests[i]) &&
            (status = tutti_roll_add(&roll, &guests[i])) == TUTTI_OK)
            status = tutti_roll_judge(&roll, 0);
    if (status == HCCL_E_AGAIN)
        status = tutti_roll_judge(&roll, TUTTI_FOREVER);

    const bool has_met = status == TUTTI_OK && use_cards(roll.cards, roll.size);
    tutti_roll_free(&roll);
    return has_met;
}

static bool hear_meeting(int size, const uint8_t *data, size_t bytes)
{
    struct {
        tutti_outcome outcome;
        tutti_card cards[MOST_RANKS];
    } said = {0};
    const size_t said_bytes = sizeof said.outcome + (size_t)size * sizeof(tutti_card);
    tutti_card *cards = calloc((size_t)size, sizeof *cards);
    uint64_t id[2];
    int pair[2];

    for (int rank = 0; rank < size; rank++)
        said.cards[rank] = card_of(rank);
    damage(&said, said_bytes, data, bytes);
    require(cards && socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0, "there is memory");
    const size_t sent = said_bytes - bytes % 4; /* an incomplete edit cuts it short */
    require(write(pair[1], &said, sent) == (ssize_t)sent, "the socket has room");
    close(pair[1]);

    tutti_visit visit = {pair[0], size, .host = {.bytes = {0xfd, 0xff}}, .deadline = TUTTI_FOREVER};
    const tutti_status status = tutti_visit_end(&visit, cards, id);
    require((unsigned)status < HCCL_E_RESERVED, "a failure has a code of HCCL's");
    require(status != TUTTI_OK || sent == said_bytes, "a missing byte is noticed");
    const bool has_met = status == TUTTI_OK && use_cards(cards, size);
    free(cards);
    return has_met;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (bytes == 0)
        return 0;
    tutti_log_set_level(TUTTI_LOG_OFF);

    const int size = 1 + *data % MOST_RANKS;
    const bool has_met = *data / MOST_RANKS % 2 ? hear_meeting(size, data + 1, bytes - 1)
                                                : hear_guests(size, data + 1, bytes - 1);
    require(has_met || bytes > 1, "with no damage, the ranks meet");
    return 0;
}
