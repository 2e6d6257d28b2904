#include "codecs/pnm/pnm.hpp"

namespace pixweld::pnm {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> /*file*/) {
    throw FileError("pnm input is not supported");
}

}  // namespace pixweld::pnm
