#include "theory.hpp"

#include <algorithm>
#include <cmath>

namespace monte_carlo {
namespace {

// In units of a float's rounding error, 2^-24 of the share's price, whose mean is the spot: 18 for the
// additions in a run, 10 for the contract's constants, 6 for the exponential and the payoff, and 6 for z.
constexpr double rounding_per_spot = 40 * 0x1p-24;

constexpr double smallest_uniform = 0x1p-33;

double normal_cdf(double z) {
    return 0.5 * std::erfc(-z / std::sqrt(2.0));
}

// No z is larger than this, if it is made from a uniform number or a tail probability of at least `least`.
double largest_z(double least) {
    return std::sqrt(-2 * std::log(least));
}

// In today's money the share ends at median * exp(sigma * z), and the option pays when z > -d2.
struct Lognormal {
    explicit Lognormal(const Option& option)
        : spot(option.spot),
          strike(option.strike * std::exp(-double{option.rate} * option.years)),
          sigma(option.volatility * std::sqrt(double{option.years})),
          median(spot * std::exp(-sigma * sigma / 2)),
          d2(std::log(median / strike) / sigma) {}

    [[nodiscard]] double share(double z) const { return median * std::exp(sigma * z); }

    [[nodiscard]] double mean_payoff() const {
        return spot * normal_cdf(d2 + sigma) - strike * normal_cdf(d2);
    }

    [[nodiscard]] double mean_squared_payoff() const {
        return spot * spot * std::exp(sigma * sigma) * normal_cdf(d2 + 2 * sigma) -
               2 * spot * strike * normal_cdf(d2 + sigma) + strike * strike * normal_cdf(d2);
    }

    // The mean of payoff(z) * payoff(-z). Both pay only when z lies between -d2 and d2.
    [[nodiscard]] double mean_mirrored_product() const {
        if (d2 <= 0) return 0;
        return (median * median + strike * strike) * (normal_cdf(d2) - normal_cdf(-d2)) -
               2 * spot * strike * (normal_cdf(d2 - sigma) - normal_cdf(-d2 - sigma));
    }

    double spot, strike, sigma, median, d2;
};

Noise noise_of_mean(const Lognormal& model, double sample_variance, double samples) {
    const double largest_payoff = std::max(model.share(largest_z(smallest_uniform)) - model.strike, 0.0);
    return {std::max(sample_variance, 0.0) / samples, largest_payoff / samples};
}

// With m strata in each half, a stratum's probability times its width in z is below 3.5 / m^2. So each of
// the 4m paths adds a term confined to a known range, and Hoeffding's inequality needs no largest step.
Noise noise_of_strata(const Lognormal& model, double m) {
    const double steepest = model.sigma * model.share(largest_z(smallest_uniform / (2 * m * m)));
    const double range = steepest * 3.5 / (m * m) / 2;
    return {4 * m * range * range / 4, 0};
}

}  // namespace

double black_scholes(const Option& option) {
    return Lognormal(option).mean_payoff();
}

void Noise::add(const Noise& other) {
    variance += other.variance;
    largest_step = std::max(largest_step, other.largest_step);
}

double Noise::bound(double risk) const {
    const double log_odds = std::log(2 / risk);
    return std::sqrt(2 * variance * log_odds) + 2 * largest_step * log_odds / 3;
}

Expectation expect(const Option& option, const Simulation& simulation) {
    const Lognormal model(option);
    const double price = model.mean_payoff();
    const double rounding = rounding_per_spot * model.spot;
    const double paying = normal_cdf(model.d2);
    const auto paths = static_cast<double>(simulation.paths);

    if (simulation.sampling == Sampling::stratified)
        return {price, noise_of_strata(model, paths / 4), rounding, paying * paths / 2};
    if (simulation.sampling == Sampling::antithetic) {
        const double variance =
            (model.mean_squared_payoff() + model.mean_mirrored_product()) / 2 - price * price;
        return {price, noise_of_mean(model, variance, paths / 2), rounding, paying * paths / 2};
    }
    const double variance = model.mean_squared_payoff() - price * price;
    return {price, noise_of_mean(model, variance, paths), rounding, paying * paths};
}

}  // namespace monte_carlo
