// Builds the bodies of responses. cli/page/server.js decodes them.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "pixweld/image.hpp"

namespace pixweld::cli {

using Json = nlohmann::json;

inline Json describe_size(Size size) { return {size.width, size.height}; }

/// A binary body: any number of RGBA pictures, then JSON that describes them, then the length of the JSON as
/// a little-endian 32-bit integer.
class ResponseBody {
public:
    /// Appends room for a picture and returns its address, which is valid until the next call. Records its
    /// offset and size in `entry`.
    std::byte* add_picture(Size size, Json& entry);

    /// Appends the JSON and its length, and returns the finished body.
    std::string close(const Json& description) &&;

private:
    std::string bytes_;
};

/// Serialises `json`, replacing any invalid UTF-8 in its strings.
std::string dump(const Json& json);

}  // namespace pixweld::cli
