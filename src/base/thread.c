#include "base/thread.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

tutti_status tutti_thread_start(const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* the new thread inherits the mask */
    const int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return tutti_fail(HCCL_E_SYSCALL,
                          "cannot start the thread %s: %s; raise the limit with ulimit -u", name,
                          strerror(error));

    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return TUTTI_OK;
}
