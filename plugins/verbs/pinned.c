#include "pinned.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

static atomic_size_t pinned_bytes;

size_t pinned_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return SIZE_MAX;
    return limit.rlim_cur;
}

size_t pinned_room(void)
{
    const size_t limit = pinned_limit(), used = pinned_bytes;

    return limit > used ? limit - used : 0;
}

static struct ibv_mr *pin(const rdma_port *port, void *data, size_t bytes, unsigned access)
{
    struct ibv_mr *region = ibv_reg_mr(port->domain, data, bytes, access);

    if (region)
        pinned_bytes += bytes;
    return region;
}

struct ibv_mr *pinned_expose(const rdma_port *port, const void *data, size_t bytes)
{
    return pin(port, (void *)data, bytes, IBV_ACCESS_REMOTE_READ);
}

void pinned_withdraw(struct ibv_mr *region)
{
    pinned_bytes -= region->length;
    ibv_dereg_mr(region);
}

struct ibv_mr *pinned_make(const rdma_port *port, size_t bytes)
{
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;

    /* After a fork, kernels before 5.12 may leave the device writing to the child's copy. */
    madvise(data, bytes, MADV_DONTFORK);
    struct ibv_mr *region =
        pin(port, data, bytes, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    if (!region) {
        const int error = errno;
        munmap(data, bytes);
        errno = error;
    }
    return region;
}

void pinned_free(struct ibv_mr *region)
{
    void *data = region->addr;
    const size_t bytes = region->length;

    pinned_withdraw(region);
    munmap(data, bytes);
}
