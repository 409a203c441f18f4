#include "mapping.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mapping *mappings;

static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    mappings = NULL;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static bool resize(int fd, size_t bytes)
{
    struct rlimit file_size;

    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && bytes > file_size.rlim_cur) {
        errno = EFBIG; /* ftruncate would bring SIGXFSZ */
        return false;
    }
    return ftruncate(fd, (off_t)bytes) == 0;
}

mapping *mapping_create(int fd, size_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct stat file;

    mapping *m = resize(fd, bytes) && fstat(fd, &file) == 0 ? malloc(sizeof *m) : NULL;
    if (!m)
        return NULL;
    char *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0);
    if (base == MAP_FAILED) {
        free(m);
        return NULL;
    }
    madvise(base, bytes, MADV_DONTDUMP);

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    *m = (mapping){base, bytes, file.st_ino, .users = 1, .next = mappings};
    mappings = m;
    pthread_mutex_unlock(&lock);
    return m;
}

mapping *mapping_find(int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return NULL;

    pthread_mutex_lock(&lock);
    mapping *m = mappings;
    while (m && m->file != file.st_ino)
        m = m->next;
    if (m)
        m->users++;
    pthread_mutex_unlock(&lock);
    return m;
}

void mapping_release(mapping *m)
{
    pthread_mutex_lock(&lock);
    const bool is_last = --m->users == 0;
    for (mapping **place = &mappings; is_last && *place; place = &(*place)->next) {
        if (*place == m) {
            *place = m->next;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    if (is_last) {
        munmap(m->base, m->bytes);
        free(m);
    }
}
