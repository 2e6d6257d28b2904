#include "codecs/npy/npy.hpp"

namespace pixweld::npy {

std::unique_ptr<Writer> open_writer(Output& /*output*/, std::vector<Page> /*pages*/,
                                    std::vector<std::string>& /*warnings*/) {
    throw FileError("npy output is not supported");
}

}  // namespace pixweld::npy
