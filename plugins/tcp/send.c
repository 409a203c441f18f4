/* Writing packets to a link: from its buffer, or a loan from where it lies. */
#include "link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

static size_t bytes_staged(const tutti_link *link)
{
    return link->out.end - link->out.start;
}

static bool has_output(const tutti_link *link)
{
    return bytes_staged(link) || link->loan_bytes;
}

/* False if the socket took less than it was offered. */
static bool write_some(tutti_link *link)
{
    const stripe next = stripe_at(link, link->sent);
    const size_t staged = smaller(bytes_staged(link), next.bytes);
    const size_t lent = smaller(link->loan_bytes, next.bytes - staged);
    struct iovec parts[] = {{link->out.data + link->out.start, staged}, {(void *)link->loan, lent}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    const int socket = link->sockets[next.index];
    const ssize_t result = lent ? sendmsg(socket, &message, MSG_NOSIGNAL)
                                : send(socket, parts[0].iov_base, staged, MSG_NOSIGNAL);

    if (result < 0) {
        link->error = errno == EAGAIN || errno == EINTR ? 0 : errno;
        return false;
    }
    const size_t written = (size_t)result, of_loan = written - smaller(written, staged);
    link->out.start += written - of_loan;
    link->loan = of_loan ? link->loan + of_loan : link->loan;
    link->loan_bytes -= of_loan;
    link->sent += written;
    link->sent_by[next.index] += written;
    return written == staged + lent;
}

bool tcp_push(tutti_link *link)
{
    while (has_output(link)) {
        if (link->error || !write_some(link)) {
            link_block(link);
            return false;
        }
    }
    return true;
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
