#include "events.hpp"

#include <cstring>

#include "../threads/fiber.hpp"
#include "bounds.hpp"
#include "host_arrays.hpp"
#include "order.hpp"

// The samples' tests run thousands of launches, each many times over, and sample the long ones.
[[gnu::weak]] bool stand_in_samples_races = !cpu::one_file;
[[gnu::weak]] bool stand_in_counts = false;
[[gnu::weak]] const char* stand_in_profile = nullptr;

namespace cpu {
namespace {

CPU_INLINE void announce_on_gpu(MemoryAccess access) {
    if (reinterpret_cast<std::uintptr_t>(access.address) - running.stack < Fiber::stack_bytes) {
        if (one_file) announce<&Observer::local_access>(access);
        return;
    }
    // Lanes take turns at volatile accesses. A loop that polls then ends, and old warp code keeps in step.
    if (access.use == Use::volatile_read || access.use == Use::volatile_write) let_others_run();
    const OnSide inside(Side::stand_in);
    announce<&Observer::access>(access);
    if (access.use > Use::volatile_read) access.region->written = times.now;
    if (access.use != Use::read && access.use != Use::write) note_signal(access.use);
}

CPU_INLINE void announce_on_host(const MemoryAccess& access) {
    const char* const address = access.address;
    if (may_pass_host_array(address, access.bytes)) check_host_array(address, access.bytes);
    if (gpu_variables.holds(address) ||
        (gpus_are_busy.load(std::memory_order_relaxed) && shared_with_host.holds(address))) {
        check_on_host(address, access.use);
    }
    if (is_watched_on_host(address)) announce<&Observer::host_access>(access);
}

[[gnu::noinline]] void announce_in_kernel(const void* address, std::size_t bytes, Use use,
                                          std::uintptr_t code, bool is_range) {
    announce_on_gpu({static_cast<const char*>(address), bytes, use, code, is_range});
}

[[gnu::noinline]] void announce_value(const void* address, std::size_t bytes, Use use, std::uintptr_t code,
                                      bool is_range = false) {
    if (side == Side::gpu) return announce_in_kernel(address, bytes, use, code, is_range);
    if (side == Side::host) announce_on_host({static_cast<const char*>(address), bytes, use, code, is_range});
}

constexpr std::size_t widest_value = 16;
std::array<Recent*, 64> with_stretches;
std::size_t stretch_count = 0;

// Shared memory is quiet for too short a time to be worth this.
[[gnu::noinline]] void find_quiet_stretch(Recent& recent, std::size_t offset) {
    const Region& region = *recent.region;
    const std::size_t begin = region.all_quiet ? 0 : offset;
    const std::size_t end = region.all_quiet ? region.bytes : region.quiet.end_of_stretch(offset, 4096);
    if (end < begin + widest_value) return;
    if (recent.quiet_starts == 0) {
        if (stretch_count == with_stretches.size()) return;
        with_stretches[stretch_count++] = &recent;
    }
    recent.quiet_begin = reinterpret_cast<std::uintptr_t>(region.begin) + begin;
    recent.quiet_starts = end - begin - widest_value + 1;
}

template <std::size_t bytes>
[[gnu::noinline]] void read_by_marks(const void* address, std::uintptr_t code, Recent& recent) {
    const std::size_t offset = static_cast<const char*>(address) - recent.begin;
    if (side != Side::gpu || !fits(offset, bytes, recent.bytes) || !recent.region->is_quiet(offset, bytes) ||
        (one_file && stand_in_counts))
        return announce_value(address, bytes, Use::read, code);
    if (recent.region->space == Space::shared) return;
    recent.read_address = address;
    recent.read_rank = running.rank;
    recent.read_code = code;
    recent.read_bytes = bytes;
    find_quiet_stretch(recent, offset);
}

// Nearly all reads of a long kernel end here, so it is kept to a few instructions.
template <std::size_t bytes>
CPU_INLINE void read_quickly(const void* address, std::uintptr_t code) {
    Recent& recent = recent_at(code);
    if (reinterpret_cast<std::uintptr_t>(address) - recent.quiet_begin >= recent.quiet_starts)
        return read_by_marks<bytes>(address, code, recent);
    recent.read_address = address;
    recent.read_rank = running.rank;
}

// This runs after the program's own destructors, and after the kernels that it did not wait for.
[[gnu::destructor]] void announce_the_end() {
    const OnSide inside(Side::stand_in);
    announce<&Observer::program_ends>();
}

}  // namespace

void check_on_gpu(const void* address, std::size_t bytes, Use use, std::uintptr_t code) {
    if (bytes != 0) announce_in_kernel(address, bytes, use, code, false);
}

void check_landing(const void* address, std::size_t bytes, std::uintptr_t code) {
    announce_on_gpu({static_cast<const char*>(address), bytes, Use::write, code, false, true});
}

void check_access(const void* address, std::size_t bytes, Use use, std::uintptr_t code) {
    if (bytes != 0) announce_value(address, bytes, use, code, true);
}

void forget_quiet_stretches() {
    while (stretch_count > 0) with_stretches[--stretch_count]->quiet_starts = 0;
}

void announce_quiet_reads(const Region& region, Observer& observer) {
    for (const Recent& recent : recent_regions) {
        if (recent.region != &region || recent.read_address == nullptr || recent.read_rank != running.rank)
            continue;
        MemoryAccess access = {static_cast<const char*>(recent.read_address), recent.read_bytes, Use::read,
                               recent.read_code};
        access.region = recent.region;
        observer.access(access);
    }
}

void fence() {
    const OnSide inside(Side::stand_in);
    announce<&Observer::thread_pauses>();
    times.fenced = true;
}

std::uint64_t begin_atomic(const void* address, std::size_t bytes, Use use) {
    if (side != Side::gpu)
        stop({here(), "an atomic on the host", "The host calls a function that only kernels have.",
              "Use std::atomic."});
    if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0) stop_misaligned(bytes);
    check_on_gpu(address, bytes, use, CALLER);
    std::uint64_t value = 0;
    std::memcpy(&value, address, bytes);
    return value;
}

// A thread whose atomics change nothing may be waiting for another.
void end_atomic(void* address, std::size_t bytes, std::uint64_t value) {
    if (std::memcmp(address, &value, bytes) != 0) running.idle_polls = 0;
    std::memcpy(address, &value, bytes);
    if (++running.idle_polls % 16 == 0) let_others_run();
}

}  // namespace cpu

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the compiler's
#define READ_HOOK(bytes)                                      \
    extern "C" void __tsan_read##bytes(const void* address) { \
        cpu::read_quickly<bytes>(address, CALLER);            \
    }
#define HOOK(name, bytes, use)                                      \
    extern "C" void __tsan_##name##bytes(const void* address) {     \
        cpu::announce_value(address, bytes, cpu::Use::use, CALLER); \
    }
// clang-format off
#define HOOKS(bytes)                                                                                 \
    READ_HOOK(bytes) HOOK(unaligned_read, bytes, read)                                   \
    HOOK(write, bytes, write) HOOK(unaligned_write, bytes, write)                               \
    HOOK(volatile_read, bytes, volatile_read) HOOK(unaligned_volatile_read, bytes, volatile_read) \
    HOOK(volatile_write, bytes, volatile_write) HOOK(unaligned_volatile_write, bytes, volatile_write)
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)

extern "C" void __tsan_read_range(const void* address, std::size_t bytes) { cpu::check_access(address, bytes, cpu::Use::read, CALLER); }
extern "C" void __tsan_write_range(const void* address, std::size_t bytes) { cpu::check_access(address, bytes, cpu::Use::write, CALLER); }
extern "C" void __tsan_vptr_read(const void* address) { cpu::check_access(address, 8, cpu::Use::read, CALLER); }
extern "C" void __tsan_vptr_update(const void* address, void* /*table*/) { cpu::check_access(address, 8, cpu::Use::write, CALLER); }
extern "C" void __tsan_init() {}
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)
