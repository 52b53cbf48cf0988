// The stream of events. The program is compiled with -fsanitize=thread, which makes it call a hook before
// every load and store. The sanitizer's own library is not linked: the hooks are ours, and they, the threads
// and the runtime announce what happens to a few observers, which know nothing of each other.
#pragma once

#include <atomic>

#include "regions.hpp"

// What the flags of cudaOnCpu ask for. The script links its own values over these.
extern bool stand_in_samples_races;
extern bool stand_in_counts;          // the program has the further hooks that the profile needs
extern const char* stand_in_profile;  // a file's name, empty for the standard output, or null for none

namespace cpu {

constexpr bool is_write(Use use) {
    return use >= Use::write;
}

constexpr bool is_atomic(Use use) {
    return use >= Use::atomic_count && use <= Use::atomic_swap;
}

// An access that is about to be made.
struct MemoryAccess {
    const char* address = nullptr;
    std::size_t bytes = 0;
    Use use = Use::read;
    std::uintptr_t code = 0;       // the hook's return address
    bool is_range = false;         // a struct or a memcpy, of which the compiler gives no alignment
    bool is_asynchronous = false;  // the side of a pipeline's copy that lies in shared memory
    Region* region = nullptr;

    [[nodiscard]] std::size_t offset() const { return region->offset_of(address); }
};

// A copy, or a fill, which has no source. The region of the host's own memory is null.
struct Transfer {
    Region* target = nullptr;
    const char* to = nullptr;
    Region* source = nullptr;
    const char* from = nullptr;
    std::size_t bytes = 0;
};

class Observer {
public:
    virtual void memory_begins(Region& /*region*/) {}  // it was allocated, or is a new block's shared memory
    virtual void memory_ends(Region& /*region*/) {}
    virtual void transfer(const Transfer& /*transfer*/) {}
    virtual void host_access(const MemoryAccess& /*access*/) {}  // only within `watched_on_host`

    virtual void launch_begins() {}
    virtual void block_begins() {}
    virtual void access(MemoryAccess& /*access*/) {}  // the first observer finds its region
    virtual void local_access(const MemoryAccess& /*access*/) {}
    virtual void thread_pauses() {}  // also before a fence, and before it ends
    virtual void threads_meet() {}
    virtual void thread_ends() {}
    virtual void block_ends() {}
    virtual void launch_ends() {}
    virtual void program_ends() {}

protected:
    ~Observer() = default;
};

Observer& bounds_observer();
Observer& locals_observer();
Observer& unset_observer();
Observer& profile_observer();
Observer& race_observer();

template <auto event, typename... Arguments>
CPU_INLINE void announce(Arguments&&... arguments) {
    (bounds_observer().*event)(arguments...);
    if (one_file) (locals_observer().*event)(arguments...);
    (unset_observer().*event)(arguments...);
    if (one_file && stand_in_counts) (profile_observer().*event)(arguments...);
    (race_observer().*event)(arguments...);
}

// An access by the running thread, or by whichever side is running.
void check_on_gpu(const void* address, std::size_t bytes, Use use, std::uintptr_t code);
void check_access(const void* address, std::size_t bytes, Use use, std::uintptr_t code);
void check_landing(const void* address, std::size_t bytes, std::uintptr_t code);  // of an asynchronous copy

// Most reads of a long kernel are of words that many threads have read before. Those that lie in bounds and
// are marked in Region::quiet are not announced. This announces the running thread's last ones after all.
void announce_quiet_reads(const Region& region, Observer& observer);

// Must follow whatever makes a byte of global memory no longer quiet.
void forget_quiet_stretches();

// The ranges in which the host's accesses are announced. Host threads read them without a lock.
inline std::array<Span, 16> watched_on_host;
inline std::atomic<unsigned> watched_count = 0;

inline bool is_watched_on_host(const void* address) {
    for (unsigned i = watched_count.load(std::memory_order_relaxed); i-- > 0;) {
        if (watched_on_host[i].holds(address)) return true;
    }
    return false;
}

// The runtime supplies these two. The flag is set while there is work that the host has not waited for.
void check_on_host(const void* address, Use use);
inline std::atomic<bool> gpus_are_busy = false;

}  // namespace cpu
