#include "common/report.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <ostream>
#include <utility>

#include "common/progress.hpp"
#include "common/text.hpp"

namespace shakedown {
namespace {

constexpr int json_schema = 1;

std::string severity_name(Severity severity) {
    constexpr std::array names = {"error", "warning", "note"};
    return names[static_cast<std::size_t>(severity)];
}

struct Verdict {
    const char* word;
    int ansi_colour;
};

Verdict verdict_of(Outcome outcome) {
    if (outcome == Outcome::pass) return {"PASS", 32};
    if (outcome == Outcome::waived) return {"WAIVED", 33};
    return {"FAIL", 31};
}

std::string host_name() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

// The values are already JSON.
std::string json_object(std::initializer_list<std::pair<const char*, std::string>> fields) {
    std::vector<std::string> members;
    for (const auto& [name, value] : fields) members.push_back(json_string(name) + ":" + value);
    return "{" + join(members, ",") + "}";
}

std::string json(const Gpu& gpu) {
    return json_object({{"index", std::to_string(gpu.index)},
                        {"name", json_string(gpu.name)},
                        {"uuid", json_string(gpu.uuid)},
                        {"pci_address", json_string(gpu.pci_address)},
                        {"compute_capability", format("\"%d.%d\"", gpu.major, gpu.minor)},
                        {"multiprocessors", std::to_string(gpu.multiprocessors)},
                        {"memory_bytes", std::to_string(gpu.memory_bytes)}});
}

std::string json(const Measurement& measurement) {
    return json_object(
        {{"name", json_string(measurement.name)},
         {"value", std::isfinite(measurement.value) ? format("%.15g", measurement.value) : "null"},
         {"unit", json_string(measurement.unit)},
         {"device", measurement.device ? std::to_string(*measurement.device) : "null"}});
}

std::string json(const Finding& finding) {
    return json_object({{"id", json_string(finding.id)},
                        {"severity", json_string(severity_name(finding.severity))},
                        {"cause", json_string(finding.cause)},
                        {"evidence", json_string(finding.evidence)},
                        {"remedy", json_string(finding.remedy)}});
}

template <typename Item>
std::string json_array(const std::vector<Item>& items) {
    std::vector<std::string> elements;
    elements.reserve(items.size());
    for (const Item& item : items) elements.push_back(json(item));
    return "[" + join(elements, ",") + "]";
}

// Later lines of the text stand under its first.
std::string labelled(const char* label, const std::string& text) {
    if (text.empty()) return "";
    return format("  %-10s", label) + join(split(text, '\n'), "\n" + std::string(12, ' ')) + "\n";
}

}  // namespace

std::string describe(const Finding& finding) {
    return severity_name(finding.severity) + " [" + finding.id + "]: " + finding.cause + "\n" +
           labelled("Evidence:", finding.evidence) + labelled("Remedy:", finding.remedy);
}

Report::Report(std::ostream& out, std::ostream& err, OutputStyle style)
    : out_(out),
      err_(err),
      style_(style),
      progress_(style.progress ? std::make_unique<ProgressLine>(err) : nullptr) {}

Report::~Report() = default;

void Report::print(std::string_view text) {
    if (!style_.json) write(out_, text);
}

void Report::working_on(std::string activity) {
    if (progress_) progress_->set_activity(std::move(activity));
}

void Report::add_gpu(const Gpu& gpu) {
    if (find_gpu(gpu.index) == nullptr) gpus_.push_back(gpu);
}

void Report::add_measurement(Measurement measurement) {
    measurements_.push_back(std::move(measurement));
}

void Report::add_finding(Finding finding) {
    findings_.push_back(std::move(finding));
}

void Report::raise(const Finding& finding) {
    add_finding(finding);
    write(err_, describe(finding));
}

Outcome Report::finish(const std::string& sample, Outcome outcome) {
    progress_.reset();
    const bool has_error = std::any_of(findings_.begin(), findings_.end(), [](const Finding& finding) {
        return finding.severity == Severity::error;
    });
    if (has_error && (outcome == Outcome::pass || outcome == Outcome::waived)) outcome = Outcome::fail;

    const Verdict verdict = verdict_of(outcome);
    if (style_.json) {
        write(out_, to_json(sample, verdict.word) + "\n");
    } else {
        // The colour wraps the whole phrase, so that a search for it still matches.
        const std::string row = std::string("Result = ") + verdict.word;
        write(out_,
              (style_.colour ? format("\033[1;%dm%s\033[0m", verdict.ansi_colour, row.c_str()) : row) + "\n");
    }
    return outcome;
}

const Gpu* Report::find_gpu(int index) const {
    const auto found =
        std::find_if(gpus_.begin(), gpus_.end(), [&](const Gpu& gpu) { return gpu.index == index; });
    return found == gpus_.end() ? nullptr : &*found;
}

// Flushed at once, so that a log shows how far a run got if the driver hangs.
void Report::write(std::ostream& stream, std::string_view text) {
    if (progress_) {
        progress_->write(stream, text);
    } else {
        stream << text << std::flush;
    }
}

std::string Report::to_json(const std::string& sample, std::string_view verdict) const {
    return json_object({{"schema", std::to_string(json_schema)},
                        {"sample", json_string(sample)},
                        {"host", json_string(host_name())},
                        {"result", json_string(verdict)},
                        {"devices", json_array(gpus_)},
                        {"measurements", json_array(measurements_)},
                        {"findings", json_array(findings_)}});
}

}  // namespace shakedown
