/* The handshake, with the test carrying every byte from one end to the other. */
#include "net/handshake.h"

#include "../tap.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { NOWHERE = -1, ALL_BYTES = 152 };

typedef struct end {
    tutti_handshake handshake;
    tutti_status status;
    int wire; /* the test's side of its socket */
    uint8_t said[ALL_BYTES];
    size_t said_bytes;
} end;

static end start(bool dials, uint8_t secret)
{
    int pair[2];

    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair);
    end e = {.handshake = {pair[0], dials, .secret = {{secret}}}, .wire = pair[1]};
    if (dials)
        memcpy(e.handshake.purpose, "to talk", sizeof "to talk");
    e.status = tutti_handshake_advance(&e.handshake);
    return e;
}

static void finish(const end *e)
{
    close(e->handshake.socket);
    close(e->wire);
}

static void give(end *e, const void *data, size_t bytes)
{
    if (write(e->wire, data, bytes) == (ssize_t)bytes && e->status == HCCL_E_AGAIN)
        e->status = tutti_handshake_advance(&e->handshake);
}

static bool carry_byte(end *from, end *to, uint8_t damage)
{
    uint8_t byte;

    if (read(from->wire, &byte, 1) != 1)
        return false;
    from->said[from->said_bytes++] = byte;
    give(to, &(uint8_t){byte ^ damage}, 1);
    return true;
}

/* Returns how many bytes were said. */
static int converse(end *dialler, end *listener, int damaged_byte)
{
    int count = 0;

    while (carry_byte(listener, dialler, count == damaged_byte) ||
           carry_byte(dialler, listener, count == damaged_byte))
        count++;
    return count;
}

static void test_members(void)
{
    end dialler = start(true, 7), listener = start(false, 7);

    tap_is(converse(&dialler, &listener, NOWHERE), ALL_BYTES, "a handshake may come byte by byte");
    tap_ok(dialler.status == TUTTI_OK && listener.status == TUTTI_OK, "members accept each other");
    tap_contains((char *)listener.handshake.purpose, "to talk", "the listener learns the purpose");

    end next_listener = start(false, 7), next_dialler = start(true, 7);
    give(&next_listener, dialler.said, dialler.said_bytes);
    tap_is(next_listener.status, HCCL_E_PARA, "a dialler's words are no use a second time");
    give(&next_dialler, listener.said, listener.said_bytes);
    tap_is(next_dialler.status, HCCL_E_PARA, "nor are a listener's");
    finish(&dialler), finish(&listener), finish(&next_listener), finish(&next_dialler);
}

static void test_other_secret(void)
{
    end dialler = start(true, 7), listener = start(false, 8);

    converse(&dialler, &listener, NOWHERE);
    tap_ok(dialler.status == HCCL_E_PARA && listener.status == HCCL_E_PARA,
           "both ends find out that their secrets differ");
    finish(&dialler), finish(&listener);
}

static void test_damage(void)
{
    int unnoticed = 0;

    for (int byte = 0; byte < ALL_BYTES; byte++) {
        end dialler = start(true, 7), listener = start(false, 7);
        converse(&dialler, &listener, byte);
        unnoticed += dialler.status != HCCL_E_PARA;
        finish(&dialler), finish(&listener);
    }
    tap_is(unnoticed, 0, "a change in any byte fails it");
}

static void test_other_program(void)
{
    end dialler = start(true, 7), listener = start(false, 7);
    char byte;

    give(&dialler, "SSH-2.0-x\r\n", strlen("SSH-2.0-x\r\n"));
    tap_ok(dialler.status == HCCL_E_PARA && read(dialler.wire, &byte, 1) < 0,
           "a dialler says nothing to another program");
    shutdown(listener.wire, SHUT_WR);
    tap_is(tutti_handshake_advance(&listener.handshake), HCCL_E_TCP_CONNECT, "a hang-up ends it");
    finish(&dialler), finish(&listener);
}

int main(void)
{
    test_members();
    test_other_secret();
    test_damage();
    test_other_program();
    return tap_done();
}
