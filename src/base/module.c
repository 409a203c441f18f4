#include "base/module.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <ltdl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t ltdl_lock = PTHREAD_MUTEX_INITIALIZER; /* libltdl has none */

/* Resolved while the library loads, as the program may change its folder later. */
static char *own_folder;

__attribute__((constructor)) static void find_own_folder(void)
{
    Dl_info library;
    char *file = dladdr(&own_folder, &library) ? realpath(library.dli_fname, NULL) : NULL;

    if (file && asprintf(&own_folder, "%.*stutti", (int)(tutti_file_name(file) - file), file) < 0)
        own_folder = NULL;
    free(file);
}

const char *tutti_file_name(const char *file)
{
    const char *slash = strrchr(file, '/');
    return slash ? slash + 1 : file;
}

bool tutti_module_has_prefix(const char *file, const char *prefix)
{
    return strncmp(tutti_file_name(file), prefix, strlen(prefix)) == 0;
}

bool tutti_module_is_family(const char *file)
{
    return !tutti_module_has_prefix(file, TUTTI_TRANSPORT_PREFIX) &&
           !tutti_module_has_prefix(file, TUTTI_LAUNCHER_PREFIX) &&
           !tutti_module_has_prefix(file, TUTTI_TUNER_PREFIX);
}

bool tutti_module_is_installed(const char *file)
{
    char folder[PATH_MAX];
    const size_t length = (size_t)(tutti_file_name(file) - file);

    return own_folder && realpath(own_folder, folder) && strlen(folder) + 1 == length &&
           strncmp(file, folder, length - 1) == 0;
}

static int is_module(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && suffix && strcmp(suffix, ".so") == 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool add_file(tutti_files *files, const char *folder, const char *name)
{
    char *file;

    if (asprintf(&file, "%s/%s", folder, name) < 0)
        return false;
    if (tutti_array_push(files, file))
        return true;
    free(file);
    return false;
}

static bool add_folder(tutti_files *files, const char *name)
{
    struct dirent **entries = NULL;
    char *folder = realpath(name, NULL);
    const int count = folder ? scandir(folder, &entries, is_module, by_name) : -1;
    bool added = true;

    if (count < 0)
        tutti_warn_once("cannot look for plugins in %s: %m; TUTTI_PLUGIN_PATH must list folders",
                        name);
    for (int i = 0; i < count; i++) {
        added = added && add_file(files, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    free(folder);
    return added;
}

tutti_status tutti_modules_list(const char *search_path, tutti_files *files)
{
    char *folders = strdup(search_path);
    bool added = folders != NULL;

    *files = (tutti_files){0};
    for (char *rest = folders, *folder; added && (folder = strsep(&rest, ":"));)
        added = !*folder || add_folder(files, folder);
    free(folders);
    if (!added || (own_folder && !add_folder(files, own_folder)))
        return tutti_fail_memory("the list of plugins");
    return TUTTI_OK;
}

void tutti_files_free(tutti_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->at[i]);
    free((void *)files->at);
}

static bool lies_in(const char *folder, size_t length, const char *name, char file[PATH_MAX])
{
    return length && snprintf(file, PATH_MAX, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           access(file, F_OK) == 0;
}

bool tutti_module_find(const char *search_path, const char *name, char file[PATH_MAX])
{
    for (const char *folder = search_path; *folder; folder += *folder == ':') {
        const size_t length = strcspn(folder, ":");
        if (lies_in(folder, length, name, file))
            return true;
        folder += length;
    }
    return own_folder && lies_in(own_folder, strlen(own_folder), name, file);
}

/* The dynamic loader trusts a file's headers, and meets a truncated one with SIGBUS. */
static const char *find_damage(int fd)
{
    struct stat file;
    ElfW(Ehdr) header;

    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) ||
        pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return "it is not a shared object";

    const uint64_t bytes = (uint64_t)file.st_size;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        const off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_offset > bytes || segment.p_filesz > bytes - segment.p_offset)
            return "it is cut short";
    }
    return NULL;
}

static tutti_status inspect(const char *file)
{
    const int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return tutti_fail_quietly(HCCL_E_OPEN_FILE_FAILURE, "it cannot be read: %m");

    const char *damage = find_damage(fd);
    close(fd);
    if (damage)
        return tutti_fail_quietly(HCCL_E_OPEN_FILE_FAILURE, "%s; rebuild it or remove it", damage);
    return TUTTI_OK;
}

static tutti_status load(const char *file, const char *symbol, const void **descriptor)
{
    /* libltdl binds lazily, so that a missing function would end the process when it is called,
     * and it calls every failure "file not found". The system's loader goes first for both. */
    void *trial = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!trial)
        return tutti_fail_quietly(HCCL_E_OPEN_FILE_FAILURE, "%s; rebuild it or remove it",
                                  dlerror());

    lt_dlhandle module = lt_dlinit() == 0 ? lt_dlopen(file) : NULL;
    dlclose(trial);
    if (!module)
        return tutti_fail_quietly(HCCL_E_OPEN_FILE_FAILURE, "libltdl says: %s", lt_dlerror());
    *descriptor = lt_dlsym(module, symbol);
    if (*descriptor)
        return TUTTI_OK;
    lt_dlclose(module);
    return tutti_fail_quietly(
        HCCL_E_NOT_FOUND, "it does not define %s, so it is no plugin; move it elsewhere", symbol);
}

tutti_status tutti_module_load(const char *file, const char *symbol, const void **descriptor)
{
    tutti_status status = inspect(file);
    if (status != TUTTI_OK)
        return status;

    pthread_mutex_lock(&ltdl_lock);
    status = load(file, symbol, descriptor);
    pthread_mutex_unlock(&ltdl_lock);
    return status;
}

static tutti_status open_library(const char *file, void **library)
{
    const int flags = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;

    *library = dlopen(file, flags | RTLD_NOLOAD);
    if (*library)
        return TUTTI_OK;
    if (strchr(file, '/') && inspect(file) != TUTTI_OK)
        return tutti_fail(HCCL_E_OPEN_FILE_FAILURE, "cannot load %s, as %s", file,
                          tutti_error_message());

    *library = dlopen(file, flags);
    if (*library)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_OPEN_FILE_FAILURE,
                      "cannot load %s: %s; give its path, or list its folder and those of its "
                      "libraries in LD_LIBRARY_PATH",
                      file, dlerror());
}

tutti_status tutti_function_load(const char *file, const char *name, tutti_function **function)
{
    void *library;
    const tutti_status status = open_library(file, &library);
    if (status != TUTTI_OK)
        return status;

    void *address = dlsym(library, name);
    dlclose(library);
    if (!address)
        return tutti_fail(HCCL_E_NOT_FOUND,
                          "%s has no function \"%s\"; check the name, and in C++ declare it "
                          "extern \"C\"",
                          file, name);
    memcpy((void *)function, (void *)&address, sizeof address); /* ISO C has no cast for this */
    return TUTTI_OK;
}
