#include "base/file.h"

#include "base/field.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define refuse(kind, file, format, ...)                                                      \
    tutti_fail_quietly(HCCL_E_PARA, "%s %s" format, (kind)->name, tutti_file_in_words(file), \
                       __VA_ARGS__)

static tutti_status refuse_unreadable(const tutti_file_kind *kind, const char *file)
{
    return refuse(kind, file, " cannot be read: %m; give the path of a file that %s can read",
                  kind->reader);
}

static tutti_status read_open_file(const tutti_file_kind *kind, const char *file, int fd,
                                   char **text, size_t *bytes)
{
    struct stat about;

    if (fstat(fd, &about) != 0)
        return refuse_unreadable(kind, file);
    if (!S_ISREG(about.st_mode))
        return refuse(kind, file, " is %s, but must be a regular file",
                      S_ISDIR(about.st_mode) ? "a folder" : "a pipe or a device");
    if (about.st_size > (off_t)kind->most_mib << 20)
        return refuse(kind, file, " has %lld bytes, but must have at most %d MiB",
                      (long long)about.st_size, kind->most_mib);

    char *room = malloc((size_t)about.st_size + 1);
    if (!room)
        return tutti_fail_memory(kind->name);
    const ssize_t got = read(fd, room, (size_t)about.st_size);
    if (got < 0) {
        const tutti_status status = refuse_unreadable(kind, file);
        free(room);
        return status;
    }
    room[got] = '\0';
    *text = room;
    *bytes = (size_t)got;
    return TUTTI_OK;
}

tutti_status tutti_file_read(const tutti_file_kind *kind, const char *file, char **text,
                             size_t *bytes)
{
    const int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe would block */
    if (fd < 0)
        return refuse_unreadable(kind, file);

    const tutti_status status = read_open_file(kind, file, fd, text, bytes);
    close(fd);
    return status;
}
