/* The server that is a CCU program. It polls the ring, and halts with a turn's parameters in its
 * registers. The collective is another program, compiled from the twin's plan; when that has ended,
 * the first one goes on where its registers say. */
#include "ccu/builder.h"
#include "ccu/machine.h"
#include "mc2/ring.h"
#include "mc2/turn.h"

#include <stdlib.h>

enum { WORKSPACE_BYTES = 16 << 20, SCRATCH_BYTES = 16 << 20, WORD_BYTES = sizeof(uint64_t) };

typedef enum argument { XN_ADDRESS, CKE_ADDRESS, ARGUMENTS } argument;
typedef enum verdict { HAS_EXITED, HAS_A_TURN, HAS_REPORTED } verdict;

typedef struct server {
    tutti_ccu_program program;
    tutti_ccu_machine *machine;
    tutti_ccu_value parameters[TUTTI_MC2_PARAMETERS];
    bool is_polling;
    tutti_mc2_turn turn;
} server;

/* ---- The program ---- */

typedef struct registers {
    tutti_ccu_value xn, cke;
    tutti_ccu_value slot, is_serving; /* these last from halt to halt */
    tutti_ccu_value address, word;
} registers;

/* address = base + slot x stride */
static void write_indexing(tutti_ccu_builder *b, const registers *r, tutti_ccu_value base,
                           uint64_t stride)
{
    tutti_ccu_compute(b, r->address, r->slot, TUTTI_CCU_MUL, tutti_ccu_constant(stride));
    tutti_ccu_compute(b, r->address, r->address, TUTTI_CCU_ADD, base);
}

static void write_report(tutti_ccu_builder *b, const registers *r)
{
    const tutti_ccu_label serving = tutti_ccu_if(b, tutti_ccu_is(r->is_serving, TUTTI_CCU_EQ, 1));

    write_indexing(b, r, r->cke, WORD_BYTES);
    tutti_ccu_compute(b, r->address, r->address, TUTTI_CCU_ADD,
                      tutti_ccu_constant((uint64_t)TUTTI_MC2_SLOTS * WORD_BYTES));
    tutti_ccu_store(b, r->address, r->is_serving, 1);
    tutti_ccu_assign(b, r->is_serving, tutti_ccu_constant(0));
    tutti_ccu_compute(b, r->slot, r->slot, TUTTI_CCU_ADD, tutti_ccu_constant(1));
    tutti_ccu_compute(b, r->slot, r->slot, TUTTI_CCU_AND, tutti_ccu_constant(TUTTI_MC2_SLOTS - 1));
    tutti_ccu_halt(b, tutti_ccu_constant(HAS_REPORTED));
    tutti_ccu_end_if(b, serving);
}

static void write_poll(tutti_ccu_builder *b, const registers *r)
{
    write_indexing(b, r, r->cke, WORD_BYTES);

    const tutti_ccu_label poll = tutti_ccu_do(b);
    tutti_ccu_load(b, r->address, r->word, 1);
    tutti_ccu_end_do(b, poll, tutti_ccu_is(r->word, TUTTI_CCU_NE, 1));

    tutti_ccu_assign(b, r->word, tutti_ccu_constant(0));
    tutti_ccu_store(b, r->address, r->word, 1);
}

static void write_dispatch(tutti_ccu_builder *b, const registers *r, tutti_ccu_value command)
{
    write_indexing(b, r, r->xn, (uint64_t)TUTTI_MC2_SLOT_WORDS * WORD_BYTES);
    tutti_ccu_load(b, r->address, command, TUTTI_MC2_PARAMETERS);

    const tutti_ccu_label last =
        tutti_ccu_if(b, tutti_ccu_is(command, TUTTI_CCU_EQ, TUTTI_MC2_EXIT));
    tutti_ccu_assign(b, r->slot, tutti_ccu_constant(0));
    tutti_ccu_halt(b, tutti_ccu_constant(HAS_EXITED));
    tutti_ccu_end_if(b, last);

    tutti_ccu_assign(b, r->is_serving, tutti_ccu_constant(1));
    tutti_ccu_halt(b, tutti_ccu_constant(HAS_A_TURN));
}

static tutti_status write_program(server *s)
{
    tutti_ccu_builder b = {0};
    registers r;

    r.xn = tutti_ccu_argument(&b, XN_ADDRESS);
    r.cke = tutti_ccu_argument(&b, CKE_ADDRESS);
    r.slot = tutti_ccu_new_variable(&b);
    r.is_serving = tutti_ccu_new_variable(&b);
    r.address = tutti_ccu_new_variable(&b);
    r.word = tutti_ccu_new_variable(&b);
    for (int i = 0; i < TUTTI_MC2_PARAMETERS; i++)
        s->parameters[i] = tutti_ccu_new_variable(&b);

    write_report(&b, &r);
    write_poll(&b, &r);
    write_dispatch(&b, &r, s->parameters[TUTTI_MC2_COMMAND_WORD]);
    return tutti_ccu_finish(&b, &s->program);
}

/* ---- Running it ---- */

static tutti_status begin_turn(server *s, tutti_mc2_context *context)
{
    const tutti_mc2_entry *entry = &context->menu.entries[0]; /* the others are alike */
    uint64_t words[TUTTI_MC2_PARAMETERS];

    for (int i = 0; i < TUTTI_MC2_PARAMETERS; i++)
        words[i] = tutti_ccu_peek(s->machine, s->parameters[i]);
    if (words[TUTTI_MC2_COMMAND_WORD] != tutti_mc2_command_of(entry->op) ||
        words[TUTTI_MC2_HANDLE_WORD] >= TUTTI_MC2_MOST_HANDLES)
        return tutti_fail(HCCL_E_PARA,
                          "a slot of the CCU server holds no turn of its %s; post turns through "
                          "<tutti/mc2.h>, and write nothing else to the workspace",
                          tutti_operators[entry->op].name);

    const uint32_t number = (uint32_t)words[TUTTI_MC2_TURN_WORD];
    const tutti_mc2_order order = {
        .op = entry->op,
        .type = (HcclDataType)words[TUTTI_MC2_TYPE_WORD],
        .reduction = (HcclReduceOp)words[TUTTI_MC2_REDUCTION_WORD],
        .buffers = {(char *)(uintptr_t)words[TUTTI_MC2_SENT_WORD],
                    (char *)(uintptr_t)words[TUTTI_MC2_RECEIVED_WORD]},
        .count = words[TUTTI_MC2_COUNT_WORD],
        .stride = words[TUTTI_MC2_STRIDE_WORD],
        .turns = number + 1,
        .shares = tutti_mc2_ring_of(context)->shares[words[TUTTI_MC2_HANDLE_WORD]],
    };
    const tutti_status status = tutti_mc2_order_check(&order, context->rank, context->size);
    return status == TUTTI_OK ? tutti_mc2_turn_begin(&s->turn, context, entry, &order, number)
                              : status;
}

static tutti_status heed_verdict(server *s, tutti_mc2_context *context)
{
    switch (tutti_ccu_verdict(s->machine)) {
    case HAS_A_TURN:
        return begin_turn(s, context);
    case HAS_REPORTED:
        tutti_mc2_ring_refill(context);
        return TUTTI_OK;
    default:
        context->launches--;
        tutti_mc2_ring_rewind(context);
        return TUTTI_OK;
    }
}

static tutti_progress run_program(server *s, tutti_mc2_context *context)
{
    const tutti_mc2_ring *ring = tutti_mc2_ring_of(context);
    tutti_status status = TUTTI_OK;

    if (!s->is_polling)
        tutti_ccu_start(s->machine,
                        (uint64_t[ARGUMENTS]){[XN_ADDRESS] = (uintptr_t)ring->parameters,
                                              [CKE_ADDRESS] = (uintptr_t)ring->start});
    const tutti_progress progress = tutti_ccu_advance(s->machine, &status);
    s->is_polling = progress != TUTTI_FINISHED;
    if (s->is_polling)
        return progress == TUTTI_STALLED ? tutti_mc2_server_doze() : progress;

    if (status == TUTTI_OK)
        status = heed_verdict(s, context);
    return status == TUTTI_OK ? TUTTI_MOVED : tutti_mc2_server_fail(context, status);
}

static tutti_progress serve(tutti_mc2_context *context)
{
    server *s = context->server;

    if (s->turn.is_running) {
        const tutti_progress progress = tutti_mc2_turn_advance(&s->turn);
        if (progress != TUTTI_FINISHED)
            return progress;
    }
    return context->launches ? run_program(s, context) : tutti_mc2_server_doze();
}

static tutti_status open_server(tutti_mc2_context *context)
{
    const tutti_mc2_ring *ring = tutti_mc2_ring_of(context);
    server *s = calloc(1, sizeof *s);
    if (!s)
        return tutti_fail_memory("an MC2 server");

    context->server = s;
    context->shown.xnAddr = (uintptr_t)ring->parameters;
    context->shown.ckeAddr = (uintptr_t)ring->start;
    context->shown.res[0] = (uintptr_t)(context->workspace + WORKSPACE_BYTES);

    const tutti_status status = write_program(s);
    if (status != TUTTI_OK)
        return status;
    return tutti_ccu_machine_create(&s->program, NULL, context->engine->spec.kernels, &s->machine);
}

static void close_server(tutti_mc2_context *context)
{
    server *s = context->server;

    if (!s)
        return;
    tutti_mc2_turn_cancel(&s->turn);
    tutti_ccu_machine_destroy(s->machine);
    tutti_ccu_program_free(&s->program);
    free(s);
    context->server = NULL;
}

const tutti_mc2_server_kind tutti_mc2_ccu_server = {
    .workspace_bytes = WORKSPACE_BYTES,
    .scratch_bytes = SCRATCH_BYTES,
    .protocol = &tutti_mc2_ring_protocol,
    .open = open_server,
    .serve = serve,
    .close = close_server,
};
