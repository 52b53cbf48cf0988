// What happens around every call: counting, failing on request, and the last error.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "runtime.hpp"

namespace stand_in {
namespace {

struct Failure {
    cudaError_t status;
};

std::mutex one_call_at_a_time;
std::uint64_t calls = 0;
thread_local cudaError_t last_error = cudaSuccess;

struct Resources {
    int count = 0;

    ~Resources() {
        if (count == 0) return;
        std::fprintf(stderr, "stand-in: %d buffers, streams or events were never released\n", count);
        std::abort();
    }
} resources;

// Tests read the message to learn which call it was, and from its absence that there are no more calls.
void fail_on_request(const char* name) {
    ++calls;
    if (calls == machine().failing_call || calls == machine().failing_from) {
        std::fprintf(stderr, "stand-in fails %s\n", name);
    }
    require(calls != machine().failing_call, cudaErrorUnknown);
    require(machine().failing_from == 0 || calls < machine().failing_from, cudaErrorLaunchFailure);
}

cudaError_t status_of(const std::function<void()>& work) {
    const std::scoped_lock lock(one_call_at_a_time);
    try {
        require(!machine().gpus.empty(), cudaErrorNoDevice);
        work();
        return cudaSuccess;
    } catch (const Failure& failure) {
        return last_error = failure.status;
    }
}

}  // namespace

cudaError_t call(const char* name, const std::function<void()>& body) {
    return status_of([&] {
        fail_on_request(name);
        body();
    });
}

cudaError_t release(const char* name, const std::function<void()>& body) {
    return status_of([&] {
        body();
        fail_on_request(name);
    });
}

void require(bool condition, cudaError_t status) {
    if (!condition) throw Failure{status};
}

void count_resources(int change) {
    resources.count += change;
}

}  // namespace stand_in

cudaError_t cudaGetLastError() {
    return std::exchange(stand_in::last_error, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) {
#define NAMED(status)   \
    {                   \
        status, #status \
    }
    static const std::map<cudaError_t, const char*> names = {NAMED(cudaErrorInvalidValue),
                                                             NAMED(cudaErrorMemoryAllocation),
                                                             NAMED(cudaErrorInvalidConfiguration),
                                                             NAMED(cudaErrorDevicesUnavailable),
                                                             NAMED(cudaErrorNoDevice),
                                                             NAMED(cudaErrorInvalidDevice),
                                                             NAMED(cudaErrorNoKernelImageForDevice),
                                                             NAMED(cudaErrorInvalidResourceHandle),
                                                             NAMED(cudaErrorNotReady),
                                                             NAMED(cudaErrorIllegalAddress),
                                                             NAMED(cudaErrorLaunchFailure),
                                                             NAMED(cudaErrorUnknown)};
    return names.count(error) != 0 ? names.at(error) : "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
    return cudaGetErrorName(error);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the sanitizers'
// A report must not end in exit status 1, which a test would take for an honest FAIL. Stacks that outlive
// their function are kept per host thread, and a thousand paused fibers would exhaust them.
extern "C" const char* __asan_default_options() {
    return "abort_on_error=1:detect_stack_use_after_return=0";
}

extern "C" const char* __ubsan_default_options() {
    return "abort_on_error=1";
}
// NOLINTEND(bugprone-reserved-identifier)
