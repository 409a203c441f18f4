// tensors.hpp - from tensors of any layout to the buffers that Tutti takes.
#pragma once

#include "communicator.hpp"

#include <ATen/ATen.h>

#include <optional>

namespace tutti_torch
{

inline std::optional<HcclDataType> native_type(at::ScalarType type)
{
    static constexpr std::pair<at::ScalarType, HcclDataType> types[] = {
        {at::kFloat, HCCL_DATA_TYPE_FP32},          {at::kBFloat16, HCCL_DATA_TYPE_BFP16},
        {at::kHalf, HCCL_DATA_TYPE_FP16},           {at::kDouble, HCCL_DATA_TYPE_FP64},
        {at::kLong, HCCL_DATA_TYPE_INT64},          {at::kInt, HCCL_DATA_TYPE_INT32},
        {at::kShort, HCCL_DATA_TYPE_INT16},         {at::kChar, HCCL_DATA_TYPE_INT8},
        {at::kByte, HCCL_DATA_TYPE_UINT8},          {at::kBool, HCCL_DATA_TYPE_UINT8},
        {at::kUInt16, HCCL_DATA_TYPE_UINT16},       {at::kUInt32, HCCL_DATA_TYPE_UINT32},
        {at::kUInt64, HCCL_DATA_TYPE_UINT64},       {at::kFloat8_e4m3fn, HCCL_DATA_TYPE_FP8E4M3},
        {at::kFloat8_e5m2, HCCL_DATA_TYPE_FP8E5M2},
    };

    for (const auto &[theirs, ours] : types)
        if (theirs == type)
            return ours;
    return std::nullopt;
}

// How a tensor's elements travel: complex ones as two reals, and those of unknown types as bytes.
struct Format {
    explicit Format(const at::Tensor &tensor)
    {
        const auto native = native_type(c10::toRealValueType(tensor.scalar_type()));

        type = native.value_or(HCCL_DATA_TYPE_UINT8);
        parts = !native ? tensor.element_size() : tensor.is_complex() ? 2 : 1;
    }

    uint64_t count(const at::Tensor &tensor) const
    {
        return tensor.numel() * parts;
    }

    HcclDataType type;
    uint64_t parts;
};

// Blocks that lie side by side, one for each rank.
struct Blocks {
    Blocks(at::IntArrayRef lengths, const Format &format)
    {
        uint64_t end = 0;

        for (const int64_t length : lengths) {
            offsets.push_back(end);
            counts.push_back(length * format.parts);
            end += counts.back();
        }
    }

    std::vector<uint64_t> counts, offsets;
};

// Whether its memory holds just its values, in order.
inline bool is_plain(const at::Tensor &tensor)
{
    return tensor.is_contiguous() && !tensor.is_conj() && !tensor.is_neg();
}

inline at::Tensor plain(const at::Tensor &tensor)
{
    return is_plain(tensor) ? tensor : tensor.resolve_conj().resolve_neg().contiguous();
}

// Has `write` fill the tensor, or a plain one in its stead.
template <typename Write> void fill(const at::Tensor &tensor, Write write)
{
    const at::Tensor buffer =
        is_plain(tensor) ? tensor : at::empty(tensor.sizes(), tensor.options());

    write(buffer);
    if (!buffer.is_same(tensor))
        tensor.copy_(buffer);
}

inline std::vector<int64_t> lengths_of(at::TensorList tensors)
{
    std::vector<int64_t> lengths;

    for (const at::Tensor &tensor : tensors)
        lengths.push_back(tensor.numel());
    return lengths;
}

inline bool are_equal(at::IntArrayRef lengths)
{
    return std::ranges::adjacent_find(lengths, std::not_equal_to()) == lengths.end();
}

// A flat tensor that is as long as all of these together.
inline at::Tensor room_for(at::TensorList tensors)
{
    return at::empty({c10::sum_integers(lengths_of(tensors))}, tensors[0].options());
}

inline at::Tensor pack(at::TensorList tensors)
{
    at::Tensor flat = room_for(tensors);
    const auto pieces = flat.split_with_sizes(lengths_of(tensors));

    for (size_t i = 0; i < tensors.size(); i++)
        pieces[i].view(tensors[i].sizes()).copy_(tensors[i]);
    return flat;
}

inline void unpack(const at::Tensor &flat, at::TensorList tensors)
{
    const auto pieces = flat.split_with_sizes(lengths_of(tensors));

    for (size_t i = 0; i < tensors.size(); i++)
        tensors[i].copy_(pieces[i].view(tensors[i].sizes()));
}

} // namespace tutti_torch
