#include "engine/one_sided.h"

#include <stdlib.h>

/* Follows the numbers of the engine's own two lanes. */
enum { ONE_SIDED_LANE = TUTTI_TRANSFERS + 1 };

typedef struct one_sided {
    tutti_resource resource;
    tutti_engine *engine;
    tutti_hub *hub;
} one_sided;

static void destroy(tutti_resource *resource)
{
    tutti_hub_release(((one_sided *)resource)->hub);
    free(resource);
}

static void stop(tutti_resource *resource)
{
    const one_sided *own = (one_sided *)resource;
    tutti_hub_stop(own->hub, tutti_failure_raise(&own->engine->record->failure));
}

static const tutti_resource_kind kind = {.destroy = destroy, .stop = stop};

static tutti_lane_spec lane_of(const tutti_engine *engine)
{
    tutti_lane_spec lane = engine->spec.lane;

    lane.id[1] += ONE_SIDED_LANE;
    return lane;
}

static tutti_status add_hub(tutti_engine *engine, tutti_hub **hub)
{
    const tutti_hub_spec spec = {lane_of(engine), engine->spec.routes, engine->spec.kernels, true};
    one_sided *own = calloc(1, sizeof *own);
    if (!own)
        return tutti_fail_memory("a set of channels");

    const tutti_status status = tutti_hub_create(&spec, hub);
    if (status != TUTTI_OK) {
        free(own);
        return status;
    }
    *own = (one_sided){.engine = engine, .hub = *hub};
    tutti_resources_add(&engine->resources, &own->resource, &kind);
    if (engine->is_stopping) /* and may have missed this resource */
        tutti_hub_stop(*hub, tutti_fail_quietly(HCCL_E_SUSPENDING,
                                                "communicator \"%s\" has stopped; "
                                                "HcclGetCommAsyncError says why",
                                                engine->name));
    return TUTTI_OK;
}

tutti_status tutti_engine_hub(tutti_engine *engine, tutti_hub **hub)
{
    const one_sided *own = tutti_resources_find(&engine->resources, &kind);

    if (!own)
        return add_hub(engine, hub);
    *hub = own->hub;
    return TUTTI_OK;
}

void tutti_engine_linger(tutti_engine *engine)
{
    const one_sided *own = tutti_resources_find(&engine->resources, &kind);

    if (own)
        tutti_hub_linger(own->hub);
}

void tutti_engine_leave_unused_lane(const tutti_engine *engine)
{
    const tutti_lane_spec lane = lane_of(engine);
    tutti_channel channel;

    if (tutti_resources_find(&engine->resources, &kind))
        return;
    tutti_channel_init(&channel, &lane, engine->spec.routes);
    tutti_channel_leave(&channel);
}
