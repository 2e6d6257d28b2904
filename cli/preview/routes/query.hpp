// Typed access to the JSON body of a request. A field that is missing, has the wrong type or is out of range
// throws a BadRequest.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "pixweld/error.hpp"

namespace pixweld::cli {

class BadRequest : public Error {
public:
    using Error::Error;
};

class Query {
public:
    explicit Query(std::string_view body)
        : json_(nlohmann::json::parse(body, nullptr, /*allow_exceptions=*/false)) {
        if (!json_.is_object()) throw BadRequest("the body must be a JSON object");
    }

    bool has(const char* key) const { return json_.contains(key) && !json_[key].is_null(); }

    bool is_true(const char* key) const { return has(key) && json_[key] == true; }

    const std::string& text(const char* key) const {
        if (!has(key) || !json_[key].is_string()) throw BadRequest(fmt::format("{} must be a string", key));
        return json_[key].get_ref<const std::string&>();
    }

    double number(const char* key, double low, double high) const {
        if (has(key) && json_[key].is_number()) {
            if (const auto value = json_[key].get<double>(); value >= low && value <= high) return value;
        }
        throw BadRequest(fmt::format("{} must be a number from {} to {}", key, low, high));
    }

    std::int64_t whole_number(const char* key, std::int64_t low, std::int64_t high) const {
        const double value = number(key, static_cast<double>(low), static_cast<double>(high));
        if (value != std::floor(value)) throw BadRequest(fmt::format("{} must be a whole number", key));
        return static_cast<std::int64_t>(value);
    }

private:
    nlohmann::json json_;
};

}  // namespace pixweld::cli
