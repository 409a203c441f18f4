#include "net/handshake.h"

#include "net/wire.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

enum { NONCE_BYTES = 24, PROOF_BYTES = crypto_auth_hmacsha256_BYTES };

static const uint8_t greeting[8] = {'t', 'u', 't', 't', 'i', ' ', '1', '\n'};

/* All that is said, in order. A proof is the HMAC of everything before it, so neither can be
 * replayed, or stand in for the other. */
typedef struct transcript {
    struct {
        uint8_t greeting[sizeof greeting], nonce[NONCE_BYTES];
    } challenge;
    struct {
        uint8_t nonce[NONCE_BYTES], purpose[TUTTI_PURPOSE_BYTES], proof[PROOF_BYTES];
    } answer;
    uint8_t verdict[PROOF_BYTES]; /* the listener's proof, or zeros for a dialler that failed */
} transcript;

static_assert(sizeof(transcript) <= sizeof((tutti_handshake){0}.transcript), "it must fit");
static_assert(sizeof(tutti_secret) == crypto_auth_hmacsha256_KEYBYTES, "a secret is a key");

enum { STARTING, ANSWERING, DONE };

void tutti_secret_make(tutti_secret *secret)
{
    tutti_random_bytes(secret->bytes, sizeof secret->bytes);
}

void tutti_secret_mix(tutti_secret *secret, const void *data, size_t bytes)
{
    const tutti_secret key = *secret;
    crypto_auth_hmacsha256(secret->bytes, data, bytes, key.bytes);
}

void tutti_random_bytes(void *data, size_t bytes)
{
    if (sodium_init() >= 0) /* it fails only if its own mutex does */
        randombytes_buf(data, bytes);
}

static void prove(const tutti_handshake *h, uint8_t *proof)
{
    crypto_auth_hmacsha256(proof, h->transcript, (size_t)(proof - h->transcript), h->secret.bytes);
}

static bool is_proven(const tutti_handshake *h, const uint8_t *proof)
{
    return crypto_auth_hmacsha256_verify(proof, h->transcript, (size_t)(proof - h->transcript),
                                         h->secret.bytes) == 0;
}

/* A new socket has room for so few bytes. */
static tutti_status say(const tutti_handshake *h, const void *message, size_t bytes)
{
    size_t sent = 0;
    const tutti_status status = tutti_wire_send(h->socket, message, bytes, &sent);
    return status == TUTTI_OK ? TUTTI_OK : HCCL_E_TCP_CONNECT;
}

static tutti_status hear(tutti_handshake *h, void *message, size_t bytes)
{
    return tutti_wire_receive(h->socket, message, bytes, &h->heard);
}

static tutti_status challenge(tutti_handshake *h, transcript *t)
{
    memcpy(t->challenge.greeting, greeting, sizeof greeting);
    tutti_random_bytes(t->challenge.nonce, sizeof t->challenge.nonce);
    return say(h, &t->challenge, sizeof t->challenge);
}

static tutti_status answer(tutti_handshake *h, transcript *t)
{
    const tutti_status status = hear(h, &t->challenge, sizeof t->challenge);
    const bool has_greeted = h->heard >= sizeof greeting;

    if (has_greeted && memcmp(t->challenge.greeting, greeting, sizeof greeting) != 0)
        return HCCL_E_PARA;
    if (status != TUTTI_OK)
        return status;
    tutti_random_bytes(t->answer.nonce, sizeof t->answer.nonce);
    memcpy(t->answer.purpose, h->purpose, sizeof h->purpose);
    prove(h, t->answer.proof);
    return say(h, &t->answer, sizeof t->answer);
}

static tutti_status judge_dialler(tutti_handshake *h, transcript *t)
{
    const tutti_status status = hear(h, &t->answer, sizeof t->answer);
    if (status != TUTTI_OK)
        return status;
    if (!is_proven(h, t->answer.proof)) {
        say(h, t->verdict, sizeof t->verdict);
        return HCCL_E_PARA;
    }
    memcpy(h->purpose, t->answer.purpose, sizeof h->purpose);
    prove(h, t->verdict);
    return say(h, t->verdict, sizeof t->verdict);
}

static tutti_status judge_listener(tutti_handshake *h, transcript *t)
{
    const tutti_status status = hear(h, t->verdict, sizeof t->verdict);
    return status != TUTTI_OK || is_proven(h, t->verdict) ? status : HCCL_E_PARA;
}

bool tutti_handshake_has_begun(const tutti_handshake *h)
{
    return h->stage != STARTING || h->heard == sizeof((transcript){0}.challenge);
}

tutti_status tutti_handshake_advance(tutti_handshake *h)
{
    transcript *t = (transcript *)h->transcript;

    for (; h->stage != DONE; h->stage++) {
        tutti_status status;
        if (h->stage == STARTING)
            status = h->dials ? answer(h, t) : challenge(h, t);
        else
            status = h->dials ? judge_listener(h, t) : judge_dialler(h, t);
        if (status != TUTTI_OK)
            return status;
        h->heard = 0;
    }
    return TUTTI_OK;
}
