#include "verify.hpp"

#include "common/outcome.hpp"

namespace bandwidth_test {

void fill_on_host(Word* slots, Batch batch, Content content) {
    for (unsigned copy = 0; copy < batch.copies; ++copy) {
        Word* slot = slots + copy * batch.slot_words();
        for (std::uint64_t i = 0; i < batch.words(); ++i) slot[i] = content_word(content, i);
    }
}

std::uint64_t count_right_words_on_host(const Word* slots, Batch batch) {
    std::uint64_t right = 0;
    for (unsigned copy = 0; copy < batch.copies; ++copy) {
        const Word* slot = slots + copy * batch.slot_words();
        for (std::uint64_t i = 0; i < batch.words(); ++i) right += slot[i] == expected_word(i, batch.bytes);
    }
    return right;
}

void require_all_right(std::uint64_t right_words, Batch batch, const std::string& route) {
    const std::uint64_t words = batch.copies * batch.words();
    if (right_words == words) return;
    using std::to_string;
    const std::string evidence = to_string(right_words) + " of " + to_string(words) +
                                 " eight-byte words were right, in a batch of " + to_string(batch.copies) +
                                 " x " + to_string(batch.bytes) + " bytes.";
    throw shakedown::Refusal(
        shakedown::Outcome::fail,
        shakedown::wrong_result("Data copied " + route + " did not arrive intact.", evidence));
}

}  // namespace bandwidth_test
