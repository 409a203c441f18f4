/* program.h - a program for the CCU's register machine, as data.
 *
 * It names channels by number and holds none, so it can be made and listed with no communicator.
 * builder.h makes one, after which it never changes; machine.h runs it.
 */
#ifndef TUTTI_CCU_PROGRAM_H
#define TUTTI_CCU_PROGRAM_H

#include "base/array.h"
#include "base/error.h"

#include <stdatomic.h>

enum {
    TUTTI_CCU_BUFFER_BYTES = 4096, /* buffers lie end to end, and a transfer may span several */
    TUTTI_CCU_CHANNEL_VARIABLES = 16,
    TUTTI_CCU_CHANNEL_NOTIFIES = 16
};

/* Values: what instructions compute with. A zeroed one is the constant 0. */

typedef enum tutti_ccu_bank {
    TUTTI_CCU_CONSTANT,
    TUTTI_CCU_VARIABLE,
    TUTTI_CCU_ADDRESS,
    TUTTI_CCU_SHARED_VARIABLE, /* of the share `owner` */
    TUTTI_CCU_CHANNEL_VARIABLE /* at this end of the channel `owner`; the peer can write it */
} tutti_ccu_bank;

typedef struct tutti_ccu_value {
    uint8_t bank;
    uint8_t low_bit, bits; /* only this field of it is read, unless `bits` is 0 */
    uint32_t owner;
    uint64_t number; /* of the register, or the constant itself */
} tutti_ccu_value;

/* Signals: some of the 16 flags of an event or a notify. A zeroed one is none. */

typedef enum tutti_ccu_signal_kind {
    TUTTI_CCU_NO_SIGNAL,
    TUTTI_CCU_EVENT,
    TUTTI_CCU_SHARED_EVENT, /* of the share `owner` */
    TUTTI_CCU_TAG,          /* the same, but every copy of a loop means the one event */
    TUTTI_CCU_NOTIFY        /* of the channel `owner`: recorded at its far end, awaited at this */
} tutti_ccu_signal_kind;

typedef struct tutti_ccu_signal {
    uint8_t kind;
    uint16_t mask;
    uint32_t owner, number;
} tutti_ccu_signal;

/* Places: where data lies. */

typedef enum tutti_ccu_space {
    TUTTI_CCU_LOCAL,
    TUTTI_CCU_REMOTE,
    TUTTI_CCU_BUFFER,
    TUTTI_CCU_PEER /* only in a message: the stream of bytes to or from a rank */
} tutti_ccu_space;

typedef struct tutti_ccu_place {
    uint8_t space;
    bool wide;       /* in a fold: it holds partial results, as kernel.h has them */
    bool is_final;   /* a compiled collective's result, which it does not read again */
    uint32_t number; /* of the channel, of the buffer, or of the rank */
    tutti_ccu_value address, token;
} tutti_ccu_place;

/* These are values, so that one program can serve every type. */
typedef struct tutti_ccu_reduction {
    tutti_ccu_value type; /* an HcclDataType */
    tutti_ccu_value op;   /* an HcclReduceOp */
} tutti_ccu_reduction;

/* All are unsigned, and wrap. A shift by 64 or more gives 0. */
typedef enum tutti_ccu_operation {
    TUTTI_CCU_ADD,
    TUTTI_CCU_SUB,
    TUTTI_CCU_MUL,
    TUTTI_CCU_AND,
    TUTTI_CCU_OR,
    TUTTI_CCU_XOR,
    TUTTI_CCU_SHL,
    TUTTI_CCU_SHR,
    TUTTI_CCU_MIN
} tutti_ccu_operation;

/* Numbered as CcuConditionType. */
typedef enum tutti_ccu_relation {
    TUTTI_CCU_EQ,
    TUTTI_CCU_NE,
    TUTTI_CCU_LT,
    TUTTI_CCU_LE,
    TUTTI_CCU_GT,
    TUTTI_CCU_GE
} tutti_ccu_relation;

typedef struct tutti_ccu_condition {
    tutti_ccu_value left;
    tutti_ccu_relation relation;
    tutti_ccu_value right;
} tutti_ccu_condition;

/* The number of an instruction. */
typedef uint32_t tutti_ccu_label;

/* Each names the member of tutti_ccu_instruction that it uses. */
typedef enum tutti_ccu_opcode {
    TUTTI_CCU_ASSIGN,       /* arithmetic: result = left */
    TUTTI_CCU_COMPUTE,      /* arithmetic */
    TUTTI_CCU_LOAD,         /* words */
    TUTTI_CCU_STORE,        /* words */
    TUTTI_CCU_COPY,         /* transfer */
    TUTTI_CCU_REDUCE,       /* transfer: to = to op from */
    TUTTI_CCU_FOLD,         /* fold */
    TUTTI_CCU_WIDENING_SUM, /* fold, of buffers, with a result of another type */
    TUTTI_CCU_RECORD,       /* only the signal */
    TUTTI_CCU_WAIT,         /* only the signal */
    TUTTI_CCU_TELL,         /* tell */
    TUTTI_CCU_SEND,         /* message */
    TUTTI_CCU_RECEIVE,      /* message */
    TUTTI_CCU_SETTLE,       /* nothing; it waits until the peers need none of this rank's memory */
    TUTTI_CCU_JUMP,         /* jump */
    TUTTI_CCU_BRANCH,       /* jump, if the condition holds */
    TUTTI_CCU_CALL,         /* jump, and keep the way back in `link` */
    TUTTI_CCU_RETURN,       /* jump: to `link` */
    TUTTI_CCU_RUN_GROUP,    /* group */
    TUTTI_CCU_END_BODY,     /* nothing; it ends an iteration of a loop */
    TUTTI_CCU_HALT          /* verdict */
} tutti_ccu_opcode;

typedef struct tutti_ccu_arithmetic {
    tutti_ccu_operation operation;
    tutti_ccu_value result, left, right;
} tutti_ccu_arithmetic;

/* 64-bit words of memory, and as many consecutive registers. */
typedef struct tutti_ccu_words {
    tutti_ccu_value address, first;
    uint32_t count;
} tutti_ccu_words;

typedef struct tutti_ccu_transfer {
    tutti_ccu_place to, from; /* one at most is remote */
    tutti_ccu_value bytes;
    tutti_ccu_reduction reduction;
} tutti_ccu_transfer;

/* to = (source 0 op source 1) op ..., all of them at this end. */
typedef struct tutti_ccu_fold {
    tutti_ccu_place to;
    uint32_t first_source, source_count; /* in the program's `sources` */
    tutti_ccu_value bytes;               /* of a place that is not wide */
    tutti_ccu_reduction reduction;
    HcclDataType wider_type;
} tutti_ccu_fold;

/* Writes a variable at the far end of the signal's channel, and then records the signal. */
typedef struct tutti_ccu_tell {
    tutti_ccu_value value;
    uint32_t variable;
} tutti_ccu_tell;

/* Whether a peer may read what is sent where it lies. */
typedef enum tutti_ccu_loan {
    TUTTI_CCU_NO_LOAN,
    TUTTI_CCU_LOAN,           /* until the program settles */
    TUTTI_CCU_LOAN_OF_RESULT, /* the same, unless results bypass the cache */
    TUTTI_CCU_SHORT_LOAN      /* the send lasts until the peer has read it */
} tutti_ccu_loan;

/* Only compiled collectives have these (courier.h). A send goes from `own` to every place, each a
 * peer. A receive folds the places, some of them peers, into `own`, with the call's reduction. */
typedef struct tutti_ccu_message {
    tutti_ccu_place own;
    uint32_t first, count;        /* the places, in the program's `sources` */
    tutti_ccu_value bytes;        /* of a place that is not wide */
    tutti_ccu_value signed_bytes; /* for the signature, in a pairwise operator */
    uint32_t more;                /* sends to the same peer that follow in this step */
    uint8_t loan;
    bool has_company; /* such a send follows, or has gone before */
} tutti_ccu_message;

typedef struct tutti_ccu_jump {
    tutti_ccu_label target;
    tutti_ccu_condition condition;
    tutti_ccu_value link;
} tutti_ccu_jump;

typedef struct tutti_ccu_instruction {
    tutti_ccu_opcode opcode;
    tutti_ccu_signal signal; /* a transfer or fold records it when it is complete */
    union {
        tutti_ccu_arithmetic arithmetic;
        tutti_ccu_words words;
        tutti_ccu_transfer transfer;
        tutti_ccu_fold fold;
        tutti_ccu_tell tell;
        tutti_ccu_message message;
        tutti_ccu_jump jump;
        uint32_t group;
        tutti_ccu_value verdict;
    };
} tutti_ccu_instruction;

/* In iteration i, the address of every place in the body is i x address_step higher. */
typedef struct tutti_ccu_loop {
    tutti_ccu_label body;
    tutti_ccu_value iterations, address_step;
} tutti_ccu_loop;

/* The first `total` loops of a group run side by side. Those from `first_cloned` on have `clones`
 * more copies, each with its addresses, buffers and events a step beyond those of the one before.
 */
typedef struct tutti_ccu_cloning {
    tutti_ccu_value total, first_cloned, clones;
    tutti_ccu_value address_step, buffer_step, event_step;
} tutti_ccu_cloning;

typedef struct tutti_ccu_group {
    tutti_ccu_cloning cloning;
    TUTTI_ARRAY(tutti_ccu_loop) loops;
} tutti_ccu_group;

/* Registers that lie outside the machine, where the host or other programs reach them too. */
typedef struct tutti_ccu_share {
    _Atomic uint64_t *cells;
    uint32_t count;
    char name[36];
} tutti_ccu_share;

/* A register that takes an argument before the first instruction. */
typedef struct tutti_ccu_input {
    tutti_ccu_value variable;
    uint32_t argument;
} tutti_ccu_input;

/* For the listing only. */
typedef struct tutti_ccu_remark {
    tutti_ccu_label before;
    char text[92];
} tutti_ccu_remark;

typedef struct tutti_ccu_program {
    TUTTI_ARRAY(tutti_ccu_instruction) instructions;
    TUTTI_ARRAY(tutti_ccu_input) inputs;
    TUTTI_ARRAY(tutti_ccu_place) sources;
    TUTTI_ARRAY(tutti_ccu_group) groups;
    TUTTI_ARRAY(tutti_ccu_share) shares;
    TUTTI_ARRAY(tutti_ccu_remark) remarks;
    uint32_t variables, addresses, events, buffers;
    uint32_t most_sources;
} tutti_ccu_program;

void tutti_ccu_program_free(tutti_ccu_program *program);

#endif
