#include "files/policy/loss_policy.hpp"

#include <fmt/format.h>

#include <map>

#include "pixweld/error.hpp"

namespace pixweld {
namespace {

std::string reason_for(Cause cause, Container container, std::string_view pronoun) {
    switch (cause) {
        case Cause::unsupported: return fmt::format("pixweld cannot carry {}", pronoun);
        case Cause::damaged: return fmt::format("damage in the input makes {} unreadable", pronoun);
        case Cause::container: return fmt::format("{} cannot hold {}", name_of(container), pronoun);
        case Cause::outdated: return fmt::format("pixweld cannot update {} for these steps", pronoun);
        case Cause::requested: break;
    }
    return fmt::format("the steps or the options make {} untrue", pronoun);
}

bool is_loss(const Finding& finding) {
    return finding.kind != Finding::Kind::warning && finding.cause != Cause::requested;
}

std::vector<std::string> sentences_of(const Findings& findings, Container container, bool only_losses) {
    std::vector<std::string> sentences;
    std::map<Cause, std::vector<std::string_view>> parts;
    for (const Finding& finding : findings.all()) {
        if (only_losses && !is_loss(finding)) continue;
        if (finding.kind == Finding::Kind::dropped_part) {
            parts[finding.cause].push_back(finding.text);
        } else {
            sentences.push_back(finding.text);
        }
    }
    for (const auto& [cause, names] : parts) {
        const bool is_plural = names.size() > 1 || names.front().ends_with('s');
        sentences.push_back(fmt::format("the result has no {}, as {}", fmt::join(names, ", no "),
                                        reason_for(cause, container, is_plural ? "them" : "it")));
    }
    return sentences;
}

}  // namespace

std::vector<std::string> warnings_of(const Findings& findings, Container container) {
    return sentences_of(findings, container, /*only_losses=*/false);
}

void refuse_losses(const Findings& findings, Container container) {
    const std::vector<std::string> losses = sentences_of(findings, container, /*only_losses=*/true);
    if (losses.empty()) return;
    throw FileError(
        fmt::format("it is left untouched, because replacing it would lose content: {}. Write the result "
                    "elsewhere, or give "
                    "`--allow-loss`",
                    fmt::join(losses, "; ")));
}

}  // namespace pixweld
