// reductions.hpp - the collectives that reduce. They block, and take checked arguments.
#pragma once

#include "moves.hpp"

#include <torch/csrc/distributed/c10d/Types.hpp>

namespace tutti_torch
{

// One of PyTorch's reductions, for one type, in terms of Tutti's four.
class Reduction
{
    using Op = c10d::ReduceOp;

public:
    // Refuses a pair that makes no sense.
    Reduction(const Op &op, const at::Tensor &sample) : op_(op), type_(sample.scalar_type())
    {
        const bool scales = op_ == Op::AVG || op_ == Op::PREMUL_SUM;

        TORCH_CHECK(op_ < Op::UNUSED, "tutti: there is no such reduction; pass a dist.ReduceOp");
        TORCH_CHECK(native_type(c10::toRealValueType(type_)), "tutti: ", type_,
                    " cannot be reduced; convert the tensor to another type");
        TORCH_CHECK(!is_bitwise() || c10::isIntegralType(type_, true),
                    "tutti: BAND, BOR and BXOR cannot take ", type_, "; pass integers or bools");
        TORCH_CHECK(!scales || type_ != at::kBool,
                    "tutti: AVG and PREMUL_SUM cannot take bools; convert them to numbers");
        TORCH_CHECK(!sample.is_complex() || scales || op_ == Op::SUM,
                    "tutti: complex numbers take only SUM, AVG and PREMUL_SUM; use one of those");
        TORCH_CHECK(!sample.is_sparse() || op_ == Op::SUM,
                    "tutti: sparse tensors take only SUM; use that, or make the tensor dense");
        if (op_ == Op::PREMUL_SUM)
            factor_ = factor_of(op);
    }

    // Tutti lacks these, so they go through fold_bits and not through apply.
    bool is_bitwise() const
    {
        return op_ == Op::BAND || op_ == Op::BOR || op_ == Op::BXOR;
    }

    // Returns the reduction of all ranks' inputs, flat.
    at::Tensor fold_bits(const Caller &call, const at::Tensor &input) const
    {
        const at::Tensor all = at::empty({call.comm.size, input.numel()}, input.options());
        all_gather(call, all, input);

        const at::Tensor bytes = all.view({-1}).view(at::kByte).view(
            {call.comm.size, static_cast<int64_t>(input.nbytes())});
        const at::Tensor result = bytes[0];
        for (int rank = 1; rank < call.comm.size; rank++)
            op_ == Op::BAND  ? result.bitwise_and_(bytes[rank])
            : op_ == Op::BOR ? result.bitwise_or_(bytes[rank])
                             : result.bitwise_xor_(bytes[rank]);
        return all[0];
    }

    // Calls reduce(from, to, format, op) with buffers. A rank with no result has no `output`.
    template <typename Reduce>
    void apply(const at::Tensor &output, const at::Tensor &input, int ranks, Reduce reduce) const
    {
        const at::Tensor operand = operand_of(input);
        const Format format(operand);

        if (!output.defined())
            return reduce(operand.data_ptr(), nullptr, format, native_op());
        const bool is_direct = is_plain(output) && operand.scalar_type() == type_;
        const at::Tensor result = is_direct ? output : at::empty(output.sizes(), operand.options());
        reduce(operand.data_ptr(), result.data_ptr(), format, native_op());
        if (op_ == Op::AVG && c10::isIntegralType(type_, false))
            result.div_(ranks, "trunc");
        else if (op_ == Op::AVG)
            result.div_(ranks);
        if (!is_direct)
            output.copy_(result);
    }

private:
    static double factor_of(const Op &op)
    {
        const auto *given = dynamic_cast<const c10d::PreMulSumSupplement *>(op.supplement_.get());

        TORCH_CHECK(given, "tutti: PREMUL_SUM lacks its factor; pass ReduceOp.PREMUL_SUM(factor)");
        return given->tensor_factor.defined() ? given->tensor_factor.item<double>()
                                              : given->double_factor;
    }

    // A sum that is to be scaled must not overflow where the result would not.
    at::ScalarType type_to_scale_in() const
    {
        if (c10::isIntegralType(type_, false))
            return op_ == Op::AVG ? at::kLong : at::kDouble;
        return type_ == at::kHalf || c10::isFloat8Type(type_) ? at::kFloat : type_;
    }

    at::Tensor operand_of(const at::Tensor &input) const
    {
        if (op_ == Op::AVG)
            return plain(input.to(type_to_scale_in()));
        if (op_ == Op::PREMUL_SUM)
            return plain(input.to(type_to_scale_in()) * factor_);
        return plain(input);
    }

    HcclReduceOp native_op() const
    {
        if (op_ == Op::MIN || op_ == Op::MAX)
            return op_ == Op::MIN ? HCCL_REDUCE_MIN : HCCL_REDUCE_MAX;
        if (type_ == at::kBool) // whose bytes must stay 0 or 1
            return op_ == Op::PRODUCT ? HCCL_REDUCE_MIN : HCCL_REDUCE_MAX;
        return op_ == Op::PRODUCT ? HCCL_REDUCE_PROD : HCCL_REDUCE_SUM;
    }

    Op::RedOpType op_;
    at::ScalarType type_;
    double factor_ = 1;
};

// Every rank gathers all entries, and adds them in the same order.
inline void all_reduce_sparse(const Caller &call, const at::Tensor &tensor)
{
    const at::Tensor own = tensor.coalesce(), entries = at::empty({call.comm.size}, at::kLong);
    all_gather(call, entries, at::full({1}, own._nnz(), at::kLong));

    const auto gather_rows = [&](const at::Tensor &rows) {
        auto shape = rows.sizes().vec();
        shape[0] = entries.sum().item<int64_t>();
        at::Tensor all = at::empty(shape, rows.options());
        const at::Tensor lengths = entries * c10::multiply_integers(rows.sizes().slice(1));
        all_gather(call, all, rows, {lengths.data_ptr<int64_t>(), size_t(call.comm.size)});
        return all;
    };
    const at::Tensor indices = gather_rows(own._indices().t()).t().contiguous();
    const at::Tensor values = gather_rows(own._values());
    tensor.copy_(
        at::_sparse_coo_tensor_unsafe(indices, values, own.sizes(), own.options()).coalesce());
}

inline void all_reduce(const Caller &call, const at::Tensor &tensor, const Reduction &reduction)
{
    if (tensor.is_sparse())
        return all_reduce_sparse(call, tensor);
    if (reduction.is_bitwise())
        return unpack(reduction.fold_bits(call, tensor), tensor);
    reduction.apply(tensor, tensor, call.comm.size,
                    [&](void *from, void *to, const Format &format, HcclReduceOp op) {
                        call(HcclAllReduce, from, to, format.count(tensor), format.type, op);
                    });
}

inline void reduce(const Caller &call, const at::Tensor &tensor, const Reduction &reduction,
                   int root)
{
    const bool is_root = call.comm.rank == root;

    if (reduction.is_bitwise()) {
        const at::Tensor result = reduction.fold_bits(call, tensor);
        if (is_root)
            unpack(result, tensor);
        return;
    }
    reduction.apply(is_root ? tensor : at::Tensor(), tensor, call.comm.size,
                    [&](void *from, void *to, const Format &format, HcclReduceOp op) {
                        call(HcclReduce, from, to, format.count(tensor), format.type, op, root);
                    });
}

// `lengths` are those of the ranks' outputs.
inline void reduce_scatter(const Caller &call, const at::Tensor &output, const at::Tensor &input,
                           at::IntArrayRef lengths, const Reduction &reduction)
{
    if (reduction.is_bitwise())
        return unpack(reduction.fold_bits(call, input).split_with_sizes(lengths)[call.comm.rank],
                      output);
    reduction.apply(output, input, call.comm.size,
                    [&](void *from, void *to, const Format &format, HcclReduceOp op) {
                        if (are_equal(lengths))
                            return call(HcclReduceScatter, from, to, format.count(output),
                                        format.type, op);
                        const Blocks blocks(lengths, format);
                        call(HcclReduceScatterV, from, blocks.counts.data(), blocks.offsets.data(),
                             to, format.count(output), format.type, op);
                    });
}

} // namespace tutti_torch
