#include "codecs/jpeg/jpeg.hpp"

namespace pixweld::jpeg {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> /*file*/) {
    throw FileError("jpeg input is not supported");
}

}  // namespace pixweld::jpeg
