#include "files/facade/encoded_picture.hpp"

#include "codecs/codec.hpp"
#include "core/views.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

std::vector<std::byte> encode_picture(const ConstView& picture, PictureEncoding encoding) {
    const bool as_jpeg = encoding == PictureEncoding::jpeg;
    // A Writer may modify the pixels that it is given, so it gets a copy even if the format is the same.
    const Image copy(picture.width, picture.height, Format::named(as_jpeg ? "rgb24" : "rgba"));
    Pipeline().run(picture, copy.view(), {.device = Device::cpu(), .threads = 1});

    std::vector<std::byte> file;
    Output output({}, /*piped=*/false, {}, [&](std::span<const std::byte> bytes) {
        file.insert(file.end(), bytes.begin(), bytes.end());
    });
    Page page{picture.width, picture.height, copy.view().format, /*rgb=*/true};
    page.storage.quality = 90;
    Findings findings;
    const auto writer = open_writer(output, as_jpeg ? Container::jpeg : Container::png, {page}, findings);
    writer->write(0, 0, picture.height, bytes_at(copy.view().data));
    writer->commit();
    return file;
}

}  // namespace pixweld
