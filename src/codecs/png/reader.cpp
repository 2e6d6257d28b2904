#include "codecs/png/png.hpp"

namespace pixweld::png {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> /*file*/) {
    throw FileError("png input is not supported");
}

}  // namespace pixweld::png
