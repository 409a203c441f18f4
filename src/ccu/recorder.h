/* recorder.h - turns the Ccu* calls of a user's function into a kernel.
 *
 * A recording belongs to one thread, so the functions here need not be given it. A call first looks
 * up its operands, any of which may refuse it, and then goes on like this:
 *
 *     tutti_ccu_recorder *r = tutti_ccu_admit();
 *     if (r)
 *         tutti_ccu_assign(&r->builder, result, value);
 *     return tutti_ccu_conclude();
 */
#ifndef TUTTI_CCU_RECORDER_H
#define TUTTI_CCU_RECORDER_H

#include "ccu/builder.h"
#include "ccu/kernel.h"

/* What has been begun, and is yet to be ended. */
typedef enum tutti_ccu_construct_kind {
    TUTTI_CCU_IN_IF,
    TUTTI_CCU_IN_ELSE,
    TUTTI_CCU_IN_WHILE,
    TUTTI_CCU_IN_DO,
    TUTTI_CCU_IN_SUBROUTINE,
    TUTTI_CCU_IN_LOOP
} tutti_ccu_construct_kind;

typedef struct tutti_ccu_construct {
    tutti_ccu_construct_kind kind;
    const char *label; /* of the first four */
    uint64_t handle;   /* of the last two */
    tutti_ccu_label opening;

    bool is_of_macro;
    bool is_body_done;
    size_t body_end; /* of a `do`: how many instructions there were then */
} tutti_ccu_construct;

typedef struct tutti_ccu_pair {
    tutti_ccu_value address, token;
} tutti_ccu_pair;

typedef struct tutti_ccu_function {
    const void *key;
    tutti_ccu_subroutine subroutine;
    TUTTI_ARRAY(tutti_ccu_value) formals;
} tutti_ccu_function;

typedef struct tutti_ccu_recorder {
    tutti_ccu_kernel *kernel;
    tutti_ccu_builder builder;
    int device;

    /* By handle. That of an address or a buffer is its number. */
    TUTTI_ARRAY(tutti_ccu_value) variables;
    TUTTI_ARRAY(tutti_ccu_signal) events;
    TUTTI_ARRAY(tutti_ccu_pair) pairs[TUTTI_CCU_REMOTE + 1]; /* by space */
    TUTTI_ARRAY(tutti_ccu_function) functions;               /* from 1 */
    TUTTI_ARRAY(tutti_ccu_label) bodies;                     /* of loops; 0 until it is begun */
    TUTTI_ARRAY(uint32_t) most_loops;                        /* of groups */

    TUTTI_ARRAY(tutti_ccu_construct) constructs; /* the innermost is the last */
    TUTTI_ARRAY(char *) labels;

    tutti_status refusal;  /* of the call that is being made */
    bool has_refused;      /* any */
    tutti_failure failure; /* that dooms the registration */
} tutti_ccu_recorder;

/* Calls `function`, with the argument unless that is NULL, and fills the kernel in. */
tutti_status tutti_ccu_record_kernel(tutti_ccu_kernel *kernel, int device, const void *function,
                                     const void *argument);

/* The codes that the two have in common are equal. */
CcuResult tutti_ccu_result(tutti_status status);

/* ---- One call ---- */

/* NULL if the thread is not recording, or the call has been refused. The second also ends every
 * `if` that was left open for an `else`. */
tutti_ccu_recorder *tutti_ccu_recording(void);
tutti_ccu_recorder *tutti_ccu_admit(void);

/* Only the first refusal of a call counts. The last gives whether the pointer is not NULL. */
void tutti_ccu_refuse(tutti_status status, const char *format, ...) TUTTI_PRINTF(2);
void tutti_ccu_refuse_with(tutti_status status); /* a failure that has been reported, or TUTTI_OK */
bool tutti_ccu_require(const void *pointer, const char *name);

/* Appends, or refuses the call for want of memory. */
#define tutti_ccu_append(array, ...)         \
    (tutti_array_push(array, __VA_ARGS__) || \
     (tutti_ccu_refuse_with(tutti_fail_memory("a CCU kernel")), false))

/* Has the registration fail, with the thread's latest message, whatever the function returns. */
void tutti_ccu_doom(tutti_ccu_recorder *r, tutti_status status);

CcuResult tutti_ccu_conclude(void);

/* ---- operands.c. After a refusal the results mean nothing. ---- */

/* Whether a handle is one of `count`. */
bool tutti_ccu_knows(const char *noun, uint64_t handle, size_t count);

tutti_ccu_value tutti_ccu_variable_of(CcuVariableHandle handle);
tutti_ccu_value tutti_ccu_address_of(CcuAddressHandle handle);
tutti_ccu_place tutti_ccu_buffer_of(CcuBufferHandle handle);
tutti_ccu_place tutti_ccu_local_of(CcuLocalAddrHandle handle);
tutti_ccu_place tutti_ccu_remote_of(ChannelHandle channel, CcuRemoteAddrHandle handle);
tutti_ccu_signal tutti_ccu_event_of(CcuEventHandle handle, uint16_t mask);
tutti_ccu_signal tutti_ccu_tag_of(const char *tag, uint16_t mask);
tutti_ccu_signal tutti_ccu_notify_of(ChannelHandle channel, uint32_t index, uint16_t mask);
tutti_ccu_value tutti_ccu_channel_variable_of(ChannelHandle channel, uint32_t index);

/* The `owner` by which values and signals name a reservation. */
uint32_t tutti_ccu_reservation_of(uint64_t handle, HcommCcuResType type, uint32_t index);

/* ---- nesting.c ---- */

/* Copies the label. */
void tutti_ccu_open(tutti_ccu_recorder *r, tutti_ccu_construct construct);

/* The innermost construct, if it is of that kind and has that label or handle; else a refusal and
 * NULL. An `else` counts as an `if`. */
tutti_ccu_construct *tutti_ccu_expect(tutti_ccu_recorder *r, tutti_ccu_construct wanted);

/* The same, and it is taken off; it can be read until the next is opened. */
const tutti_ccu_construct *tutti_ccu_close(tutti_ccu_recorder *r, tutti_ccu_construct wanted);

tutti_ccu_construct *tutti_ccu_innermost(const tutti_ccu_recorder *r); /* or NULL */
bool tutti_ccu_is_inside(const tutti_ccu_recorder *r, tutti_ccu_construct_kind kind);
void tutti_ccu_end_pending_ifs(tutti_ccu_recorder *r);
tutti_status tutti_ccu_check_all_closed(tutti_ccu_recorder *r);

#endif
