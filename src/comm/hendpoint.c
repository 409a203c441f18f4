#include "comm/hendpoint.h"

#include "base/hash.h"
#include "net/interface.h"
#include "remote/hub.h"

#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void disown_endpoints(void);
static tutti_pool endpoints = TUTTI_POOL(tutti_hendpoint, "endpoints", disown_endpoints);

static void disown_endpoints(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_mutex_init(&endpoints.lock, NULL);
    for (tutti_hendpoint *endpoint; (endpoint = tutti_pool_next(&endpoints, NULL));)
        tutti_pool_revoke(&endpoint->pooled, tutti_pool_handle(&endpoint->pooled));
}

void tutti_hendpoints_lock(void)
{
    pthread_mutex_lock(&lock);
}

tutti_status tutti_hendpoints_unlock(tutti_status status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

tutti_status tutti_haddress_read(const char *name, const CommAddr *given, tutti_haddress *address)
{
    const bool is_short = given->type == COMM_ADDR_TYPE_IP_V4 || given->type == COMM_ADDR_TYPE_ID;
    char text[INET6_ADDRSTRLEN] = "127.0.0.1";

    if ((unsigned)given->type > COMM_ADDR_TYPE_EID)
        return tutti_fail(HCCL_E_PARA, "%s has the address type %d; set a COMM_ADDR_TYPE_ value",
                          name, (int)given->type);
    if (given->type == COMM_ADDR_TYPE_IP_V4 || given->type == COMM_ADDR_TYPE_IP_V6)
        inet_ntop(is_short ? AF_INET : AF_INET6, given->raws, text, sizeof text);
    tutti_ip_parse(text, &address->ip);
    address->identity = tutti_hash(tutti_hash(TUTTI_HASH_START, &given->type, sizeof given->type),
                                   given->raws, is_short ? sizeof given->id : sizeof given->eid);
    if (tutti_ip_is_set(&address->ip))
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "%s has the address %s, which names no host; set a real one",
                      name, text);
}

static tutti_status find_means(tutti_hendpoint *endpoint)
{
    tutti_settings settings;
    tutti_status status = tutti_settings_read(&settings);

    if (status == TUTTI_OK)
        status = tutti_options_read(NULL, &settings, &endpoint->options);
    if (status == TUTTI_OK)
        status = tutti_kernels_find(settings.isa, &endpoint->kernels);
    if (status == TUTTI_OK)
        status = tutti_transports_start(&settings, &endpoint->offer);
    if (status != TUTTI_OK)
        return status;

    tutti_transports_probe(&(tutti_lane_spec){.size = 2, .rdma = endpoint->options.rdma},
                           &endpoint->offer);
    tutti_whereabouts_find(&settings, NULL, &endpoint->offer, &endpoint->whereabouts);
    endpoint->exposed = tutti_regions_create();
    endpoint->imported = tutti_regions_create();
    return endpoint->exposed && endpoint->imported ? TUTTI_OK : HCCL_E_OOM;
}

tutti_status tutti_hendpoint_create(const EndpointDesc *desc, EndpointHandle *handle)
{
    tutti_haddress address;
    tutti_status status = tutti_haddress_read("the endpoint", &desc->commAddr, &address);
    if (status != TUTTI_OK)
        return status;
    if (!tutti_interface_owns_any(&address.ip, 1))
        return tutti_fail(HCCL_E_PARA,
                          "%s is no address of this host; HcommEndpointGetDescs lists those",
                          tutti_ip_in_words(&address.ip).text);
    tutti_hendpoint *endpoint = tutti_pool_take(&endpoints);
    if (!endpoint)
        return HCCL_E_OOM;

    memset(&endpoint->users, 0, sizeof *endpoint - offsetof(tutti_hendpoint, users));
    endpoint->users = 1;
    endpoint->protocol = desc->protocol;
    endpoint->address = address;
    status = find_means(endpoint);
    if (status == TUTTI_OK)
        *handle = tutti_pool_publish(&endpoint->pooled);
    else
        tutti_hendpoint_release(endpoint);
    return status;
}

tutti_status tutti_hendpoint_find(EndpointHandle handle, tutti_hendpoint **endpoint)
{
    *endpoint = tutti_pool_find(&endpoints, handle);
    if (*endpoint)
        return TUTTI_OK;
    return tutti_fail(handle ? HCCL_E_PARA : HCCL_E_PTR,
                      "%p is no endpoint, has been destroyed, or was made before a fork; pass a "
                      "live one",
                      handle);
}

void tutti_hendpoint_release(tutti_hendpoint *endpoint)
{
    if (--endpoint->users)
        return;
    for (size_t i = 0; i < endpoint->listeners.count; i++)
        tutti_switchboard_release(endpoint->listeners.at[i].board);
    free(endpoint->listeners.at);
    tutti_regions_release(endpoint->exposed);
    tutti_regions_release(endpoint->imported);
    tutti_pool_give_back(&endpoints, &endpoint->pooled);
}

void tutti_hendpoint_destroy(tutti_hendpoint *endpoint)
{
    tutti_pool_revoke(&endpoint->pooled, tutti_pool_handle(&endpoint->pooled));
    for (size_t i = 0; i < endpoint->registrations.count; i++)
        tutti_regions_remove(endpoint->exposed, endpoint->registrations.at[i].exhibit->region);
    tutti_hubs_clear_withdrawn();
    tutti_registrations_free(&endpoint->registrations);
    tutti_hendpoint_release(endpoint);
}

/* The ends share no secret but the job's key. */
static tutti_status open_listener(const tutti_ip *ip, uint16_t port, tutti_listener *listener)
{
    const tutti_ip_words words = tutti_ip_in_words(ip);
    char port_text[8];
    tutti_settings settings;
    tutti_secret secret = {"endpoints"};
    tutti_ip own;
    bool is_everywhere;
    tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return status;

    tutti_secret_mix(&secret, settings.job_key, strlen(settings.job_key));
    snprintf(port_text, sizeof port_text, "%u", port);
    settings.interface_ip = words.text;
    settings.port_ranges = port ? port_text : settings.port_ranges;
    status = tutti_switchboard_open(&settings, &secret, &listener->board, &own, &is_everywhere);
    if (status == HCCL_E_UNAVAIL && port)
        return tutti_fail(status, "port %u of %s is taken or reserved; give the channel another",
                          port, words.text);
    if (status == TUTTI_OK)
        listener->port = own.port;
    return status;
}

tutti_status tutti_hendpoint_listen(tutti_hendpoint *endpoint, uint16_t port,
                                    tutti_listener *listener)
{
    for (size_t i = 0; i < endpoint->listeners.count; i++) {
        *listener = endpoint->listeners.at[i];
        if (!port || listener->port == port)
            return TUTTI_OK;
    }
    if (!tutti_array_reserve(&endpoint->listeners, endpoint->listeners.count + 1))
        return tutti_fail_memory("a listener");

    const tutti_status status = open_listener(&endpoint->address.ip, port, listener);
    if (status == TUTTI_OK)
        endpoint->listeners.at[endpoint->listeners.count++] = *listener;
    return status;
}

tutti_status tutti_hendpoint_register(tutti_hendpoint *endpoint, const tutti_exhibit *exhibit,
                                      void **handle)
{
    tutti_status status = tutti_regions_add(endpoint->exposed, exhibit->region);

    if (status == TUTTI_OK &&
        (status = tutti_registrations_add(&endpoint->registrations, exhibit, handle)) != TUTTI_OK)
        tutti_regions_remove(endpoint->exposed, exhibit->region);
    return status;
}

tutti_status tutti_hendpoint_unregister(tutti_hendpoint *endpoint, const void *handle)
{
    tutti_exhibit *exhibit;
    const tutti_status status =
        tutti_registrations_find(&endpoint->registrations, handle, &exhibit);
    if (status != TUTTI_OK)
        return status;

    tutti_regions_remove(endpoint->exposed, exhibit->region);
    tutti_hubs_clear_withdrawn();
    tutti_registrations_remove(&endpoint->registrations, handle);
    return TUTTI_OK;
}
