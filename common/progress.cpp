#include "common/progress.hpp"

#include <chrono>
#include <utility>

namespace shakedown {

ProgressLine::ProgressLine(std::ostream& terminal)
    : terminal_(terminal), ticker_([this] { tick_until_stopped(); }) {}

ProgressLine::~ProgressLine() {
    {
        const std::scoped_lock lock(mutex_);
        stopped_ = true;
        erase();
    }
    stop_signal_.notify_one();
    ticker_.join();
}

void ProgressLine::set_activity(std::string activity) {
    const std::scoped_lock lock(mutex_);
    activity_ = std::move(activity);
}

void ProgressLine::write(std::ostream& stream, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    erase();
    stream << text << std::flush;
    if (!text.empty()) inside_text_line_ = text.back() != '\n';
}

void ProgressLine::tick_until_stopped() {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    while (!stop_signal_.wait_for(lock, 250ms, [this] { return stopped_; })) {
        const auto elapsed = std::chrono::steady_clock::now() - start;
        if (elapsed < 2s || inside_text_line_) continue;
        erase();
        terminal_ << '[' << elapsed / 1s << " s] " << activity_ << std::flush;
        shown_ = true;
    }
}

void ProgressLine::erase() {
    if (std::exchange(shown_, false)) terminal_ << "\r\033[K" << std::flush;
}

}  // namespace shakedown
