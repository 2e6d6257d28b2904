#include "batch/yuv_choice.hpp"

#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "core/formats.hpp"

namespace pixweld {
namespace {

std::string_view authority(bool given, bool tagged = false) {
    return given ? "as asked" : tagged ? "from the stream" : "assumed";
}

}  // namespace

Yuv source_yuv(const Yuv& stated, const FileOptions& options) {
    return {options.matrix.value_or(stated.matrix), options.range.value_or(stated.range),
            options.chroma.value_or(stated.chroma), stated.siting};
}

Yuv target_yuv(const Yuv& stated, const FileOptions& options) {
    const Yuv source = source_yuv(stated, options);
    return {options.out_matrix.value_or(source.matrix), options.out_range.value_or(source.range),
            source.chroma, source.siting};
}

Yuv written_yuv(const Format& source, const Format& target, Container to, const FileOptions& options) {
    Yuv yuv = target_yuv(source.yuv, options);
    if (to != Container::raw && !y4m::states_siting(target)) yuv.siting = ChromaSiting::left;
    return yuv;
}

Format y4m_format(const Format& format, const FileOptions& options, Findings& findings) {
    if (y4m::holds(format)) return format;
    const int colors = color_channels(format);
    if (colors != 1 && colors != 3) {
        throw FileError(fmt::format(
            "Y4M holds 1 or 3 colour channels, not {}: end the pipeline with gray() or channels()", colors));
    }
    if (options.type && options.type != SampleType::u8 && options.type != SampleType::u16)
        throw FileError(
            fmt::format("Y4M cannot hold --type {}: it has u8 and u16", to_string(*options.type)));
    const Packing* packing = format.packing;
    const bool deep = size_of(format.type) > 1;
    const char* const sampling = packing == nullptr || packing->across == 1 ? "444"
                                 : packing->down == 1                       ? "422"
                                                                            : "420";
    const std::string name =
        colors == 1 ? (deep ? "gray16" : "gray") : fmt::format("yuv{}p{}", sampling, deep ? "10" : "");
    const Format chosen = Format::named(name);
    if (chosen.type != format.type || white_of(chosen) < white_of(format))
        findings.warn(
            fmt::format("Y4M cannot hold all of {}, so it is written as {}", name_of(format), name));
    return chosen;
}

std::vector<std::string> describe_yuv(const Page& page, const Format& source, const Format& target,
                                      const FileOptions& options) {
    const auto describe = [&](std::string_view end, const Format& format, std::string_view matrix,
                              std::string_view range, std::string_view siting) {
        const Yuv& yuv = format.yuv;
        std::string text = fmt::format("YUV {}: matrix {} ({}), range {} ({})", end, to_string(yuv.matrix),
                                       matrix, to_string(yuv.range), range);
        if (format.packing->across == 1) return text;
        return text + fmt::format(", chroma {} ({}), sited {} ({})", to_string(yuv.chroma),
                                  authority(options.chroma.has_value()), to_string(yuv.siting), siting);
    };
    std::string_view matrix = authority(options.matrix.has_value());
    std::string_view range =
        authority(options.range.has_value(), source.is_yuv() && page.stream && y4m::range_of(*page.stream));
    std::string_view siting =
        authority(false, page.stream && page.stream->find("C") && y4m::states_siting(source));

    std::vector<std::string> notes;
    if (source.is_yuv()) {
        notes.push_back(describe("input", source, matrix, range, siting));
        if (target.yuv == source.yuv && target.is_yuv() && target.packing->across <= source.packing->across)
            return {notes[0].replace(0, notes[0].find(':'), "YUV input and output")};
        matrix = range = "as the input";
        siting = target.yuv.siting == source.yuv.siting ? "as the input" : "as Y4M has it";
    }
    if (target.is_yuv()) {
        notes.push_back(describe("output", target, options.out_matrix ? authority(true) : matrix,
                                 options.out_range ? authority(true) : range, siting));
    }
    return notes;
}

}  // namespace pixweld
