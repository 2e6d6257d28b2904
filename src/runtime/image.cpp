#include "pixweld/image.hpp"

#include "core/formats.hpp"
#include "core/views.hpp"
#include "runtime/storage.hpp"

namespace pixweld {

Image::Image(std::int64_t width, std::int64_t height, const Format& format, Memory memory, int gpu)
    : view_{nullptr, width, height, format, 0, memory} {
    validate(width, height, format);
    storage_ = allocate_storage(memory, gpu, size_in_bytes());
    view_ = contiguous_like(view_, storage_.get(), memory);
}

std::size_t Image::size_in_bytes() const { return contiguous_size(view_); }

}  // namespace pixweld
