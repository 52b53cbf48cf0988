#include "common/ladder.hpp"

#include <algorithm>
#include <cmath>

#include "common/text.hpp"

namespace shakedown {

Flag kernel_flag(KernelChoice& choice, const std::vector<RungName>& rungs) {
    const auto store = [&choice, rungs](const std::string& value) {
        choice = {name_key(value) == "all", std::nullopt};
        std::vector<std::string> known;
        for (const RungName& rung : rungs) {
            const bool by_number = parse_digits(trim(value)) == static_cast<std::uint64_t>(rung.number);
            if (by_number || name_key(value) == name_key(rung.name)) choice.number = rung.number;
            known.push_back(format("%d (%s)", rung.number, rung.name.c_str()));
        }
        if (!choice.all && !choice.number) throw std::invalid_argument("expected all, " + join(known, ", "));
    };
    return {"kernel", "NUMBER|NAME|all", "The rung to run, or a table of all (default: the fastest)", store};
}

Flag list_flag(const std::vector<RungName>& rungs) {
    std::string text;
    for (const RungName& rung : rungs) {
        text += format("%2d  %-18s %s\n", rung.number, rung.name.c_str(), rung.idea.c_str());
    }
    return answer_flag("list", "Name the rungs", text);
}

std::string bar(double value, double largest) {
    constexpr double longest = 30;
    const double share = value / largest;
    return std::string(share > 0 ? static_cast<std::size_t>(std::ceil(std::min(share, 1.0) * longest)) : 0,
                       '#');
}

}  // namespace shakedown
