// The driver writes a kernel's printf rows straight to the process's standard output. To check them, the
// program has to catch them on the way.
#pragma once

#include <functional>
#include <string>

namespace simple_printf {

// Returns what was written to standard output while `work` ran, in place of printing it.
std::string capture_stdout(const std::function<void()>& work);

}  // namespace simple_printf
