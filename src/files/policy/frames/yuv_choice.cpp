#include "files/policy/frames/yuv_choice.hpp"

#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "core/formats.hpp"
#include "ir/chroma_groups.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

/// How a note says where a YUV parameter came from: an option (`given`), the stream (`tagged`), or neither.
std::string_view source_of_setting(bool given, bool tagged = false) {
    return given ? "as asked" : tagged ? "from the stream" : "assumed";
}

YuvMatrix assumed_matrix(const Format& format, Size size) {
    const bool is_jpeg_yuv = y4m::states_siting(format) && format.yuv.siting == ChromaSiting::center &&
                             format.yuv.range == YuvRange::full;
    const bool is_standard_definition = size.width < 1280 && size.height <= 576;
    return is_standard_definition || is_jpeg_yuv ? YuvMatrix::bt601 : YuvMatrix::bt709;
}

}  // namespace

Yuv source_yuv(const Format& stated, Size size, const FileOptions& options) {
    Format format = stated;
    Yuv& yuv = format.yuv;
    yuv.range = options.range.value_or(yuv.range);
    yuv.chroma = options.chroma.value_or(yuv.chroma);
    yuv.matrix = options.matrix ? *options.matrix : assumed_matrix(format, size);
    return yuv;
}

Yuv target_yuv(const Format& source, Size result, const FileOptions& options) {
    Yuv yuv = source.is_yuv() ? source.yuv : source_yuv({}, result, options);
    yuv.matrix = options.out_matrix.value_or(yuv.matrix);
    yuv.range = options.out_range.value_or(yuv.range);
    return yuv;
}

Yuv written_yuv(const Pipeline& steps, Size size, const Format& source, Format target, Container to,
                const FileOptions& options) {
    const Size result = steps.output_size(size);
    target.yuv = target_yuv(source, result, options);
    if (to != Container::y4m) return target.yuv;
    // If the header cannot record the siting, readers assume left. Chroma that is filtered anyway is
    // therefore moved there, while unfiltered chroma keeps its siting.
    if (!y4m::states_siting(target) && target.yuv.siting != ChromaSiting::left &&
        !can_skip_chroma_filters(PipelineAccess::plan(steps, source, target, size), size)) {
        target.yuv.siting = ChromaSiting::left;
    }
    if (!options.matrix && !options.out_matrix) target.yuv.matrix = assumed_matrix(target, result);
    return target.yuv;
}

bool has_even_sides(const Format& input, const FileOptions& options) {
    return is_subsampled(input) || (options.raw_out && is_subsampled(Format::named(*options.raw_out)));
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
            fmt::format("Y4M cannot hold `--type {}`: it has u8 and u16", to_string(*options.type)));
    const Packing* packing = format.packing;
    const char* const sampling = packing == nullptr || packing->across == 1 ? "444"
                                 : packing->down == 1                       ? "422"
                                                                            : "420";
    const std::string family = colors == 1 ? "gray" : fmt::format("yuv{}p", sampling);
    std::string name = family;
    for (const int bits : {9, 10, 12, 14, 16}) {
        const bool is_deep_enough =
            !is_float(format.type) && white_of(Format::named(name)) >= white_of(format);
        const std::string deeper = family + std::to_string(bits);
        if (!is_deep_enough && y4m::holds(Format::named(deeper))) name = deeper;
    }
    const Format chosen = Format::named(name);
    if (chosen.type != format.type || white_of(chosen) < white_of(format))
        findings.warn(
            fmt::format("Y4M cannot hold all of {}, so it is written as {}", name_of(format), name));
    return chosen;
}

std::vector<std::string> describe_yuv(const Page& page, const Format& source, const Format& target,
                                      bool skips_chroma_filters, const FileOptions& options) {
    const ChromaFilter filter = options.chroma.value_or(ChromaFilter::automatic);
    const std::string chroma = filter != ChromaFilter::automatic ? to_string(filter) + " (as asked)"
                               : skips_chroma_filters            ? "not filtered"
                                                                 : "linear (assumed)";
    const auto describe = [&](std::string_view end, const Format& format, std::string_view matrix,
                              std::string_view range, std::string_view siting) {
        const Yuv& yuv = format.yuv;
        std::string text = fmt::format("YUV {}: matrix {} ({}), range {} ({})", end, to_string(yuv.matrix),
                                       matrix, to_string(yuv.range), range);
        if (format.packing->across == 1) return text;
        return text + fmt::format(", chroma {}, sited {} ({})", chroma, to_string(yuv.siting), siting);
    };
    std::string_view matrix = source_of_setting(options.matrix.has_value());
    std::string_view range = source_of_setting(options.range.has_value(),
                                               source.is_yuv() && page.stream && y4m::range_of(*page.stream));
    std::string_view siting = source_of_setting(
        /*given=*/false, page.stream && page.stream->find("C") && y4m::states_siting(source));

    std::vector<std::string> notes;
    if (source.is_yuv()) {
        notes.push_back(describe("input", source, matrix, range, siting));
        if (target.yuv == source.yuv && target.is_yuv() && target.packing->across <= source.packing->across)
            return {notes[0].replace(0, notes[0].find(':'), "YUV input and output")};
        range = "as the input";
        matrix =
            target.yuv.matrix == source.yuv.matrix ? "as the input" : "which players assume for this output";
        siting = target.yuv.siting == source.yuv.siting ? "as the input" : "as Y4M has it";
    }
    if (target.is_yuv()) {
        notes.push_back(describe("output", target,
                                 options.out_matrix ? source_of_setting(/*given=*/true) : matrix,
                                 options.out_range ? source_of_setting(/*given=*/true) : range, siting));
    }
    return notes;
}

}  // namespace pixweld
