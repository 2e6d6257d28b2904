#include "files/policy/format_choice.hpp"

#include <fmt/format.h>

#include <utility>

#include "codecs/extensions.hpp"
#include "core/formats.hpp"
#include "core/text.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

/// The format of the pipeline's result as plain interleaved channels, without packing or padding.
Format plain_result(const Pipeline& pipeline, const Format& source) {
    Format plain{.type = source.type,
                 .channels = without_padding(source).channels,
                 .alpha = source.alpha,
                 .alpha_channel = source.alpha_channel > 0 ? source.alpha_channel : -1,
                 .cmyk = source.cmyk};
    // Levels that steps give in stored units refer to the source's bit depth.
    plain.white = white_of(source);
    plain = PipelineAccess::natural_format(pipeline, plain);
    plain.white = 0;
    return plain;
}

/// Whether `format` has channels for the colours and any alpha of `result`. Grey fits in three colours.
bool can_hold(const Format& format, const Format& result) {
    const int colors = color_channels(result);
    return (colors == color_channels(format) || (colors == 1 && color_channels(format) == 3)) &&
           (result.alpha == Alpha::none || format.alpha != Alpha::none);
}

Format with_type(Format format, const FileOptions& options) {
    if (format.packing != nullptr && options.type.value_or(format.type) != format.type) {
        throw FileError(
            fmt::format("`--type` cannot change the samples of {}: choose a format with `--raw-out`",
                        format.packing->name));
    }
    format.type = options.type.value_or(format.type);
    if (options.type) format.bits = 0;
    format.white = 0;
    return format;
}

/// The format after converting CMYK to RGB: four colour channels become three.
Format cmyk_as_rgb(Format format) {
    if (!std::exchange(format.cmyk, false) || color_channels(format) != 4) return format;
    --format.channels;
    format.alpha_channel = -1;
    return format;
}

/// The closest format to `format` that PNG, JPEG or PNM can hold. Throws a FileError if there is none.
Format picture_format(Format format, Container container) {
    const bool jpeg = container == Container::jpeg;
    const bool png = container == Container::png;
    const char* const name = jpeg ? "JPEG" : png ? "PNG" : "PNM";
    if (!jpeg) format = cmyk_as_rgb(format);
    const int colors = color_channels(format);
    if (colors != 1 && colors != 3 && !(format.cmyk && colors == 4)) {
        throw FileError(
            fmt::format("{} holds 1 or 3 colour channels, not {}: end the pipeline with gray() or "
                        "channels(), {}or write a TIFF",
                        name, colors,
                        png && format.alpha == Alpha::none && colors <= 4
                            ? "make the last one alpha with `--alpha straight`, "
                            : ""));
    }
    const SampleType type = format.type;
    if (type != SampleType::u8 && (type != SampleType::u16 || jpeg) &&
        (type != SampleType::f32 || jpeg || png)) {
        throw FileError(fmt::format("{} cannot hold {} samples: choose {}, or write a TIFF", name,
                                    to_string(type),
                                    jpeg  ? "`--type u8`"
                                    : png ? "`--type u8` or `--type u16`"
                                          : "`--type u8`, `--type u16` or `--type f32`"));
    }
    const bool alpha = png && format.alpha != Alpha::none;
    return {.type = type,
            .channels = colors + (alpha ? 1 : 0),
            .alpha = alpha ? Alpha::straight : Alpha::none,
            .cmyk = format.cmyk};
}

/// In PAM, alpha is straight and is the last channel.
Format pam_format(const Format& format) {
    if (format.type != SampleType::u8 && format.type != SampleType::u16) {
        throw FileError(
            fmt::format("PAM cannot hold {} samples: choose `--type u8` or `--type u16`, or write a TIFF",
                        to_string(format.type)));
    }
    return {.type = format.type,
            .channels = format.channels,
            .alpha = format.alpha == Alpha::none ? Alpha::none : Alpha::straight,
            .cmyk = format.cmyk};
}

/// The closest format to `format` that a container other than video can hold. Throws a FileError if there is
/// none.
Format image_format(Format format, Container container, const FileOptions& options, Findings& findings) {
    if (container == Container::tiff && options.compression == Compression::jpeg &&
        format.type != SampleType::u8) {
        throw FileError(fmt::format(
            "`--compress jpeg` cannot hold {} samples: choose `--type u8`, or another compression",
            type_name(format)));
    }
    if (container == Container::tiff) return format;
    if (container == Container::pam) return pam_format(format);
    if (container == Container::png || container == Container::jpeg || container == Container::pnm)
        return picture_format(format, container);
    if (format.cmyk) findings.warn("the output holds the four CMYK channels, but cannot mark them as CMYK");
    format.bits = 0;
    return format;
}

/// The format of a video output's frames.
Format frame_format(const Pipeline& pipeline, const Format& source, Container from, Container to,
                    const FileOptions& options, Findings& findings) {
    if (options.raw_out) {
        Format named = Format::named(*options.raw_out);
        if (named.alpha != Alpha::none && options.alpha == Alpha::premultiplied) named.alpha = *options.alpha;
        return named;
    }
    const Format result = cmyk_as_rgb(plain_result(pipeline, source));
    if (to == Container::raw && !has_frames(from))
        throw FileError("an image has no format as a raw frame: name one with `--raw-out`");
    const Format format = with_type(has_frames(from) && can_hold(source, result) ? source : result, options);
    return to == Container::raw ? format : y4m_format(format, options, findings);
}

}  // namespace

std::string type_name(const Format& format) {
    return format.bits != 0 ? fmt::format("u{}", format.bits) : to_string(format.type);
}

bool holds_floats(Container container, const std::filesystem::path& output, const FileOptions& options) {
    using enum Container;
    if (container == tiff) return options.compression != Compression::jpeg;
    if (container != pnm) return container == npy || container == text || container == csv;
    // PGM, PPM and PBM hold integers only. A piped output stays one of these unless `--format` says
    // otherwise.
    const std::string requested = lower_case(options.format.value_or(""));
    if (requested == "pfm" || extension_of(output) == Extension::pfm) return true;
    if (extension_of(output) == Extension::pnm) return lower_case(output.extension().string()) == ".pnm";
    return requested == "pnm";
}

Format stored_format(const Page& page, const FileOptions& options) {
    Format format = page.format;
    if (format.bits == 0) format.white = page.maximum;
    if (options.alpha == Alpha::none && alpha_index(format) == 0)
        throw FileError("`--alpha none` would treat its first channel, which is alpha, as red");
    // `--alpha` applies to a whole batch, so it is ignored for an image that has only colour channels.
    if (options.alpha && without_padding(format).channels > (format.cmyk ? 4 : page.rgb ? 3 : 1))
        format.alpha = *options.alpha;
    if (format.alpha == Alpha::none) format.alpha_channel = -1;
    if (format.is_yuv()) format.yuv = source_yuv(format, page.size(), options);
    return format;
}

Format target_format(const Pipeline& pipeline, const Format& source, Container from, Container to,
                     const FileOptions& options, Findings& findings) {
    return has_frames(to)
               ? frame_format(pipeline, source, from, to, options, findings)
               : image_format(with_type(has_frames(from) ? plain_result(pipeline, source)
                                                         : PipelineAccess::natural_format(pipeline, source),
                                        options),
                              to, options, findings);
}

}  // namespace pixweld
