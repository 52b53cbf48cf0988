// Everything a run says: rows of text as it goes, or with --json one object at the end.
#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/gpu.hpp"
#include "common/outcome.hpp"

namespace shakedown {

class ProgressLine;

struct Measurement {
    std::string name;
    double value = 0;
    std::string unit;
    std::optional<int> device;  // none for a figure of the whole run
};

struct OutputStyle {
    bool json = false;
    bool colour = false;
    bool progress = false;
};

class Report {
public:
    Report(std::ostream& out, std::ostream& err, OutputStyle style = {});
    ~Report();
    Report(const Report&) = delete;
    Report& operator=(const Report&) = delete;

    // Text for stdout; dropped under --json.
    void print(std::string_view text);

    // What the progress line says, should the run get slow enough to show one.
    void working_on(std::string activity);

    void add_gpu(const Gpu& gpu);
    void add_measurement(Measurement measurement);
    // For a program that prints its findings itself.
    void add_finding(Finding finding);
    // Adds the finding and explains it on stderr.
    void raise(const Finding& finding);

    // Prints the verdict row or the JSON object. An error among the findings rules out a pass.
    Outcome finish(const std::string& sample, Outcome outcome);

    // Null if no GPU of that index was added.
    [[nodiscard]] const Gpu* find_gpu(int index) const;
    [[nodiscard]] const std::vector<Measurement>& measurements() const { return measurements_; }
    [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

private:
    void write(std::ostream& stream, std::string_view text);
    [[nodiscard]] std::string to_json(const std::string& sample, std::string_view verdict) const;

    std::ostream& out_;
    std::ostream& err_;
    OutputStyle style_;
    std::unique_ptr<ProgressLine> progress_;
    std::vector<Gpu> gpus_;
    std::vector<Measurement> measurements_;
    std::vector<Finding> findings_;
};

// The finding as people read it: severity, id and cause, then the evidence and the remedy.
std::string describe(const Finding& finding);

}  // namespace shakedown
