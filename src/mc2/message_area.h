/* message_area.h - the workspace of a message server. Its layout is part of the interface, so a
 * program may also be its own client.
 *
 * Whoever fills a message or a counter writes `valid` last.
 */
#ifndef TUTTI_MC2_MESSAGE_AREA_H
#define TUTTI_MC2_MESSAGE_AREA_H

#include "mc2/context.h"

#include <assert.h>
#include <string.h>

enum { TUTTI_MC2_MESSAGES = 64, TUTTI_MC2_AREA_ALIGNMENT = 512 };
enum { TUTTI_MC2_VALID_MESSAGE = 0x5CDF123A, TUTTI_MC2_VALID_COUNTER = 987654321 };
enum { TUTTI_MC2_NAMES_OFFSET = 2 }; /* the version of a message whose `entry` is an offset */

/* The server's answer to HCCL_CMD_FINALIZE, as that slot's count of finished turns. */
#define TUTTI_MC2_FAREWELL UINT64_C(1234567899999999999)

typedef struct tutti_mc2_message {
    uint32_t command, reduction;
    uint64_t sent, received, count, stride, entry;
    _Atomic uint32_t valid;
    uint32_t type;
    uint8_t turns;
    int8_t handle;
    uint8_t sequence, version;
    uint32_t checksum;
} tutti_mc2_message;

typedef struct tutti_mc2_counter {
    _Atomic uint64_t valid, turns;
    uint64_t reserved[6];
} tutti_mc2_counter;

/* The rest of a message for an AlltoAllV. */
typedef struct tutti_mc2_extension {
    tutti_mc2_shares shares[2];
    uint64_t reserved[6], valid, checksum;
} tutti_mc2_extension;

typedef struct tutti_mc2_area {
    tutti_mc2_message messages[TUTTI_MC2_MESSAGES];
    tutti_mc2_message replies[TUTTI_MC2_MESSAGES]; /* not used */
    char gap[8 << 10];
    tutti_mc2_counter committed[TUTTI_MC2_MESSAGES], finished[TUTTI_MC2_MESSAGES];
    char second_gap[1 << 20];
    tutti_mc2_extension extensions[TUTTI_MC2_MESSAGES];
} tutti_mc2_area;

static_assert(sizeof(tutti_mc2_message) == 64 && sizeof(tutti_mc2_counter) == 64,
              "programs declare these themselves");

static inline tutti_mc2_area *tutti_mc2_area_of(const tutti_mc2_context *context)
{
    const size_t padding = -(uintptr_t)context->workspace % TUTTI_MC2_AREA_ALIGNMENT;
    return (tutti_mc2_area *)(context->workspace + padding);
}

/* The XOR of the words before the checksum, as they are once the message is valid. */
static inline uint32_t tutti_mc2_checksum(const tutti_mc2_message *message)
{
    uint32_t words[offsetof(tutti_mc2_message, checksum) / sizeof(uint32_t)], sum = 0;

    memcpy(words, message, sizeof words);
    words[offsetof(tutti_mc2_message, valid) / sizeof *words] = TUTTI_MC2_VALID_MESSAGE;
    for (size_t i = 0; i < TUTTI_COUNT(words); i++)
        sum ^= words[i];
    return sum;
}

#endif
