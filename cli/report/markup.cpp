#include "report/markup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "embedded.hpp"
#include "summary.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

/// A browser takes seconds to lay out a longer table.
constexpr std::size_t max_clipping_rows = 10000;
constexpr std::size_t max_slow_rows = 10;

std::string as_html(std::string_view text, Lines lines = Lines::escape) {
    std::string html;
    for (const char symbol : printable(text, lines)) {
        const bool is_markup = std::string_view("&<>\"'").find(symbol) != std::string_view::npos;
        html += is_markup ? fmt::format("&#{};", static_cast<int>(symbol)) : std::string(1, symbol);
    }
    return html;
}

std::string as_percent(const ClippingCounts& clipping, std::int64_t count) {
    if (clipping.pixels == 0) return "–";
    const double percent = 100 * clipping.fraction(count);
    return count > 0 && percent < 0.005 ? "&lt;0.01%" : fmt::format("{:.2f}%", percent);
}

std::string count_with_noun(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class ReportPage {
public:
    ReportPage(const Report& report, std::span<const ReportEntry> entries)
        : report_(report), entries_(entries) {
        for (std::size_t n = 0; n < entries.size(); ++n) {
            if (report.files[n].status == FileResult::Status::ok) written_.push_back(n);
        }
    }

    std::string make(std::string_view pipeline) && {
        add(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>pixweld report</title>
<style>
{}</style>
<header><h1>pixweld report</h1><pre>{}</pre>
)",
            embedded_file("report.css"), pipeline.empty() ? "(no steps)" : as_html(pipeline, Lines::keep));
        add_overview();
        add_failures();
        add_pictures();
        add_clipping();
        add_stages();
        add_slowest();
        return std::move(html_) + "</main>\n</html>\n";
    }

private:
    template <class... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(html_), format, std::forward<Arguments>(arguments)...);
    }

    std::string name(std::size_t n) const { return as_html(report_.files[n].input.native()); }

    void begin_table(std::string_view id, std::initializer_list<std::string_view> headings) {
        add(R"(<div class="table" tabindex="0"><table id="{}"><thead><tr>)", id);
        for (const std::string_view heading : headings) add(R"(<th scope="col">{}</th>)", heading);
        add("</tr></thead><tbody>\n");
    }

    void end_table() { add("</tbody></table></div>\n"); }

    /// The indices of at most `most` written files, with the highest score first.
    template <class Score>
    std::vector<std::size_t> highest_scoring(std::size_t most, const Score& score) const {
        std::vector<std::size_t> order = written_;
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t n) { return score(entries_[n]); });
        order.resize(std::min(order.size(), most));
        return order;
    }

    void add_overview() {
        add(R"(<p id="overview"><b>{} written</b>, <b class="{}">{} failed</b>, {} skipped: )",
            count_with_noun(report_.images, "image"), report_.failed > 0 ? "bad" : "good", report_.failed,
            report_.skipped);
        add("{} pixels in {:.3f} s on {}</p>\n", report_.pixels, report_.seconds, as_html(report_.device));
        for (const std::string& note : report_.notes) add("<p class=\"hint\">{}</p>\n", as_html(note));
        add(R"(<nav><a href="#problems">Failures</a> <a href="#pictures">Before and after</a> )"
            R"(<a href="#clipped">Clipping</a> <a href="#time">Time</a></nav></header><main>)");
    }

    void add_failures() {
        add("\n<h2 id=\"problems\">Failures</h2>\n");
        if (report_.failed == 0) {
            add("<p class=\"hint\">None.</p>\n");
        } else {
            begin_table("failures", {"File", "Cause"});
            for (std::size_t n = 0; n < entries_.size(); ++n) {
                if (report_.files[n].status != FileResult::Status::failed) continue;
                add("<tr><td>{}</td><td>{}</td></tr>\n", name(n), as_html(report_.files[n].error));
            }
            end_table();
        }
        std::vector<std::string> warnings = warning_lines(report_);
        for (const std::size_t n : written_) {
            if (entries_[n].failure.empty()) continue;
            warnings.push_back(fmt::format("{}: written, but not examined for this page: {}",
                                           report_.files[n].input.native(), entries_[n].failure));
        }
        if (warnings.empty()) return;
        add("<details{}><summary>{}</summary><ul id=\"warnings\">\n", warnings.size() <= 5 ? " open" : "",
            count_with_noun(warnings.size(), "warning"));
        for (const std::string& warning : warnings) add("<li>{}</li>\n", as_html(warning));
        add("</ul></details>\n");
    }

    void add_pictures() {
        const auto is_shown = [this](std::size_t n) { return !entries_[n].pictures.empty(); };
        add("<h2 id=\"pictures\">Before and after</h2>\n"
            R"(<p class="hint" id="shown">Showing {} of {} written. A report has thumbnails of at most {}, )"
            "spread evenly over the batch, and of a file's first page or frame.</p>\n<div class=\"pairs\">\n",
            std::ranges::count_if(written_, is_shown), count_with_noun(written_.size(), "image"),
            HtmlReport::max_thumbnails);
        for (const std::size_t n : written_) {
            if (!is_shown(n)) continue;
            add(R"(<section class="pair" id="file-{}"><h3>{}</h3>)", n, name(n));
            add_picture(n, "Before", entries_[n].pictures[0], entries_[n].before);
            add_picture(n, "After", entries_[n].pictures[1], entries_[n].after);
            add("</section>\n");
        }
        add("</div>\n");
    }

    void add_picture(std::size_t n, std::string_view side, const ReportThumbnail& picture,
                     const ClippingCounts& clipping) {
        add(R"(<figure><div><img alt="{}: {}" width="{}" height="{}" src="{}"></div><figcaption><b>{}</b>)",
            side, name(n), picture.size.width, picture.size.height, picture.url, side);
        if (clipping.pixels > 0) add(" {} clipped", as_percent(clipping, clipping.either));
        add("<br>{}</figcaption></figure>", as_html(picture.caption));
    }

    void add_clipping() {
        const std::vector<std::size_t> order =
            highest_scoring(max_clipping_rows, [](const ReportEntry& entry) {
                return entry.after.fraction(entry.after.either) - entry.before.fraction(entry.before.either);
            });
        add("<h2 id=\"clipped\">Clipping</h2>\n<p class=\"hint\">The share of pixels that have a colour "
            "sample at the lowest or the highest value of its type, with the largest increase first. "
            "Transparent pixels and nodata do not count, and floats (–) are never clipped. All pages count, "
            "but only the first frame of a video.");
        if (order.size() < written_.size()) add(" Showing {} of {}.", order.size(), written_.size());
        add("</p>\n");
        begin_table("clipping", {"File", "Before", "After", "After, lowest", "After, highest"});
        for (const std::size_t n : order) {
            const auto& [before, after] = std::tie(entries_[n].before, entries_[n].after);
            add("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
                entries_[n].pictures.empty() ? name(n)
                                             : fmt::format(R"(<a href="#file-{}">{}</a>)", n, name(n)),
                as_percent(before, before.either), as_percent(after, after.either),
                as_percent(after, after.low), as_percent(after, after.high));
        }
        end_table();
    }

    void add_stages() {
        const StageTimes& times = report_.stages;
        std::vector<std::pair<std::string_view, double>> stages = {{"Decode", times.decode}};
        if (times.cpu > 0 || !report_.used_gpu) stages.emplace_back("Compute on the CPU", times.cpu);
        if (report_.used_gpu) {
            stages.insert(stages.end(), {{"Upload", times.gpu.upload},
                                         {"Kernels", times.gpu.compute},
                                         {"Download", times.gpu.download}});
        }
        double overhead = 0;
        for (const ReportEntry& entry : entries_) overhead += entry.overhead_milliseconds;
        stages.insert(stages.end(),
                      {{"Encode", times.encode}, {"Counts and thumbnails for this page", overhead}});
        const double total = std::max(times.decode + compute_time(times) + times.encode + overhead, 1e-9);

        add("<h2 id=\"time\">Where the time went</h2>\n<p class=\"hint\">Summed over the threads, so the "
            "stages together can exceed the {:.3f} s that the batch took.</p>\n",
            report_.seconds);
        begin_table("stages", {"Stage", "ms", "Share"});
        for (const auto& [stage, milliseconds] : stages) {
            add(R"(<tr><td>{0}</td><td>{1:.1f}</td><td>{2:.0f}% <meter aria-label="{0}" max="100" value="{2:.1f}">)"
                "</meter></td></tr>\n",
                stage, milliseconds, 100 * milliseconds / total);
        }
        end_table();
    }

    void add_slowest() {
        const auto total_of = [](const ReportEntry& entry) {
            return entry.decode_milliseconds + entry.compute_milliseconds + entry.encode_milliseconds;
        };
        add("<h3>The slowest files</h3>\n");
        begin_table("slowest", {"File", "Pixels", "Decode ms", "Compute ms", "Encode ms"});
        for (const std::size_t n : highest_scoring(max_slow_rows, total_of)) {
            const ReportEntry& entry = entries_[n];
            add("<tr><td>{}</td><td>{}</td><td>{:.1f}</td><td>{:.1f}</td><td>{:.1f}</td></tr>\n", name(n),
                report_.files[n].pixels, entry.decode_milliseconds, entry.compute_milliseconds,
                entry.encode_milliseconds);
        }
        end_table();
    }

    const Report& report_;
    const std::span<const ReportEntry> entries_;
    std::vector<std::size_t> written_;  ///< The indices of the files that were written.
    std::string html_;
};

}  // namespace

std::string report_markup(std::string_view pipeline, const Report& report,
                          std::span<const ReportEntry> entries) {
    return ReportPage(report, entries).make(pipeline);
}

}  // namespace pixweld::cli
