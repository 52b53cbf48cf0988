// The C library reads without hooks. So the script has the linker send a few of its functions here: those
// with which a program prints or compares a result, of which a part may never have been written.
#ifdef STAND_IN_ONE_FILE
#include <printf.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "events.hpp"

// libstdc++'s stream << string.
#define INSERT_STRING "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc"

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's
extern "C" {
int __real_memcmp(const void* first, const void* second, std::size_t bytes);
int __real_puts(const char* string);
int __real_rand();
std::size_t __real_strlen(const char* string);
[[gnu::weak]] void* real_insert(void* stream, const char* string) asm("__real_" INSERT_STRING);
void* wrap_insert(void* stream, const char* string) asm("__wrap_" INSERT_STRING);
}

namespace cpu {
namespace {

bool is_watched(const void* address) {
    return side == Side::host && is_watched_on_host(address);
}

void read_in_pieces(const void* data, std::size_t bytes, std::size_t piece, std::uintptr_t code) {
    const auto* const begin = static_cast<const char*>(data);
    for (std::size_t at = 0; at + piece <= bytes && is_watched(begin + at); at += piece)
        announce<&Observer::host_access>(MemoryAccess{begin + at, piece, Use::read, code});
}

void read_string(const char* string, std::uintptr_t code) {
    if (is_watched(string)) read_in_pieces(string, __real_strlen(string), 1, code);
}

// Only where each is a plain %s. With a precision, a string needs no end.
void read_strings(const char* format, std::va_list arguments, std::uintptr_t code) {
    std::array<int, 32> types{};
    parse_printf_format(format, types.size(), types.data());
    std::ptrdiff_t strings = 0;
    for (const char* rest = format; (rest = std::strstr(rest, "%s")) != nullptr; ++rest) ++strings;
    if (strings != std::count(types.begin(), types.end(), PA_STRING)) return;
    for (auto type = types.begin(); strings > 0 && *type != (PA_DOUBLE | PA_FLAG_LONG_DOUBLE); ++type) {
        if ((*type & ~PA_FLAG_MASK) == PA_DOUBLE) {
            va_arg(arguments, double);
        } else if (const char* const word = va_arg(arguments, const char*); *type == PA_STRING) {
            read_string(word, code);
            --strings;
        }
    }
}

}  // namespace

extern "C" int __wrap_memcmp(const void* first, const void* second, std::size_t bytes) {
    for (const void* data : {first, second}) read_in_pieces(data, bytes, sizeof(int), CALLER);
    return __real_memcmp(first, second, bytes);
}

extern "C" int __wrap_printf(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    if (side == Side::host && watched_count != 0) read_strings(format, arguments, CALLER);
    va_end(arguments);
    va_start(arguments, format);
    const int printed = std::vprintf(format, arguments);
    va_end(arguments);
    return printed;
}

extern "C" int __wrap_puts(const char* string) {
    read_string(string, CALLER);
    return __real_puts(string);
}

extern "C" std::size_t __wrap_strlen(const char* string) {
    read_string(string, CALLER);
    return __real_strlen(string);
}

extern "C" void* wrap_insert(void* stream, const char* string) {
    read_string(string, CALLER);
    return real_insert(stream, string);
}

// The function of the host that kernels call most often.
extern "C" int __wrap_rand() {
    enter_host_function("rand");
    return __real_rand();
}

}  // namespace cpu
// NOLINTEND(bugprone-reserved-identifier)
#endif
