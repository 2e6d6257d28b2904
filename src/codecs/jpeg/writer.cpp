#include "codecs/jpeg/jpeg.hpp"

namespace pixweld::jpeg {

std::unique_ptr<Writer> open_writer(Output& /*output*/, Page /*pages*/,
                                    std::vector<std::string>& /*warnings*/) {
    throw FileError("jpeg output is not supported");
}

}  // namespace pixweld::jpeg
