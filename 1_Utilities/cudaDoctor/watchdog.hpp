// A deadline for driver calls. A call that hangs cannot be cancelled, so a second thread has the last word.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "common/outcome.hpp"

namespace cuda_doctor {

class Watchdog {
public:
    // `on_hang` runs on the second thread, and should end the process. Until it returns, `watch` cannot, so
    // it may use anything that the watched work does not.
    Watchdog(std::chrono::milliseconds limit, std::function<void(const shakedown::Finding&)> on_hang);
    ~Watchdog();
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;

    // Runs `work` on this thread. `if_hung` is what to report should it outlast the limit.
    void watch(const shakedown::Finding& if_hung, const std::function<void()>& work);

private:
    using Clock = std::chrono::steady_clock;

    void set_watch(std::optional<shakedown::Finding> if_hung);
    void wait_for_hang();

    std::chrono::milliseconds limit_;
    std::function<void(const shakedown::Finding&)> on_hang_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<shakedown::Finding> if_hung_;
    Clock::time_point deadline_;
    bool stopped_ = false;
    std::thread thread_;  // last, because it starts using the other members at once
};

}  // namespace cuda_doctor
