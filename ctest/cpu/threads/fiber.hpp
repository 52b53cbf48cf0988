// A function with a stack of its own, which can be paused and resumed.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>

namespace cpu {

// swapcontext makes a system call, and a test switches millions of times. So a context only starts the
// fiber, and the compiler's own jumps do the rest. Code that includes this is built without sanitizers.
class Fiber {
public:
    // `body` never returns. It is called by the first resume only.
    void resume(void (*body)()) {
        if (stack_) return switch_stacks(caller_, paused_);
        stack_.reset(new Stack);  // NOLINT(modernize-make-unique): that would zero, and so touch, every page
        ucontext_t start;
        getcontext(&start);
        start.uc_stack = {stack_->data(), 0, stack_->size()};
        makecontext(&start, body, 0);
        enter(caller_, start);
    }

    void pause() { switch_stacks(paused_, caller_); }

private:
    using Stack = std::array<std::byte, 96 << 10>;
    using Place = std::array<void*, 5>;

    [[gnu::noinline]] static void jump(Place& to) { __builtin_longjmp(to.data(), 1); }

    [[gnu::noinline]] static void switch_stacks(Place& from, Place& to) {
        if (__builtin_setjmp(from.data()) == 0) jump(to);
    }

    [[gnu::noinline]] static void enter(Place& from, const ucontext_t& start) {
        if (__builtin_setjmp(from.data()) == 0) setcontext(&start);
    }

    std::unique_ptr<Stack> stack_;
    Place caller_{};
    Place paused_{};
};

}  // namespace cpu
