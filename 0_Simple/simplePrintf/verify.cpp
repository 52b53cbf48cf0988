#include "verify.hpp"

#include <algorithm>
#include <vector>

#include "common/text.hpp"

namespace simple_printf {

using shakedown::format;

std::optional<std::string> find_fault(const std::string& printed, int blocks, int threads_per_block,
                                      int value) {
    std::vector<std::string> rows = shakedown::split(shakedown::trim(printed), '\n');
    for (int block = 0; block < blocks; ++block) {
        for (int thread = 0; thread < threads_per_block; ++thread) {
            const auto row =
                std::find(rows.begin(), rows.end(), format("[%d, %d]:\t\tValue is:%d", block, thread, value));
            if (row == rows.end())
                return format("The row of thread %d in block %d is missing.", thread, block);
            rows.erase(row);
        }
    }
    if (!rows.empty()) return "There is a row too many: " + rows.front();
    return std::nullopt;
}

}  // namespace simple_printf
