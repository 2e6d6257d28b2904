#include "npp.hpp"

#include <dlfcn.h>

#include <array>
#include <map>
#include <vector>

#include "check.hpp"

namespace bench {
namespace {

// Values of NppiMaskSize and NppiBorderType.
constexpr std::array masks = {200, 201, 400, 500, 600, 700, 800};  // From 3x3 to 15x15.
constexpr int replicate = 2;

/// Looks up a function in NPP's libraries. Null if there is none, or if NPP is not installed.
void* find(const std::string& name) {
    static std::map<std::string, void*> found;
    void*& function = found[name];
    for (const char* library : {"libnppial", "libnppicc", "libnppidei", "libnppif", "libnppig"}) {
        for (const char* folder : {"", "/usr/local/cuda/lib64/"}) {
            for (const char* version : {".so.13", ".so.12"}) {
                if (function != nullptr) return function;
                void* handle = dlopen((std::string(folder) + library + version).c_str(), RTLD_LAZY);
                if (handle != nullptr) function = dlsym(handle, name.c_str());
            }
        }
    }
    return function;
}

template <class... Arguments>
void call(const std::string& name, Arguments... arguments) {
    auto* const function = reinterpret_cast<int (*)(Arguments...)>(find(name));
    if (function == nullptr) throw Npp::Unsupported("NPP has no " + name);
    const int status = function(arguments...);
    if (status != 0) throw Npp::Unsupported(name + " returned status " + std::to_string(status));
}

/// The name of NPP's function for a format, such as nppiFilterBoxBorder_8u_C3R_Ctx.
std::string name_for(const char* family, const pixweld::Format& format, const char* ending = "R") {
    using enum pixweld::SampleType;
    const char* const type = format.type == u8 ? "_8u_C" : format.type == u16 ? "_16u_C" : "_32f_C";
    return std::string("nppi") + family + type + std::to_string(format.channels) + ending + "_Ctx";
}

}  // namespace

std::optional<Npp> Npp::open(cudaStream_t stream) {
    Npp npp;
    cudaDeviceProp gpu{};
    if (find(name_for("Resize", {})) == nullptr || cudaGetDeviceProperties(&gpu, 0) != cudaSuccess)
        return std::nullopt;
    npp.context_ = {stream,
                    0,
                    gpu.multiProcessorCount,
                    gpu.maxThreadsPerMultiProcessor,
                    gpu.maxThreadsPerBlock,
                    gpu.sharedMemPerBlock,
                    gpu.major,
                    gpu.minor,
                    cudaStreamNonBlocking,
                    0};
    return npp;
}

void Npp::exposure(const pixweld::ConstView& input, const pixweld::View& output) const {
    const auto multiply = [&]<class Sample>(Sample factor, auto... halvings) {
        const auto by = [&](auto factors) {
            call(name_for("MulC", input.format, sizeof...(halvings) > 0 ? "RSfs" : "R"), input.data,
                 static_cast<int>(input.pitch), factors, output.data, static_cast<int>(output.pitch),
                 size_of(input), halvings..., context_);
        };
        input.format.channels == 1 ? by(factor) : by(std::array{factor, factor, factor, factor}.data());
    };
    switch (input.format.type) {
        case pixweld::SampleType::u8: return multiply(std::uint8_t{3}, 1);
        case pixweld::SampleType::u16: return multiply(std::uint16_t{3}, 1);
        default: return multiply(1.5F);
    }
}

void Npp::gray(const pixweld::ConstView& input, const pixweld::View& output) const {
    constexpr std::array weights = {0.114F, 0.587F, 0.299F};
    if (output.format.channels > 1) throw Unsupported("NPP keeps no other channel beside grey");
    std::string name = name_for("ColorToGray", input.format, "C1R");
    if (input.format.channels == 4) name.insert(name.find("_C4") + 1, "A");
    call(name, input.data, static_cast<int>(input.pitch), output.data, static_cast<int>(output.pitch),
         size_of(input), weights.data(), context_);
}

template <class... Others>
void Npp::filter(const char* family, const pixweld::ConstView& input, const pixweld::View& output,
                 Others... others) const {
    call(name_for(family, input.format), input.data, static_cast<int>(input.pitch), size_of(input),
         Size{0, 0}, output.data, static_cast<int>(output.pitch), size_of(input), others..., replicate,
         context_);
}

void Npp::laplacian(const pixweld::ConstView& input, const pixweld::View& output) const {
    filter("FilterLaplaceBorder", input, output, masks[0]);
}

void Npp::sharpen(const pixweld::ConstView& input, const pixweld::View& output) const {
    filter("FilterSharpenBorder", input, output);
}

void Npp::box(const pixweld::ConstView& input, const pixweld::View& output, int side) const {
    filter("FilterBoxBorder", input, output, Size{side, side}, Size{side / 2, side / 2});
}

void Npp::gaussian(const pixweld::ConstView& input, const pixweld::View& output, int side) const {
    if (side / 2 <= std::ssize(masks))
        return filter("FilterGaussBorder", input, output, masks.at(side / 2 - 1));
    // Wider Gaussians take a row of weights. Their values do not affect the time.
    if (!line_ || line_->view().width != side) {
        const std::vector weights(side, 1.0F / static_cast<float>(side));
        line_.emplace(side, 1, pixweld::Format{pixweld::SampleType::f32}, pixweld::Memory::device);
        check(cudaMemcpy(line_->view().data, weights.data(), line_->size_in_bytes(), cudaMemcpyHostToDevice));
    }
    filter("FilterGaussAdvancedBorder", input, output, side, line_->view().data);
}

void Npp::erode(const pixweld::ConstView& input, const pixweld::View& output, int side) const {
    filter("FilterMinBorder", input, output, Size{side, side}, Size{side / 2, side / 2});
}

void Npp::bilateral(const pixweld::ConstView& input, const pixweld::View& output, int radius,
                    float sigma_space, float sigma_color) const {
    filter("FilterBilateralGaussBorder", input, output, radius, 1, sigma_color * sigma_color,
           sigma_space * sigma_space);
}

void Npp::median(const pixweld::ConstView& input, const pixweld::View& output, int side, Median kind) const {
    const Size mask{side, side};
    const Size anchor{side / 2, side / 2};
    const Size inner{size_of(input).width - side + 1, size_of(input).height - side + 1};
    unsigned size = 0;
    if (kind == Median::bordered) {
        call(name_for("FilterMedianBorderGetBufferSize", input.format), size_of(input), mask, &size,
             replicate, context_);
        // In NPP 13.0, the bordered medians that need a buffer crash the GPU with an illegal address, even if
        // the buffer has the size that they request.
        if (size > 0) throw Unsupported("NPP has no sound median of this size");
    } else {
        call(name_for("FilterMedianGetBufferSize", input.format), inner, mask, &size, context_);
    }
    if (!scratch_ || scratch_->size_in_bytes() < size)
        scratch_.emplace(size + 1, 1, pixweld::Format{}, pixweld::Memory::device);

    if (kind == Median::bordered) {
        return filter("FilterMedianBorder", input, output, mask, anchor, scratch_->view().data);
    }
    const std::ptrdiff_t offset = side / 2 * (input.pitch + static_cast<int>(input.format.pixel_size()));
    call(name_for("FilterMedian", input.format), static_cast<const char*>(input.data) + offset,
         static_cast<int>(input.pitch), output.data, static_cast<int>(output.pitch), inner, mask, anchor,
         scratch_->view().data, context_);
}

void Npp::convolve(const pixweld::ConstView& input, const pixweld::View& output,
                   const pixweld::ConstView& weights) const {
    const Size size = size_of(weights);
    filter(input.format.type == pixweld::SampleType::f32 ? "FilterBorder" : "FilterBorder32f", input, output,
           weights.data, size, Size{size.width / 2, size.height / 2});
}

void Npp::flip(const pixweld::ConstView& input, const pixweld::View& output) const {
    constexpr int about_vertical_axis = 1;
    call(name_for("Mirror", input.format), input.data, static_cast<int>(input.pitch), output.data,
         static_cast<int>(output.pitch), size_of(input), about_vertical_axis, context_);
}

void Npp::transpose(const pixweld::ConstView& input, const pixweld::View& output) const {
    call(name_for("Transpose", input.format), input.data, static_cast<int>(input.pitch), output.data,
         static_cast<int>(output.pitch), size_of(input), context_);
}

void Npp::from_nv12(const pixweld::ConstView& input, const pixweld::View& output) const {
    const auto* const luma = static_cast<const char*>(input.data);
    const std::array planes = {luma, luma + input.width * input.height};
    call("nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx", planes.data(), static_cast<int>(input.width), output.data,
         static_cast<int>(output.pitch), size_of(input), context_);
}

void Npp::to_yuv420p(const pixweld::ConstView& input, const pixweld::View& output) const {
    auto* const luma = static_cast<char*>(output.data);
    const std::int64_t pixels = output.width * output.height;
    const int width = size_of(output).width;
    std::array planes = {luma, luma + pixels, luma + pixels + pixels / 4};
    std::array pitches = {width, width / 2, width / 2};
    call("nppiRGBToYUV420_8u_C3P3R_Ctx", input.data, static_cast<int>(input.pitch), planes.data(),
         pitches.data(), size_of(input), context_);
}

void Npp::resize(const pixweld::ConstView& input, const pixweld::View& output, Interpolation filter) const {
    call(name_for("Resize", input.format), input.data, static_cast<int>(input.pitch), size_of(input),
         Rectangle{{}, size_of(input)}, output.data, static_cast<int>(output.pitch), size_of(output),
         Rectangle{{}, size_of(output)}, static_cast<int>(filter), context_);
}

void Npp::normalize(const pixweld::ConstView& input, const pixweld::View& floats,
                    const pixweld::View& output) const {
    constexpr std::array means = {123.675F, 116.28F, 103.53F};
    constexpr std::array factors = {1 / 58.395F, 1 / 57.12F, 1 / 57.375F};
    const auto pitch = static_cast<int>(floats.pitch);
    const Size size = size_of(input);
    call("nppiConvert_8u32f_C3R_Ctx", input.data, static_cast<int>(input.pitch), floats.data, pitch, size,
         context_);
    call("nppiSubC_32f_C3IR_Ctx", means.data(), floats.data, pitch, size, context_);
    call("nppiMulC_32f_C3IR_Ctx", factors.data(), floats.data, pitch, size, context_);
    auto* const red = static_cast<float*>(output.data);
    const std::int64_t pixels = output.width * output.height;
    const std::array planes = {red, red + pixels, red + 2 * pixels};
    call("nppiCopy_32f_C3P3R_Ctx", floats.data, pitch, planes.data(), static_cast<int>(output.pitch), size,
         context_);
}

}  // namespace bench
