// One function for each parser, for libFuzzer and for the test that replays its inputs.
//
// Each returns whether the parser accepted the input. A refusal is no fault, but any exception that leaves
// the function is one.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace fuzz {

bool descriptions(std::string_view input);
bool exif(std::string_view input);
bool jpeg(std::string_view input);
bool npy(std::string_view input);
bool pipeline(std::string_view input);
bool png(std::string_view input);
bool pnm(std::string_view input);
bool sidecars(std::string_view input);
bool text(std::string_view input);
bool tiff(std::string_view input);
bool y4m(std::string_view input);

inline void require(bool holds, const char* invariant) {
    if (!holds) throw std::logic_error(std::string("it is not true that ") + invariant);
}

}  // namespace fuzz
