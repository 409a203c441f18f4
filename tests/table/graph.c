/* The rank graph of each topology, from a table or from settings, whole and in parts. */
#include "../hccl/harness/job.h"
#include "draft.h"

#include <hccl/hccl_rank_graph.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert(sizeof(CommAbiHeader) == 16 && sizeof(CommAddr) == 40 && sizeof(EndpointLoc) == 64 &&
                   sizeof(EndpointDesc) == 160 && sizeof(CommLink) == 464,
               "the structs have HCOMM's sizes");

enum { MOST_LAYERS = 3 };

/* What a communicator must report: for each layer, a digit for each rank's instance. */
typedef struct picture {
    const char *members; /* a digit for each rank, which is its rank in the whole and its device */
    const char *layers[MOST_LAYERS + 1];
} picture;

typedef struct site {
    const char *hosts, *pods;
    picture whole, parts[3];
} site;

static const site sites[] = {
    {"a", "p", {"0", {"0"}}, {{"0", {"0"}}}},
    {"aaa", "ppp", {"012", {"000"}}, {{"20", {"00"}}}},
    {"aabb", "pppp", {"0123", {"0011", "0000"}}, {{"13", {"01", "00"}}, {"23", {"00"}}}},
    {"cccaab", "pppppp", {"012345", {"000112", "000000"}}, {{"5304", {"0121", "0000"}}}},
    {"babab", "qpqpq", {"01234", {"01010", "00000"}}, {{"420", {"000"}}, {"124", {"011", "000"}}}},
    {"abcabd",
     "pqppqq",
     {"012345", {"012013", "010011", "000000"}},
     {{"5401", {"0121", "0010", "0000"}}, {"023", {"010", "000"}}, {"014", {"011", "000"}}}},
};

typedef struct subject {
    const site *site;
    const char *table; /* or NULL, for settings */
    bool has_shm;
    const char *rehearsed; /* a table that takes the settings' place, or NULL */
} subject;

typedef struct view {
    const subject *subject;
    const picture *picture;
    HcclComm comm;
    uint32_t id, size;
} view;

static uint32_t digit(const char *digits, uint32_t index)
{
    return (uint32_t)(digits[index] - '0');
}

static uint32_t instance_of(const view *v, uint32_t layer, uint32_t id)
{
    return v->picture->layers[layer] ? digit(v->picture->layers[layer], id) : 0;
}

static void expect_members(const view *v, uint32_t layer, uint32_t instance, const uint32_t *ranks,
                           uint32_t count)
{
    uint32_t seen = 0;

    for (uint32_t id = 0; id < v->size; id++)
        if (instance_of(v, layer, id) == instance)
            expect(seen < count && ranks[seen++] == id);
    expect(seen == count && count > 0);
}

static void expect_address(const view *v, uint32_t id, const CommAddr *address)
{
    const char host = v->subject->site->hosts[digit(v->picture->members, id)];

    expect(address->type == COMM_ADDR_TYPE_IP_V4);
    expect(ntohl(address->addr.s_addr) == INADDR_LOOPBACK + (v->subject->table ? host - 'a' : 0));
}

static uint32_t attribute(const view *v, uint32_t id, const EndpointDesc *given, EndpointAttr a)
{
    EndpointDesc copy;
    uint32_t value = UINT32_MAX;

    expect_success(EndpointDescInit(&copy, 1));
    copy.protocol = given->protocol;
    copy.commAddr = given->commAddr;
    copy.loc = given->loc;
    expect_success(HcclRankGraphGetEndpointInfo(v->comm, id, &copy, a, sizeof value, &value));
    return value;
}

static void expect_endpoint(const view *v, uint32_t layer, uint32_t id, const EndpointDesc *e)
{
    if (layer == 0 && v->subject->has_shm) {
        expect(e->protocol == COMM_PROTOCOL_HCCS);
        expect(e->commAddr.type == COMM_ADDR_TYPE_ID && e->commAddr.id == id);
    } else {
        expect(e->protocol == COMM_PROTOCOL_ROCE);
        expect_address(v, id, &e->commAddr);
    }
    expect(e->loc.locType == ENDPOINT_LOC_TYPE_DEVICE);
    expect(e->loc.device.devPhyId == digit(v->picture->members, id));
    expect(e->loc.device.superDevId == id);
    expect(e->loc.device.serverIdx == instance_of(v, 0, id));
    expect(e->loc.device.superPodIdx == instance_of(v, 1, id));
    expect(attribute(v, id, e, ENDPOINT_ATTR_BW_COEFF) == 1);
    expect(attribute(v, id, e, ENDPOINT_ATTR_DIE_ID) == 0);
    expect(attribute(v, id, e, ENDPOINT_ATTR_LOCATION) == ENDPOINT_LOC_TYPE_DEVICE);
}

static void check_instance(const view *v, uint32_t layer, uint32_t instance, uint32_t size)
{
    const uint32_t endpoints = instance == instance_of(v, layer, v->id);
    uint32_t *ranks, count, room = 2;
    EndpointDesc found[2];
    CommTopo type;

    expect_success(HcclRankGraphGetRanksByTopoInst(v->comm, layer, instance, &ranks, &count));
    expect_members(v, layer, instance, ranks, count);
    expect(count == size);
    expect_success(HcclRankGraphGetTopoType(v->comm, layer, instance, &type));
    expect(type == (layer ? COMM_TOPO_CLOS : COMM_TOPO_1DMESH));
    expect_success(HcclRankGraphGetEndpointNum(v->comm, layer, instance, &count));
    expect_success(HcclRankGraphGetEndpointDesc(v->comm, layer, instance, &room, found));
    expect(count == endpoints && room == endpoints);
    if (endpoints)
        expect_endpoint(v, layer, v->id, found);
}

static void check_link(const view *v, uint32_t layer, uint32_t from, uint32_t to)
{
    const bool is_lowest =
        instance_of(v, layer, from) == instance_of(v, layer, to) &&
        (layer == 0 || instance_of(v, layer - 1, from) != instance_of(v, layer - 1, to));
    CommLink *link;
    uint32_t count;

    expect_success(HcclRankGraphGetLinks(v->comm, layer, from, to, &link, &count));
    expect(count == is_lowest);
    if (!is_lowest)
        return;
    expect(link->header.magicWord == 0x0f0e0f0f && link->header.version == 1);
    expect(link->header.size == sizeof *link && link->linkAttr.hop == 1);
    expect(link->linkAttr.linkProtocol == link->srcEndpointDesc.protocol);
    expect_endpoint(v, layer, from, &link->srcEndpointDesc);
    expect_endpoint(v, layer, to, &link->dstEndpointDesc);
}

static void check_layer(const view *v, uint32_t layer)
{
    const uint32_t own = instance_of(v, layer, v->id);
    uint32_t *list, count, size, total = 0;
    CommTopo type;

    expect_success(HcclRankGraphGetRanksByLayer(v->comm, layer, &list, &count));
    expect_members(v, layer, own, list, count);
    expect_success(HcclRankGraphGetRankSizeByLayer(v->comm, layer, &size));
    expect(size == count);
    expect_success(HcclRankGraphGetTopoTypeByLayer(v->comm, layer, &type));
    expect(type == (layer ? COMM_TOPO_CLOS : COMM_TOPO_1DMESH));
    expect_success(HcclRankGraphGetTopoInstsByLayer(v->comm, layer, &list, &count));
    expect(count == 1 && list[0] == own);

    expect_success(HcclRankGraphGetInstSizeListByLayer(v->comm, layer, &list, &count));
    for (uint32_t instance = 0; instance < count; instance++) {
        check_instance(v, layer, instance, list[instance]);
        total += list[instance];
    }
    expect(total == v->size);
    for (uint32_t from = 0; from < v->size; from++)
        for (uint32_t to = 0; to < v->size; to++)
            if (from != to)
                check_link(v, layer, from, to);
}

static void check_graph(const subject *s, const picture *p, HcclComm comm)
{
    view v = {s, p, comm, .size = (uint32_t)strlen(p->members)};
    uint32_t *layers, count;

    doing("asking about the ranks %s", p->members);
    expect_success(HcclGetRankId(comm, &v.id));
    expect_success(HcclRankGraphGetLayers(comm, &layers, &count));
    expect(count >= 1 && count <= MOST_LAYERS && p->layers[count - 1] && !p->layers[count]);
    for (uint32_t layer = 0; layer < count; layer++) {
        expect(layers[layer] == layer);
        check_layer(&v, layer);
    }
}

static void check_part(const rank *self, HcclComm whole, const picture *p)
{
    const char *own = strchr(p->members, '0' + self->id);
    const uint32_t size = (uint32_t)strlen(p->members);
    uint32_t members[MOST_RANKS];
    HcclCommConfig config;
    HcclComm part;

    if (!own)
        return;
    for (uint32_t i = 0; i < size; i++)
        members[i] = digit(p->members, i);
    HcclCommConfigInit(&config);
    expect_success(HcclCreateSubCommConfig(&whole, size, members, 1, (uint32_t)(own - p->members),
                                           &config, &part));
    check_graph(self->subject, p, part);
    expect_success(HcclCommDestroy(part));
}

static void set_letter(const char *variable, char letter)
{
    setenv(variable, (char[]){letter, '\0'}, 1);
}

static HcclComm join_site(const rank *self)
{
    const subject *s = self->subject;
    HcclComm comm;

    unsetenv("HCCL_SOCKET_IFNAME");
    setenv("TUTTI_TRANSPORTS", s->has_shm ? "shm,tcp" : "tcp", 1);
    expect_success(aclrtSetDevice(self->id));
    if (s->table) {
        expect_success(HcclCommInitClusterInfo(s->table, (uint32_t)self->id, &comm));
        return comm;
    }
    setenv("HCCL_IF_IP", "127.0.0.1", 1);
    if (s->rehearsed) {
        setenv("TUTTI_REHEARSAL", s->rehearsed, 1);
        set_letter("RANK_ID", s->site->whole.members[self->id]);
    } else {
        set_letter("TUTTI_HOST_ID", s->site->hosts[self->id]);
        set_letter("HCCL_LOGIC_SUPERPOD_ID", s->site->pods[self->id]);
    }
    return join(self, NULL);
}

static void check_site(rank *self)
{
    const site *s = ((const subject *)self->subject)->site;
    HcclComm comm = join_site(self);

    check_graph(self->subject, &s->whole, comm);
    for (size_t i = 0; i < LENGTH(s->parts) && s->parts[i].members; i++)
        check_part(self, comm, &s->parts[i]);
    meet();
    expect_success(HcclCommDestroy(comm));
}

static void check_one_process(rank *self)
{
    const picture reversed = {"531", {"000"}};
    HcclComm comms[3];
    HcclHeterogMode mode;

    expect_success(HcclCommInitAll(3, (int32_t[]){5, 3, 1}, comms));
    for (int i = 0; i < 3; i++) {
        check_graph(self->subject, &reversed, comms[i]);
        expect_success(HcclGetHeterogMode(comms[i], &mode));
        expect(mode == HCCL_HETEROG_MODE_HOMOGENEOUS);
        expect_success(HcclCommDestroy(comms[i]));
    }
    expect_failure(HcclGetHeterogMode(comms[0], &mode), HCCL_E_PARA, "destroyed");
}

static void refuse_nulls(rank *self)
{
    HcclComm comm = self->comm;
    uint32_t *list, n = 1;
    CommLink *link;

    expect_failure(HcclRankGraphGetLayers(NULL, &list, &n), HCCL_E_PTR, "comm");
    expect_failure(HcclRankGraphGetLayers(comm, NULL, &n), HCCL_E_PTR, "netLayers");
    expect_failure(HcclRankGraphGetRanksByLayer(comm, 0, NULL, &n), HCCL_E_PTR, "ranks");
    expect_failure(HcclRankGraphGetRankSizeByLayer(comm, 0, NULL), HCCL_E_PTR, "rankNum");
    expect_failure(HcclRankGraphGetTopoTypeByLayer(comm, 0, NULL), HCCL_E_PTR, "topoType");
    expect_failure(HcclRankGraphGetInstSizeListByLayer(comm, 0, &list, NULL), HCCL_E_PTR, "listS");
    expect_failure(HcclRankGraphGetLinks(comm, 0, 0, 1, &link, NULL), HCCL_E_PTR, "linkNum");
    expect_failure(HcclRankGraphGetTopoInstsByLayer(comm, 0, NULL, &n), HCCL_E_PTR, "topoInsts");
    expect_failure(HcclRankGraphGetEndpointNum(comm, 0, 0, NULL), HCCL_E_PTR, "num");
    expect_failure(HcclRankGraphGetEndpointDesc(comm, 0, 0, &n, NULL), HCCL_E_PTR, "endpointDesc");
    expect_failure(HcclRankGraphGetEndpointInfo(comm, 0, NULL, 0, 4, &n), HCCL_E_PTR, "endpointD");
    expect_failure(HcclGetHeterogMode(comm, NULL), HCCL_E_PTR, "mode");
    expect(CommLinkInit(NULL, 1) == HCCL_E_PTR && EndpointDescInit(NULL, 1) == HCCL_E_PTR);
}

static void refuse_values(rank *self)
{
    HcclComm comm = self->comm;
    uint32_t *list, n = 0;
    EndpointDesc end;
    CommLink *link;

    expect_failure(HcclRankGraphGetEndpointDesc(comm, 0, 0, &n, &end), HCCL_E_PARA, "descNum");
    expect_failure(HcclRankGraphGetRanksByLayer(comm, 1, &list, &n), HCCL_E_PARA, "no layer 1");
    expect_failure(HcclRankGraphGetLinks(comm, UINT32_MAX, 0, 1, &link, &n), HCCL_E_PARA, "layer");
    expect_failure(HcclRankGraphGetRanksByTopoInst(comm, 0, 1, &list, &n), HCCL_E_PARA, "InstId");
    expect_failure(HcclRankGraphGetLinks(comm, 0, 2, 1, &link, &n), HCCL_E_PARA, "srcRank is 2");
    expect_failure(HcclRankGraphGetLinks(comm, 0, 1, 2, &link, &n), HCCL_E_PARA, "dstRank is 2");
    expect_failure(HcclRankGraphGetLinks(comm, 0, 1, 1, &link, &n), HCCL_E_PARA, "both 1");

    expect_success(HcclRankGraphGetLinks(comm, 0, 0, 1, &link, &n));
    end = link->srcEndpointDesc;
    expect_failure(HcclRankGraphGetEndpointInfo(comm, 1, &end, 0, 4, &n), HCCL_E_NOT_FOUND, "1");
    expect_failure(HcclRankGraphGetEndpointInfo(comm, 2, &end, 0, 4, &n), HCCL_E_PARA, "rankId");
    expect_failure(HcclRankGraphGetEndpointInfo(comm, 0, &end, 0, 8, &n), HCCL_E_PARA, "infoLen");
    expect_failure(HcclRankGraphGetEndpointInfo(comm, 0, &end, -1, 4, &n), HCCL_E_PARA, "ATTR");
}

static void test_initialiser(void)
{
    CommLink links[3] = {0};
    const EndpointDesc *end = &links[1].dstEndpointDesc;

    tap_ok(CommLinkInit(links, 2) == HCCL_SUCCESS && links[1].header.size == sizeof *links &&
               links[1].linkAttr.linkProtocol == COMM_PROTOCOL_RESERVED &&
               end->protocol == COMM_PROTOCOL_RESERVED &&
               end->commAddr.type == COMM_ADDR_TYPE_RESERVED &&
               end->loc.locType == ENDPOINT_LOC_TYPE_RESERVED && links[2].header.size == 0,
           "CommLinkInit stamps as many links as it is told, and leaves their types RESERVED");
}

static void test_site(const site *s, const char *version, bool has_shm)
{
    const draft_file file = draft_write(
        (draft){version ? version : "1.2", s->hosts, s->pods, .port = draft_reserve_port()});
    const subject given = {s, version ? file.path : NULL, .has_shm = has_shm};

    test_job((job){check_site, (int)strlen(s->hosts), .bare = true, .subject = &given},
             "hosts %s in pods %s, by %s%s, over %s", s->hosts, s->pods,
             version ? "a table " : "settings", version ? version : "",
             has_shm ? "shm and tcp" : "tcp");
    close(file.fd);
}

static void test_rehearsal(const site *s)
{
    const draft_file file = draft_write((draft){"2.0", s->hosts, .pods = s->pods});
    const subject given = {s, .has_shm = true, .rehearsed = file.path};

    test_job((job){check_site, (int)strlen(s->hosts), .bare = true, .subject = &given},
             "in a rehearsal, a root info gives the table's graph");
    close(file.fd);
}

int main(void)
{
    const subject one_host = {.has_shm = true};

    for (const site *s = sites; s < sites + LENGTH(sites); s++) {
        test_site(s, NULL, true);
        test_site(s, NULL, false);
        test_site(s, "1.2", true);
        test_site(s, "2.0", true);
        if (!s->whole.layers[2])
            test_site(s, "1.0", true);
    }
    test_rehearsal(&sites[LENGTH(sites) - 1]);
    test_job((job){check_one_process, 1, .bare = true, .subject = &one_host},
             "the ranks of HcclCommInitAll are one host, each with its device");
    test_job((job){refuse_nulls, .size = 2}, "NULL is refused");
    test_job((job){refuse_values, .size = 2}, "what the graph lacks is refused");
    test_initialiser();
    return tap_done();
}
