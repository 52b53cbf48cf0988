// What mathematics says about an option and about a simulation of it. All in double, with no simulation.
#pragma once

#include "problem.hpp"

namespace monte_carlo {

double black_scholes(const Option& option);

// How far chance can move a correct estimate, or a sum of independent ones.
struct Noise {
    double variance = 0;      // exact, or for stratified sampling an upper bound
    double largest_step = 0;  // the most that one sample can move the estimate

    void add(const Noise& other);

    // Bernstein's inequality: the error exceeds this with a probability below `risk`. Unlike "so many
    // standard errors", it holds for any number of paths, and however few of them pay.
    [[nodiscard]] double bound(double risk) const;
};

struct Expectation {
    double price = 0;
    Noise noise;
    double rounding = 0;        // the most that float arithmetic adds to the error
    double paying_samples = 0;  // how many independent samples should see a payoff
};

Expectation expect(const Option& option, const Simulation& simulation);

}  // namespace monte_carlo
