#include "codecs/npy/npy.hpp"

namespace pixweld::npy {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> /*file*/) {
    throw FileError("npy input is not supported");
}

}  // namespace pixweld::npy
