#include "join.h"

#include "base/log.h"
#include "self.h"

#include <tutti/tutti.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Each communicator holds descriptors and memory, which the program may need for itself. */
enum { MOST_COMMS = 128, MOST_SPARES = 16 };
enum { OWN_DESCRIPTORS = 3 }; /* of a communicator, besides one for each peer */

typedef struct member_list {
    int size;
    uint32_t *ranks; /* in MPI_COMM_WORLD; NULL if some are from another */
} member_list;

typedef struct slot {
    enum { FREE, LENT, SPARE } state;
    HcclComm tutti;
    int64_t id; /* the same on all members, and never 0 */
    member_list members;
    rlim_t descriptors; /* the most that it may come to hold */
    uint64_t returned_at;
} slot;

static HcclComm world;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the slots; held over no call */
static slot slots[MOST_COMMS];
static uint64_t returns;

static bool all_agree(MPI_Comm comm, bool yes)
{
    int all = yes;

    return PMPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm) == MPI_SUCCESS && all;
}

/* Keeps it only if every rank has one. */
static HcclComm confirm(MPI_Comm comm, HcclComm tutti)
{
    if (all_agree(comm, tutti != NULL))
        return tutti;
    HcclCommDestroy(tutti);
    return NULL;
}

static HcclCommConfig config_named(const char *name)
{
    const char *timeout = getenv("HCCL_EXEC_TIMEOUT");
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    snprintf(config.hcclCommName, sizeof config.hcclCommName, "%s", name);
    if (!timeout || !*timeout) /* a correct MPI program may keep a rank waiting for hours */
        config.hcclExecTimeOut = 0;
    return config;
}

/* ---- Meeting, for ranks that have no communicator in common ---- */

typedef struct meeting {
    HcclRootInfo place;
    HcclCommConfig config;
    int rank, size;
    HcclComm result;
    atomic_bool is_over;
} meeting;

/* A rank with a bad setting or no plugins would leave the others waiting at the meeting. */
static bool works_alone(void)
{
    int32_t device = 0, number = 0;
    HcclComm alone;

    if (HcclCommInitAll(1, &device, &alone) != HCCL_SUCCESS)
        return false;
    const HcclResult result =
        HcclAllReduce(&number, &number, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, alone, NULL);
    HcclCommDestroy(alone);
    return result == HCCL_SUCCESS;
}

static void *attend(void *argument)
{
    meeting *m = argument;

    if (HcclCommInitRootInfoConfig((uint32_t)m->size, &m->place, (uint32_t)m->rank, &m->config,
                                   &m->result) != HCCL_SUCCESS)
        m->result = NULL;
    m->is_over = true;
    return NULL;
}

/* The meeting blocks on sockets, while a peer may still need this rank's MPI to get there. */
static void attend_and_poll(meeting *m)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, attend, m) != 0) {
        attend(m);
        return;
    }
    for (; !m->is_over; usleep(100))
        self_poll();
    pthread_join(thread, NULL);
}

static HcclComm meet(MPI_Comm comm, const char *name, bool willing)
{
    meeting m = {.config = config_named(name)};

    PMPI_Comm_rank(comm, &m.rank);
    PMPI_Comm_size(comm, &m.size);
    if (!all_agree(comm, willing && works_alone()))
        return NULL;
    if (!all_agree(comm, m.rank != 0 || HcclGetRootInfo(&m.place) == HCCL_SUCCESS))
        return NULL;
    if (PMPI_Bcast(&m.place, sizeof m.place, MPI_BYTE, 0, comm) == MPI_SUCCESS)
        attend_and_poll(&m);
    return confirm(comm, m.result);
}

HcclComm join_world(bool willing)
{
    world = meet(MPI_COMM_WORLD, "MPI_COMM_WORLD", willing);
    return world;
}

/* ---- Slots ---- */

static bool have_same_ranks(const member_list *a, const member_list *b)
{
    return a->ranks && b->ranks && a->size == b->size &&
           memcmp(a->ranks, b->ranks, (size_t)a->size * sizeof *a->ranks) == 0;
}

static void empty(slot *s)
{
    HcclCommDestroy(s->tutti);
    free(s->members.ranks);
    pthread_mutex_lock(&lock);
    s->tutti = NULL;
    s->members.ranks = NULL;
    s->id = 0;
    pthread_mutex_unlock(&lock);
}

static void release(slot *s)
{
    empty(s);
    pthread_mutex_lock(&lock);
    s->state = FREE;
    s->descriptors = 0;
    pthread_mutex_unlock(&lock);
}

/* The oldest spare, if there are more than `most`. */
static slot *take_surplus(int most)
{
    slot *oldest = NULL;
    int spares = 0;

    pthread_mutex_lock(&lock);
    for (slot *s = slots; s < slots + MOST_COMMS; s++) {
        spares += s->state == SPARE;
        if (s->state == SPARE && (!oldest || s->returned_at < oldest->returned_at))
            oldest = s;
    }
    if (oldest && spares > most)
        oldest->state = LENT;
    pthread_mutex_unlock(&lock);
    return spares > most ? oldest : NULL;
}

/* Of the spares with these members, the one that they are likeliest to pick too; or a free slot. */
static slot *take_fitting(const member_list *members)
{
    slot *spare = NULL, *unused = NULL;

    pthread_mutex_lock(&lock);
    for (slot *s = slots; s < slots + MOST_COMMS; s++) {
        if (s->state == FREE)
            unused = s;
        if (s->state == SPARE && have_same_ranks(&s->members, members) &&
            (!spare || s->id > spare->id))
            spare = s;
    }
    slot *taken = spare ? spare : unused;
    if (taken)
        taken->state = LENT;
    pthread_mutex_unlock(&lock);
    return taken;
}

static bool has_stopped(HcclComm tutti)
{
    HcclResult failure;

    return HcclGetCommAsyncError(tutti, &failure) != HCCL_SUCCESS || failure != HCCL_SUCCESS;
}

/* Notes what the slot may hold, and tells whether all slots then leave the program half of the
 * descriptors. Over TCP a link opens at its first use, when it is too late to turn to MPI. */
static bool reserve_descriptors(slot *taken, int ranks)
{
    struct rlimit files = {.rlim_max = RLIM_INFINITY};
    rlim_t total = 0;

    getrlimit(RLIMIT_NOFILE, &files); /* Tutti raises the soft limit as it needs to */
    pthread_mutex_lock(&lock);
    taken->descriptors = OWN_DESCRIPTORS + (rlim_t)ranks - 1;
    for (const slot *s = slots; s < slots + MOST_COMMS; s++)
        total += s->descriptors;
    pthread_mutex_unlock(&lock);
    return total <= files.rlim_max / 2;
}

/* Gives up spares until the slot's descriptors fit. False if they never do. */
static bool make_room(slot *taken, int ranks)
{
    while (!reserve_descriptors(taken, ranks)) {
        slot *spare = take_surplus(0);

        if (!spare)
            return false;
        release(spare);
    }
    return true;
}

/* NULL if all are lent, or descriptors are short. */
static slot *take_slot(const member_list *members)
{
    for (slot *surplus; (surplus = take_surplus(MOST_SPARES));)
        release(surplus);

    slot *s = take_fitting(members);
    if (s && s->tutti && has_stopped(s->tutti))
        empty(s);
    if (!s && (s = take_surplus(0)))
        empty(s);
    if (s && !make_room(s, members->size)) {
        release(s);
        return NULL;
    }
    return s;
}

void join_give_back(HcclComm tutti)
{
    pthread_mutex_lock(&lock);
    for (slot *s = slots; s < slots + MOST_COMMS; s++) {
        if (s->state == LENT && s->tutti == tutti) {
            s->state = SPARE;
            s->returned_at = ++returns;
        }
    }
    pthread_mutex_unlock(&lock);
}

void join_end(void)
{
    for (slot *s = slots; s < slots + MOST_COMMS; s++)
        release(s);
    HcclCommDestroy(world);
    world = NULL;
}

/* ---- Splitting ---- */

/* Whether all members are of this world, on which they cannot differ. If they are, only a lack of
 * memory leaves the ranks NULL. */
static bool list_members(MPI_Comm comm, member_list *members)
{
    MPI_Group group, everybody;
    bool are_ours = true;

    PMPI_Comm_size(comm, &members->size);
    members->ranks = calloc((size_t)members->size, sizeof *members->ranks);
    PMPI_Comm_group(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &everybody);
    for (int rank = 0, translated; are_ours && rank < members->size; rank++) {
        PMPI_Group_translate_ranks(group, 1, &rank, everybody, &translated);
        are_ours = translated != MPI_UNDEFINED;
        if (members->ranks)
            members->ranks[rank] = (uint32_t)translated;
    }
    PMPI_Group_free(&group);
    PMPI_Group_free(&everybody);
    if (!are_ours) {
        free(members->ranks);
        members->ranks = NULL;
    }
    return are_ours;
}

/* Threads may split in a different order on each rank, so the first member numbers the result. */
static int64_t new_id(const member_list *members)
{
    static _Atomic uint32_t made;

    return (int64_t)(members->ranks[0] + 1) << 32 | ++made;
}

static HcclComm split(const member_list *members, int rank, int64_t id)
{
    char name[48];
    HcclComm part;

    snprintf(name, sizeof name, "mpi_%" PRIu32 "_%" PRIu32, members->ranks[0], (uint32_t)id);
    HcclCommConfig config = config_named(name);
    const HcclResult result =
        HcclCreateSubCommConfig(&world, (uint32_t)members->size, members->ranks, (uint64_t)id,
                                (uint32_t)rank, &config, &part);
    return result == HCCL_SUCCESS ? part : NULL;
}

/* The slot's spare if every rank has taken the same, or else a new one. The slot may be NULL. */
static HcclComm reuse_or_split(MPI_Comm comm, const member_list *members, slot *s)
{
    enum { REFUSES, SPARE_ID, MINUS_SPARE_ID, NEW_ID, VOTES };
    int64_t votes[VOTES] = {[REFUSES] = !s};
    int rank;

    PMPI_Comm_rank(comm, &rank);
    if (s) {
        votes[SPARE_ID] = s->id;
        votes[MINUS_SPARE_ID] = -s->id;
        votes[NEW_ID] = rank == 0 ? new_id(members) : 0;
    }
    if (PMPI_Allreduce(MPI_IN_PLACE, votes, VOTES, MPI_INT64_T, MPI_MAX, comm) != MPI_SUCCESS ||
        votes[REFUSES] || !s)
        return NULL;
    if (votes[SPARE_ID] && votes[SPARE_ID] == -votes[MINUS_SPARE_ID])
        return s->tutti;

    empty(s);
    s->id = votes[NEW_ID];
    return confirm(comm, split(members, rank, s->id));
}

HcclComm join_borrow(MPI_Comm comm, bool willing)
{
    member_list members;
    const bool are_ours = list_members(comm, &members);

    if (are_ours && !world) {
        free(members.ranks);
        return NULL;
    }
    slot *s = willing && (members.ranks || !are_ours) ? take_slot(&members) : NULL;
    HcclComm tutti = are_ours ? reuse_or_split(comm, &members, s) : meet(comm, "", s != NULL);
    if (s && tutti) {
        pthread_mutex_lock(&lock);
        free(s->members.ranks);
        s->members = members;
        s->tutti = tutti;
        pthread_mutex_unlock(&lock);
        return tutti;
    }
    tutti_log(TUTTI_LOG_INFO,
              "a communicator of %d ranks is left to MPI, as one of them could not join it, has %d "
              "in Tutti already, or is short of descriptors (ulimit -Hn)",
              members.size, MOST_COMMS);
    free(members.ranks);
    if (s)
        release(s);
    return NULL;
}
