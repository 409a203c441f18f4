#include "cli/replacement.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* as in Linux */

/* The new content, under another name in the target's folder. */
typedef struct draft {
    char target[PATH_MAX], name[PATH_MAX + 32];
    FILE *out;
} draft;

static bool refuse(const char *path, const char *cause)
{
    warnx("cannot write \"%s\": %s; name a file in a folder that exists, has room, and that you "
          "may write to",
          path, cause);
    return false;
}

/* With its slash. */
static int length_of_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool find_target(draft *d, const char *path)
{
    char link[PATH_MAX];

    snprintf(d->target, sizeof d->target, "%s", path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        const ssize_t length = readlink(d->target, link, sizeof link);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;

        const int kept = *link == '/' ? 0 : length_of_folder(d->target);
        if (kept + length >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(d->target + kept, link, (size_t)length);
        d->target[kept + length] = '\0';
    }
    errno = ELOOP;
    return false;
}

static bool create(draft *d)
{
    uint64_t unique;

    if (getentropy(&unique, sizeof unique) != 0)
        return false;
    snprintf(d->name, sizeof d->name, "%.*s.tutti-%016" PRIx64, length_of_folder(d->target),
             d->target, unique);
    d->out = fopen(d->name, "wxe");
    return d->out != NULL;
}

static bool open_draft(draft *d, const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;

    if (!exists && (errno != ENOENT || !*path))
        return refuse(path, strerror(errno));
    if (exists && !S_ISREG(old.st_mode))
        return refuse(path, S_ISDIR(old.st_mode) ? "it is a folder" : "it is a pipe or a device");
    if ((exists && access(path, W_OK) != 0) || !find_target(d, path) || !create(d))
        return refuse(path, strerror(errno));
    if (exists) /* some file systems have no permissions */
        (void)fchmod(fileno(d->out), old.st_mode & ACCESSPERMS);
    return true;
}

/* With no `print`, only tries. */
static bool write_draft(const char *path, bool (*print)(FILE *out, const void *context),
                        const void *context)
{
    draft d;
    if (!open_draft(&d, path))
        return false;

    const bool is_printed = print ? print(d.out, context) : fputc('\n', d.out) != EOF;
    int error = is_printed && fflush(d.out) == 0 && fsync(fileno(d.out)) == 0 ? 0 : errno;
    if (!is_printed && !error)
        error = EINVAL;
    if (fclose(d.out) != 0 && !error)
        error = errno;
    if (print && !error && rename(d.name, d.target) != 0)
        error = errno;
    if (!print || error)
        unlink(d.name);
    return !error || refuse(path, strerror(error));
}

/* Signals wait, so that Ctrl-C leaves no draft behind. */
bool cli_replace(const char *path, bool (*print)(FILE *out, const void *context),
                 const void *context)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool is_written = write_draft(path, print, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_written;
}

bool cli_can_replace(const char *path)
{
    return cli_replace(path, NULL, NULL);
}
