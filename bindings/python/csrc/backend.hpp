// backend.hpp - the c10d::Backend: each method checks its arguments, and hands a step to a lane.
//
// Collectives share one lane, and so run in the order of issue. Each peer has two more.
#pragma once

#include "arguments.hpp"
#include "peer.hpp"
#include "reductions.hpp"

#include <torch/csrc/distributed/c10d/Backend.hpp>

#include <map>

namespace tutti_torch
{

class Backend final : public c10d::Backend
{
    using Result = c10::intrusive_ptr<c10d::Work>;
    using OpType = c10d::OpType;

    // A blocking call returns no work, as with NCCL.
    template <typename Opts, typename Step>
    Result run(OpType type, at::TensorList outputs, const Opts &opts, Step step)
    {
        collectives_++;
        if (opts.asyncOp)
            return lane_->start(type, outputs.vec(), opts.timeout, std::move(step));
        if (!lane_->try_now(opts.timeout, step))
            lane_->start(type, {}, opts.timeout, std::move(step))->wait(kNoTimeout);
        return nullptr;
    }

public:
    Backend(const std::string &root_info, int rank, int size, const std::string &name,
            Timeout timeout)
        : c10d::Backend(rank, size), options_(c10::make_intrusive<Options>("tutti", timeout)),
          comm_(std::make_shared<Communicator>(root_info, rank, size, name, timeout)),
          lane_(Lane::open(comm_))
    {
        init();
    }

    // It may hold Python's lock, so it waits for nothing. Pending work keeps the communicator.
    ~Backend() override
    {
        close_lanes();
    }

    Result broadcast(Tensors &tensors, const c10d::BroadcastOptions &opts) override
    {
        const at::Tensor &tensor = only(tensors);
        const int root = checked_rank(opts.rootRank, size_);

        rank_ == root ? check_input(tensor) : check_output(tensor);
        return run(OpType::BROADCAST, tensors, opts,
                   [=](const Caller &call) { tutti_torch::broadcast(call, tensor, root); });
    }

    Result allreduce(Tensors &tensors, const c10d::AllreduceOptions &opts) override
    {
        const at::Tensor &tensor = only(tensors);
        const Reduction reduction(opts.reduceOp, tensor);

        check_reducible(tensor);
        return run(OpType::ALLREDUCE, tensors, opts,
                   [=](const Caller &call) { all_reduce(call, tensor, reduction); });
    }

    Result allreduce_sparse(Tensors &tensors, const c10d::AllreduceOptions &opts) override
    {
        return allreduce(tensors, opts);
    }

    Result allreduce_coalesced(Tensors &tensors,
                               const c10d::AllreduceCoalescedOptions &opts) override
    {
        std::vector<Reduction> reductions;

        for (const at::Tensor &tensor : tensors) {
            check_reducible(tensor);
            reductions.emplace_back(opts.reduceOp, tensor);
        }
        return run(OpType::ALLREDUCE_COALESCED, tensors, opts, [=](const Caller &call) {
            for (size_t i = 0; i < tensors.size(); i++)
                all_reduce(call, tensors[i], reductions[i]);
        });
    }

    Result reduce(Tensors &tensors, const c10d::ReduceOptions &opts) override
    {
        const at::Tensor &tensor = only(tensors);
        const int root = checked_rank(opts.rootRank, size_);
        const Reduction reduction(opts.reduceOp, tensor);

        rank_ == root ? check_output(tensor) : check_input(tensor);
        return run(OpType::REDUCE, tensors, opts,
                   [=](const Caller &call) { tutti_torch::reduce(call, tensor, reduction, root); });
    }

    Result allgather(std::vector<Tensors> &lists, Tensors &inputs,
                     const c10d::AllgatherOptions &opts) override
    {
        const Tensors &outputs = only(lists);
        const at::Tensor &input = only(inputs);

        check_all_gather(outputs, input);
        return run(OpType::ALLGATHER, outputs, opts,
                   [=](const Caller &call) { all_gather_list(call, outputs, input); });
    }

    // lists[r][i] gets inputs[i] of rank r.
    Result allgather_coalesced(std::vector<Tensors> &lists, Tensors &inputs,
                               const c10d::AllgatherOptions &opts) override
    {
        std::vector<Tensors> by_input(inputs.size());
        Tensors outputs;

        for (const Tensors &list : lists) {
            check_pairs(list, inputs);
            for (size_t i = 0; i < inputs.size(); i++)
                by_input[i].push_back(list[i]);
            outputs.insert(outputs.end(), list.begin(), list.end());
        }
        for (size_t i = 0; i < inputs.size(); i++)
            check_all_gather(by_input[i], inputs[i]);
        return run(OpType::ALLGATHER_COALESCED, outputs, opts, [=](const Caller &call) {
            for (size_t i = 0; i < inputs.size(); i++)
                all_gather_list(call, by_input[i], inputs[i]);
        });
    }

    Result _allgather_base(at::Tensor &output, at::Tensor &input,
                           const c10d::AllgatherOptions &opts) override
    {
        Tensors outputs = {output}, inputs = {input};

        return allgather_into_tensor_coalesced(outputs, inputs, opts);
    }

    Result allgather_into_tensor_coalesced(Tensors &outputs, Tensors &inputs,
                                           const c10d::AllgatherOptions &opts) override
    {
        check_pairs(outputs, inputs);
        for (size_t i = 0; i < inputs.size(); i++)
            check_lengths(outputs[i], inputs[i], size_);
        return run(OpType::_ALLGATHER_BASE, outputs, opts, [=](const Caller &call) {
            for (size_t i = 0; i < inputs.size(); i++)
                all_gather(call, outputs[i], inputs[i]);
        });
    }

    Result gather(std::vector<Tensors> &lists, Tensors &inputs,
                  const c10d::GatherOptions &opts) override
    {
        const at::Tensor &input = only(inputs);
        const int root = checked_rank(opts.rootRank, size_);
        const Tensors outputs = list_at_root(lists, root, input, check_output);

        check_input(input);
        return run(OpType::GATHER, outputs, opts,
                   [=](const Caller &call) { tutti_torch::gather(call, outputs, input, root); });
    }

    Result scatter(Tensors &outputs, std::vector<Tensors> &lists,
                   const c10d::ScatterOptions &opts) override
    {
        const at::Tensor &output = only(outputs);
        const int root = checked_rank(opts.rootRank, size_);
        const Tensors inputs = list_at_root(lists, root, output, check_input);

        check_output(output);
        return run(OpType::SCATTER, outputs, opts,
                   [=](const Caller &call) { tutti_torch::scatter(call, output, inputs, root); });
    }

    Result reduce_scatter(Tensors &outputs, std::vector<Tensors> &lists,
                          const c10d::ReduceScatterOptions &opts) override
    {
        const at::Tensor &output = only(outputs);
        const Tensors &inputs = only(lists);
        const Reduction reduction(opts.reduceOp, output);

        check_output(output);
        check_list(inputs, size_, output, check_input);
        check_lengths(output, inputs[rank_], 1);
        return run(OpType::REDUCE_SCATTER, outputs, opts, [=](const Caller &call) {
            tutti_torch::reduce_scatter(call, output, pack(inputs), lengths_of(inputs), reduction);
        });
    }

    Result _reduce_scatter_base(at::Tensor &output, at::Tensor &input,
                                const c10d::ReduceScatterOptions &opts) override
    {
        Tensors outputs = {output}, inputs = {input};

        return reduce_scatter_tensor_coalesced(outputs, inputs, opts);
    }

    Result reduce_scatter_tensor_coalesced(Tensors &outputs, Tensors &inputs,
                                           const c10d::ReduceScatterOptions &opts) override
    {
        std::vector<Reduction> reductions;

        check_pairs(outputs, inputs);
        for (size_t i = 0; i < inputs.size(); i++) {
            check_lengths(inputs[i], outputs[i], size_);
            reductions.emplace_back(opts.reduceOp, inputs[i]);
        }
        return run(OpType::_REDUCE_SCATTER_BASE, outputs, opts, [=](const Caller &call) {
            for (size_t i = 0; i < inputs.size(); i++) {
                const std::vector<int64_t> lengths(call.comm.size, outputs[i].numel());
                tutti_torch::reduce_scatter(call, outputs[i], inputs[i], lengths, reductions[i]);
            }
        });
    }

    Result alltoall_base(at::Tensor &output, at::Tensor &input, std::vector<int64_t> &output_splits,
                         std::vector<int64_t> &input_splits,
                         const c10d::AllToAllOptions &opts) override
    {
        check_pairs(output, input);
        const auto received = split_lengths(output, output_splits, size_);
        const auto sent = split_lengths(input, input_splits, size_);

        return run(OpType::ALLTOALL_BASE, output, opts,
                   [=](const Caller &call) { all_to_all(call, output, received, input, sent); });
    }

    Result alltoall(Tensors &outputs, Tensors &inputs, const c10d::AllToAllOptions &opts) override
    {
        check_pairs(outputs, inputs);
        check_list(inputs, size_, inputs.empty() ? at::Tensor() : inputs[0], check_input);
        return run(OpType::ALLTOALL, outputs, opts,
                   [=](const Caller &call) { all_to_all_list(call, outputs, inputs); });
    }

    Result barrier(const c10d::BarrierOptions &opts) override
    {
        return run(OpType::BARRIER, {}, opts, [](const Caller &call) { call(HcclBarrier); });
    }

    Result send(Tensors &tensors, int rank, int tag) override
    {
        check_input(only(tensors));
        return peer(rank).send(tensors[0], tag);
    }

    Result recv(Tensors &tensors, int rank, int tag) override
    {
        check_output(only(tensors));
        return peer(rank).receive(tensors[0], tag);
    }

    // Tutti cannot withdraw a receive, so none can be posted to each of several ranks.
    Result recvAnysource(Tensors &tensors, int tag) override
    {
        TORCH_CHECK(size_ == 2, "tutti: recv from any rank works only in a group of two; pass src");
        return recv(tensors, 1 - rank_, tag);
    }

    // Lets collectives end. Sends and receives fail, as their other halves may never come.
    void shutdown() override
    {
        if (!comm_->is_inherited())
            lane_->drain();
        comm_->destroy();
        close_lanes();
    }

    void abort() override
    {
        comm_->abort();
    }

    c10d::ErrorType getError() override
    {
        HcclResult error;

        check(HcclGetCommAsyncError(comm_->handle(), &error));
        return error == HCCL_SUCCESS     ? c10d::ErrorType::SUCCESS
               : error == HCCL_E_TIMEOUT ? c10d::ErrorType::TIMEOUT
               : error == HCCL_E_REMOTE  ? c10d::ErrorType::REMOTE_ERROR
                                         : c10d::ErrorType::COMM_ERROR;
    }

    const std::string getBackendName() const override
    {
        return options_->backend;
    }

    c10::intrusive_ptr<Options> getBackendOptions() override
    {
        return options_;
    }

    // There is nothing to agree on: every rank counts from 0.
    void setSequenceNumberForGroup() override
    {
    }

    uint64_t getSequenceNumberForGroup() override
    {
        return collectives_;
    }

private:
    void check_all_gather(at::TensorList outputs, const at::Tensor &input) const
    {
        check_input(input);
        check_list(outputs, size_, input, check_output);
        check_lengths(outputs[rank_], input, 1);
    }

    Tensors list_at_root(const std::vector<Tensors> &lists, int root, const at::Tensor &own,
                         void (*check_each)(const at::Tensor &)) const
    {
        if (rank_ != root)
            return {};
        check_list(only(lists), size_, own, check_each);
        for (const at::Tensor &tensor : lists[0])
            check_lengths(tensor, own, 1);
        return lists[0];
    }

    Peer &peer(int rank)
    {
        TORCH_CHECK(checked_rank(rank, size_) != rank_,
                    "tutti: a rank cannot be its own peer; copy the tensor");
        const std::lock_guard lock(peers_mutex_);

        if (!peers_.contains(rank))
            peers_.emplace(rank, std::make_shared<Peer>(comm_, rank));
        return *peers_.at(rank);
    }

    void close_lanes()
    {
        if (comm_->is_inherited())
            return;
        const std::lock_guard lock(peers_mutex_);

        lane_->close();
        for (const auto &[rank, peer] : peers_) {
            peer->outward->close();
            peer->inward->close();
        }
    }

    const c10::intrusive_ptr<Options> options_;
    const std::shared_ptr<Communicator> comm_;
    const std::shared_ptr<Lane> lane_;
    std::atomic<uint64_t> collectives_ = 0;
    std::mutex peers_mutex_;
    std::map<int, std::shared_ptr<Peer>> peers_;
};

} // namespace tutti_torch
