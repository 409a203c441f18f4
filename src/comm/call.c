#include "comm/call.h"

#include "base/cache.h"
#include "base/hash.h"
#include "ccu/driver.h"
#include "comm/comm.h"
#include "select/offload.h"

/* Integers, minima, maxima and two operands give the same bits in any order. */
static bool order_matters(const tutti_comm *comm, const tutti_call *call, const tutti_type *type)
{
    return comm->size > 2 && tutti_operators[call->op].reduces && type->is_float &&
           (call->reduction == HCCL_REDUCE_SUM || call->reduction == HCCL_REDUCE_PROD);
}

static bool overlaps(const tutti_call *call)
{
    const uintptr_t input = (uintptr_t)call->input, output = (uintptr_t)call->output;

    return call->input_bytes && call->output_bytes && input < output + call->output_bytes &&
           output < input + call->input_bytes;
}

/* The block of the larger buffer at which the smaller one lies, or TUTTI_APART if at none. */
static int find_alias(const tutti_comm *comm, const tutti_call *call, const tutti_type *type)
{
    const tutti_traits *traits = &tutti_operators[call->op];
    const uintptr_t input = (uintptr_t)call->input, output = (uintptr_t)call->output;
    const uintptr_t offset = traits->input_per_rank ? output - input : input - output;

    if (traits->input_per_rank && traits->output_per_rank)
        return TUTTI_APART;
    if (!traits->input_per_rank && !traits->output_per_rank)
        return offset == 0 ? 0 : TUTTI_APART;
    if (call->blocks) /* other blocks of an input may overlap this one, so it must be copied */
        return traits->output_per_rank && offset == call->blocks[comm->rank].offset * type->bytes
                   ? comm->rank
                   : TUTTI_APART;

    const uint64_t block_bytes = call->count * type->bytes;
    if (offset % block_bytes || offset / block_bytes >= (uint64_t)comm->size)
        return TUTTI_APART;
    return (int)(offset / block_bytes);
}

static tutti_status find_plan(tutti_comm *comm, const tutti_executor *executor, int root, int alias,
                              const tutti_plan **plan)
{
    const tutti_shape shape =
        tutti_shape_in(&comm->selector.machine.topology, comm->rank, comm->size, root);
    const tutti_status status =
        tutti_plan_cache_get(&comm->engine->plans, executor->algorithm, &shape, alias, plan);

    if (status == TUTTI_OK)
        return TUTTI_OK;
    return tutti_fail(status, "%s cannot run: %s; `tutti check %s` tells more", executor->name,
                      tutti_error_message(), executor->algorithm->family);
}

static uint64_t count_to_sign(const tutti_comm *comm, const tutti_call *call)
{
    uint64_t hash = TUTTI_HASH_START;

    if (!tutti_operators[call->op].uneven)
        return call->count;
    for (int i = 0; i < comm->size && !tutti_operators[call->op].pairwise; i++)
        hash = tutti_hash(hash, &call->blocks[i].count, sizeof call->blocks[i].count);
    return hash;
}

static tutti_signature signature_of(const tutti_comm *comm, const tutti_call *call,
                                    const tutti_executor *executor)
{
    return (tutti_signature){
        .count = count_to_sign(comm, call),
        .executor = executor->id,
        .root = call->root,
        .op = (uint8_t)call->op,
        .type = (uint8_t)call->type,
        .reduction = (uint8_t)call->reduction,
    };
}

static tutti_question question_of(const tutti_comm *comm, const tutti_call *call, bool is_strict)
{
    const tutti_traits *traits = &tutti_operators[call->op];
    const tutti_type *type = tutti_type_of(call->type);

    return (tutti_question){
        .op = call->op,
        .block_bytes = traits->pairwise ? TUTTI_USUAL_PAIRWISE_BYTES : call->count * type->bytes,
        .widening = traits->reduces ? tutti_widening_of(type, call->reduction) : 0,
        .strict = is_strict && order_matters(comm, call, type),
    };
}

static uint64_t tile_of(const tutti_choice *choice, tutti_question question, const tutti_type *type)
{
    return tutti_operators[question.op].pairwise
               ? UINT64_MAX
               : choice->candidate->tile_bytes >> __builtin_ctz(type->bytes);
}

/* Gives the reason, if the executor's engine does not take the call. */
static tutti_status fall_back(const tutti_call *call, const tutti_executor **executor,
                              const char **reason)
{
    *reason = tutti_offload_limit(*executor, call->type, call->reduction);
    if (!*reason)
        return TUTTI_OK;

    const tutti_status status = tutti_offload_fall_back(executor, call->type, call->reduction);
    if (status == TUTTI_OK)
        tutti_warn_once("%s; such calls fall back to %s, with the same algorithm", *reason,
                        tutti_mode_names[(*executor)->engine]);
    return status;
}

tutti_status tutti_call_prepare(tutti_comm *comm, const tutti_call *call)
{
    tutti_memo *memo = &comm->memos[call->op];
    const bool is_strict = comm->is_strict;
    const tutti_type *type = tutti_type_of(call->type);
    const tutti_question question = question_of(comm, call, is_strict);
    const bool shares_memory = overlaps(call);
    const int alias = shares_memory ? find_alias(comm, call, type) : TUTTI_APART;
    const tutti_plan *plan;
    tutti_driver *driver = NULL;
    const char *limit;
    tutti_choice choice;

    tutti_status status = tutti_select(&comm->selector, question, &choice);
    if (status == TUTTI_OK)
        status = fall_back(call, &choice.executor, &limit);
    if (status == TUTTI_OK)
        status = find_plan(comm, choice.executor, (int)call->root, alias, &plan);
    if (status == TUTTI_OK && tutti_is_ccu(choice.executor->engine))
        status = tutti_ccu_find_driver(comm->engine, choice.executor, plan, call->blocks, &driver);
    if (status != TUTTI_OK)
        return status;

    memo->call = *call;
    memo->is_strict = is_strict;
    memo->fallback = limit ? limit : tutti_selector_fallback(&comm->selector, question);
    memo->job = (tutti_job){
        .type = type,
        .executor = choice.executor,
        .plan = plan,
        .driver = driver,
        .signature = signature_of(comm, call, choice.executor),
        .input = call->input,
        .output = call->output,
        .blocks = call->blocks,
        .count = call->count,
        .tile = tile_of(&choice, question, type),
        .bypass_cache = tutti_outgrows_cache(call->input_bytes + call->output_bytes),
        .bytes_to_copy = shares_memory && alias == TUTTI_APART ? call->input_bytes : 0,
    };
    return TUTTI_OK;
}

tutti_status tutti_call_rank(tutti_comm *comm, tutti_operator op, tutti_bids *ranking)
{
    const tutti_memo *memo = &comm->memos[op];

    return tutti_selector_rank(&comm->selector, question_of(comm, &memo->call, memo->is_strict),
                               ranking);
}
