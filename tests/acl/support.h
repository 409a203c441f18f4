/* support.h - setting the scene for a test of the ACL runtime. */
#ifndef TESTS_ACL_SUPPORT_H
#define TESTS_ACL_SUPPORT_H

#include "../tap.h"

#include <acl/acl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* For a call that is not under test and returns 0. Any thread may use it. */
#define MUST(call) must(call, #call)

static inline void must(int error, const char *call)
{
    if (!error)
        return;
    printf("Bail out! %s gave %d: %s\n", call, error, aclGetRecentErrMsg());
    exit(1);
}

/* A wait that never ends would otherwise hang the whole suite. */
static inline void end_if_stuck(void)
{
    alarm(300);
}

static inline aclrtStream new_stream(void)
{
    aclrtStream stream;
    MUST(aclrtCreateStream(&stream));
    return stream;
}

static inline aclrtEvent new_event(void)
{
    aclrtEvent event;
    MUST(aclrtCreateEvent(&event));
    return event;
}

static inline void *new_memory(size_t bytes)
{
    void *memory;
    MUST(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return memory;
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, run, argument));
    return thread;
}

static inline bool is_filled(const void *memory, unsigned char value, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const unsigned char *)memory)[i] != value)
            return false;
    return true;
}

#endif
