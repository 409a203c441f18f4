/* What a token gives access to: all that is mapped in the process. */
#include "channel/arena.h"
#include "channel/virtual.h"
#include "net/handshake.h"
#include "remote/remote.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t token;

static void draw_token(void)
{
    tutti_random_bytes(&token, sizeof token);
    token |= 1;
}

static void draw_for_every_process(void)
{
    draw_token();
    pthread_atfork(NULL, NULL, draw_token);
}

uint64_t tutti_process_token(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, draw_for_every_process);
    return token;
}

/* msync does nothing here, but fails for a range with a hole. The arena is spared the call.
 * What has been freed there, or only reserved, is no hole to the system. */
bool tutti_process_has(uint64_t address, uint64_t bytes)
{
    const uint64_t lead = address % (uint64_t)getpagesize();
    int owner;

    if (bytes > UINT64_MAX / 2 || address > UINT64_MAX - bytes)
        return false;

    const char *first = (const char *)address, *last = (const char *)(address + bytes - 1);
    if (!bytes || (tutti_arena_owner(first, &owner) && tutti_arena_owner(last, &owner)))
        return true;
    if (tutti_arena_is_vacant(first) || tutti_arena_is_vacant(last) ||
        tutti_virtual_has_gap(first, bytes))
        return false;
    return msync((void *)(address - lead), lead + bytes, MS_ASYNC) == 0;
}
