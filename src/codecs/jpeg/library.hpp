// libjpeg, with exceptions for its errors.
#pragma once

#include <csetjmp>
#include <cstdio>
#include <exception>

// It needs <cstdio> first.
#include <jpeglib.h>

// Its numbers depend on what <jpeglib.h> defines.
#include <jerror.h>

namespace pixweld::jpeg {

/// libjpeg is C, which an exception must not cross, and it leaves an error only by a long jump.
class Errors : public jpeg_error_mgr {
public:
    /// `doing` starts each message.
    explicit Errors(const char* doing);

    /// Calls libjpeg through `action`, which must hold nothing with a destructor.
    template <class Action>
    void run(Action action) {
        if (setjmp(exit_) != 0) std::rethrow_exception(failure_);
        action();
    }

    /// For what libjpeg calls back: if `action` throws, so does `run`.
    template <class Action>
    void relay(Action action) {
        try {
            action();
            return;
        } catch (...) {
            failure_ = std::current_exception();
        }
        std::longjmp(exit_, 1);
    }

    /// The error or warning that libjpeg has just raised.
    [[noreturn]] static void throw_last(j_common_ptr codec);

private:
    const char* doing_;
    std::jmp_buf exit_{};
    std::exception_ptr failure_;
};

}  // namespace pixweld::jpeg
