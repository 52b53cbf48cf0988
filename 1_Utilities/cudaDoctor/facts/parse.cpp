#include "parse.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "common/text.hpp"

namespace cuda_doctor {

using namespace shakedown;

namespace {

// Drivers are numbered from 100 up, which tells "580.178.04" from a soname's "1" or "1.1".
bool is_driver_version(std::string_view text) {
    const auto numbers = version_numbers(text);
    return numbers.size() >= 2 && numbers[0] >= 100;
}

std::string_view after_last(std::string_view text, std::string_view marker) {
    const std::size_t place = text.rfind(marker);
    return place == std::string_view::npos ? text : text.substr(place + marker.size());
}

int small_number(std::string_view text) {
    const std::uint64_t number = parse_digits(text).value_or(0);
    return number < 1000 ? static_cast<int>(number) : 0;
}

using Range = std::pair<std::uint64_t, std::uint64_t>;

std::vector<Range> parse_ranges(std::string_view list) {
    std::vector<Range> ranges;
    for (const std::string& item : split(list, ',')) {
        const std::vector<std::string> ends = split(item, '-');
        const auto low = parse_digits(ends.front());
        const auto high = parse_digits(ends.back());
        if (!low || !high) return {};
        ranges.emplace_back(*low, *high);
    }
    return ranges;
}

}  // namespace

std::vector<std::string> words(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    std::vector<std::string> found;
    for (std::size_t start = text.find_first_not_of(blanks); start != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(blanks, start);
        found.emplace_back(text.substr(start, end - start));
        start = text.find_first_not_of(blanks, end);
    }
    return found;
}

std::string shell_word(std::string_view text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || contains("+,-./:_", std::string(1, static_cast<char>(letter)));
    };
    if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

std::string field(std::string_view text, std::string_view key) {
    for (const std::string& row : split(text, '\n')) {
        const std::size_t colon = row.find(':');
        if (colon != std::string::npos && join(words(row.substr(0, colon)), " ") == key)
            return trim(row.substr(colon + 1));
    }
    return "";
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
    const std::string number = lowercase(trim(text));
    return parse_digits(starts_with(number, "0x") ? number.substr(2) : number, 16);
}

bool is_gpu_node(std::string_view name) {
    return starts_with(name, "nvidia") && parse_digits(after_last(name, "nvidia"));
}

ModuleVersion parse_module_version(std::string_view text) {
    const std::vector<std::string> row = words(field(text, "NVRM version"));
    const auto number = std::find_if(row.begin(), row.end(), is_driver_version);
    if (number == row.end()) return {};
    return {*number, std::find(row.begin(), number, "Open") != number ? Flavour::open : Flavour::proprietary};
}

std::string library_version(std::string_view path) {
    const std::string_view suffix = after_last(after_last(path, "/"), ".so.");
    return is_driver_version(suffix) ? std::string(suffix) : "";
}

std::vector<std::uint64_t> version_numbers(std::string_view version) {
    std::vector<std::uint64_t> numbers;
    for (const std::string& piece : split(version, '.')) {
        const auto number = parse_digits(piece);
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

DriverGpu parse_gpu_information(std::string_view text) {
    const std::string uuid = field(text, "GPU UUID");
    // The driver prints question marks for a GPU that it has not started.
    return {field(text, "Bus Location"), contains(uuid, "?") ? "" : uuid,
            parse_digits(field(text, "Device Minor")), field(text, "GPU Excluded") == "Yes"};
}

std::set<std::string> parse_modules(std::string_view text) {
    std::set<std::string> names;
    for (const std::string& row : split(text, '\n')) {
        if (!row.empty()) names.insert(words(row).front());
    }
    return names;
}

bool lists_nvidia_module(std::string_view modules_dep) {
    const std::vector<std::string> rows = split(modules_dep, '\n');
    return std::any_of(rows.begin(), rows.end(), [](std::string_view row) {
        // Every kernel has nvidiafb and nvidia-wmi-ec-backlight, and neither is the driver.
        const std::string_view file = after_last(row.substr(0, row.find(':')), "/");
        return starts_with(file, "nvidia.ko") || starts_with(file, "nvidia-current") ||
               starts_with(file, "nvidia-tesla") || starts_with(file, "nvidia-legacy") ||
               starts_with(file, "nvidia-open");
    });
}

std::optional<std::uint64_t> parse_device_major(std::string_view text, std::string_view name) {
    for (const std::string& row : split(text, '\n')) {
        const std::vector<std::string> columns = words(row);
        if (columns.size() == 2 && columns[1] == name) return parse_digits(columns[0]);
    }
    return std::nullopt;
}

std::optional<std::uint64_t> parse_address_space_limit(std::string_view text) {
    for (const std::string& row : split(text, '\n')) {
        const std::vector<std::string> columns = words(row);  // Max address space <soft> <hard> bytes
        if (columns.size() > 3 && columns[1] == "address") return parse_digits(columns[3]);
    }
    return std::nullopt;
}

bool has_unassigned_memory(std::string_view resource) {
    constexpr std::size_t base_address_registers = 6;  // the rows after them are for the ROM and SR-IOV
    constexpr std::uint64_t memory_flag = 0x200;       // a region of I/O ports may well have no address
    const std::vector<std::string> rows = split(resource, '\n');
    for (std::size_t i = 0; i < std::min(rows.size(), base_address_registers); ++i) {
        const std::vector<std::string> columns = words(rows[i]);  // start, end, flags
        if (columns.size() != 3 || parse_hex(columns[0]) != 0U) continue;
        // Linux may blank the whole row, which shows only in the first: every GPU has that region.
        if (i == 0 || (parse_hex(columns[2]).value_or(0) & memory_flag) != 0) return true;
    }
    return false;
}

std::optional<bool> lists_overlap(std::string_view first, std::string_view second) {
    const std::vector<Range> ours = parse_ranges(first);
    const std::vector<Range> theirs = parse_ranges(second);
    if (ours.empty() || theirs.empty()) return std::nullopt;
    for (const Range& one : ours) {
        for (const Range& other : theirs) {
            if (one.first <= other.second && other.first <= one.second) return true;
        }
    }
    return false;
}

int parse_cuda_version(std::string_view version) {
    const auto numbers = version_numbers(version);
    if (numbers.size() < 2 || numbers[0] > 99 || numbers[1] > 99) return 0;
    return static_cast<int>(numbers[0] * 1000 + numbers[1] * 10);
}

int parse_nvcc_version(std::string_view output) {
    // "Cuda compilation tools, release 13.0, V13.0.88"
    return parse_cuda_version(split(after_last(output, "release "), ',').front());
}

std::vector<int> parse_gpu_archs(std::string_view output) {
    std::vector<int> sms;
    for (const std::string& word : words(output)) {
        const int sm = small_number(after_last(word, "_"));
        if (starts_with(word, "compute_") && sm != 0) sms.push_back(sm);
    }
    return sms;
}

int parse_gcc_limit(std::string_view host_config) {
    for (const std::string& row : split(host_config, '\n')) {
        const std::vector<std::string> tokens = words(row);
        if (tokens.size() == 4 && tokens[0] == "#if" && tokens[1] == "__GNUC__" && tokens[2] == ">")
            return small_number(tokens[3]);
    }
    return 0;
}

bool declares_without_noexcept(std::string_view header, const std::string& function) {
    return contains(header, " " + function + "(double x);");
}

}  // namespace cuda_doctor
