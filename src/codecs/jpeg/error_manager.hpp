// Includes libjpeg, and turns its errors into exceptions. Every call to libjpeg must be made inside
// ErrorManager::run.
#pragma once

#include <csetjmp>
#include <cstdio>
#include <exception>

// <jpeglib.h> needs <cstdio> first.
#include <jpeglib.h>

// The message codes in <jerror.h> depend on what <jpeglib.h> defines.
#include <jerror.h>

namespace pixweld::jpeg {

/// libjpeg is C, so no exception may pass through it, and its error handler can return only by longjmp.
class ErrorManager : public jpeg_error_mgr {
public:
    /// `message_prefix` is the prefix of each error message.
    explicit ErrorManager(const char* message_prefix);

    /// Runs `action`, which calls libjpeg. It must hold nothing with a destructor, as longjmp would skip
    /// that.
    template <class Action>
    void run(Action action) {
        if (setjmp(exit_) != 0) std::rethrow_exception(failure_);
        action();
    }

    /// Runs the body of a libjpeg callback. If `action` throws, the enclosing `run` rethrows the exception.
    template <class Action>
    void run_callback(Action action) {
        try {
            action();
            return;
        } catch (...) {
            failure_ = std::current_exception();
        }
        std::longjmp(exit_, 1);
    }

    /// Throws the error or warning that libjpeg has just raised.
    [[noreturn]] static void throw_last(j_common_ptr codec);

private:
    const char* message_prefix_;
    std::jmp_buf exit_{};
    std::exception_ptr failure_;
};

}  // namespace pixweld::jpeg
