#include "files/policy/nodata_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/packings.hpp"
#include "files/policy/format_choice.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

/// Whether `format` can store the nodata `value`. Readers round the tag to float32 before comparing, but few
/// round it to f16, so for f16 it must be exact.
bool holds_nodata(const Format& format, double value) {
    const std::optional<double> sample = as_sample(value, format);
    return sample && (format.type != SampleType::f16 || same_value(*sample, value));
}

/// The opacity, from 0 to 1, of an alpha sample that equals the format's nodata value.
double opacity_of_nodata(const Format& format) {
    const double stored = stored_nodata(format).value_or(0);
    return stored > 0 ? std::min(stored / white_of(format), 1.0) : 0;
}

}  // namespace

std::optional<std::string> declared_nodata(const Page& page, const FileOptions& options) {
    if (options.ignore_nodata) return std::nullopt;
    return options.nodata ? fmt::format("{}", *options.nodata) : page.nodata;
}

std::optional<std::string> choose_nodata(const std::optional<std::string>& declared, double gain,
                                         Format& source, Format& target, const FileOptions& options,
                                         Findings& findings) {
    if (!declared) {
        if (options.out_nodata)
            findings.warn("`--out-nodata` has no effect, as no nodata is declared: `--nodata` names one");
        return std::nullopt;
    }
    if (source.packing != nullptr)
        throw FileError(fmt::format("`--nodata` does not apply to {}", source.packing->name));
    const std::string& text = *declared;
    source.nodata = parse_nodata(text);
    if (!source.nodata) {
        throw FileError(fmt::format(
            "its nodata, '{:.40}', is not a number; give one with `--nodata`, or `--nodata none`", text));
    }
    const bool occurs = stored_nodata(source).has_value();
    if (!occurs && options.nodata)
        findings.warn(fmt::format("no {} sample can be the nodata value {}", type_name(source), text));
    if (target.packing != nullptr) return text;

    const double value =
        options.out_nodata.value_or(gain == 1 ? *source.nodata : std::round(gain * *source.nodata));
    const bool changes = target.type != source.type || target.bits != source.bits;
    if ((options.out_nodata || (changes && occurs)) && !holds_nodata(target, value)) {
        throw FileError(fmt::format("{} cannot hold the nodata value {}: choose another with `--out-nodata`",
                                    type_name(target), value));
    }
    target.nodata = value;
    if (occurs && source.alpha != Alpha::none && target.alpha != Alpha::none &&
        opacity_of_nodata(source) != opacity_of_nodata(target)) {
        findings.warn(
            fmt::format("an alpha of {} is nodata too and is written as {}, which changes its opacity: see "
                        "`--out-nodata` and `--nodata none`",
                        text, value));
    }
    return options.out_nodata || gain != 1 ? fmt::format("{}", value) : text;
}

FileOptions with_result_type(FileOptions options, SampleType type, const Page& page) {
    options.type = type;
    // The user did not choose this type, so the file must not fail if the type cannot hold the nodata value.
    const std::optional<double> nodata = parse_nodata(declared_nodata(page, options).value_or(""));
    if (nodata && !options.out_nodata && !as_sample(*nodata, {.type = type}))
        options.out_nodata = std::numeric_limits<double>::quiet_NaN();
    return options;
}

}  // namespace pixweld
