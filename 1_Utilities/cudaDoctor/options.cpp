#include "options.hpp"

#include <unistd.h>

#include <charconv>

#include "common/text.hpp"

namespace cuda_doctor {

using namespace shakedown;

namespace {

constexpr std::uint64_t week_in_seconds = 7 * 24 * 3600;

Flag sysroot_flag(std::filesystem::path& root) {
    return {"sysroot", "DIR", "Read /proc, /sys, /dev and the like from a snapshot in DIR",
            [&root](const std::string& value) {
                if (value.empty() || access((value + "/.").c_str(), X_OK) != 0)
                    throw std::invalid_argument("expected a folder that can be read");
                root = value;
            }};
}

Flag link_rate_flag(double& bytes_per_second) {
    return {"min-link-rate", "GB/S", "Fail if a copy to or from the host is slower than this",
            [&bytes_per_second](const std::string& value) {
                const char* const last = value.data() + value.size();
                double rate = 0;
                const char* const end = std::from_chars(value.data(), last, rate).ptr;
                const std::string unit = lowercase(trim(std::string(end, last)));
                const bool in_range = rate > 0 && rate <= 1e4;  // false for NaN
                if (!in_range || (!unit.empty() && unit != "gb/s"))
                    throw std::invalid_argument("expected GB/s, above 0 and up to 10000, such as 48 or 11.5");
                bytes_per_second = rate * 1e9;
            }};
}

}  // namespace

std::vector<Flag> option_flags(Options& options) {
    return {
        device_flag(options.gpus),
        switch_flag("thorough", "Test nearly all free GPU memory, with more patterns", options.thorough),
        count_flag("burn", "Then hold a verified load on the GPUs for N seconds", options.burn_seconds, 1,
                   week_in_seconds),
        switch_flag("peer", "Test copies between GPUs; this can crash a badly set up machine", options.peer),
        count_flag("expect-gpus", "Fail unless CUDA lists exactly N GPUs", options.expected_gpus, 1, 1024),
        link_rate_flag(options.least_link_bytes_per_second),
        count_flag("timeout", "Call the driver hung after N seconds (default: 15 a GPU, at least 30)",
                   options.timeout_seconds, 1, week_in_seconds),
        sysroot_flag(options.root)};
}

}  // namespace cuda_doctor
