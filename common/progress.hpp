// A status line for a terminal. It appears once a run has lasted two seconds, and a thread of its own
// keeps it ticking while the program waits for the GPU.
#pragma once

#include <condition_variable>
#include <mutex>
#include <ostream>
#include <string>
#include <string_view>
#include <thread>

namespace shakedown {

class ProgressLine {
public:
    explicit ProgressLine(std::ostream& terminal);
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    void set_activity(std::string activity);

    // Erases the status line first, so that it never mixes with the text.
    void write(std::ostream& stream, std::string_view text);

private:
    void tick_until_stopped();
    void erase();

    std::ostream& terminal_;
    std::mutex mutex_;
    std::condition_variable stop_signal_;
    std::string activity_ = "working";
    bool shown_ = false;
    bool inside_text_line_ = false;
    bool stopped_ = false;
    std::thread ticker_;  // last, because it starts using the other members at once
};

}  // namespace shakedown
