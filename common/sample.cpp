#include "common/sample.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <new>

#include "common/build.hpp"

namespace shakedown {
namespace {

std::vector<Flag> all_flags(const Sample& sample, bool& json) {
    std::vector<Flag> flags = sample.flags;
    flags.push_back(switch_flag("json", "Print one line of JSON in place of the text", json));
    flags.push_back(answer_flag(
        "version", "Print the version, the toolkit and the SMs of this build",
        sample.name + " (CUDA Shakedown) " SHAKEDOWN_VERSION "\n" + describe(this_build()) + "\n"));
    flags.push_back(answer_flag("help", "Print this text", ""));
    flags.back().answer =
        "Usage: " + sample.name + " [flags]\n" + sample.summary + "\n\n" + describe_flags(flags) +
        "\nDashes and letter case are optional. N may be written 1000000, 1e6, 32M or 32Mi.\n"
        "Exit status: 0 pass, 1 fail, 2 waived, 64 bad usage, 69 no usable GPU.\n";
    return flags;
}

// A stream that the caller closed leaves its number to the next file opened, which is one of the driver's,
// and our text would be written into that. A read-only file holds the number and still fails every write.
void hold_closed_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    }
}

OutputStyle output_style(bool json) {
    const char* no_colour = std::getenv("NO_COLOR");
    const bool colour_allowed = no_colour == nullptr || *no_colour == '\0';
    return {json, colour_allowed && isatty(STDOUT_FILENO) == 1, isatty(STDERR_FILENO) == 1};
}

Outcome run_catching(const Sample& sample, const ParsedFlags& parsed, Report& report) {
    try {
        if (parsed.refusal) throw Refusal(*parsed.refusal);
        return sample.run(report);
    } catch (const Refusal& refusal) {
        report.raise(refusal.finding);
        return refusal.outcome;
    } catch (const CudaError& error) {
        report_cuda_error(report, error);
        return error.no_usable_gpu ? Outcome::no_gpu : Outcome::fail;
    } catch (const std::bad_alloc&) {
        report.raise({"host-memory-full", Severity::error, "The host ran out of memory.", "",
                      "Use a smaller size, or raise the limit (ulimit -v, or the job's memory request)."});
    } catch (const std::exception& error) {
        report.raise({"system-error", Severity::error, error.what(), "", ""});
    }
    return Outcome::fail;
}

}  // namespace

void report_cuda_error(Report& report, const CudaError& error) {
    const Gpu* gpu = error.device ? report.find_gpu(*error.device) : nullptr;
    report.print(error_line(error.status) + (gpu != nullptr ? " on " + label(*gpu) : "") + "\n");
    report.raise(explain(error, gpu, this_build()));
}

int run_sample(const Sample& sample, int argc, const char* const* argv, std::ostream& out,
               std::ostream& err) {
    std::signal(SIGPIPE, SIG_IGN);  // a closed pipe then shows as a failed write, below
    hold_closed_streams();

    bool json = false;
    const ParsedFlags parsed = parse_flags(all_flags(sample, json), {argv + 1, argv + argc});
    Outcome outcome = Outcome::pass;
    if (parsed.answer.empty()) {
        Report report(out, err, output_style(json));
        outcome = report.finish(sample.name, run_catching(sample, parsed, report));
    } else {
        out << parsed.answer << std::flush;
    }

    if (!out) {
        err << sample.name << ": could not write to standard output\n";
        outcome = Outcome::fail;
    }
    return static_cast<int>(outcome);
}

}  // namespace shakedown
