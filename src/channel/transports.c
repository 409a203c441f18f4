#include "channel/transports.h"

#include "base/module.h"
#include "base/thread.h"
#include "base/wait.h"
#include "channel/arena.h"
#include "net/switchboard.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static void ring(void *bell)
{
    tutti_bell_ring(bell);
}

static bool share_arena(int *fd, const char **base, size_t *bytes)
{
    const tutti_arena *arena = tutti_arena_to_share();

    if (!arena)
        return false;
    *fd = arena->fd;
    *base = arena->base;
    *bytes = arena->bytes;
    return true;
}

tutti_address tutti_address_of_ip(const tutti_ip *ip, const tutti_ip detours[TUTTI_MOST_DETOURS])
{
    tutti_address address = {0};

    static_assert((1 + TUTTI_MOST_DETOURS) * sizeof *ip <= sizeof address, "all fit in an address");
    memcpy(address.bytes, ip, sizeof *ip);
    for (size_t i = 0; i < TUTTI_MOST_DETOURS; i++)
        memcpy(address.bytes + (1 + i) * sizeof *ip,
               tutti_ip_is_set(&detours[i]) ? &detours[i] : ip, sizeof *ip);
    return address;
}

static HcclResult connect_to(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                             int index, int *socket)
{
    const tutti_line line = {{spec->id[0], spec->id[1]}, spec->rank, peer, index};
    tutti_ip ip;

    memcpy(&ip, address->bytes + (size_t)(index % (1 + spec->detours)) * sizeof ip, sizeof ip);
    return tutti_switchboard_connect(spec->network, &line, &ip, socket);
}

static void hang_up(const tutti_lane_spec *spec)
{
    tutti_switchboard_hang_up(spec->network, spec->id, spec->rank);
}

static const tutti_services services = {
    .report = tutti_report_quietly,
    .report_errno = tutti_report_errno,
    .inform = tutti_log_info,
    .start_thread = tutti_thread_start,
    .wake = tutti_wake,
    .share_bell = tutti_bell_share,
    .ring = ring,
    .share_arena = share_arena,
    .connect = connect_to,
    .disconnect = tutti_switchboard_close,
    .hang_up = hang_up,
    .watch = tutti_switchboard_watch,
    .may_sleep = tutti_may_sleep,
};

tutti_status tutti_transport_load(const char *file, const tutti_transport **transport)
{
    const void *descriptor;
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

static bool adds_to(const tutti_offer *offer, const tutti_transport *transport)
{
    for (int i = 0; i < offer->count; i++)
        if (offer->transports[i] == transport ||
            (!offer->transports[i]->is_network && !transport->is_network))
            return false;
    return offer->count < TUTTI_MOST_TRANSPORTS;
}

static tutti_status start_each(const tutti_files *files, const char *names, tutti_offer *offer)
{
    static const char separators[] = ", \t\r\n";
    tutti_status status = TUTTI_OK;

    while (status == TUTTI_OK && *(names += strspn(names, separators))) {
        const size_t length = strcspn(names, separators);
        const tutti_transport *transport = load_named(files, names, length);
        tutti_address unused;

        names += length;
        if (!transport || !adds_to(offer, transport))
            continue;
        offer->transports[offer->count++] = transport;
        status = transport->start(&services, transport->is_network ? &unused : &offer->local);
    }
    return status;
}

tutti_status tutti_transports_start(const tutti_settings *settings, tutti_offer *offer)
{
    tutti_files files;
    tutti_status status = tutti_modules_list(settings->plugin_path, &files);

    *offer = (tutti_offer){0};
    if (status == TUTTI_OK)
        status = start_each(&files, settings->transports, offer);
    tutti_files_free(&files);
    if (status == TUTTI_OK && !offer->count)
        return tutti_fail(HCCL_E_PARA,
                          "TUTTI_TRANSPORTS is \"%.200s\", but no such transport can be loaded; "
                          "`tutti info` lists those that are installed",
                          settings->transports);
    return status;
}

void tutti_transports_probe(const tutti_lane_spec *spec, tutti_offer *offer)
{
    const int count = offer->count;
    bool has_network = false;

    offer->count = 0;
    for (int i = 0; i < count; i++) {
        const tutti_transport *transport = offer->transports[i];
        tutti_reason reason;

        if (!transport->probe || transport->probe(spec, &reason)) {
            offer->transports[offer->count++] = transport;
            has_network |= transport->is_network;
        } else if (!has_network && !offer->withdrawn) {
            offer->withdrawn = transport;
            offer->reason = reason;
        }
    }
}
