#include "link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

static size_t bytes_staged(const tutti_link *link)
{
    return link->out.end - link->out.start;
}

static ssize_t write_some(const tutti_link *link)
{
    struct iovec parts[] = {{link->out.data + link->out.start, bytes_staged(link)},
                            {(void *)link->loan, link->loan_bytes}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};

    if (link->loan_bytes)
        return sendmsg(link->socket, &message, MSG_NOSIGNAL);
    return send(link->socket, parts[0].iov_base, parts[0].iov_len, MSG_NOSIGNAL);
}

bool tcp_push(tutti_link *link)
{
    const size_t staged = bytes_staged(link);

    if (!staged && !link->loan_bytes)
        return true;
    const ssize_t written = link->error ? 0 : write_some(link);
    if (written < 0 && errno != EAGAIN && errno != EINTR)
        link->error = errno;
    if (written > 0) {
        const size_t of_loan = (size_t)written > staged ? (size_t)written - staged : 0;
        link->out.start += (size_t)written - of_loan;
        link->loan = of_loan ? link->loan + of_loan : link->loan;
        link->loan_bytes -= of_loan;
        link->endpoint->has_moved = true;
    }
    if (!bytes_staged(link) && !link->loan_bytes)
        return true;
    link_block(link);
    return false;
}

/* One packet at a time is under way. The socket's own buffer holds those before it. */
static HcclResult make_way(tutti_link *link)
{
    if (!tcp_push(link))
        return link->error ? link_fail(link, link->error) : HCCL_E_AGAIN;
    link->out.start = link->out.end = 0;
    return HCCL_SUCCESS;
}

static void write_header(tutti_link *link, size_t bytes, const tutti_tag *tag)
{
    const header h = {*tag, bytes, HEADER_MARK};

    memcpy(link->out.data, &h, sizeof h);
    link->out.end = sizeof h;
}

HcclResult tcp_claim(tutti_link *link, size_t wanted, tutti_room *room)
{
    (void)wanted;
    *room = (tutti_room){link->out.data + sizeof(header), link->endpoint->packet_bytes,
                         TUTTI_PATH_NETWORK, 0};
    return make_way(link);
}

void tcp_post(tutti_link *link, const tutti_room *room, size_t bytes, const tutti_tag *tag)
{
    (void)room;
    write_header(link, bytes, tag);
    link->out.end += bytes;
    tcp_push(link);
}

HcclResult tcp_lend(tutti_link *link, const void *data, size_t bytes, const tutti_tag *tag)
{
    const HcclResult status = make_way(link);
    if (status != HCCL_SUCCESS)
        return status;

    write_header(link, bytes, tag);
    link->loan = data;
    link->loan_bytes = bytes;
    tcp_push(link);
    return HCCL_SUCCESS;
}
