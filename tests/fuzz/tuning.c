/* Any bytes are either a tuning table whose links and names can be used, or are refused with a
 * message that names the file. */
#include "../tuning/in_memory.h"
#include "plan/operator.h"
#include "target.h"

/* Two hosts of two ranks. */
static void describe(tutti_machine *machine)
{
    static const tutti_place places[] = {{{0}}, {{0}}, {{1}}, {{1}}};

    *machine = (tutti_machine){.ranks = 4, .cpus = 4};
    require(tutti_topology_make(places, 4, &machine->topology) == TUTTI_OK, "there is memory");
}

static void check_links(const tutti_machine *machine)
{
    const uint64_t second = 1000000000000, kib_at_least_rate = 1024000000; /* in picoseconds */

    for (const tutti_tariff *t = machine->tariffs; t < machine->tariffs + 2; t++) {
        require(t->latency <= second && t->sending <= second && t->receiving <= second,
                "no time is above a second");
        require(t->writing <= kib_at_least_rate && t->reading <= kib_at_least_rate &&
                    t->wire <= kib_at_least_rate,
                "no rate is below 1 MB/s");
    }
    require(!machine->tariffs[0].is_network && machine->tariffs[1].is_network,
            "a table does not change what a link is");
}

static void check_names(const tutti_tuning *tuning)
{
    for (tutti_operator op = 0; (int)op < TUTTI_OPERATORS; op++) {
        for (uint64_t bytes = 1; bytes; bytes <<= 4) {
            const char *name = named_for(tuning, op, bytes, bytes + bytes / 2);
            require(!name || (*name && *name != ' '), "a rule names something");
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static tutti_selector selector;
    tutti_tuning *tuning;

    tutti_log_set_level(TUTTI_LOG_OFF);
    if (!selector.machine.ranks)
        describe(&selector.machine);
    tutti_machine_assume(&selector.machine, true);

    if (open_text((const char *)data, bytes, &selector, &tuning) == TUTTI_OK) {
        check_links(&selector.machine);
        check_names(tuning);
        tutti_tuning_close(tuning);
    } else {
        require(strstr(tutti_error_message(), "tuning table input"), "a refusal names the file");
    }
    return 0;
}
