#include "codecs/png/png.hpp"

namespace pixweld::png {

std::unique_ptr<Writer> open_writer(Output& /*output*/, Page /*pages*/,
                                    std::vector<std::string>& /*warnings*/) {
    throw FileError("png output is not supported");
}

}  // namespace pixweld::png
