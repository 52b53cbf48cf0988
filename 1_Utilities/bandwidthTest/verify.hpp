// Writing and checking the pattern with the CPU, and the verdict on a batch. No CUDA calls.
#pragma once

#include <cstdint>
#include <string>

#include "pattern.hpp"

namespace bandwidth_test {

void fill_on_host(Word* slots, Batch batch, Content content);
std::uint64_t count_right_words_on_host(const Word* slots, Batch batch);

// Fails the run unless every word was right. Right words are counted, and not wrong ones, so that a check
// that never ran fails too. `route` reads "from the host to GPU 0".
void require_all_right(std::uint64_t right_words, Batch batch, const std::string& route);

}  // namespace bandwidth_test
