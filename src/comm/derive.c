#include "comm/derive.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Members work out the same id with no word between them, and another if they make it again. */
static tutti_offspring *find_offspring(tutti_comm *parent, const uint32_t *members, int size,
                                       uint64_t number)
{
    uint64_t key = tutti_hash(parent->id, &number, sizeof number);

    key = tutti_hash(key, members, (size_t)size * sizeof *members);
    for (size_t i = 0; i < parent->offspring.count; i++)
        if (parent->offspring.at[i].key == key)
            return &parent->offspring.at[i];
    if (!tutti_array_push(&parent->offspring, (tutti_offspring){.key = key}))
        return NULL;
    return &parent->offspring.at[parent->offspring.count - 1];
}

/* Of a long name, the end tells its descent best. */
static const char *end_of_name(const tutti_comm *comm)
{
    return comm->name + TUTTI_MAX(strlen(comm->name), 100) - 100;
}

static tutti_status read_part_options(const tutti_comm *parent, uint64_t number,
                                      const HcclCommConfig *config, tutti_options *options)
{
    tutti_settings settings;
    tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return status;

    settings.buffer_mib = (int)(parent->engine->spec.lane.most_bytes >> 20); /* as was agreed */
    status = tutti_options_read(config, &settings, options);
    if (status == TUTTI_OK && !*options->name)
        snprintf(options->name, sizeof options->name, "%.100s_sub_%" PRIu64, end_of_name(parent),
                 number);
    return status;
}

/* The members still share their CPUs with the parent's other ranks. */
static tutti_comm_spec spec_of_child(const tutti_comm *parent, uint64_t id, int size, int rank,
                                     const tutti_options *options)
{
    tutti_comm_spec spec = {
        .engine = parent->engine->spec,
        .options = options,
        .registry = parent->selector.registry,
        .roster = parent->roster,
        .parent = parent,
        .tuning.parent = parent->tuning,
        .device = parent->device,
        .cpus = (int)TUTTI_MAX((int64_t)parent->selector.machine.cpus * size / parent->size, 1),
    };

    spec.engine.lane.id[0] = id;
    spec.engine.lane.rank = rank;
    spec.engine.lane.size = size;
    spec.engine.lane.most_bytes = (size_t)options->buffer_mib << 20;
    spec.engine.lane.rdma = options->rdma;
    return spec;
}

tutti_status tutti_derive_part(tutti_comm *parent, const uint32_t *members, int size, int rank,
                               uint64_t number, const HcclCommConfig *config, HcclComm *handle)
{
    tutti_options options;
    tutti_status status = read_part_options(parent, number, config, &options);
    if (status != TUTTI_OK)
        return status;
    tutti_offspring *offspring = find_offspring(parent, members, size, number);
    if (!offspring)
        return tutti_fail_memory("a communicator");

    const uint64_t id = tutti_hash(TUTTI_HASH_START, offspring, sizeof *offspring);
    const tutti_comm_spec spec = spec_of_child(parent, id, size, rank, &options);
    status = tutti_comm_create(&spec, members, handle);
    offspring->count += status == TUTTI_OK;
    return status;
}

static tutti_options options_like(const tutti_comm *parent)
{
    const tutti_engine_spec *engine = &parent->engine->spec;

    return (tutti_options){
        .buffer_mib = (int)(engine->lane.most_bytes >> 20),
        .determinism = parent->is_strict ? TUTTI_DETERMINISM_STRICT : 0,
        .mode = parent->selector.mode,
        .is_aiv_only = parent->is_aiv_only,
        .exec_timeout = engine->timeout,
        .patience = parent->patience,
        .rdma = engine->lane.rdma,
    };
}

tutti_status tutti_derive_survivors(const tutti_comm *parent, const uint32_t *members, int size,
                                    HcclComm *handle)
{
    const tutti_engine_spec *engine = &parent->engine->spec;
    const uint64_t id = tutti_hash(engine->lane.id[0], members, (size_t)size * sizeof *members);
    tutti_options options = options_like(parent);
    int rank = 0;

    while (members[rank] != (uint32_t)parent->rank)
        rank++;
    const char *stem = end_of_name(parent);
    const int length = (int)(parent->shrinks ? strrchr(stem, '_') - stem : (long)strlen(stem));
    snprintf(options.name, sizeof options.name, "%.*s_shrunk%d", TUTTI_MIN(length, 100), stem,
             parent->shrinks + 1);
    tutti_comm_spec spec = spec_of_child(parent, id, size, rank, &options);
    spec.survivors = members;
    return tutti_comm_create(&spec, members, handle);
}

tutti_status tutti_derive_twin(const tutti_comm *parent, const char *purpose, uint64_t number,
                               tutti_mode mode, HcclComm *handle)
{
    const uint64_t stem = tutti_hash_text(parent->engine->spec.lane.id[0], purpose);
    const uint64_t id = tutti_hash(stem, &number, sizeof number);
    tutti_options options = options_like(parent);

    options.mode = mode;
    snprintf(options.name, sizeof options.name, "%.100s_%.8s_%08" PRIx32, end_of_name(parent),
             purpose, (uint32_t)id);
    const tutti_comm_spec spec = spec_of_child(parent, id, parent->size, parent->rank, &options);
    return tutti_comm_create(&spec, NULL, handle);
}
