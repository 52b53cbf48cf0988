#include "capture_stdout.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace simple_printf {
namespace {

template <typename Result>
Result checked(Result result) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), "Cannot capture standard output");
    return result;
}

// Points standard output at a file in memory, and back again however the scope is left.
class Redirection {
public:
    Redirection() { checked(dup2(file_, STDOUT_FILENO)); }
    ~Redirection() {
        std::fflush(stdout);
        dup2(original_, STDOUT_FILENO);
        close(original_);
        close(file_);
    }
    Redirection(const Redirection&) = delete;
    Redirection& operator=(const Redirection&) = delete;

    [[nodiscard]] std::string text() const {
        std::fflush(stdout);
        std::string written(static_cast<std::size_t>(checked(lseek(file_, 0, SEEK_CUR))), '\0');
        checked(pread(file_, written.data(), written.size(), 0));
        return written;
    }

private:
    int original_ = checked(dup(STDOUT_FILENO));
    int file_ = checked(memfd_create("stdout", 0));
};

}  // namespace

std::string capture_stdout(const std::function<void()>& work) {
    std::fflush(stdout);
    const Redirection redirection;
    work();
    return redirection.text();
}

}  // namespace simple_printf
