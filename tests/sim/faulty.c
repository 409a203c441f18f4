/* A faulty algorithm gets a diagnosis from the simulator, and no time. */
#include "rig.h"

static void unanswered(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_copy(s, tutti_output(0), tutti_input(0));
    if (shape->rank == 0)
        tutti_send(s, 1, tutti_input(0));
}

static void unread(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_copy(s, tutti_output(0), tutti_input(0));
    tutti_send(s, 1 - shape->rank, tutti_input(0));
}

static void listening_first(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_recv(s, 1 - shape->rank, tutti_output(0));
    tutti_step(s);
    tutti_send(s, 1 - shape->rank, tutti_input(0));
}

static void declining(tutti_schedule *s, const tutti_shape *shape)
{
    (void)shape;
    tutti_decline(s, "needs 200 ranks");
}

static void expect_refusal(tutti_expand *expand, tutti_status want, const char *part)
{
    const tutti_algorithm algorithm = {"Faulty", "", TUTTI_ALL_REDUCE, .expand = expand};
    const tutti_executor executor = {&algorithm, .name = "Faulty"};
    const tutti_sim_call call = {&executor, tutti_type_of(HCCL_DATA_TYPE_FP32), 1, .tile_bytes = 4};
    tutti_machine machine = machine_of(1, 1, 2);
    tutti_sim_result result;

    tap_is(tutti_simulate(&machine, &call, &result), want, "the simulation fails");
    tap_contains(tutti_error_message(), part, "and says: %s", part);
    tutti_topology_free(&machine.topology);
}

int main(void)
{
    expect_refusal(unanswered, HCCL_E_INTERNAL, "rank 0 gets no answer from rank 1");
    expect_refusal(unread, HCCL_E_INTERNAL, "rank 0 sends more than is read by rank 1");
    expect_refusal(listening_first, HCCL_E_INTERNAL, "rank 0 waits for ever in step 0");
    expect_refusal(declining, HCCL_E_NOT_SUPPORT, "needs 200 ranks");
    return tap_done();
}
