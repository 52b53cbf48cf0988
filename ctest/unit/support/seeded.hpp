// Seeded choices for property tests. They are the same with every standard library, so a failure repeats.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/numbers.hpp"

class Seeded {
public:
    explicit Seeded(std::uint64_t seed) : seed_(seed) {}

    std::uint64_t below(std::uint64_t limit) { return shakedown::random_bits(seed_, drawn_++) % limit; }

    std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

    // Up to `most` parts, each one of `pieces` or any byte. Bytes alone would never get past a first check.
    std::string jumble(const std::vector<std::string>& pieces, std::uint64_t most) {
        std::string text;
        for (std::uint64_t left = below(most + 1); left > 0; --left) {
            text += below(4) == 0 ? std::string(1, static_cast<char>(below(256))) : one_of(pieces);
        }
        return text;
    }

private:
    std::uint64_t seed_;
    std::uint64_t drawn_ = 0;
};
