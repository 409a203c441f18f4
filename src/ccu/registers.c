/* registers.c - the register machine's arithmetic, and its loads and stores. */
#include "base/wait.h"
#include "ccu/machine_state.h"

#include <string.h>

void tutti_ccu_write(tutti_ccu_machine *m, const tutti_ccu_value *result, uint64_t word)
{
    if (result->bank == TUTTI_CCU_VARIABLE || result->bank == TUTTI_CCU_ADDRESS) {
        uint64_t *bank = result->bank == TUTTI_CCU_VARIABLE ? m->variables : m->addresses;
        m->changes += bank[result->number] != word;
        bank[result->number] = word;
    } else if (atomic_exchange(tutti_ccu_cell(m, result), word) != word) {
        m->changes++;
        tutti_wake();
    }
}

static uint64_t result_of(uint64_t left, tutti_ccu_operation operation, uint64_t right)
{
    switch (operation) {
    case TUTTI_CCU_ADD:
        return left + right;
    case TUTTI_CCU_SUB:
        return left - right;
    case TUTTI_CCU_MUL:
        return left * right;
    case TUTTI_CCU_AND:
        return left & right;
    case TUTTI_CCU_OR:
        return left | right;
    case TUTTI_CCU_XOR:
        return left ^ right;
    case TUTTI_CCU_SHL:
        return right < 64 ? left << right : 0;
    case TUTTI_CCU_SHR:
        return right < 64 ? left >> right : 0;
    default:
        return TUTTI_MIN(left, right);
    }
}

void tutti_ccu_do_arithmetic(tutti_ccu_machine *m, const tutti_ccu_arithmetic *arithmetic)
{
    tutti_ccu_write(m, &arithmetic->result,
                    result_of(tutti_ccu_read(m, &arithmetic->left), arithmetic->operation,
                              tutti_ccu_read(m, &arithmetic->right)));
}

bool tutti_ccu_holds(const tutti_ccu_machine *m, const tutti_ccu_condition *condition)
{
    const uint64_t left = tutti_ccu_read(m, &condition->left);
    const uint64_t right = tutti_ccu_read(m, &condition->right);

    switch (condition->relation) {
    case TUTTI_CCU_EQ:
        return left == right;
    case TUTTI_CCU_NE:
        return left != right;
    case TUTTI_CCU_LT:
        return left < right;
    case TUTTI_CCU_LE:
        return left <= right;
    case TUTTI_CCU_GT:
        return left > right;
    default:
        return left >= right;
    }
}

/* Programs talk to other threads through words of memory, so those that can be are atomic. */

static uint64_t load_word(const void *at)
{
    uint64_t word;

    if ((uintptr_t)at % sizeof word == 0)
        return atomic_load_explicit((const _Atomic uint64_t *)at, memory_order_acquire);
    memcpy(&word, at, sizeof word);
    return word;
}

static void store_word(void *at, uint64_t word)
{
    if ((uintptr_t)at % sizeof word == 0)
        atomic_store_explicit((_Atomic uint64_t *)at, word, memory_order_release);
    else
        memcpy(at, &word, sizeof word);
}

tutti_progress tutti_ccu_do_words(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                  const tutti_ccu_instruction *instruction)
{
    const tutti_ccu_words *words = &instruction->words;
    const tutti_ccu_place place = {.space = TUTTI_CCU_LOCAL, .address = words->address};
    char *at = tutti_ccu_locate(m, strand, &place, words->count * sizeof(uint64_t));
    tutti_ccu_value variable = words->first;

    if (!at)
        return TUTTI_STALLED;
    for (uint32_t i = 0; i < words->count; i++, variable.number++, at += sizeof(uint64_t)) {
        if (instruction->opcode == TUTTI_CCU_LOAD)
            tutti_ccu_write(m, &variable, load_word(at));
        else
            store_word(at, tutti_ccu_read(m, &variable));
    }
    if (instruction->opcode == TUTTI_CCU_STORE) {
        m->changes++;
        tutti_wake();
    }
    return TUTTI_FINISHED;
}
