// The random numbers, the theory, and the verdict both ways.
#include "2_MultiGPU/MonteCarloMultiGPU/verify.hpp"

#include "2_MultiGPU/MonteCarloMultiGPU/theory.hpp"
#include "common/text.hpp"
#include "ctest/unit/support/catch.hpp"
#include "modelled.hpp"

using namespace monte_carlo;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using shakedown::contains;

namespace {

Sampling each_sampling() {
    return GENERATE(Sampling::plain, Sampling::antithetic, Sampling::stratified);
}

// A run on two modelled GPUs.
struct Trial {
    Trial(std::uint64_t options, Simulation how, const Stream& stream = random_words) : simulation(how) {
        share_by_speed(shards, options);
        for (std::uint64_t i = 0; i < options; ++i) estimates.push_back(simulate(i, simulation, stream));
    }

    [[nodiscard]] Verdict verdict() const { return judge(estimates, simulation, shards); }

    [[nodiscard]] std::string fault() const {
        const auto finding = verdict().fault;
        return finding ? finding->cause + " " + finding->evidence : "none";
    }

    Simulation simulation;
    std::vector<Shard> shards = modelled_shards(2);
    std::vector<Estimate> estimates;
};

std::string fault_with_stream(Sampling sampling, const Stream& stream) {
    return Trial(4096, {sampling, 256, 1}, stream).fault();
}

std::vector<std::uint32_t> as_list(Words words) {
    return {words.x, words.y, words.z, words.w};
}

// The mean of f(z) over the bell curve, by the midpoint rule.
double integrate(const std::function<double(double)>& f) {
    constexpr double step = 1e-3;
    double sum = 0;
    for (int i = -9000; i < 9000; ++i)
        sum += f((i + 0.5) * step) * std::exp(-std::pow((i + 0.5) * step, 2) / 2);
    return sum * step / std::sqrt(2 * M_PI);
}

}  // namespace

TEST_CASE("Philox gives the known answers that Random123 publishes") {
    using List = std::vector<std::uint32_t>;
    CHECK(as_list(philox({0, 0, 0, 0}, 0)) == List{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(as_list(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL)) ==
          List{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
    CHECK(as_list(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0'a4093822)) ==
          List{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("seeds, options and draws do not wrap at 2^32") {
    const auto first = as_list(random_words(0, 0, 0));
    CHECK(as_list(random_words(1ULL << 32, 0, 0)) != first);
    CHECK(as_list(random_words(0, 1ULL << 32, 0)) != first);
    CHECK(as_list(random_words(0, 0, 1ULL << 32)) != first);
}

TEST_CASE("the most extreme random words give finite payoffs") {
    const std::uint32_t word = GENERATE(0U, 0x80000000U, ~0U);
    const Contract contract = make_contract(make_option(0));
    const Words words = {word, word, word, word};
    CHECK(std::isfinite(Plain::sample(contract, words, 0, 4).squares));
    for (const std::uint64_t draw : {std::uint64_t{0}, most_paths / 4 - 1})
        CHECK(std::isfinite(Stratified(most_paths).sample(contract, words, draw, 4).squares));
}

TEST_CASE("options fill the documented ranges") {
    Option least = make_option(0);
    Option most = least;
    for (std::uint64_t i = 0; i < 8192; ++i) {
        for (float Option::* field : {&Option::spot, &Option::strike, &Option::years}) {
            least.*field = std::min(least.*field, make_option(i).*field);
            most.*field = std::max(most.*field, make_option(i).*field);
        }
    }
    CHECK(shakedown::format("%.1f-%.1f %.1f-%.1f %.1f-%.1f", least.spot, most.spot, least.strike, most.strike,
                            least.years, most.years) == "5.0-50.0 10.0-25.0 1.0-5.0");
}

TEST_CASE("the closed forms agree with numerical integration") {
    const Option option = make_option(GENERATE(0, 1, 4, 5, 6));
    const auto pays = [&](double z) {
        const double drift = (option.rate - 0.5 * option.volatility * option.volatility) * option.years;
        const double share = option.spot * std::exp(drift + option.volatility * std::sqrt(option.years) * z);
        return std::exp(-option.rate * option.years) * std::max(share - option.strike, 0.0);
    };
    const double price = integrate(pays);
    CHECK_THAT(black_scholes(option), WithinRel(price, 1e-5));
    CHECK_THAT(expect(option, {Sampling::plain, 10, 1}).noise.variance,
               WithinRel(integrate([&](double z) { return std::pow(pays(z) - price, 2); }) / 10, 1e-5));
    CHECK_THAT(
        expect(option, {Sampling::antithetic, 10, 1}).noise.variance,
        WithinRel(integrate([&](double z) { return std::pow((pays(z) + pays(-z)) / 2 - price, 2); }) / 5,
                  1e-5));
}

TEST_CASE("each sampling's standard error is the real spread of its prices") {
    const Sampling sampling = each_sampling();
    const std::uint64_t paths = usable_paths(sampling, GENERATE(7, 101));
    const std::uint64_t option = GENERATE(0, 5);
    constexpr int seeds = 4000;
    double claimed = 0;
    double real = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        const Estimate estimate = simulate(option, {sampling, paths, seed});
        claimed += std::pow(estimate.standard_error, 2);
        real += std::pow(estimate.price - black_scholes(make_option(option)), 2);
    }
    CHECK_THAT(claimed / real, WithinAbs(1, 0.1));  // four times the ratio's own spread
    CHECK(real / seeds < 1.1 * expect(make_option(option), {sampling, paths, 0}).noise.variance);
}

TEST_CASE(
    "correct prices pass for 200 seeds out of 200, also with one option and with tiny or odd path counts") {
    const Sampling sampling = each_sampling();
    const auto [options, paths] =
        GENERATE(table<std::uint64_t, std::uint64_t>({{1, 1}, {1, 1001}, {300, 3}, {100, 129}}));
    int passed = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed)
        if (Trial(options, {sampling, usable_paths(sampling, paths), seed}).fault() == "none") ++passed;
    CHECK(passed == 200);
}

TEST_CASE("a correct result passes, and each kind of damage to it is refused") {
    static const std::vector<Trial> trials = {Trial(4096, {Sampling::plain, 256, 1}),
                                              Trial(4096, {Sampling::antithetic, 256, 1}),
                                              Trial(4096, {Sampling::stratified, 256, 1})};
    Trial trial = trials[GENERATE(0, 1, 2)];
    std::vector<Estimate>& estimates = trial.estimates;
    const auto second_shard = estimates.begin() + 2048;

    SECTION("undamaged") {
        CHECK(trial.fault() == "none");
        CHECK_THAT(trial.verdict().within_one_error.value(), WithinAbs(0.68, 0.04));
        CHECK(trial.verdict().visible_bias < 0.01);
        CHECK(trial.verdict().average_reserve > 1);
    }
    SECTION("one wrong value at a seeded place") {
        const std::uint64_t place = shakedown::random_bits(GENERATE(1, 2, 3), 0) % estimates.size();
        const double wrong = GENERATE(NAN, INFINITY, -INFINITY, -100.0F, 100.0F);
        estimates[place].*GENERATE(&Estimate::price, &Estimate::standard_error) = wrong;
        CHECK(contains(trial.fault(), "Option " + std::to_string(place) + " "));
        CHECK(contains(trial.fault(), label(trial.shards[place / 2048])));
    }
    SECTION("a lost shard, untouched or zero") {
        const double left = GENERATE(NAN, 0.0F);
        std::fill(second_shard, estimates.end(), Estimate{left, left});
        CHECK(contains(trial.fault(), "GPU 1 (NVIDIA H100 80GB HBM3) returned a wrong price"));
    }
    SECTION("one shard's results in the place of another's") {
        std::copy(estimates.begin(), second_shard, second_shard);
        CHECK(contains(trial.fault(), "GPU 1 (NVIDIA H100 80GB HBM3) returned a wrong price"));
    }
    SECTION("a bias of 1% on one GPU") {
        const double factor = GENERATE(0.99, 1.01);
        std::for_each(second_shard, estimates.end(), [&](Estimate& estimate) { estimate.price *= factor; });
        CHECK(contains(trial.fault(), "GPU 1"));
    }
    SECTION("standard errors of the wrong size") {
        const double factor = GENERATE(0.0, 0.7, 1.4);
        for (Estimate& estimate : estimates) estimate.standard_error *= factor;
        CHECK(contains(trial.fault(), "do not match their standard errors"));
    }
}

TEST_CASE("a single option at the default path count passes, and not with a bias of 1%") {
    Trial trial(1, {each_sampling(), 262144, 1});
    CHECK(trial.fault() == "none");
    CHECK(trial.verdict().visible_bias < 0.01);
    trial.estimates[0].price *= GENERATE(0.99, 1.01);
    CHECK(trial.fault() != "none");
}

TEST_CASE("the bias that the verdict calls visible is caught for every seed") {
    const Sampling sampling = each_sampling();
    int caught = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Trial trial(5, {sampling, 200, seed});
        const double visible = trial.verdict().visible_bias;
        for (std::uint64_t i = 0; i < 5; ++i)
            trial.estimates[i].price += visible * black_scholes(make_option(i));
        if (trial.fault() != "none") ++caught;
    }
    CHECK(caught == 200);
}

TEST_CASE("an option that almost never pays is held to an absolute bound") {
    Trial trial(3, {Sampling::plain, 262144, 1});
    REQUIRE(black_scholes(make_option(2)) < 1e-4);
    trial.estimates[2] = {0, 0};
    CHECK(trial.fault() == "none");
    trial.estimates[2] = {0.002, 0};
    CHECK(contains(trial.fault(), "Option 2 "));
}

TEST_CASE("a repeated stream is refused") {
    const Sampling sampling = each_sampling();
    SECTION("each GPU numbers its options from 0") {
        CHECK(contains(
            fault_with_stream(sampling, [](auto seed, auto option,
                                           auto draw) { return random_words(seed, option % 2048, draw); }),
            "GPU 0 (NVIDIA H100 80GB HBM3) and GPU 1 (NVIDIA H100 80GB HBM3) used the same"));
    }
    SECTION("all options use one stream") {
        CHECK(fault_with_stream(sampling, [](auto seed, auto, auto draw) {
                  return random_words(seed, 0, draw);
              }) != "none");
    }
    SECTION("every draw is used twice") {
        CHECK(contains(
            fault_with_stream(sampling, [](auto seed, auto option,
                                           auto draw) { return random_words(seed, option, draw / 2); }),
            "paths may be repeating"));
    }
}

TEST_CASE("the checksum and the comparison see the last bit and the order") {
    const Trial trial(4, {Sampling::plain, 8, 1});
    std::vector<Estimate> other = trial.estimates;
    CHECK(!find_difference(trial.estimates, other, trial.shards));
    CHECK(checksum(other) < 1ULL << 48);
    SECTION("last bit") {
        other[3].price = std::nextafter(other[3].price, 0);
    }
    SECTION("order") {
        std::swap(other[2], other[3]);
    }
    CHECK(checksum(other) != checksum(trial.estimates));
    CHECK(contains(find_difference(trial.estimates, other, trial.shards).value().cause, "GPU 1"));
}

TEST_CASE("the L1 norm is the absolute errors over the reference prices") {
    CHECK(l1_norm({{11, 0}, {27, 0}}, {10, 30}) == 0.1);
}
