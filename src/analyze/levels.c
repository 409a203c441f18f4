#include "analyze/levels.h"

#include "analyze/effort.h"

tutti_status tutti_levels_measure(const tutti_machine *whole, int count, tutti_levels *levels)
{
    const tutti_shape shape = tutti_shape_in(&whole->topology, 0, whole->ranks, 0);
    tutti_hierarchy h;
    const tutti_status status = tutti_hierarchy_open(&h, &shape, count);

    *levels = (tutti_levels){whole, count, .sizes = {1, 1, 1}};
    for (int level = 0; status == TUTTI_OK && level < count; level++)
        for (int group = 0; group < h.tiers[level].groups; group++)
            levels->sizes[level] =
                TUTTI_MAX(levels->sizes[level], tutti_team_size(&h.tiers[level], group));
    tutti_hierarchy_close(&h);
    return status;
}

/* A team has its share of the CPUs, and waits while the other teams of its hosts use the NIC. */
tutti_machine tutti_machine_of_level(const tutti_levels *levels, int level)
{
    const tutti_machine *whole = levels->whole;
    const int outermost = tutti_outermost_layer(whole);
    tutti_tariff tariff =
        whole->tariffs[level == levels->count - 1 ? outermost : TUTTI_MIN(level, outermost)];

    tariff.reading += tariff.wire * (uint64_t)levels->sizes[0];
    return (tutti_machine){
        .ranks = levels->sizes[level],
        .cpus = tutti_cpus_for(whole, levels->sizes[level]),
        .packet_bytes = whole->packet_bytes,
        .window_bytes = whole->window_bytes,
        .tariffs = {tariff},
    };
}

/* Each level divides the data among the members of its teams, but the last takes a vector whole. */
uint64_t tutti_share_at_level(const tutti_levels *levels, int level, tutti_operator op,
                              uint64_t amount)
{
    const tutti_traits *traits = &tutti_operators[op];
    const bool is_vector = !traits->input_per_rank && !traits->output_per_rank;
    uint64_t parts = 1;

    for (int i = 0; i <= level; i++)
        if (!is_vector || i < levels->count - 1)
            parts *= (uint64_t)levels->sizes[i];
    return tutti_scaled(amount, is_vector ? 1 : (uint64_t)levels->whole->ranks, parts);
}
