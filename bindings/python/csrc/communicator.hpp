// communicator.hpp - Tutti's handles as objects, and its failures as exceptions.
#pragma once

#include <c10/util/Exception.h>
#include <tutti/tutti.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <string>
#include <unistd.h>

namespace tutti_torch
{

using Timeout = std::chrono::milliseconds;
constexpr Timeout no_timeout{-1};

[[noreturn]] inline void fail(const std::string &message)
{
    C10_THROW_ERROR(DistBackendError, "tutti: " + message);
}

// Takes an HcclResult or an aclError.
inline void check(int result)
{
    if (result == HCCL_E_TIMEOUT || result == ACL_ERROR_RT_TASK_TIMEOUT) {
        const std::string message = tutti_last_error();
        const bool is_overridden = message.find("HCCL_EXEC_TIMEOUT") != std::string::npos;
        fail(message + (is_overridden ? " (in PyTorch, the process group's timeout)" : ""));
    }
    if (result != 0)
        fail(tutti_last_error());
}

inline int32_t saturated(int64_t number)
{
    return static_cast<int32_t>(std::min<int64_t>(number, INT32_MAX));
}

inline std::string make_root_info()
{
    HcclRootInfo info;

    check(HcclGetRootInfo(&info));
    return {info.internal, sizeof info.internal};
}

// Any thread may use it.
class Communicator
{
public:
    Communicator(const std::string &root_info, int rank, int size, const std::string &name,
                 Timeout timeout)
        : rank(rank), size(size)
    {
        HcclRootInfo info = {};
        HcclCommConfig config;

        root_info.copy(info.internal, sizeof info.internal);
        HcclCommConfigInit(&config);
        name.copy(config.hcclCommName, sizeof config.hcclCommName - 1);
        config.hcclExecTimeOut =
            saturated(std::chrono::ceil<std::chrono::seconds>(timeout).count());
        check(HcclCommInitRootInfoConfig(size, &info, rank, &config, &handle_));
    }

    ~Communicator()
    {
        destroy();
    }

    HcclComm handle() const
    {
        if (is_destroyed_)
            fail("the process group has been destroyed; make another");
        return handle_;
    }

    // A forked child has none of the threads that serve it.
    bool is_inherited() const
    {
        return getpid() != maker_;
    }

    // Calls that are under way fail, and so do those of other ranks.
    void abort()
    {
        if (!is_destroyed_)
            tutti_comm_abort(handle_);
    }

    // Calls that are under way fail, but those of other ranks only if they need this one.
    void destroy()
    {
        if (!is_destroyed_.exchange(true) && !is_inherited())
            HcclCommDestroy(handle_);
    }

    const int rank, size;

private:
    const pid_t maker_ = getpid();
    HcclComm handle_ = nullptr;
    std::atomic<bool> is_destroyed_ = false;
};

// Makes blocking calls, on a stream that nobody else uses meanwhile.
struct Caller {
    Communicator &comm;
    aclrtStream stream;
    Timeout timeout;

    // The communicator and the stream are added to the arguments.
    template <typename Function, typename... Arguments>
    void operator()(Function function, Arguments... arguments) const
    {
        check(function(arguments..., comm.handle(), stream));
        const aclError error = aclrtSynchronizeStreamWithTimeout(
            stream, timeout.count() > 0 ? saturated(timeout.count()) : -1);
        if (error == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT)
            give_up();
        check(error);
    }

    // The call must let go of its buffers, and only an abort makes it.
    [[noreturn]] void give_up() const
    {
        comm.abort();
        aclrtSynchronizeStream(stream);
        fail(c10::str("a call of rank ", comm.rank, " timed out after ", timeout.count(),
                      " ms, which has stopped the process group; see that every rank makes the "
                      "call, or give it a longer timeout"));
    }
};

} // namespace tutti_torch
