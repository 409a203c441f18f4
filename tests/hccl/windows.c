/* Zero-copy ranges and symmetric windows. */
#include "harness/executors.h"

#include <hccl/hccl_sym_win.h>
#include <hcomm/hcomm_res.h>

#include <stdlib.h>

enum { GRANULE = 2 * MIB, COUNT = 64 * KIB };

/* Three reserved granules, of which the second is mapped. */
typedef struct mapping {
    char *reserved;
    int32_t *data;
    aclrtDrvMemHandle handle;
} mapping;

static void map_fresh_memory(mapping *m)
{
    expect_success(aclrtMallocPhysical(&m->handle, GRANULE, NULL, 0));
    expect_success(aclrtMapMem(m->data, GRANULE, 0, m->handle, 0));
}

static mapping make_mapping(void)
{
    void *start;

    expect_success(aclrtReserveMemAddress(&start, 3 * GRANULE, 0, NULL, 0));
    mapping m = {start, (int32_t *)((char *)start + GRANULE), NULL};
    map_fresh_memory(&m);
    return m;
}

static uint64_t traffic(const rank *self, tutti_path path)
{
    uint64_t bytes;

    expect_success(tutti_comm_traffic(self->comm, path, &bytes));
    return bytes;
}

/* ---- Ranges ---- */

static void gather_in(const rank *self, const mapping *m, int32_t salt)
{
    int32_t *input = m->data + 5, *output = input + COUNT;

    expect_success(HcclCommActivateCommMemory(self->comm, m->data, GRANULE, 0, m->handle, 0));
    for (int i = 0; i < COUNT; i++)
        input[i] = salt + self->id * COUNT + i;
    expect_success(HcclAllGather(input, output, COUNT, HCCL_DATA_TYPE_INT32, self->comm, NULL));
    for (int i = 0; i < self->size * COUNT; i++)
        expect(output[i] == salt + i);
    expect_success(HcclCommDeactivateCommMemory(self->comm, m->data));
}

/* The second call has the same arguments as the first, but other memory behind them. */
static void skip_staging(rank *self)
{
    mapping m = make_mapping();

    force(self, "HostAllGatherSoleRingMem2Mem");
    expect_success(HcclCommSetMemoryRange(self->comm, m.reserved, 3 * GRANULE, 0, 0));
    gather_in(self, &m, 7);
    expect_success(aclrtUnmapMem(m.data));
    map_fresh_memory(&m);
    gather_in(self, &m, 1000);
    expect_success(HcclCommUnsetMemoryRange(self->comm, m.reserved));

    expect(traffic(self, TUTTI_PATH_STAGED) == 0);
    expect(traffic(self, TUTTI_PATH_DIRECT) == 2 * sizeof(int32_t) * COUNT * (self->size - 1));
}

static void send_across_mappings(rank *self)
{
    const mapping second = make_mapping();
    mapping first = {.data = (int32_t *)second.reserved};
    int32_t *data = second.data - COUNT / 2;

    map_fresh_memory(&first); /* which in the arena follows the second */
    for (int i = 0; i < COUNT; i++)
        data[i] = self->id ? 0 : i;
    expect_success(self->id ? HcclRecv(data, COUNT, HCCL_DATA_TYPE_INT32, 0, self->comm, NULL)
                            : HcclSend(data, COUNT, HCCL_DATA_TYPE_INT32, 1, self->comm, NULL));
    for (int i = 0; i < COUNT; i++)
        expect(data[i] == i);
}

#define refused(call, word) expect_failure(call, HCCL_E_PARA, word)

static void misuse_ranges(rank *self)
{
    const mapping m = make_mapping(), other = make_mapping();
    HcclComm c = self->comm;

    expect_failure(HcclCommSetMemoryRange(NULL, m.reserved, 1, 0, 0), HCCL_E_PTR, "comm");
    expect_failure(HcclCommSetMemoryRange(c, NULL, 1, 0, 0), HCCL_E_PTR, "baseVirPtr");
    refused(HcclCommSetMemoryRange(c, m.reserved, 0, 0, 0), "size is 0");
    refused(HcclCommSetMemoryRange(c, m.reserved, 1, 64, 0), "alignment");
    refused(HcclCommSetMemoryRange(c, m.reserved, 1, 0, 1), "flags");
    refused(HcclCommSetMemoryRange(c, m.reserved, 3 * GRANULE + 1, 0, 0), "one reservation");
    refused(HcclCommActivateCommMemory(c, m.data, GRANULE, 0, m.handle, 0), "one range");

    expect_success(HcclCommSetMemoryRange(c, m.reserved, 3 * GRANULE, 0, 0));
    refused(HcclCommSetMemoryRange(c, m.data, GRANULE, 0, 0), "overlaps");
    refused(HcclCommUnsetMemoryRange(c, m.data), "no range starts");
    expect_failure(HcclCommActivateCommMemory(c, m.data, 1, 0, NULL, 0), HCCL_E_PTR, "handle");
    refused(HcclCommActivateCommMemory(c, m.data, GRANULE, 8, m.handle, 0), "offset");
    refused(HcclCommActivateCommMemory(c, m.data, GRANULE, 0, other.handle, 0), "not mapped");
    refused(HcclCommActivateCommMemory(c, m.reserved, GRANULE, 0, m.handle, 0), "not mapped");

    expect_success(HcclCommActivateCommMemory(c, m.data, GRANULE, 0, m.handle, 0));
    refused(HcclCommActivateCommMemory(c, m.data + 8, 8, 0, m.handle, 0), "active already");
    refused(HcclCommUnsetMemoryRange(c, m.reserved), "still active");
    refused(HcclCommDeactivateCommMemory(c, m.data + 8), "no active memory");
}

static void outlive_communicators(rank *self)
{
    const mapping m = make_mapping();

    for (int round = 0; round < 2; round++) {
        HcclComm comm = join(self, NULL);
        expect_success(HcclCommSetMemoryRange(comm, m.reserved, 3 * GRANULE, 0, 0));
        expect_success(HcclCommActivateCommMemory(self->comm, m.data, GRANULE, 0, m.handle, 0));
        expect_success(HcclCommDestroy(comm));
    }
}

/* ---- Windows ---- */

static int32_t *from_acl(void)
{
    void *block;

    expect_success(aclrtMalloc(&block, GRANULE, ACL_MEM_MALLOC_HUGE_FIRST));
    return block;
}

static int32_t *from_hcomm(void)
{
    void *block;

    expect_success(HcommMemAlloc(&block, 1)); /* which is rounded up */
    return block;
}

static int32_t *from_mapping(void)
{
    return make_mapping().data;
}

static int32_t *from_thread(void)
{
    static _Thread_local int32_t block[COUNT + MOST_RANKS];
    return block;
}

static HcclCommSymWindow open_window(HcclComm comm, int32_t *start)
{
    HcclCommSymWindow window;

    expect_success(HcclCommSymWinRegister(comm, start, COUNT * sizeof *start, &window, 1));
    return window;
}

static int32_t *peer_element(HcclCommSymWindow window, int peer, size_t index)
{
    void *address;

    expect_success(HcclSymWinGetPeerPointer(window, index * sizeof(int32_t), peer, &address));
    return address;
}

/* Each rank starts its window at another offset, so that no address is symmetric by chance. */
static void reach_peers(rank *self, int32_t *block)
{
    int32_t *own = block + self->id;
    HcclCommSymWindow window = open_window(self->comm, own);

    expect(peer_element(window, self->id, 3) == own + 3);
    own[COUNT - 1] = 500 + self->id;
    for (int peer = 0; peer < self->size; peer++)
        *peer_element(window, peer, self->id) = 100 * peer + self->id;
    expect_success(HcclBarrier(self->comm, NULL));
    for (int peer = 0; peer < self->size; peer++) {
        expect(own[peer] == 100 * self->id + peer);
        expect(*peer_element(window, peer, COUNT - 1) == 500 + peer);
    }
    expect_success(HcclBarrier(self->comm, NULL));
    expect_success(HcclCommSymWinDeregister(window));
}

static void reach_every_kind(rank *self)
{
    reach_peers(self, from_acl());
    reach_peers(self, from_hcomm());
    reach_peers(self, from_mapping());
    if (self->subject)
        reach_peers(self, from_thread());
}

static void miss_unreachable_peers(rank *self)
{
    char host[] = {(char)('a' + self->id / 2), '\0'};
    void *address;

    setenv("TUTTI_HOST_ID", host, 1);
    HcclComm comm = join(self, NULL);
    int32_t *own = self->id == 1 ? from_thread() : from_acl();
    HcclCommSymWindow window = open_window(comm, own);

    *own = 10 + self->id;
    expect_success(HcclBarrier(comm, NULL));
    if (self->id == 0)
        expect_failure(HcclSymWinGetPeerPointer(window, 0, 1, &address), HCCL_E_NOT_SUPPORT,
                       "private");
    if (self->id == 1)
        expect(*peer_element(window, 0, 0) == 10);
    expect_failure(HcclSymWinGetPeerPointer(window, 0, self->id == 2 ? 0 : 2, &address),
                   HCCL_E_NOT_SUPPORT, "network");
    expect_success(HcclBarrier(comm, NULL));
    expect_success(HcclCommDestroy(comm));
}

static void find_windows(rank *self)
{
    int32_t *a = from_acl(), *b = from_acl();
    HcclComm other = join(self, NULL);
    HcclCommSymWindow first = open_window(self->comm, a), second = open_window(self->comm, b),
                      found;
    size_t offset;

    expect_success(HcclCommSymWinGet(self->comm, b + COUNT - 2, 8, &found, &offset));
    expect(found == second && offset == (COUNT - 2) * sizeof *b);
    expect_success(HcclCommSymWinGet(self->comm, a, 1, &found, &offset));
    expect(found == first && offset == 0);
    expect_failure(HcclCommSymWinGet(self->comm, b + COUNT - 2, 9, &found, &offset),
                   HCCL_E_NOT_FOUND, "no window");
    expect(!found);
    expect_failure(HcclCommSymWinGet(other, a, 1, &found, &offset), HCCL_E_NOT_FOUND, "no window");
    refused(HcclCommSymWinGet(self->comm, a, 0, &found, &offset), "size is 0");

    expect_success(HcclCommDestroy(other));
    expect_success(HcclCommSymWinDeregister(first));
    expect_failure(HcclCommSymWinGet(self->comm, a, 1, &found, &offset), HCCL_E_NOT_FOUND, "");
    expect_success(HcclCommSymWinGet(self->comm, b, 1, &found, &offset));
}

static void misuse_windows(rank *self)
{
    const mapping m = make_mapping();
    HcclCommSymWindow window;
    HcclComm c = self->comm;
    void *address;

    expect_failure(HcclCommSymWinRegister(NULL, m.data, 8, &window, 1), HCCL_E_PTR, "comm");
    expect_failure(HcclCommSymWinRegister(c, NULL, 8, &window, 1), HCCL_E_PTR, "addr");
    expect_failure(HcclCommSymWinRegister(c, m.data, 8, NULL, 1), HCCL_E_PTR, "winHandle");
    refused(HcclCommSymWinRegister(c, m.data, 8, &window, 0), "flag");
    refused(HcclCommSymWinRegister(c, m.data, 0, &window, 1), "size is 0");
    refused(HcclCommSymWinRegister(c, m.data, GRANULE + 1, &window, 1), "not all memory");
    refused(HcclCommSymWinRegister(c, m.data, 8 + self->id, &window, 1), "but 9 on rank 1");
    expect_success(HcclGroupStart());
    expect_failure(HcclCommSymWinRegister(c, m.data, 8, &window, 1), HCCL_E_NOT_SUPPORT, "group");
    expect_success(HcclGroupEnd());

    expect_success(HcclCommSymWinRegister(c, m.data, 8, &window, 1));
    refused(HcclSymWinGetPeerPointer(window, 8, 0, &address), "offset");
    refused(HcclSymWinGetPeerPointer(window, 0, 2, &address), "peerRank");
    expect_failure(HcclSymWinGetPeerPointer(window, 0, 0, NULL), HCCL_E_PTR, "ptr");
    expect_success(HcclCommSymWinDeregister(window));
    refused(HcclCommSymWinDeregister(window), "deregistered");
    expect_failure(HcclCommSymWinDeregister(NULL), HCCL_E_PTR, "winHandle");

    refused(HcommMemAlloc(NULL, 1), "NULL");
    expect_failure(HcommMemAlloc(&address, SIZE_MAX), HCCL_E_RUNTIME, "no room");
    expect_success(HcommMemFree(NULL));
}

static void leave_at_once(rank *self)
{
    int32_t *own = from_acl();
    void *address;

    for (int round = 0; round < 10; round++) {
        HcclComm comm = join(self, NULL);
        HcclCommSymWindow window = open_window(comm, own);
        expect_success(HcclCommDestroy(comm));
        refused(HcclSymWinGetPeerPointer(window, 0, 0, &address), "with its communicator");
    }
}

static void resume_with_a_window(rank *self)
{
    int32_t *own = from_acl();
    HcclCommSymWindow window = open_window(self->comm, own);

    meet();
    expect_success(HcclCommSuspend(self->comm));
    expect_success(HcclCommResume(self->comm));
    *own = 1 + self->id;
    expect_success(HcclBarrier(self->comm, NULL));
    expect(*peer_element(window, !self->id, 0) == 1 + !self->id);
    reach_peers(self, from_acl());
}

static void wait_for_a_leaver(rank *self)
{
    HcclComm comm = join(self, NULL);
    HcclCommSymWindow window;

    if (self->id == 0)
        expect_failure(HcclCommSymWinRegister(comm, from_acl(), 8, &window, 1), HCCL_E_REMOTE,
                       "rank 1");
    expect_success(HcclCommDestroy(comm));
}

int main(void)
{
    test_job((job){skip_staging, .size = 3}, "active memory is read in place, also once remapped");
    test_job((job){send_across_mappings, .size = 2}, "a buffer may span two mappings");
    test_job((job){misuse_ranges, .size = 1}, "the rules of ranges are enforced");
    test_job((job){outlive_communicators, .size = 1},
             "a range serves all communicators, and gives way once its own is gone");
    test_job((job){reach_every_kind, .size = 3}, "processes read and write each other's windows");
    test_job((job){reach_every_kind, 3, true, .subject = "any memory"},
             "threads do, in any memory");
    test_job((job){miss_unreachable_peers, 3, .bare = true},
             "private memory and other hosts have no pointer, and the others keep theirs");
    test_job((job){find_windows, .size = 2}, "a window is found by an address in it");
    test_job((job){misuse_windows, .size = 2}, "the rules of windows are enforced");
    test_job((job){leave_at_once, 3, .bare = true}, "a window ends with its communicator");
    test_job((job){resume_with_a_window, .size = 2}, "and outlasts a suspension");
    test_job((job){wait_for_a_leaver, 2, .bare = true}, "registering fails if a rank has left");
    return tap_done();
}
