// What the tests of several programs need.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "common/flags.hpp"
#include "common/gpu.hpp"
#include "common/report.hpp"

namespace fixtures {

inline shakedown::Gpu modelled_h100(int index = 0) {
    shakedown::Gpu gpu;
    gpu.index = index;
    gpu.name = "NVIDIA H100 80GB HBM3";
    gpu.uuid = "GPU-a" + std::to_string(index) + "b2c3d4-0000-1111-2222-333344445555";
    gpu.pci_address = "0000:3" + std::to_string(index) + ":00.0";
    gpu.major = 9;
    gpu.multiprocessors = 132;
    gpu.clock_khz = 1'980'000;
    gpu.memory_clock_khz = 2'619'000;
    gpu.memory_bus_bits = 5120;
    gpu.memory_bytes = 80ULL << 30;
    gpu.l2_bytes = 50ULL << 20;
    return gpu;
}

inline shakedown::Gpu modelled_p400(int index = 0) {
    shakedown::Gpu gpu = modelled_h100(index);
    gpu.name = "Quadro P400";
    gpu.major = 6;
    gpu.minor = 1;
    gpu.multiprocessors = 2;
    gpu.clock_khz = 1'252'000;
    gpu.memory_clock_khz = 2'005'000;
    gpu.memory_bus_bits = 64;
    gpu.memory_bytes = 2ULL << 30;
    gpu.l2_bytes = 512ULL << 10;
    return gpu;
}

// A report whose output can be read back.
struct CapturedReport {
    std::ostringstream out;
    std::ostringstream err;
    shakedown::Report report{out, err};
};

// Throws the refusal of a bad word, as a run would.
inline void apply_flags(const std::vector<shakedown::Flag>& flags, const std::vector<std::string>& words) {
    const shakedown::ParsedFlags parsed = shakedown::parse_flags(flags, words);
    if (parsed.refusal) throw shakedown::Refusal(*parsed.refusal);
}

// The refusal that `work` throws.
template <typename Work>
shakedown::Refusal refusal_of(Work work) {
    try {
        work();
    } catch (const shakedown::Refusal& refusal) {
        return refusal;
    }
    throw std::logic_error("nothing was refused");
}

// A folder that is removed with its owner.
class TemporaryFolder {
public:
    TemporaryFolder() {
        std::string pattern = std::filesystem::temp_directory_path() / "shakedown-XXXXXX";
        if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
        path_ = pattern;
    }
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    void write(const std::filesystem::path& relative, const std::string& content) const {
        std::filesystem::create_directories((path_ / relative).parent_path());
        std::ofstream(path_ / relative) << content;
    }

private:
    std::filesystem::path path_;
};

}  // namespace fixtures
