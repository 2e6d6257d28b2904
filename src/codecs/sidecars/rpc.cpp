#include "codecs/sidecars/rpc.hpp"

#include <fmt/format.h>

#include <span>

#include "codecs/sidecars/numbers.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

struct RpcField {
    std::string_view name;      ///< The name in GDAL's items and in _rpc.txt.
    std::string_view rpb_name;  ///< The name in an .RPB file, in upper case.
    std::size_t first;
    std::size_t count = 1;

    bool is_optional() const { return name.starts_with("ERR_"); }
};

constexpr std::array<RpcField, 16> rpc_fields = {{{"ERR_BIAS", "ERRBIAS", 0},
                                                  {"ERR_RAND", "ERRRAND", 1},
                                                  {"LINE_OFF", "LINEOFFSET", 2},
                                                  {"SAMP_OFF", "SAMPOFFSET", 3},
                                                  {"LAT_OFF", "LATOFFSET", 4},
                                                  {"LONG_OFF", "LONGOFFSET", 5},
                                                  {"HEIGHT_OFF", "HEIGHTOFFSET", 6},
                                                  {"LINE_SCALE", "LINESCALE", 7},
                                                  {"SAMP_SCALE", "SAMPSCALE", 8},
                                                  {"LAT_SCALE", "LATSCALE", 9},
                                                  {"LONG_SCALE", "LONGSCALE", 10},
                                                  {"HEIGHT_SCALE", "HEIGHTSCALE", 11},
                                                  {"LINE_NUM_COEFF", "LINENUMCOEF", 12, 20},
                                                  {"LINE_DEN_COEFF", "LINEDENCOEF", 32, 20},
                                                  {"SAMP_NUM_COEFF", "SAMPNUMCOEF", 52, 20},
                                                  {"SAMP_DEN_COEFF", "SAMPDENCOEF", 72, 20}}};

constexpr double unknown_rpc_error = -1;

/// A coefficient, and its range in the text.
struct RpcNumber {
    std::size_t index;
    double value;
    std::size_t begin;
    std::size_t end;
};

/// What follows the first `key` that has `mark` after it. Empty if there is none.
std::string_view after_rpc_key(std::string_view text, std::string_view key, char mark) {
    for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
        const std::size_t next = text.find_first_not_of(" \t", at + key.size());
        if (next != std::string_view::npos && text[next] == mark) return text.substr(next + 1);
    }
    return {};
}

/// Empty if a coefficient is missing.
std::vector<RpcNumber> locate_rpc_numbers(std::string_view original) {
    const std::string text = upper_case(original);
    const bool is_rpb = !after_rpc_key(text, "LINEOFFSET", '=').empty();
    std::vector<RpcNumber> numbers;
    for (const RpcField& field : rpc_fields) {
        std::string_view rest = after_rpc_key(text, field.rpb_name, '=');
        for (std::size_t term = 0; term < field.count; ++term) {
            if (!is_rpb) {
                const std::string suffix = field.count > 1 ? fmt::format("_{}", term + 1) : "";
                rest = after_rpc_key(text, std::string(field.name) + suffix, ':');
            }
            rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n(,"), rest.size()));
            const std::size_t begin = text.size() - rest.size();
            const std::optional value = take_leading_number(rest);
            if (!value && !field.is_optional()) return {};
            if (value) numbers.push_back({field.first + term, *value, begin, text.size() - rest.size()});
        }
    }
    return numbers;
}

}  // namespace

std::optional<Rpc> parse_rpc_file(std::string_view text) {
    const std::vector numbers = locate_rpc_numbers(text);
    if (numbers.empty()) return std::nullopt;
    Rpc rpc = {unknown_rpc_error, unknown_rpc_error};
    for (const RpcNumber& number : numbers) rpc.at(number.index) = number.value;
    return rpc;
}

std::string rpc_file_with(std::string_view text, const Rpc& rpc) {
    std::vector numbers = locate_rpc_numbers(text);
    std::ranges::sort(numbers, std::greater{}, &RpcNumber::begin);
    std::string result(text);
    for (const RpcNumber& number : numbers) {
        if (const double value = rpc.at(number.index); value != number.value)
            result.replace(number.begin, number.end - number.begin, fmt::format("{:+}", value));
    }
    return result;
}

std::optional<Rpc> rpc_in(const GdalItems& items) {
    Rpc rpc = {unknown_rpc_error, unknown_rpc_error};
    for (const RpcField& field : rpc_fields) {
        const GdalItem* const item = find_item(items, field.name, "RPC");
        const std::vector numbers = leading_numbers(item != nullptr ? item->value : std::string());
        if (numbers.size() == field.count) {
            std::ranges::copy(numbers, &rpc.at(field.first));
        } else if (!field.is_optional()) {
            return std::nullopt;
        }
    }
    return rpc;
}

GdalItems rpc_items(const Rpc& rpc) {
    GdalItems items;
    for (const RpcField& field : rpc_fields) {
        const std::span numbers = std::span(rpc).subspan(field.first, field.count);
        items.push_back({.name = std::string(field.name),
                         .value = fmt::format("{}", fmt::join(numbers, " ")),
                         .domain = "RPC"});
    }
    return items;
}

}  // namespace pixweld
