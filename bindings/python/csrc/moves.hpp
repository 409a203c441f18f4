// moves.hpp - the collectives that only move data. They block, and take checked arguments.
#pragma once

#include "tensors.hpp"

namespace tutti_torch
{

inline void broadcast(const Caller &call, const at::Tensor &tensor, int root)
{
    const Format format(tensor);
    const auto share = [&](const at::Tensor &buffer) {
        call(HcclBroadcast, buffer.data_ptr(), format.count(buffer), format.type, root);
    };

    if (call.comm.rank == root)
        share(plain(tensor));
    else
        fill(tensor, share);
}

// `lengths` are those of the ranks' inputs, and may be left out if they are equal.
inline void all_gather(const Caller &call, const at::Tensor &output, const at::Tensor &input,
                       at::IntArrayRef lengths = {})
{
    const Format format(input);
    const at::Tensor own = plain(input);

    fill(output, [&](const at::Tensor &all) {
        if (are_equal(lengths))
            return call(HcclAllGather, own.data_ptr(), all.data_ptr(), format.count(own),
                        format.type);
        const Blocks blocks(lengths, format);
        call(HcclAllGatherV, own.data_ptr(), format.count(own), all.data_ptr(),
             blocks.counts.data(), blocks.offsets.data(), format.type);
    });
}

inline void all_gather_list(const Caller &call, at::TensorList outputs, const at::Tensor &input)
{
    const at::Tensor all = room_for(outputs);

    all_gather(call, all, input, lengths_of(outputs));
    unpack(all, outputs);
}

// Only the root has outputs.
inline void gather(const Caller &call, at::TensorList outputs, const at::Tensor &input, int root)
{
    const Format format(input);
    const at::Tensor own = plain(input), all = outputs.empty() ? at::Tensor() : room_for(outputs);

    call(tutti_gather, own.data_ptr(), all.defined() ? all.data_ptr() : nullptr, format.count(own),
         format.type, root);
    if (all.defined())
        unpack(all, outputs);
}

// Only the root has inputs.
inline void scatter(const Caller &call, const at::Tensor &output, at::TensorList inputs, int root)
{
    const Format format(output);
    const at::Tensor all = inputs.empty() ? at::Tensor() : pack(inputs);

    fill(output, [&](const at::Tensor &own) {
        call(HcclScatter, all.defined() ? all.data_ptr() : nullptr, own.data_ptr(),
             format.count(own), format.type, root);
    });
}

// Even blocks take the V form too, as a rank cannot know whether those of the others are even.
inline void all_to_all(const Caller &call, const at::Tensor &output, at::IntArrayRef output_lengths,
                       const at::Tensor &input, at::IntArrayRef input_lengths)
{
    const Format format(input);
    const Blocks sent(input_lengths, format), received(output_lengths, format);
    const at::Tensor from = plain(input.data_ptr() == output.data_ptr() ? input.clone() : input);

    fill(output, [&](const at::Tensor &to) {
        call(HcclAlltoAllV, from.data_ptr(), sent.counts.data(), sent.offsets.data(), format.type,
             to.data_ptr(), received.counts.data(), received.offsets.data(), format.type);
    });
}

inline void all_to_all_list(const Caller &call, at::TensorList outputs, at::TensorList inputs)
{
    const at::Tensor all = room_for(outputs);

    all_to_all(call, all, lengths_of(outputs), pack(inputs), lengths_of(inputs));
    unpack(all, outputs);
}

} // namespace tutti_torch
