/* transport.h - how packets get from one rank to another.
 *
 * A transport is a plugin named transport-NAME.so. An endpoint is one rank's end of one lane of a
 * communicator, and a link joins it to one peer with a FIFO each way. One thread at a time uses an
 * endpoint and its links. Nothing blocks: HCCL_E_AGAIN means "not now", and any other failure comes
 * with a message, through the services.
 */
#ifndef TUTTI_TRANSPORT_H
#define TUTTI_TRANSPORT_H

#include <tutti/tutti.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TUTTI_TRANSPORT_ABI 1
#define TUTTI_MOST_DETOURS 2
#define TUTTI_MOST_QUEUE_PAIRS 32

typedef struct tutti_endpoint tutti_endpoint;
typedef struct tutti_link tutti_link;

/* Where a rank can be reached. Within a host it is what `start` made; on a network it is for
 * `connect` of the services. */
typedef struct tutti_address {
    char bytes[64];
} tutti_address;

/* Travels with every packet, and means nothing to the transport. */
typedef struct tutti_tag {
    uint64_t words[2];
} tutti_tag;

/* The RDMA settings and fields of the config, within their ranges. Ranks may differ in them. */
typedef struct tutti_rdma_options {
    char device[72]; /* "NAME", "NAME:PORT", or empty for any */
    int gid_index;   /* or -1 for any */
    int traffic_class, service_level, timeout, retries, queue_pairs;
    size_t stripe_bytes; /* the least for a queue pair, before the next has its turn */
} tutti_rdma_options;

typedef struct tutti_lane_spec {
    uint64_t id[2]; /* the same on all ranks, and no other lane's */
    int rank, size;
    size_t most_bytes; /* of staging memory for this rank; the same on all */
    int detours;       /* further connections over which a link is to be striped; the same on all */
    void *network;     /* the library's own */
    tutti_rdma_options rdma;
} tutti_lane_spec;

/* Completes "rank N cannot use this transport, as ...". */
typedef struct tutti_reason {
    char text[256];
} tutti_reason;

/* Where the sender builds a packet. */
typedef struct tutti_room {
    char *data;
    size_t bytes; /* a multiple of 16, and maybe fewer than were wanted */
    tutti_path path;
    int slot; /* the transport's own note */
} tutti_room;

typedef struct tutti_packet {
    const char *data;
    size_t bytes;
    tutti_tag tag;
} tutti_packet;

/* What the library does for a transport. */
typedef struct tutti_services {
    void (*report)(const char *format, ...) __attribute__((format(printf, 1, 2)));
    void (*report_errno)(const char *action); /* completes "cannot ..." */
    void (*inform)(const char *format, ...) __attribute__((format(printf, 1, 2))); /* the log */
    HcclResult (*start_thread)(const char *name, void *(*run)(void *), void *argument);

    /* Threads that wait for a transport fall asleep. `wake` rouses those of this process. A peer
     * does it by mapping the first page of the bell's file, and ringing that. */
    void (*wake)(void);
    HcclResult (*share_bell)(int *fd);
    void (*ring)(void *bell);

    /* The file behind aclrtMalloc, and where it is mapped. False if this process should neither
     * share its own nor map its peers'. */
    bool (*share_arena)(int *fd, const char **base, size_t *bytes);

    /* For network transports. Both ranks call `connect` until it is not HCCL_E_AGAIN, and then own
     * a non-blocking TCP socket whose other end has proved that it belongs to the job. A link may
     * have several, numbered from 0; those from 1 to `detours` go by the peer's other interfaces,
     * if it has any. `hang_up` drops those that were never fetched. */
    HcclResult (*connect)(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                          int index, int *socket);
    void (*disconnect)(int socket); /* in place of close */
    void (*hang_up)(const tutti_lane_spec *spec);
    void (*watch)(int fd, bool reading, bool writing); /* `wake`, once, when it is ready */
    bool (*may_sleep)(void); /* whether the caller of `flush` might, and so needs a `watch` */
} tutti_services;

typedef struct tutti_transport {
    uint32_t abi;

    /* It joins hosts. Its loans are then used by every executor, and a call also waits until all
     * that it has posted "is repaid", that is, no longer needs this process to get there. */
    bool is_network;
    const char *name, *help;

    /* Called for each communicator, from any thread. */
    HcclResult (*start)(const tutti_services *services, tutti_address *own);

    /* May be NULL. Whether this rank can use a network transport; if one cannot, all go on to their
     * next. The ranks have not met yet, so the spec has only `rank`, `size` and `rdma`. */
    bool (*probe)(const tutti_lane_spec *spec, tutti_reason *reason);

    /* The most bytes in a packet, and in all that a link takes before its peer reads. */
    void (*measure)(const tutti_lane_spec *spec, size_t *packet_bytes, size_t *window_bytes);

    HcclResult (*open)(const tutti_lane_spec *spec, tutti_endpoint **endpoint);
    /* Calls back all loans and tells the peers, those that come later too. What was posted can
     * still be read. The endpoint is NULL if the lane never had one. */
    void (*leave)(const tutti_lane_spec *spec, tutti_endpoint *endpoint);
    void (*close)(tutti_endpoint *endpoint); /* after `leave` */

    /* Both ranks call this until it succeeds. *link starts as NULL. */
    HcclResult (*connect)(tutti_endpoint *endpoint, int peer, const tutti_address *address,
                          tutti_link **link);
    bool (*has_left)(tutti_link *link); /* asked only while something waits for the peer */

    /* A claim that is not posted lapses at the next. A common room is posted to all its links;
     * `claim_common` may be NULL, and gives HCCL_E_NOT_FOUND if the links' own rooms are better. */
    HcclResult (*claim)(tutti_link *link, size_t wanted, tutti_room *room);
    HcclResult (*claim_common)(tutti_link *const *links, size_t count, size_t wanted,
                               tutti_room *room);
    void (*post)(tutti_link *link, const tutti_room *room, size_t bytes, const tutti_tag *tag);

    /* A loan is a packet that the peer reads where it lies, so it must not change until repaid. */
    bool (*reaches)(const tutti_link *link, const void *data, size_t bytes);
    HcclResult (*lend)(tutti_link *link, const void *data, size_t bytes, const tutti_tag *tag);
    HcclResult (*settle)(tutti_link *link); /* succeeds once all is repaid */

    /* The oldest packet, which may be read until the next `release` or `flush`. Either fails if it
     * is a loan that was called back. A packet may come as several, cut at multiples of 16 bytes.
     */
    HcclResult (*peek)(tutti_link *link, tutti_packet *packet);
    HcclResult (*release)(tutti_link *link);

    /* May be NULL. Moves some bytes of the oldest packet straight to where they belong, and
     * releases them. HCCL_E_NOT_FOUND, with no message, leaves a packet with another tag to `peek`.
     */
    HcclResult (*read)(tutti_link *link, const tutti_tag *tag, void *into, size_t most,
                       size_t *got);

    /* Makes sure that the peers learn of all that was posted, lent and released. */
    void (*flush)(tutti_endpoint *endpoint);

    /* May be NULL. Lent bytes that have yet to go, which tells a slow loan from a stuck one. */
    size_t (*owed)(const tutti_link *link);
} tutti_transport;

extern __attribute__((visibility("default"))) const tutti_transport tutti_transport_plugin;

#ifdef __cplusplus
}
#endif

#endif
