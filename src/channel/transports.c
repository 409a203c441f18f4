#include "channel/transports.h"

#include "base/module.h"
#include "base/thread.h"
#include "base/wait.h"
#include "channel/arena.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static void ring(void *bell)
{
    tutti_bell_ring(bell);
}

/* Arenas are as large as the machine's memory. Under ulimit -v the program needs that room more. */
static bool addresses_are_scarce(void)
{
    struct rlimit addresses;
    return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY;
}

static bool share_arena(int *fd, const char **base, size_t *bytes)
{
    const tutti_arena *arena;

    if (addresses_are_scarce() || tutti_arena_get(&arena) != TUTTI_OK)
        return false;
    *fd = arena->fd;
    *base = arena->base;
    *bytes = arena->bytes;
    return true;
}

static const tutti_services services = {
    .report = tutti_report,
    .report_errno = tutti_report_errno,
    .start_thread = tutti_thread_start,
    .wake = tutti_wake,
    .share_bell = tutti_bell_share,
    .ring = ring,
    .share_arena = share_arena,
};

tutti_status tutti_transport_load(const char *file, const tutti_transport **transport)
{
    const void *descriptor;

    if (strncmp(tutti_file_name(file), TUTTI_TRANSPORT_PREFIX, strlen(TUTTI_TRANSPORT_PREFIX)) != 0)
        return HCCL_E_AGAIN;
    const tutti_status status = tutti_module_load(file, "tutti_transport_plugin", &descriptor);
    if (status != TUTTI_OK)
        return status;

    *transport = descriptor;
    if ((*transport)->abi == TUTTI_TRANSPORT_ABI)
        return TUTTI_OK;
    return tutti_fail_quietly(HCCL_E_PARA,
                              "it was built for transport ABI %u, but this library has %d; "
                              "rebuild it against this Tutti",
                              (*transport)->abi, TUTTI_TRANSPORT_ABI);
}

static const tutti_transport *load_named(const tutti_files *files, const char *name, size_t length)
{
    char wanted[128];
    const tutti_transport *transport;

    snprintf(wanted, sizeof wanted, TUTTI_TRANSPORT_PREFIX "%.*s.so", (int)length, name);
    for (size_t i = 0; i < files->count; i++) {
        if (strcasecmp(tutti_file_name(files->at[i]), wanted) != 0)
            continue;
        if (tutti_transport_load(files->at[i], &transport) == TUTTI_OK)
            return transport;
        tutti_log(TUTTI_LOG_WARN, "%s is not used: %s", files->at[i], tutti_error_message());
    }
    return NULL;
}

static const tutti_transport *load_first(const tutti_files *files, const char *names)
{
    static const char separators[] = ", \t\r\n";
    const tutti_transport *transport = NULL;

    while (!transport && *(names += strspn(names, separators))) {
        const size_t length = strcspn(names, separators);
        transport = load_named(files, names, length);
        names += length;
    }
    return transport;
}

tutti_status tutti_transport_start(const tutti_settings *settings,
                                   const tutti_transport **transport, tutti_address *own)
{
    tutti_files files;
    const tutti_status status = tutti_modules_list(settings->plugin_path, &files);

    *transport = load_first(&files, settings->transports);
    tutti_files_free(&files);
    if (status != TUTTI_OK)
        return status;
    if (!*transport)
        return tutti_fail(HCCL_E_PARA,
                          "TUTTI_TRANSPORTS is \"%.200s\", but no such transport can be loaded; "
                          "`tutti info` lists those that are installed",
                          settings->transports);
    return (*transport)->start(&services, own);
}
