// Text, arithmetic, and what is read from the host's files.
#include "common/memory_limits.hpp"
#include "common/numbers.hpp"
#include "common/pcie.hpp"
#include "common/text.hpp"
#include "common/timing.hpp"
#include "ctest/unit/support/catch.hpp"
#include "ctest/unit/support/fixtures.hpp"

using namespace shakedown;
using Catch::Matchers::WithinRel;
using fixtures::TemporaryFolder;
using Words = std::vector<std::string>;

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t gibibyte = 1 << 30;

TEST_CASE("text is split, trimmed and compared as people write it") {
    CHECK(split(" a, ,b\r\n", ',') == Words{"a", "", "b"});
    CHECK(split("", ',') == Words{""});
    CHECK(join({"a", "", "b"}, ", ") == "a, , b");
    CHECK(name_key(" Shared_Tiles-2 x") == "sharedtiles2x");
    CHECK(format("%s", std::string(5000, 'x').c_str()) == std::string(5000, 'x'));
    CHECK(parse_digits("3B", 16) == 59U);
    for (const char* text : {"", " 1", "1 ", "-1", "3b"}) CHECK_FALSE(parse_digits(text));
}

TEST_CASE("byte counts read well from none to the most") {
    CHECK(format_bytes(1023) == "1023 bytes");
    CHECK(format_bytes(1024) == "1.0 KiB");
    CHECK(format_bytes(3 * gibibyte / 2) == "1.5 GiB");
    CHECK(format_bytes(saturated) == "16.0 EiB");
}

TEST_CASE("sizes never wrap") {
    CHECK(ceil_div(saturated, 2) == 1ULL << 63);
    CHECK(ceil_div(0, 7) == 0);
    CHECK(round_up(33, 32) == 64);
    CHECK(round_up(32, 32) == 32);
    CHECK(saturating_product({1ULL << 31, 1ULL << 32}) == 1ULL << 63);
    CHECK(saturating_product({1ULL << 32, 1ULL << 32, 1}) == saturated);
    CHECK(saturating_product({saturated, 0}) == 0);
    CHECK(saturating_sum({1, 2}) == 3);
    CHECK(saturating_sum({saturated - 1, 2, 5}) == saturated);
}

TEST_CASE("the seeded input is SplitMix64") {
    CHECK(random_bits(0, 0) == 0xE220A8397B1DCDAFULL);
    CHECK(random_bits(0, 1) == 0x6E789E6AA1B965F4ULL);
    CHECK_THAT(random_fraction(0, 0), WithinRel(0xE220A839 * 0x1p-32, 1e-9));
}

TEST_CASE("a median ignores an outlier") {
    CHECK(median({5}) == 5);
    CHECK(median({900, 1, 2}) == 2);
    CHECK(median({4, 900, 1, 2}) == 3);
}

TEST_CASE("rotating inputs either outgrow the cache or are called a cache figure") {
    const std::uint64_t l2 = 50 * mebibyte;
    CHECK(plan_rotation(64 * mebibyte, l2).sets == 4);
    CHECK(plan_rotation(gibibyte, l2).sets == 1);
    CHECK(plan_rotation(4, 0).sets == 1);
    for (std::uint64_t bytes = 1; bytes < 8 * gibibyte; bytes = bytes * 3 / 2 + 1) {
        const Rotation rotation = plan_rotation(bytes, l2);
        CHECK(rotation.cache_figure == (rotation.sets * bytes < 2 * l2));
        CHECK((rotation.sets - 1) * bytes < 320 * mebibyte);
    }
}

TEST_CASE("host memory is the tightest of the machine's and its control groups'") {
    const TemporaryFolder root;
    CHECK(host_memory(root.path()).free_bytes == saturated);
    root.write("proc/meminfo", "MemTotal:       16777216 kB\nMemFree: 1 kB\nMemAvailable:    8388608 kB\n");
    CHECK(host_memory(root.path()).total_bytes == 16 * gibibyte);
    CHECK(host_memory(root.path()).free_bytes == 8 * gibibyte);

    root.write("proc/self/cgroup", "0::/jobs/job:7\n");
    root.write("sys/fs/cgroup/jobs/job:7/memory.max", "max\n");
    CHECK(host_memory(root.path()).total_bytes == 16 * gibibyte);
    root.write("sys/fs/cgroup/jobs/memory.max", "2147483648\n");
    CHECK(host_memory(root.path()).free_bytes == 2 * gibibyte);

    root.write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
    root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1073741824\n");
    CHECK(host_memory(root.path()).total_bytes == gibibyte);
}

TEST_CASE("a size beyond the memory is bad usage, and one beyond what is free is a failure") {
    const auto fit = [](std::uint64_t bytes) {
        require_fit(bytes, {gibibyte, 4 * gibibyte}, "GPU 0", "full");
    };
    CHECK_NOTHROW(fit(gibibyte));
    const Refusal full = fixtures::refusal_of([&] { fit(2 * gibibyte); });
    CHECK((full.outcome == Outcome::fail && full.finding.id == "full"));
    CHECK(full.finding.cause == "This run needs 2.0 GiB of memory on GPU 0, and 1.0 GiB of 4.0 GiB is free.");
    CHECK(fixtures::refusal_of([&] { fit(5 * gibibyte); }).outcome == Outcome::bad_usage);
    CHECK_THROWS_AS(require_fit(saturated, {saturated, saturated}, "the host", "full"), Refusal);
}

TEST_CASE("a PCIe link is read from sysfs, and its rate follows from its generation") {
    const TemporaryFolder device;
    CHECK_FALSE(best_link(device.path()));
    device.write("max_link_speed", "32.0 GT/s PCIe\n");
    device.write("max_link_width", "16\n");
    device.write("current_link_speed", "2.5 GT/s\n");
    device.write("current_link_width", "8\n");
    CHECK(describe(best_link(device.path()).value()) == "PCIe 5.0 x16");
    CHECK(describe(current_link(device.path()).value()) == "PCIe 1.0 x8");
    device.write("max_link_width", "255\n");
    device.write("current_link_speed", "Unknown\n");
    CHECK_FALSE(best_link(device.path()));
    CHECK_FALSE(current_link(device.path()));

    CHECK_THAT(bytes_per_second({1, 1}), WithinRel(250e6, 1e-3));
    CHECK_THAT(bytes_per_second({3, 16}), WithinRel(15.75e9, 1e-3));
    CHECK_THAT(bytes_per_second({5, 16}), WithinRel(63e9, 1e-3));
}
