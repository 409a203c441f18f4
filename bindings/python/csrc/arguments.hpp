// arguments.hpp - checks that are made before a call is queued, so that a refusal harms no group.
#pragma once

#include <ATen/ATen.h>
#include <ATen/MemoryOverlap.h>

namespace tutti_torch
{

// PyTorch wraps arguments in lists, from the days of several devices to a process.
template <typename Item> const Item &only(const std::vector<Item> &items)
{
    TORCH_CHECK(items.size() == 1, "tutti: the call takes one tensor or list, but got ",
                items.size(), "; make a call for each");
    return items[0];
}

inline void check_input(const at::Tensor &tensor)
{
    TORCH_CHECK(tensor.is_cpu(), "tutti: a tensor is on ", tensor.device(), "; move it to the CPU");
    TORCH_CHECK(tensor.layout() == at::kStrided && !tensor.is_quantized() && !tensor.is_nested(),
                "tutti: a tensor is sparse, quantized or nested; pass an ordinary one");
}

inline void check_output(const at::Tensor &tensor)
{
    check_input(tensor);
    TORCH_CHECK(tensor.is_contiguous() || at::has_internal_overlap(tensor) != at::MemOverlap::Yes,
                "tutti: elements of an output share their memory, as after expand(); clone it");
}

inline void check_reducible(const at::Tensor &tensor)
{
    if (!tensor.is_sparse() || !tensor.is_cpu())
        check_output(tensor);
}

inline void check_types(const at::Tensor &one, const at::Tensor &other)
{
    TORCH_CHECK(one.scalar_type() == other.scalar_type(), "tutti: the call mixes ",
                one.scalar_type(), " and ", other.scalar_type(), "; give its tensors one type");
}

// `whole` must be as long as so many of `part`.
inline void check_lengths(const at::Tensor &whole, const at::Tensor &part, int parts)
{
    check_types(whole, part);
    TORCH_CHECK(whole.numel() == part.numel() * parts, "tutti: a tensor has ", whole.numel(),
                " elements, but to go with one of ", part.numel(), " it needs ",
                part.numel() * parts, "; resize one of them");
}

inline void check_list(at::TensorList tensors, size_t length, const at::Tensor &sample,
                       void (*check_each)(const at::Tensor &))
{
    TORCH_CHECK(tensors.size() == length, "tutti: a list has ", tensors.size(),
                " tensors, but must have ", length);
    for (const at::Tensor &tensor : tensors) {
        check_each(tensor);
        check_types(tensor, sample);
    }
}

inline void check_pairs(at::TensorList outputs, at::TensorList inputs)
{
    TORCH_CHECK(outputs.size() == inputs.size(), "tutti: the call has ", inputs.size(),
                " inputs but ", outputs.size(), " outputs; pass an output for each input");
    for (size_t i = 0; i < inputs.size(); i++) {
        check_input(inputs[i]);
        check_output(outputs[i]);
        check_types(outputs[i], inputs[i]);
    }
}

inline int checked_rank(int64_t rank, int size)
{
    TORCH_CHECK(rank >= 0 && rank < size, "tutti: there is no rank ", rank, "; pass 0 to ",
                size - 1);
    return static_cast<int>(rank);
}

// From all_to_all_single's splits, which count rows and may be left out, to numbers of elements.
inline std::vector<int64_t> split_lengths(const at::Tensor &tensor, std::vector<int64_t> splits,
                                          int ranks)
{
    TORCH_CHECK(tensor.dim() > 0, "tutti: a scalar cannot be split; give the tensor a dimension");
    const int64_t rows = tensor.size(0);

    if (splits.empty()) {
        TORCH_CHECK(rows % ranks == 0, "tutti: ", rows, " rows do not divide among ", ranks,
                    " ranks; pass split sizes");
        splits.assign(ranks, rows / ranks);
    }
    const auto fits = [&](int64_t split) { return split >= 0 && split <= rows; };
    TORCH_CHECK(std::ssize(splits) == ranks && std::ranges::all_of(splits, fits) &&
                    c10::sum_integers(splits) == rows,
                "tutti: the split sizes are ", at::IntArrayRef(splits), "; pass ", ranks,
                " that are not negative and add up to ", rows);
    for (int64_t &split : splits)
        split *= c10::multiply_integers(tensor.sizes().slice(1));
    return splits;
}

} // namespace tutti_torch
