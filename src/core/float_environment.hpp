// Sets the default floating-point environment for as long as an object lives.
//
// Results must not depend on the calling thread's rounding mode, nor on flush-to-zero, which any library
// built with -ffast-math may have switched on.
#pragma once

#include <cfenv>

namespace pixweld {

class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }
    DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
    DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

private:
    std::fenv_t saved_{};
};

}  // namespace pixweld
