// peer.hpp - tagged messages to and from one rank. Any thread may send and receive.
//
// Tutti pairs sends and receives by their order alone, so an envelope with the tag and the size
// goes ahead of each message. One that no posted receive wants is kept until one does.
#pragma once

#include "lane.hpp"
#include "tensors.hpp"

#include <list>

namespace tutti_torch
{

class Peer : public std::enable_shared_from_this<Peer>
{
public:
    Peer(const std::shared_ptr<Communicator> &comm, int rank)
        : outward(Lane::open(comm)), inward(Lane::open(comm)), rank_(rank)
    {
    }

    WorkPtr send(const at::Tensor &tensor, int tag)
    {
        const auto step = [tensor, tag, to = rank_](const Caller &call) {
            const at::Tensor message = plain(tensor);
            Envelope envelope = {tag, static_cast<int64_t>(message.nbytes())};

            call(HcclSend, &envelope, sizeof envelope, HCCL_DATA_TYPE_UINT8, to);
            call(HcclSend, message.data_ptr(), envelope.bytes, HCCL_DATA_TYPE_UINT8, to);
        };
        return outward->start(c10d::OpType::SEND, {tensor}, no_timeout, step);
    }

    WorkPtr receive(const at::Tensor &tensor, int tag)
    {
        auto work = c10::make_intrusive<Work>(c10d::OpType::RECV, Tensors{tensor}, inward, rank_);
        std::unique_lock lock(mutex_);

        if (const auto early = take(kept_, tag)) {
            lock.unlock();
            work->settle(hand_over(*early, tensor));
            work->announce();
            return work;
        }
        inward->submit([peer = shared_from_this()](Lane &lane) { return peer->serve_one(lane); });
        posted_.push_back({tag, work}); // not sooner, as submit may throw
        return work;
    }

    const std::shared_ptr<Lane> outward, inward;

private:
    struct Envelope {
        int64_t tag, bytes;
    };

    template <typename Item> using ByTag = std::list<std::pair<int64_t, Item>>;

    template <typename Item> static std::optional<Item> take(ByTag<Item> &items, int64_t tag)
    {
        const auto found = std::ranges::find(items, tag, &std::pair<int64_t, Item>::first);
        if (found == items.end())
            return std::nullopt;

        Item item = std::move(found->second);
        items.erase(found);
        return item;
    }

    // A receive that fails here leaves the group in order, as the message has been taken whole.
    std::exception_ptr hand_over(const at::Tensor &bytes, const at::Tensor &tensor) const
    {
        const at::AutoDispatchBelowADInplaceOrView beneath_autograd;

        try {
            if (bytes.nbytes() != tensor.nbytes())
                fail(c10::str("rank ", rank_, " has sent ", bytes.nbytes(),
                              " bytes, but the tensor for them has ", tensor.nbytes(),
                              "; give send and recv the same size and type"));
            fill(tensor, [&](const at::Tensor &buffer) {
                std::copy_n(bytes.data_ptr<uint8_t>(), bytes.nbytes(),
                            static_cast<uint8_t *>(buffer.data_ptr()));
            });
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    }

    WorkPtr take_posted(int64_t tag)
    {
        const std::lock_guard lock(mutex_);

        return take(posted_, tag).value_or(nullptr);
    }

    // Reads one message. Sets `work` to the receive that gets it, if any, and returns its failure.
    std::exception_ptr read_message(const Caller &call, WorkPtr &work)
    {
        Envelope envelope;
        const auto read = [&](const at::Tensor &buffer) {
            call(HcclRecv, buffer.data_ptr(), envelope.bytes, HCCL_DATA_TYPE_UINT8, rank_);
        };

        call(HcclRecv, &envelope, sizeof envelope, HCCL_DATA_TYPE_UINT8, rank_);
        work = take_posted(envelope.tag);
        if (work && work->result()[0].nbytes() == static_cast<size_t>(envelope.bytes)) {
            fill(work->result()[0], read);
            return nullptr;
        }

        const at::Tensor bytes = at::empty({envelope.bytes}, at::kByte);
        read(bytes);
        if (!work) { // but its receive may have been posted meanwhile
            const std::lock_guard lock(mutex_);
            work = take(posted_, envelope.tag).value_or(nullptr);
            if (!work)
                kept_.push_back({envelope.tag, bytes});
        }
        return work ? hand_over(bytes, work->result()[0]) : nullptr;
    }

    // Each posted receive has queued one such job, which settles whichever is served first.
    WorkPtr serve_one(Lane &lane)
    {
        WorkPtr work;
        std::exception_ptr refusal;
        const std::exception_ptr failure = lane.attempt(no_timeout, [&](const Caller &call) {
            while (!work)
                refusal = read_message(call, work);
        });

        if (!work) {
            const std::lock_guard lock(mutex_);
            work = *take(posted_, posted_.front().first);
        }
        work->settle(failure ? failure : refusal);
        return work;
    }

    const int rank_;
    std::mutex mutex_; // for both lists
    ByTag<WorkPtr> posted_;
    ByTag<at::Tensor> kept_;
};

} // namespace tutti_torch
