#include "ccu/peers.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A turn is worth this many bytes of copying, and an instruction that many. */
enum { TURN_BYTES = 1 << 20, INSTRUCTION_BYTES = 64 };
enum { MOST_CLONES = 1 << 16 };

tutti_status tutti_ccu_machine_create(const tutti_ccu_program *program,
                                      tutti_remote *const *channels, const tutti_kernels *kernels,
                                      tutti_ccu_machine **machine)
{
    const size_t buffer_bytes = (size_t)program->buffers * TUTTI_CCU_BUFFER_BYTES;
    tutti_ccu_machine *m = malloc(sizeof *m);

    if (!m)
        return tutti_fail_memory("a CCU machine");
    *m = (tutti_ccu_machine){
        .program = program,
        .channels = channels,
        .kernels = kernels,
        .variables = calloc(program->variables + (size_t)1, sizeof *m->variables),
        .addresses = calloc(program->addresses + (size_t)1, sizeof *m->addresses),
        .events = calloc(program->events + (size_t)1, sizeof *m->events),
        .sources = calloc(program->most_sources + (size_t)1, sizeof *m->sources),
        .buffers = buffer_bytes ? aligned_alloc(TUTTI_CCU_BUFFER_BYTES, buffer_bytes) : NULL};
    if (!m->variables || !m->addresses || !m->events || !m->sources ||
        (buffer_bytes && !m->buffers)) {
        tutti_ccu_machine_destroy(m);
        return tutti_fail_memory("the registers and buffers of a CCU machine");
    }
    *machine = m;
    return TUTTI_OK;
}

void tutti_ccu_machine_destroy(tutti_ccu_machine *machine)
{
    if (!machine)
        return;
    tutti_ccu_cancel_flights(machine);
    free(machine->variables);
    free(machine->addresses);
    free(machine->events);
    free(machine->sources);
    free(machine->buffers);
    free(machine->copies.at);
    free(machine->flights.at);
    free(machine);
}

void tutti_ccu_check_addresses(tutti_ccu_machine *machine)
{
    machine->checks_addresses = true;
}

void tutti_ccu_start(tutti_ccu_machine *machine, const uint64_t *arguments)
{
    for (size_t i = 0; i < machine->program->inputs.count; i++) {
        const tutti_ccu_input *input = &machine->program->inputs.at[i];
        tutti_ccu_write(machine, &input->variable, arguments[input->argument]);
    }
    machine->main = (tutti_ccu_strand){.iterations = 1};
    machine->copies_left = 0;
    machine->ranges_checked = 0;
    machine->awaited_channel = TUTTI_CCU_NO_CHANNEL;
    machine->has_halted = false;
    machine->verdict = 0;
    machine->status = TUTTI_OK;
}

static tutti_ccu_line name_instruction(const tutti_ccu_machine *m, tutti_ccu_label at)
{
    tutti_ccu_line line;

    snprintf(line.text, sizeof line.text, "instruction %u (%.280s)", at,
             tutti_ccu_instruction_in_words(m->program, at).text);
    return line;
}

tutti_progress tutti_ccu_trap(tutti_ccu_machine *m, tutti_ccu_label at, tutti_status status,
                              const char *format, ...)
{
    char reason[TUTTI_MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    m->status = tutti_fail_quietly(status, "at %s: %s", name_instruction(m, at).text, reason);
    m->has_halted = true;
    return TUTTI_STALLED;
}

static bool add_copies(tutti_ccu_machine *m, const tutti_ccu_loop *loop,
                       const tutti_ccu_cloning *cloning, uint64_t count)
{
    tutti_ccu_strand copy = {.at = loop->body,
                             .body = loop->body,
                             .iterations = tutti_ccu_read(m, &loop->iterations),
                             .address_step = tutti_ccu_read(m, &loop->address_step)};

    for (uint64_t k = 0; copy.iterations && k < count; k++) {
        if (!tutti_array_push(&m->copies, copy))
            return false;
        copy.address_offset += tutti_ccu_read(m, &cloning->address_step);
        copy.buffer_offset += tutti_ccu_read(m, &cloning->buffer_step);
        copy.event_offset += tutti_ccu_read(m, &cloning->event_step);
    }
    return true;
}

/* The program's own strand stays at the instruction until the copies have finished. */
static tutti_progress start_group(tutti_ccu_machine *m, const tutti_ccu_group *group)
{
    const tutti_ccu_cloning *cloning = &group->cloning;
    const uint64_t total = tutti_ccu_read(m, &cloning->total);
    const uint64_t first_cloned = tutti_ccu_read(m, &cloning->first_cloned);
    const uint64_t clones = tutti_ccu_read(m, &cloning->clones);

    if (clones > MOST_CLONES)
        return tutti_ccu_trap(m, m->main.at, HCCL_E_PARA,
                              "a loop can have %d more copies, not %" PRIu64 "; iterate instead",
                              MOST_CLONES, clones);
    m->copies.count = 0;
    for (size_t i = 0; i < TUTTI_MIN(total, group->loops.count); i++)
        if (!add_copies(m, &group->loops.at[i], cloning, i < first_cloned ? 1 : 1 + clones))
            return tutti_ccu_trap(m, m->main.at, HCCL_E_OOM, "there is no memory; free some");
    m->next_copy = 0;
    m->copies_left = m->copies.count;
    return m->copies_left ? TUTTI_STALLED : TUTTI_FINISHED;
}

static void end_iteration(tutti_ccu_machine *m, tutti_ccu_strand *copy)
{
    copy->address_offset += copy->address_step;
    copy->iterations--;
    m->changes++;
}

/* `next` is the following instruction, unless this one changes it. */
static tutti_progress execute(tutti_ccu_machine *m, tutti_ccu_strand *strand, tutti_ccu_label *next)
{
    const tutti_ccu_instruction *instruction = &m->program->instructions.at[strand->at];

    switch (instruction->opcode) {
    case TUTTI_CCU_ASSIGN:
        tutti_ccu_write(m, &instruction->arithmetic.result,
                        tutti_ccu_read(m, &instruction->arithmetic.left));
        break;
    case TUTTI_CCU_COMPUTE:
        tutti_ccu_do_arithmetic(m, &instruction->arithmetic);
        break;
    case TUTTI_CCU_LOAD:
    case TUTTI_CCU_STORE:
        return tutti_ccu_do_words(m, strand, instruction);
    case TUTTI_CCU_COPY:
    case TUTTI_CCU_REDUCE:
        return tutti_ccu_do_transfer(m, strand, instruction);
    case TUTTI_CCU_FOLD:
    case TUTTI_CCU_WIDENING_SUM:
        return tutti_ccu_do_fold(m, strand, instruction);
    case TUTTI_CCU_RECORD:
        return tutti_ccu_do_record(m, strand, instruction->signal);
    case TUTTI_CCU_WAIT:
        return tutti_ccu_do_wait(m, strand, instruction->signal);
    case TUTTI_CCU_TELL:
        return tutti_ccu_notify_peer(m, strand, instruction->signal, &instruction->tell);
    case TUTTI_CCU_SEND:
    case TUTTI_CCU_RECEIVE:
    case TUTTI_CCU_SETTLE:
        return tutti_ccu_do_exchange(m, strand, instruction);
    case TUTTI_CCU_JUMP:
        *next = instruction->jump.target;
        break;
    case TUTTI_CCU_BRANCH:
        if (tutti_ccu_holds(m, &instruction->jump.condition))
            *next = instruction->jump.target;
        break;
    case TUTTI_CCU_CALL:
        tutti_ccu_write(m, &instruction->jump.link, *next);
        *next = instruction->jump.target;
        break;
    case TUTTI_CCU_RETURN:
        *next = (tutti_ccu_label)tutti_ccu_read(m, &instruction->jump.link);
        break;
    case TUTTI_CCU_RUN_GROUP:
        return start_group(m, &m->program->groups.at[instruction->group]);
    case TUTTI_CCU_END_BODY:
        end_iteration(m, strand);
        *next = strand->body;
        break;
    case TUTTI_CCU_HALT:
        m->verdict = tutti_ccu_read(m, &instruction->verdict);
        m->has_halted = true;
        return TUTTI_STALLED;
    }
    return TUTTI_FINISHED;
}

/* Until it ends, waits, or has spent the turn. A strand that comes round to the same place with
 * nothing changed can only be polling, and that is waiting too. */
static void run_strand(tutti_ccu_machine *m, tutti_ccu_strand *strand)
{
    const size_t end = m->program->instructions.count;
    size_t lap_start = end;
    uint64_t changes_then = 0;

    while (strand->iterations && strand->at < end && m->budget > 0) {
        tutti_ccu_label next = strand->at + 1;
        const tutti_progress progress = execute(m, strand, &next);

        m->budget -= INSTRUCTION_BYTES;
        if (progress == TUTTI_STALLED)
            return;
        if (progress == TUTTI_MOVED) {
            m->changes++;
            continue;
        }

        const bool goes_back = next <= strand->at;
        strand->at = next;
        strand->done = 0;
        if (goes_back) {
            if (next == lap_start && m->changes == changes_then)
                return;
            lap_start = next;
            changes_then = m->changes;
        }
    }
}

/* The copies go in turn, until all in a row have found nothing to do. Waiting is free, or a large
 * group would spend every turn on it and never seem to stall. */
static void run_copies(tutti_ccu_machine *m)
{
    for (size_t idle = 0;
         idle < m->copies.count && m->copies_left && m->budget > 0 && !m->has_halted;) {
        tutti_ccu_strand *copy = &m->copies.at[m->next_copy];
        const uint64_t changes = m->changes;
        const int64_t budget = m->budget;

        if (++m->next_copy == m->copies.count)
            m->next_copy = 0;
        if (copy->iterations) {
            run_strand(m, copy);
            m->copies_left -= !copy->iterations;
        }
        if (m->changes != changes) {
            idle = 0;
        } else if (m->budget > 0) {
            idle++;
            m->budget = budget;
        }
    }
}

static void run_program(tutti_ccu_machine *m)
{
    while (!m->has_halted) {
        if (!m->copies_left)
            run_strand(m, &m->main);
        if (!m->copies_left)
            return;
        run_copies(m);
        if (m->copies_left)
            return;
        m->main.at++;
    }
}

static bool has_ended(const tutti_ccu_machine *m)
{
    return m->has_halted || m->main.at == m->program->instructions.count;
}

tutti_progress tutti_ccu_advance(tutti_ccu_machine *machine, tutti_status *status)
{
    const uint64_t changes = machine->changes;

    machine->budget = TURN_BYTES;
    machine->awaited_channel = TUTTI_CCU_NO_CHANNEL;
    run_program(machine);
    if (machine->status == TUTTI_OK)
        tutti_ccu_tend_flights(machine);

    if (machine->status != TUTTI_OK) {
        tutti_ccu_abandon(machine);
        *status = machine->status;
        return TUTTI_FINISHED;
    }
    if (has_ended(machine) && !machine->flights.count)
        return TUTTI_FINISHED;
    return machine->changes != changes || machine->budget <= 0 ? TUTTI_MOVED : TUTTI_STALLED;
}

void tutti_ccu_abandon(tutti_ccu_machine *machine)
{
    const tutti_saved_message cause = tutti_message_save();

    tutti_ccu_cancel_flights(machine);
    tutti_message_restore(&cause);
    memset(machine->events, 0, machine->program->events * sizeof *machine->events);
}

uint64_t tutti_ccu_verdict(const tutti_ccu_machine *machine)
{
    return machine->verdict;
}

uint64_t tutti_ccu_peek(const tutti_ccu_machine *machine, tutti_ccu_value variable)
{
    return tutti_ccu_read(machine, &variable);
}

tutti_ccu_line tutti_ccu_whereabouts(const tutti_ccu_machine *machine)
{
    if (has_ended(machine) && machine->flights.count)
        return name_instruction(machine, machine->flights.at[0].at);
    for (size_t i = 0; machine->copies_left && i < machine->copies.count; i++)
        if (machine->copies.at[i].iterations)
            return name_instruction(machine, machine->copies.at[i].at);
    return name_instruction(machine, machine->main.at);
}

int tutti_ccu_awaited_channel(const tutti_ccu_machine *machine)
{
    return machine->awaited_channel;
}
