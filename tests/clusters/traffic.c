/* What passes between two hosts of four ranks, as their interfaces count it. See traffic.test. */
#include "../hccl/harness/trial.h"

#include <ifaddrs.h>
#include <linux/if_link.h>
#include <stdlib.h>

enum { RANKS = 8, MESSAGE_BYTES = 16 * MIB };

static uint32_t bytes_sent_by(const char *interface)
{
    struct ifaddrs *list;

    expect(getifaddrs(&list) == 0);
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next) {
        if (entry->ifa_data && strcmp(entry->ifa_name, interface) == 0) {
            const uint32_t bytes = ((const struct rtnl_link_stats *)entry->ifa_data)->tx_bytes;
            freeifaddrs(list);
            return bytes;
        }
    }
    fail("there is no interface %s", interface);
}

/* As multiples of the message. */
typedef struct load {
    double wire, spare;
} load;

static load measure_all_reduce(rank *self)
{
    const call what = {.operation = &operations[ALL_REDUCE],
                       .type = type_of(HCCL_DATA_TYPE_FP32),
                       .count = MESSAGE_BYTES / sizeof(float)};
    const uint32_t wire = bytes_sent_by("wire"), spare = bytes_sent_by("spare");

    meet();
    run(self, what);
    meet();
    const load sent = {(double)(bytes_sent_by("wire") - wire) / MESSAGE_BYTES,
                       (double)(bytes_sent_by("spare") - spare) / MESSAGE_BYTES};
    doing("having sent %.3f messages by wire and %.3f by spare", sent.wire, sent.spare);
    return sent;
}

static void message_crosses_once(rank *self)
{
    const load sent = measure_all_reduce(self);

    expect(sent.wire >= 1 && sent.wire <= 1.1);
    expect(sent.spare < 0.01);
}

static void detour_shares_the_load(rank *self)
{
    setenv("HCCL_SOCKET_IFNAME", "=wire,spare", 1);
    self->comm = join(self, NULL);
    const load sent = measure_all_reduce(self);

    expect(sent.wire > 0.4 && sent.spare > 0.4 && sent.wire + sent.spare <= 1.1);
    expect_working(self);
    expect_success(HcclCommDestroy(self->comm));
}

int main(void)
{
    test_job((job){message_crosses_once, .size = RANKS},
             "an AllReduce sends its message once each way, and a tenth more at most");
    test_job(
        (job){detour_shares_the_load, RANKS, .bare = true, .setting = {"HCCL_DETOUR", "detour:1"}},
        "a detour takes half of it by the other interface");
    return tap_done();
}
