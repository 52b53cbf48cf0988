#include "watchdog.hpp"

#include <utility>

namespace cuda_doctor {

using shakedown::Finding;

Watchdog::Watchdog(std::chrono::milliseconds limit, std::function<void(const Finding&)> on_hang)
    : limit_(limit), on_hang_(std::move(on_hang)), thread_(&Watchdog::wait_for_hang, this) {}

Watchdog::~Watchdog() {
    {
        const std::lock_guard lock(mutex_);
        stopped_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void Watchdog::watch(const Finding& if_hung, const std::function<void()>& work) {
    set_watch(if_hung);
    try {
        work();
    } catch (...) {
        set_watch(std::nullopt);
        throw;
    }
    set_watch(std::nullopt);
}

void Watchdog::set_watch(std::optional<Finding> if_hung) {
    const std::lock_guard lock(mutex_);
    if_hung_ = std::move(if_hung);
    deadline_ = Clock::now() + limit_;
    changed_.notify_one();
}

void Watchdog::wait_for_hang() {
    std::unique_lock lock(mutex_);
    while (!stopped_) {
        if (!if_hung_) {
            changed_.wait(lock);
        } else if (const Clock::time_point deadline = deadline_; Clock::now() < deadline) {
            changed_.wait_until(lock, deadline);
        } else {
            on_hang_(*std::exchange(if_hung_, std::nullopt));
        }
    }
}

}  // namespace cuda_doctor
