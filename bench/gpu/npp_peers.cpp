#include "npp_peers.hpp"

#include <cmath>
#include <map>

#include "check.hpp"

namespace bench {

using namespace pixweld;

NppPeer peer_of(const Filter& filter, Npp::Median median) {
    using namespace std::placeholders;
    if (!filter.weights.empty()) {
        const auto side = static_cast<std::int64_t>(std::sqrt(filter.weights.size()));
        const Image weights(side, side, filter.format, Memory::device);
        check(cudaMemcpy(weights.view().data, filter.weights.data(), weights.size_in_bytes(),
                         cudaMemcpyHostToDevice));
        return [weights](const Npp& npp, const ConstView& input, const View& output) {
            npp.convolve(input, output, weights.view());
        };
    }
    if (filter.name == "photo") {
        const auto buffer = [&] { return Image(filter.width, filter.height, filter.format, Memory::device); };
        return [first = buffer(), second = buffer(), median](const Npp& npp, const ConstView& input,
                                                             const View& output) {
            npp.median(input, first.view(), 3, median);
            npp.exposure(first.view(), second.view());
            npp.sharpen(second.view(), output);
        };
    }
    const std::map<std::string, NppPeer> peers = {
        {"box3", std::bind(&Npp::box, _1, _2, _3, 3)},
        {"laplacian", &Npp::laplacian},
        {"sharpen", &Npp::sharpen},
        {"median3-bgra", std::bind(&Npp::median, _1, _2, _3, 3, median)},
        {"median3", std::bind(&Npp::median, _1, _2, _3, 3, median)},
        {"median5", std::bind(&Npp::median, _1, _2, _3, 5, median)},
        {"gauss5", std::bind(&Npp::gaussian, _1, _2, _3, 5)},
        {"gauss13", std::bind(&Npp::gaussian, _1, _2, _3, 13)},
        {"bilateral", std::bind(&Npp::bilateral, _1, _2, _3, 3, 2.0F, 25.5F)},
    };
    return peers.at(filter.name);
}

NppPeer peer_of(const Conversion& work) {
    using namespace std::placeholders;
    const auto buffer = [](Size size, SampleType type = SampleType::u8) {
        return Image(size.width, size.height, {type, 3}, Memory::device);
    };
    if (work.name == "video") {
        return [first = buffer(work.from), second = buffer(work.from)](const Npp& npp, const ConstView& input,
                                                                       const View& output) {
            npp.from_nv12(input, first.view());
            npp.gaussian(first.view(), second.view(), 5);
            npp.exposure(second.view(), first.view());
            npp.sharpen(first.view(), second.view());
            npp.to_yuv420p(second.view(), output);
        };
    }
    if (work.name == "tensor") {
        return
            [whole = buffer(work.from), small = buffer(work.to), floats = buffer(work.to, SampleType::f32)](
                const Npp& npp, const ConstView& input, const View& output) {
                npp.from_nv12(input, whole.view());
                npp.resize(whole.view(), small.view(), Npp::Interpolation::area);
                npp.normalize(small.view(), floats.view(), output);
            };
    }
    const std::map<std::string, NppPeer> peers = {
        {"to-yuv", &Npp::to_yuv420p},
        {"from-yuv", &Npp::from_nv12},
        {"down", std::bind(&Npp::resize, _1, _2, _3, Npp::Interpolation::lanczos)},
        {"up", std::bind(&Npp::resize, _1, _2, _3, Npp::Interpolation::cubic)},
    };
    return peers.at(work.name);
}

}  // namespace bench
