#include "common/gpu_choice.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "common/text.hpp"

namespace shakedown {
namespace {

// No machine has this many GPUs, so a number from here up is a model, as in --device=4090.
constexpr std::uint64_t smallest_model_number = 1000;

// Domain, bus and slot. lspci leaves the domain out, and nvidia-smi gives it eight digits.
std::optional<std::array<std::uint64_t, 3>> pci_location(const std::string& address) {
    const std::vector<std::string> slot_and_function = split(address, '.');
    if (slot_and_function.size() > 1 && address.substr(address.find('.')) != ".0") return std::nullopt;
    std::vector<std::string> fields = split(slot_and_function[0], ':');
    if (fields.size() == 2) fields.insert(fields.begin(), "0");
    if (fields.size() != 3) return std::nullopt;

    std::array<std::uint64_t, 3> location{};
    for (std::size_t i = 0; i < location.size(); ++i) {
        const auto number = parse_digits(fields[i], 16);
        if (!number) return std::nullopt;
        location[i] = *number;
    }
    return location;
}

bool matches(const std::string& item, const Gpu& gpu) {
    const auto number = parse_digits(item);
    if (number && *number < smallest_model_number) return static_cast<int>(*number) == gpu.index;
    if (const auto location = pci_location(item)) return location == pci_location(gpu.pci_address);
    const std::string lower = lowercase(item);
    if (starts_with(lower, "gpu-") || starts_with(lower, "mig-")) {
        // "GPU-1" was meant as an index, and must not pick whichever UUID happens to start with 1.
        const std::string start = lower.substr(4);
        if (start.empty() || (start.size() <= 2 && parse_digits(start))) return false;
        return starts_with(lowercase(gpu.uuid).substr(4), start);
    }
    return contains(name_key(gpu.name), name_key(item));
}

std::vector<Gpu> gpus_for_item(const std::string& item, const std::vector<Gpu>& present) {
    if (lowercase(item) == "all") return present;
    std::vector<Gpu> found;
    std::copy_if(present.begin(), present.end(), std::back_inserter(found),
                 [&](const Gpu& gpu) { return matches(item, gpu); });
    if (found.size() == 1) return found;

    std::string remedy = "Choose from these by index, UUID, PCI address or name:";
    for (const Gpu& gpu : present) {
        remedy += format("\n%d  %s  %s  %s", gpu.index, gpu.uuid.c_str(), gpu.pci_address.c_str(),
                         gpu.name.c_str());
    }
    const std::string cause =
        "--device=" + item + (found.empty() ? " matches no GPU." : " matches more than one GPU.");
    throw Refusal(Outcome::bad_usage, {"bad-device-argument", Severity::error, cause, "", remedy});
}

// If no GPU is usable the fastest is still tried, so that its failure tells the user what is wrong.
Gpu fastest_gpu(const std::vector<Gpu>& present, const Build& build) {
    const auto rank = [&](const Gpu& gpu) {
        return std::pair(has_code_for(build, gpu.sm()) && !gpu.prohibited, relative_speed(gpu));
    };
    return *std::max_element(present.begin(), present.end(),
                             [&](const Gpu& a, const Gpu& b) { return rank(a) < rank(b); });
}

}  // namespace

Flag device_flag(GpuChoice& choice) {
    constexpr std::array defaults = {"the fastest", "0", "all"};
    const std::string help =
        format("Index, all, UUID, PCI address or part of a name; or a comma list (default: %s)",
               defaults[static_cast<std::size_t>(choice.fallback)]);
    return {
        "device", "GPUS", help, [&choice](const std::string& value) {
            choice.items = split(value, ',');
            for (const std::string& item : choice.items) {
                // "-1" or "0 1" must not be looked for in the names, where "H100" would match.
                const std::string key = name_key(item);
                if (key.empty() || (parse_digits(key) && key != item)) {
                    throw std::invalid_argument("expected GPUs separated by commas, such as 0 or 0,1 or all");
                }
            }
        }};
}

std::vector<Gpu> select_gpus(const GpuChoice& choice, const std::vector<Gpu>& present, const Build& build) {
    if (choice.items.empty()) {
        if (choice.fallback == DefaultGpus::all) return present;
        return {choice.fallback == DefaultGpus::first ? present.front() : fastest_gpu(present, build)};
    }
    std::vector<Gpu> selected;
    for (const std::string& item : choice.items) {
        for (const Gpu& gpu : gpus_for_item(item, present)) {
            const bool repeat = std::any_of(selected.begin(), selected.end(),
                                            [&](const Gpu& earlier) { return earlier.index == gpu.index; });
            if (choice.keep_repeats || !repeat) selected.push_back(gpu);
        }
    }
    return selected;
}

double relative_speed(const Gpu& gpu) {
    // A generation newer than our table is ranked like the newest in it.
    const int cores = fp32_cores_per_multiprocessor(gpu.sm()).value_or(128);
    return 1.0 * cores * gpu.multiprocessors * std::max(gpu.clock_khz, 1);
}

}  // namespace shakedown
