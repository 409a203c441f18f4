// lane.hpp - runs jobs one after another, and tells of their ends through c10d::Work.
//
// A job goes to whoever comes first: a thread that waits for it, or a worker. So a call that is
// awaited at once changes no threads. Workers start on demand and end when idle. Any thread may
// use a lane. Jobs and futures' callbacks may take Python's lock, so none runs under the mutex.
#pragma once

#include "communicator.hpp"

#include <torch/csrc/distributed/c10d/Work.hpp>

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <thread>

namespace tutti_torch
{

using Tensors = std::vector<at::Tensor>;

class Lane;

class Work final : public c10d::Work
{
public:
    Work(c10d::OpType type, Tensors outputs, std::weak_ptr<Lane> lane, int source = -1)
        : c10d::Work(-1, type), outputs_(std::move(outputs)), lane_(std::move(lane)),
          source_(source)
    {
    }

    bool wait(Timeout timeout) override;

    bool isCompleted() override
    {
        return future_->completed();
    }

    Tensors result() override
    {
        return outputs_;
    }

    c10::intrusive_ptr<c10::ivalue::Future> getFuture() override
    {
        return future_;
    }

    int sourceRank() const override
    {
        return source_ < 0 ? c10d::Work::sourceRank() : source_;
    }

    // The end comes in two steps, as callbacks must not hold up the lane: they may wait for it.
    void settle(std::exception_ptr failure)
    {
        finish(std::move(failure));
    }

    bool is_settled()
    {
        return c10d::Work::isCompleted();
    }

    void announce()
    {
        if (const std::exception_ptr failure = exception())
            future_->setError(failure);
        else
            future_->markCompleted(outputs_);
    }

private:
    void await_settling(Timeout timeout)
    {
        std::unique_lock lock(mutex_);

        if (!cv_.wait_for(lock, timeout, [&] { return completed_; }))
            fail(c10::str("the wait timed out after ", timeout.count(),
                          " ms, and the call goes on; wait again, or abort the process group"));
    }

    const Tensors outputs_;
    const std::weak_ptr<Lane> lane_;
    const int source_;
    const c10::intrusive_ptr<c10::ivalue::Future> future_ =
        c10::make_intrusive<c10::ivalue::Future>(c10::ListType::ofTensors());
};

using WorkPtr = c10::intrusive_ptr<Work>;

class Lane : public std::enable_shared_from_this<Lane>
{
public:
    // Returns the work that it has settled, and throws nothing.
    using Job = std::function<WorkPtr(Lane &)>;

    static std::shared_ptr<Lane> open(std::shared_ptr<Communicator> comm)
    {
        std::shared_ptr<Lane> lane(new Lane(std::move(comm)));
        const std::lock_guard lock(census().mutex);

        std::erase_if(census().lanes, [](const auto &known) { return known.expired(); });
        census().lanes.push_back(lane);
        return lane;
    }

    // Fails what is pending in the process, so that no worker meets an interpreter that has gone.
    static void stop_all()
    {
        std::unique_lock lock(census().mutex);
        const auto lanes = census().lanes;

        lock.unlock();
        for (const auto &known : lanes)
            if (const auto lane = known.lock())
                lane->stop();
    }

    ~Lane()
    {
        aclrtDestroyStreamForce(stream_);
    }

    void submit(Job job)
    {
        if (comm_->is_inherited())
            fail("the process group was made before a fork; use it in the parent");
        const std::lock_guard lock(mutex_);

        if (!is_taken_)
            summon_worker();
        jobs_.push_back(std::move(job));
    }

    // Queues `step`, which takes a Caller, as the whole of a work.
    template <typename Step>
    WorkPtr start(c10d::OpType type, Tensors outputs, Timeout timeout, Step step)
    {
        auto work = c10::make_intrusive<Work>(type, std::move(outputs), weak_from_this());

        submit([work, timeout, step = std::move(step)](Lane &lane) {
            work->settle(lane.attempt(timeout, step));
            return work;
        });
        return work;
    }

    // Runs `step` here and now, unless something is ahead of it.
    template <typename Step> bool try_now(Timeout timeout, const Step &step)
    {
        std::unique_lock lock(mutex_);

        if (!is_empty())
            return false;
        is_taken_ = true;
        lock.unlock();
        const std::exception_ptr failure = attempt(timeout, step);
        lock.lock();
        release();
        if (failure)
            std::rethrow_exception(failure);
        return true;
    }

    // For a job. Returns what `step` throws, if anything.
    template <typename Step> std::exception_ptr attempt(Timeout timeout, const Step &step)
    {
        // Parameters and inference tensors are written to like any other.
        const at::AutoDispatchBelowADInplaceOrView beneath_autograd;

        try {
            step(Caller{*comm_, stream_, timeout});
            return nullptr;
        } catch (const c10::DistBackendError &) {
            return std::current_exception();
        } catch (...) {
            comm_->abort(); // Tutti knows nothing of this failure, and the other ranks would wait.
            return std::current_exception();
        }
    }

    // Runs jobs until the work is settled, or another thread is at them.
    void help(Work &work)
    {
        std::unique_lock lock(mutex_);

        while (has_open_job() && !work.is_settled())
            run_next(lock);
    }

    void drain()
    {
        std::unique_lock lock(mutex_);

        calmed_.wait(lock, [&] { return is_empty(); });
    }

    // Idle workers end at once from now on.
    void close()
    {
        const std::lock_guard lock(mutex_);

        is_closed_ = true;
        summoned_.notify_all();
    }

private:
    static constexpr std::chrono::seconds longest_idling{10};

    struct Census {
        std::mutex mutex;
        std::vector<std::weak_ptr<Lane>> lanes;
    };

    static Census &census()
    {
        static Census all;
        return all;
    }

    explicit Lane(std::shared_ptr<Communicator> comm) : comm_(std::move(comm))
    {
        check(aclrtCreateStream(&stream_));
    }

    void stop()
    {
        std::unique_lock lock(mutex_);

        if (!is_empty())
            comm_->destroy();
        calmed_.wait(lock, [&] { return is_empty() && runners_ == 0; });
    }

    bool is_empty() const
    {
        return !is_taken_ && jobs_.empty();
    }

    bool has_open_job() const
    {
        return !is_taken_ && !jobs_.empty();
    }

    void summon_worker()
    {
        if (idle_workers_ > 0)
            return summoned_.notify_one();
        std::thread([lane = shared_from_this()] { lane->serve(); }).detach();
        idle_workers_++;
    }

    void release()
    {
        is_taken_ = false;
        if (jobs_.empty())
            calmed_.notify_all();
        else
            summon_worker();
    }

    void run_next(std::unique_lock<std::mutex> &lock)
    {
        Job job = std::move(jobs_.front());

        jobs_.pop_front();
        is_taken_ = true;
        runners_++;
        lock.unlock();
        WorkPtr work = job(*this);
        lock.lock();
        release();
        lock.unlock();

        work->announce();
        work.reset();
        job = nullptr;
        lock.lock();
        runners_--;
        calmed_.notify_all();
    }

    void serve()
    {
        pthread_setname_np(pthread_self(), "tutti-torch");
        std::unique_lock lock(mutex_);

        for (;; idle_workers_++) {
            summoned_.wait_for(lock, longest_idling, [&] { return has_open_job() || is_closed_; });
            idle_workers_--;
            if (!has_open_job())
                return;
            run_next(lock);
        }
    }

    const std::shared_ptr<Communicator> comm_;
    aclrtStream stream_ = nullptr;

    std::mutex mutex_; // for all below
    std::condition_variable summoned_, calmed_;
    std::deque<Job> jobs_;
    bool is_taken_ = false, is_closed_ = false;
    int idle_workers_ = 0;
    int runners_ = 0; // threads in a job or its callbacks
};

inline bool Work::wait(Timeout timeout)
{
    if (timeout > kNoTimeout)
        await_settling(timeout);
    else if (const auto lane = lane_.lock())
        lane->help(*this);
    future_->wait();
    return c10d::Work::wait(kNoTimeout);
}

} // namespace tutti_torch
