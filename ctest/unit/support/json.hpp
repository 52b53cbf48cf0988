// A strict reader of JSON (RFC 8259), to check what the programs print. It shares no code with their writer.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace fixtures {

struct Json {
    std::string text;               // a string's content, or a number, true, false or null as it was written
    std::vector<Json> items;        // of an array, or the values of an object
    std::vector<std::string> keys;  // of an object

    // Throws if there is no such member.
    const Json& operator[](const std::string& key) const {
        const auto found = std::find(keys.begin(), keys.end(), key);
        if (found == keys.end()) throw std::runtime_error("no JSON member named " + key);
        return items[found - keys.begin()];
    }

    [[nodiscard]] double number() const { return std::stod(text); }

    // That member's text in each object of an array.
    [[nodiscard]] std::vector<std::string> each(const std::string& key) const {
        std::vector<std::string> texts(items.size());
        for (std::size_t i = 0; i < items.size(); ++i) texts[i] = items[i][key].text;
        return texts;
    }
};

// Refuses blanks between tokens, and \u escapes of surrogate pairs: the programs write neither.
class JsonReader {
public:
    static Json parse(std::string_view text) {
        JsonReader reader(text);
        Json json = reader.value();
        reader.expect(reader.rest_.empty());
        return json;
    }

private:
    explicit JsonReader(std::string_view text) : rest_(text) {}

    void expect(bool condition) const {
        if (!condition) throw std::runtime_error("bad JSON before: " + std::string(rest_));
    }

    bool take(std::string_view token) {
        if (rest_.substr(0, token.size()) != token) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    std::string take_run(std::string_view letters, std::size_t longest = std::string_view::npos) {
        const std::string run(rest_.substr(0, std::min(rest_.find_first_not_of(letters), longest)));
        expect(!run.empty() && take(run));
        return run;
    }

    char take_byte(int least, int most) {
        expect(!rest_.empty());
        const auto byte = static_cast<unsigned char>(rest_[0]);
        expect(byte >= least && byte <= most);
        rest_.remove_prefix(1);
        return static_cast<char>(byte);
    }

    // The well-formed sequences of table 3-7 in the Unicode standard.
    std::string character() {
        std::string bytes(1, take_byte(0x20, 0xF4));
        const auto lead = static_cast<unsigned char>(bytes[0]);
        if (lead < 0x80) return bytes;
        expect(lead >= 0xC2);
        const int least = lead == 0xE0 ? 0xA0 : (lead == 0xF0 ? 0x90 : 0x80);
        const int most = lead == 0xED ? 0x9F : (lead == 0xF4 ? 0x8F : 0xBF);
        bytes += take_byte(least, most);
        if (lead >= 0xE0) bytes += take_byte(0x80, 0xBF);
        if (lead >= 0xF0) bytes += take_byte(0x80, 0xBF);
        return bytes;
    }

    std::string escape() {
        constexpr std::string_view letters = "\"\\/bfnrt";
        if (!take("u")) return {"\"\\/\b\f\n\r\t"[letters.find(take_run(letters, 1))]};
        const std::string digits = take_run("0123456789abcdefABCDEF", 4);
        const unsigned long code = std::stoul(digits, nullptr, 16);
        expect(digits.size() == 4 && (code < 0xD800 || code > 0xDFFF));
        const auto tail = [code](int shift) { return static_cast<char>(0x80 | (code >> shift & 0x3F)); };
        if (code < 0x80) return {static_cast<char>(code)};
        if (code < 0x800) return {static_cast<char>(0xC0 | code >> 6), tail(0)};
        return {static_cast<char>(0xE0 | code >> 12), tail(6), tail(0)};
    }

    std::string string() {
        expect(take("\""));
        std::string content;
        while (!take("\"")) content += take("\\") ? escape() : character();
        return content;
    }

    std::string number_or_word() {
        constexpr std::string_view digits = "0123456789";
        const std::string_view start = rest_;
        if (!take("true") && !take("false") && !take("null")) {
            take("-");
            if (!take("0")) take_run(digits);
            if (take(".")) take_run(digits);
            if (take("e+") || take("e-") || take("e")) take_run(digits);
        }
        return std::string(start.substr(0, start.size() - rest_.size()));
    }

    Json value() {
        Json json;
        const bool object = take("{");
        if (!object && !take("[")) {
            json.text = rest_.substr(0, 1) == "\"" ? string() : number_or_word();
            return json;
        }
        while (!take(object ? "}" : "]")) {
            expect(json.items.empty() || take(","));
            if (object) json.keys.push_back(string());
            expect(!object || take(":"));
            json.items.push_back(value());
        }
        return json;
    }

    std::string_view rest_;
};

}  // namespace fixtures
