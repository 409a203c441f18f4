/* Zero-copy ranges. Channels lend all mapped memory, so these calls only hold a program to the
 * rules that it must keep on an NPU. */
#include "api/hccl_check.h"
#include "api/hccl_pedantic.h"
#include "base/interval.h"
#include "channel/virtual.h"

#include <hccl/hccl.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* taken before a communicator's */

/* An interval's data is the HcclComm through which it was announced. */
static tutti_intervals ranges, actives;

static tutti_status add_interval(tutti_intervals *list, tutti_interval added)
{
    return tutti_array_push(list, added) ? TUTTI_OK : tutti_fail_memory("the record of a range");
}

static bool is_live(HcclComm handle)
{
    tutti_comm *comm = tutti_comm_try_lock(handle);

    if (comm)
        tutti_comm_unlock(comm);
    return comm != NULL;
}

/* A program that has destroyed a communicator without unsetting its range may well be given the
 * same addresses again. Returns a range that does stand in the way, if there is one. */
static const tutti_interval *clear_the_way(const tutti_interval *wanted)
{
    tutti_interval *range;

    while ((range = tutti_intervals_find_overlap(&ranges, wanted->start, wanted->bytes)) &&
           !is_live(range->data)) {
        for (tutti_interval *active;
             (active = tutti_intervals_find_overlap(&actives, range->start, range->bytes));)
            tutti_intervals_remove(&actives, active);
        tutti_intervals_remove(&ranges, range);
    }
    return range;
}

static tutti_status set(const tutti_interval *wanted)
{
    if (!tutti_virtual_is_reserved(wanted->start, wanted->bytes))
        return tutti_fail(HCCL_E_PARA,
                          "the %zu bytes at %p are not in one reservation; pass a range from "
                          "aclrtReserveMemAddress",
                          wanted->bytes, (void *)wanted->start);
    const tutti_interval *other = clear_the_way(wanted);
    if (other)
        return tutti_fail(HCCL_E_PARA, "the range overlaps the one at %p; unset that first",
                          (void *)other->start);
    return add_interval(&ranges, *wanted);
}

static tutti_status unset(const tutti_interval *wanted)
{
    tutti_interval *range = tutti_intervals_find_start(&ranges, wanted->start);
    if (!range)
        return tutti_fail(HCCL_E_PARA,
                          "no range starts at %p; pass what HcclCommSetMemoryRange was given",
                          (void *)wanted->start);
    const tutti_interval *active =
        tutti_intervals_find_overlap(&actives, range->start, range->bytes);
    if (active)
        return tutti_fail(HCCL_E_PARA, "the memory at %p is still active; deactivate it first",
                          (void *)active->start);
    tutti_intervals_remove(&ranges, range);
    return TUTTI_OK;
}

static tutti_status activate(const tutti_interval *wanted)
{
    const tutti_interval *range = tutti_intervals_find_overlap(&ranges, wanted->start, 1);
    if (!range || wanted->bytes > range->bytes - (size_t)(wanted->start - range->start))
        return tutti_fail(HCCL_E_PARA,
                          "the %zu bytes at %p are not in one range; call HcclCommSetMemoryRange "
                          "first",
                          wanted->bytes, (void *)wanted->start);
    const tutti_interval *other =
        tutti_intervals_find_overlap(&actives, wanted->start, wanted->bytes);
    if (other)
        return tutti_fail(HCCL_E_PARA, "the memory at %p is active already; deactivate it first",
                          (void *)other->start);
    return add_interval(&actives, *wanted);
}

static tutti_status deactivate(const tutti_interval *wanted)
{
    tutti_interval *active = tutti_intervals_find_start(&actives, wanted->start);
    if (!active)
        return tutti_fail(HCCL_E_PARA,
                          "no active memory starts at %p; pass what HcclCommActivateCommMemory was "
                          "given",
                          (void *)wanted->start);
    tutti_intervals_remove(&actives, active);
    return TUTTI_OK;
}

/* `name` is that of the argument which gives the start. */
static tutti_status check_interval(const char *name, const tutti_interval *given)
{
    tutti_comm *comm;
    tutti_status status =
        given->start ? tutti_comm_lock(given->data, &comm) : tutti_fail_null(name);
    if (status != TUTTI_OK)
        return status;

    status = tutti_pedantic_check_one_host(comm);
    tutti_comm_unlock(comm);
    if (status == TUTTI_OK && !given->bytes)
        return tutti_fail(HCCL_E_PARA, "the size is 0; pass 1 byte at least");
    return status;
}

static tutti_status apply(tutti_status (*change)(const tutti_interval *wanted),
                          const tutti_interval *wanted)
{
    pthread_mutex_lock(&lock);
    const tutti_status status = change(wanted);
    pthread_mutex_unlock(&lock);
    return status;
}

HcclResult HcclCommSetMemoryRange(HcclComm comm, void *baseVirPtr, size_t size, size_t alignment,
                                  uint64_t flags)
{
    const tutti_interval wanted = {baseVirPtr, size, comm};
    const tutti_status status = check_interval("baseVirPtr", &wanted);

    if (status == TUTTI_OK && (alignment || flags))
        return tutti_fail(HCCL_E_PARA, "%s is reserved; pass 0", flags ? "flags" : "alignment");
    return status == TUTTI_OK ? apply(set, &wanted) : status;
}

HcclResult HcclCommUnsetMemoryRange(HcclComm comm, void *baseVirPtr)
{
    const tutti_interval wanted = {baseVirPtr, 1, comm};
    const tutti_status status = check_interval("baseVirPtr", &wanted);

    return status == TUTTI_OK ? apply(unset, &wanted) : status;
}

HcclResult HcclCommActivateCommMemory(HcclComm comm, void *virPtr, size_t size, size_t offset,
                                      aclrtDrvMemHandle handle, uint64_t flags)
{
    const tutti_interval wanted = {virPtr, size, comm};
    const tutti_status status =
        handle ? check_interval("virPtr", &wanted) : tutti_fail_null("handle");
    if (status != TUTTI_OK)
        return status;

    if (offset || flags)
        return tutti_fail(HCCL_E_PARA, "%s is reserved; pass 0", flags ? "flags" : "offset");
    if (!tutti_virtual_shows(virPtr, size, handle))
        return tutti_fail(HCCL_E_PARA,
                          "the handle is not mapped at the %zu bytes from %p; pass what "
                          "aclrtMapMem was given",
                          size, virPtr);
    return apply(activate, &wanted);
}

HcclResult HcclCommDeactivateCommMemory(HcclComm comm, void *virPtr)
{
    const tutti_interval wanted = {virPtr, 1, comm};
    const tutti_status status = check_interval("virPtr", &wanted);

    return status == TUTTI_OK ? apply(deactivate, &wanted) : status;
}
