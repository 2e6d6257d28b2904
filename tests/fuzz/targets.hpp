// The fuzz targets, one for each parser. libFuzzer and replay_test.cpp both call them.
//
// Each returns whether the parser accepted the input. Refusing an input is correct behaviour, but any
// exception that leaves a target is a bug.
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
