#include "preview/routes/routes.hpp"

#include "core/formats.hpp"
#include "core/spelling.hpp"
#include "display/thumbnail.hpp"
#include "files/facade/plain_images.hpp"
#include "preview/limits.hpp"
#include "preview/routes/download.hpp"
#include "preview/routes/shell_quoting.hpp"
#include "runtime/pipeline_access.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

constexpr std::int64_t strip_thumbnail_side = 160;

http::Response json_response(const Json& json, int status = 200) {
    return {status, "application/json", dump(json)};
}

http::Response binary_response(std::string body) {
    return {200, "application/octet-stream", std::move(body)};
}

http::Response failure(int status, std::string_view message) {
    return json_response({{"error", printable(message)}}, status);
}

Viewport viewport_of(const Query& query) {
    Viewport viewport{{query.whole_number("width", 1, limits::view_side),
                       query.whole_number("height", 1, limits::view_side)},
                      std::nullopt,
                      {query.number("x", 0, 1), query.number("y", 0, 1)}};
    if (viewport.size.width * viewport.size.height > limits::view_pixels)
        throw BadRequest(fmt::format("a view has at most {} pixels", limits::view_pixels));
    if (query.has("zoom")) viewport.zoom = query.number("zoom", 0, limits::zoom);
    return viewport;
}

StretchRule stretch_rule_of(const Query& query) {
    const std::string& name = query.text("stretch");
    if (name == "auto") return StretchRule::automatic;
    if (name == "own") return StretchRule::own;
    if (name == "none") return StretchRule::none;
    throw BadRequest("stretch must be auto, own or none");
}

DisplayChannels display_channels_of(const Query& query) {
    const auto channel = [&](const char* key) {
        return static_cast<int>(query.whole_number(key, 0, max_channels - 1));
    };
    return {channel("red"), channel("green"), channel("blue")};
}

}  // namespace

Routes::Routes(const Invocation& invocation)
    : invocation_(invocation),
      parser_(invocation.pipeline, {limits::steps, limits::kernel_weights}),
      files_(invocation.file, invocation.options),
      runner_(invocation.options) {}

const std::map<std::string_view, Routes::Route>& Routes::all() {
    static const std::map<std::string_view, Route> routes = {
        {"/start", &Routes::start}, {"/outline", &Routes::outline},     {"/view", &Routes::view},
        {"/pixel", &Routes::pixel}, {"/thumbnail", &Routes::thumbnail}, {"/download", &Routes::download}};
    return routes;
}

bool Routes::has(std::string_view path) { return all().contains(path); }

http::Response Routes::answer(const http::Request& request) {
    try {
        return (this->*all().at(request.path))(Query(request.body), request);
    } catch (const BadRequest& error) {
        return failure(400, error.what());
    } catch (const Abandoned& error) {
        return failure(409, error.what());
    } catch (const PipelineError& error) {
        // Strip the message's column prefix and quoted text, as the page marks the position itself.
        std::string_view message = error.what();
        message =
            message.substr(0, message.rfind('\n', message.rfind('\n') - 1)).substr(message.find(": ") + 2);
        return json_response({{"error", printable(message)}, {"column", error.column()}}, 422);
    } catch (const Error& error) {
        return failure(422, spelled(error.what(), spell_as_flag));
    } catch (const std::bad_alloc&) {
        return failure(503, "there is not enough memory for it");
    } catch (const std::exception& error) {
        return failure(500, error.what());
    }
}

http::Response Routes::start(const Query& /*query*/, const http::Request& /*request*/) {
    Json names = Json::array();
    for (std::size_t n = 0; n < files_.size(); ++n) names.push_back(printable(files_.name(n)));
    return json_response(
        {{"files", std::move(names)},
         {"folder", files_.is_folder()},
         {"page", invocation_.options.page ? Json(*invocation_.options.page) : Json()},
         {"pipeline", invocation_.pipeline},
         {"steps", describe_steps()},
         {"limits", {{"side", limits::view_side}, {"pixels", limits::view_pixels}, {"zoom", limits::zoom}}}});
}

http::Response Routes::outline(const Query& query, const http::Request& request) {
    const std::string& text = query.text("pipeline");
    std::optional<Size> size;
    if (query.has("width"))
        size = {query.whole_number("width", 1, max_extent), query.whole_number("height", 1, max_extent)};
    const RequestScope scope(outline_mutex_, request.is_abandoned, limits::view_seconds);
    const Pipeline pipeline = parser_.parse(text);
    const Pipeline& sized = PipelineAccess::variant(pipeline, {.even_sides = query.is_true("even")});
    return json_response(
        {{"steps", describe_outline(outline_steps(sized, text, size))}, {"command", run_command(text)}});
}

http::Response Routes::view(const Query& query, const http::Request& request) {
    ViewRequest view{{}, viewport_of(query), stretch_rule_of(query), display_channels_of(query)};
    if (query.has("known")) view.known_before_key = query.text("known");
    wanted_file_ = file_of(query);
    RequestScope scope(view_mutex_, request.is_abandoned, limits::view_seconds);
    view.pipeline = parser_.parse(query.text("pipeline"));
    const CachedSource cached = load_source(query, scope);
    view.source_key = cached.key;
    return binary_response(make_view(*cached.source, view, runner_, scope, buffers_));
}

http::Response Routes::pixel(const Query& query, const http::Request& request) {
    const RequestScope scope(pixel_mutex_, request.is_abandoned, limits::view_seconds);
    const Pipeline pipeline = parser_.parse(query.text("pipeline"));
    const std::int64_t x = query.whole_number("x", 0, max_extent);
    const std::int64_t y = query.whole_number("y", 0, max_extent);
    const CachedSource cached = load_source(query, scope);
    const LazyImage after = cached.source->after(pipeline, runner_);
    return json_response({{"before", read_pixel(cached.source->before(pipeline), x, y, runner_)},
                          {"after", read_pixel(after, x, y, runner_)}});
}

http::Response Routes::thumbnail(const Query& query, const http::Request& request) {
    const RequestScope scope(thumbnail_mutex_, request.is_abandoned, limits::view_seconds);
    PageReader reader = read(file_of(query), invocation_.options.page.value_or(0), [&] { scope.check(); });
    const PageInfo& info = reader.info();
    Thumbnail thumbnail(info.size(), plain_format(info.format()), info.orientation(), strip_thumbnail_side);
    GridSampler& sampler = thumbnail.sampler();
    reader.read_rows(sampler.rows(), [&](std::int64_t first_row, const ConstView& rows) {
        sampler.add_rows(first_row, rows);
    });
    const Image picture =
        thumbnail.paint(stretch_of_source(thumbnail.mapping(), thumbnail.grid(), StretchRule::automatic));

    ResponseBody body;
    Json entry;
    std::memcpy(body.add_picture(size_of(picture.view()), entry), picture.view().data,
                picture.size_in_bytes());
    return binary_response(std::move(body).close(entry));
}

http::Response Routes::download(const Query& query, const http::Request& request) {
    const RequestScope scope(download_mutex_, request.is_abandoned, limits::download_seconds);
    const Pipeline pipeline = parser_.parse(query.text("pipeline"));
    ListedFile listed = files_.listed(file_of(query));
    const std::filesystem::path output = listed.result.output.filename();
    const auto file = make_download(pipeline, std::move(listed), invocation_.options, runner_, scope);

    std::string name;
    // Every byte is percent-encoded, so that any name is safe in the header.
    for (const unsigned char symbol :
         printable(output.stem().native() + "_result" + output.extension().native()))
        name += fmt::format("%{:02X}", symbol);
    http::Response response = binary_response({});
    response.headers = {{"Content-Disposition", "attachment; filename*=UTF-8''" + name}};
    response.size = file->size();
    response.read = [file, piece = std::string(1 << 20, '\0')](std::uint64_t offset) mutable {
        try {
            return std::string_view(piece.data(),
                                    file->read(offset, std::as_writable_bytes(std::span(piece))));
        } catch (const FileError&) {
            return std::string_view();
        }
    };
    return response;
}

std::size_t Routes::file_of(const Query& query) const {
    return static_cast<std::size_t>(query.whole_number("file", 0, std::ssize(files_) - 1));
}

std::size_t Routes::page_of(const Query& query) const {
    return invocation_.options.page.value_or(
        static_cast<std::size_t>(query.whole_number("page", 0, max_extent)));
}

PageReader Routes::read(std::size_t file, std::size_t page, platform::CancelCheck cancel_check) const {
    return {files_.listed(file), page, invocation_.options, std::move(cancel_check)};
}

Routes::CachedSource Routes::load_source(const Query& query, const RequestScope& scope) {
    const std::size_t file = file_of(query);
    const std::size_t page = page_of(query);
    const std::string key = fmt::format("{} {} {}", file, page, files_.stamp(file));
    const auto lock = scope.acquire(cache_mutex_);
    if (cached_.key == key) return cached_;
    cached_ = {};
    // Moving a slider abandons the request, but the next one will need the same file. So loading stops only
    // if another file is wanted.
    PageReader reader = read(file, page, [&] {
        if (wanted_file_ != file && scope.is_abandoned()) throw Abandoned();
    });
    return cached_ = {key, std::make_shared<SourcePage>(reader, runner_.threads())};
}

std::string Routes::run_command(const std::string& pipeline) const {
    // Without the prefix, `run` would parse such a name as an option or a list.
    const std::string& input = invocation_.file;
    const bool needs_folder = input.starts_with('-') || input.starts_with('[');
    std::vector<std::string> words = {
        "pixweld", "run", pipeline, needs_folder ? "./" + input : input, "-o", files_.output()};
    words.insert(words.end(), invocation_.option_arguments.begin(), invocation_.option_arguments.end());
    return shell_line(words);
}

}  // namespace pixweld::cli
