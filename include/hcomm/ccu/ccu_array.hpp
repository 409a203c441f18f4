/* ccu_array.hpp - consecutive variables, events or buffers. */
#ifndef CCU_ARRAY_HPP_
#define CCU_ARRAY_HPP_

#include <hcomm/ccu/ccu_buffer.hpp>
#include <hcomm/ccu/ccu_event.hpp>
#include <hcomm/ccu/ccu_variable.hpp>

#include <vector>

namespace AscendC
{
namespace ccu
{
namespace detail
{

/* The first argument only chooses among these. */

inline CcuResult AllocateBlock(const Variable *, uint64_t *handles, uint32_t count)
{
    return CcuBlockVariableAlloc(handles, count);
}

inline CcuResult AllocateBlock(const Event *, uint64_t *handles, uint32_t count)
{
    return CcuBlockEventAlloc(handles, count);
}

inline CcuResult AllocateBlock(const CcuBuffer *, uint64_t *handles, uint32_t count)
{
    return CcuBlockBufferAlloc(handles, count);
}

} // namespace detail

template <typename T> class Array
{
public:
    explicit Array(uint32_t count)
    {
        std::vector<uint64_t> handles(count);

        if (count)
            detail::Check(detail::AllocateBlock(data(), handles.data(), count),
                          "cannot allocate an array");
        for (const uint64_t handle : handles)
            items_.emplace_back(detail::Existing{handle});
    }

    /* The first `count` of a reservation of variables or events. */
    Array(uint64_t acqHandle, uint32_t count)
    {
        for (uint32_t i = 0; i < count; i++)
            items_.emplace_back(acqHandle, i);
    }

    Array(Array &&) noexcept = default;
    Array &operator=(Array &&) noexcept = default;

    T &operator[](size_t index)
    {
        return items_.at(index);
    }

    const T &operator[](size_t index) const
    {
        return items_.at(index);
    }

    T *data()
    {
        return items_.data();
    }

    const T *data() const
    {
        return items_.data();
    }

    uint32_t size() const
    {
        return static_cast<uint32_t>(items_.size());
    }

private:
    std::vector<T> items_;
};

} // namespace ccu
} // namespace AscendC

#endif
