#include "codecs/pnm/pnm.hpp"

namespace pixweld::pnm {

std::unique_ptr<Writer> open_writer(Output& /*output*/, std::vector<Page> /*pages*/,
                                    std::vector<std::string>& /*warnings*/) {
    throw FileError("pnm output is not supported");
}

}  // namespace pixweld::pnm
