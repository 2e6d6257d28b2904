#include "batch/nodata_choice.hpp"

#include <fmt/format.h>

#include "core/nodata.hpp"
#include "core/packings.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

std::string type_name(const Format& format) {
    return format.bits != 0 ? fmt::format("u{}", format.bits) : to_string(format.type);
}

/// Readers round a tag to float32 as they compare, but few know f16.
bool holds_nodata(const Format& format, double value) {
    const std::optional<double> sample = as_sample(value, format);
    return sample && (format.type != SampleType::f16 || same_value(*sample, value));
}

}  // namespace

std::optional<std::string> choose_nodata(const Page& page, Format& source, Format& target,
                                         const FileOptions& options, std::vector<std::string>& warnings) {
    if (options.ignore_nodata || (!options.nodata && !page.nodata)) return std::nullopt;
    if (source.packing != nullptr)
        throw FileError(fmt::format("--nodata does not apply to {}", source.packing->name));
    const std::string text = options.nodata ? fmt::format("{}", *options.nodata) : *page.nodata;
    source.nodata = options.nodata ? options.nodata : parse_nodata(text);
    if (!source.nodata) {
        throw FileError(
            fmt::format("its nodata, '{:.40}', is not a number: give one with --nodata, or none", text));
    }
    const bool occurs = stored_nodata(source).has_value();
    if (!occurs && options.nodata)
        warnings.push_back(fmt::format("no {} sample can be the nodata value {}", type_name(source), text));
    if (target.packing != nullptr) return text;

    const double value = options.out_nodata.value_or(*source.nodata);
    const bool changes = target.type != source.type || target.bits != source.bits;
    if ((options.out_nodata || (changes && occurs)) && !holds_nodata(target, value)) {
        throw FileError(fmt::format("{} cannot hold the nodata value {}: choose another with --out-nodata",
                                    type_name(target), value));
    }
    target.nodata = value;
    return options.out_nodata ? fmt::format("{}", value) : text;
}

}  // namespace pixweld
