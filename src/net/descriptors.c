#include "net/descriptors.h"

#include "base/array.h"

#include <errno.h>
#include <sys/resource.h>

/* One at the meeting, one for each of two channels, and one to spare for the program. */
enum { DESCRIPTORS_PER_RANK = 4 };

enum { MOST_STRANGERS = 256, STRANGERS_SHARE = 8 };

void tutti_descriptors_provide(int ranks)
{
    const rlim_t wanted = (rlim_t)ranks * DESCRIPTORS_PER_RANK;
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= wanted)
        return;
    files.rlim_cur = TUTTI_MIN(wanted, files.rlim_max);
    setrlimit(RLIMIT_NOFILE, &files);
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
