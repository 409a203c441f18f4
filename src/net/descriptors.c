#include "net/descriptors.h"

#include "base/array.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* One at the meeting, one for each of two channels, and one to spare for the program. */
enum { DESCRIPTORS_PER_RANK = 4 };

enum { MOST_STRANGERS = 256, STRANGERS_SHARE = 8 };

enum { NEEDED_TO_JOIN = 16, KEPT_AHEAD = 64 };

static void raise_limit_to(rlim_t wanted)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= wanted)
        return;
    files.rlim_cur = TUTTI_MIN(wanted, files.rlim_max);
    setrlimit(RLIMIT_NOFILE, &files);
}

void tutti_descriptors_provide(int ranks)
{
    raise_limit_to((rlim_t)ranks * DESCRIPTORS_PER_RANK);
}

int tutti_descriptors_keep_ahead(int fd)
{
    if (fd >= 0)
        raise_limit_to((rlim_t)fd + KEPT_AHEAD);
    return fd;
}

tutti_status tutti_descriptors_check(void)
{
    int taken[NEEDED_TO_JOIN], count = 0;

    while (count < NEEDED_TO_JOIN && (taken[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        tutti_descriptors_keep_ahead(taken[count++]);

    const tutti_status status = count == NEEDED_TO_JOIN
                                    ? TUTTI_OK
                                    : tutti_fail_system("get the descriptors for a communicator");
    while (count)
        close(taken[--count]);
    return status;
}

int tutti_descriptors_for_strangers(void)
{
    struct rlimit files = {0};

    getrlimit(RLIMIT_NOFILE, &files);
    return (int)TUTTI_MIN(files.rlim_cur / STRANGERS_SHARE + 1, MOST_STRANGERS);
}

bool tutti_descriptors_have_run_out(void)
{
    return errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS;
}
