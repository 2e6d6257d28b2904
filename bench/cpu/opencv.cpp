#include "opencv.hpp"

#if defined(PIXWELD_BENCH_OPENCV)

#include <map>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace bench {

Peer opencv_peer(const Filter& filter, std::span<std::uint8_t> input, std::span<std::uint8_t> output,
                 int threads) {
    cv::setNumThreads(threads);
    const int depth = filter.format.type == pixweld::SampleType::u8 ? CV_8U : CV_32F;
    const int type = CV_MAKETYPE(depth, filter.format.channels);
    const cv::Mat from(filter.height, filter.width, type, input.data());
    const cv::Mat to(filter.height, filter.width, type, output.data());
    const cv::Point centre(-1, -1);
    constexpr int border = cv::BORDER_REPLICATE;

    const std::map<std::string, std::function<void()>> calls = {
        {"exposure", [=] { from.convertTo(to, -1, 1.5); }},
        {"box3",
         [=] {
             cv::blur(from, to, {3, 3}, centre, border);
         }},
        {"median3", [=] { cv::medianBlur(from, to, 3); }},
        {"median5", [=] { cv::medianBlur(from, to, 5); }},
        {"gauss13",
         [=] {
             cv::GaussianBlur(from, to, {13, 13}, 2, 2, border);
         }},
        {"bilateral", [=] { cv::bilateralFilter(from, to, 7, 0.1 * 255, 2, border); }},
        {"conv15",
         [=] { cv::filter2D(from, to, -1, cv::Mat(filter.weights).reshape(1, 15), centre, 0, border); }},
        {"photo",
         [=, between = cv::Mat()]() mutable {
             cv::medianBlur(from, between, 3);
             between.convertTo(between, -1, 1.5);
             cv::filter2D(between, to, -1, cv::Matx33f(0, -1, 0, -1, 5, -1, 0, -1, 0), centre, 0, border);
         }},
    };
    // OpenCV does less work than pixweld's definition: it visits 29 of the 49 cells, and looks up colour
    // weights in a table by the sum of absolute differences.
    const char* remark = filter.name == "bilateral" ? " (disk window, L1 distance)" : "";
    return {"OpenCV " + cv::getVersionString() + remark, calls.at(filter.name)};
}

Peer opencv_peer(const Conversion& work, std::span<std::uint8_t> input, std::span<std::uint8_t> output,
                 int threads) {
    cv::setNumThreads(threads);
    const auto matrix = [](std::span<std::uint8_t> bytes, pixweld::Size size, int channels) {
        const auto width = static_cast<int>(size.width);
        return cv::Mat(static_cast<int>(bytes.size()) / width / channels, width, CV_8UC(channels),
                       bytes.data());
    };
    const cv::Mat from = matrix(input, work.from, work.input.is_yuv() ? 1 : 3);
    const cv::Mat to = matrix(output, work.to, 3);
    const std::string name = "OpenCV " + cv::getVersionString();
    if (work.input.is_yuv()) return {name, [=] { cv::cvtColor(from, to, cv::COLOR_YUV2RGB_NV12); }};
    // OpenCV's window does not widen when reducing, so it has 8 taps where pixweld's definition has 12.
    return {name + " (not antialiased)", [=] { cv::resize(from, to, to.size(), 0, 0, cv::INTER_LANCZOS4); }};
}

}  // namespace bench

#else

bench::Peer bench::opencv_peer(const Filter& /*filter*/, std::span<std::uint8_t> /*input*/,
                               std::span<std::uint8_t> /*output*/, int /*threads*/) {
    return {};
}

bench::Peer bench::opencv_peer(const Conversion& /*work*/, std::span<std::uint8_t> /*input*/,
                               std::span<std::uint8_t> /*output*/, int /*threads*/) {
    return {};
}

#endif
