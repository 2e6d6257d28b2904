// Findings: the warnings about one file, and the list of what its result loses.
//
// Readers, metadata rules and writers report facts here, and decide nothing. files/policy/loss_policy.hpp
// turns the facts into warnings, or into a refusal to replace the input. A Findings is not thread-safe.
#pragma once

#include <array>
#include <compare>
#include <set>
#include <string>
#include <vector>

namespace pixweld {

/// Whether a part of a file can be recomputed from the rest. Dropping a derived part is not a loss. An
/// unknown part counts as content.
enum class Role {
    content,  ///< Such as a mask, georeferencing, calibration, layers or a further image.
    derived,  ///< Such as a thumbnail, an overview or statistics.
};

/// Why a part of the input is missing from the result.
enum class Cause {
    unsupported,  ///< pixweld cannot copy it to another file.
    damaged,      ///< It cannot be read.
    container,    ///< The output's format has no place for it.
    outdated,     ///< It would be wrong after the steps, and cannot be updated.
    requested,    ///< A step or an option removes it by definition, as gray() removes an RGB profile.
};

struct Finding {
    enum class Kind { warning, loss, dropped_part };

    Kind kind;
    std::string text;                  ///< A sentence, or the name of a dropped part.
    Cause cause = Cause::unsupported;  ///< Used only for a dropped part.

    auto operator<=>(const Finding&) const = default;
};

/// The distinct findings, in the order of their reports. Only the first 32 of each kind and cause are kept.
class Findings {
public:
    /// Reports a fact that loses no content. `message` is a sentence that calls the input "it".
    void warn(std::string message) { add({Finding::Kind::warning, std::move(message)}); }

    /// Reports that content is altered or guessed, as by a repair. `consequence` is a sentence.
    void lose(std::string consequence) { add({Finding::Kind::loss, std::move(consequence)}); }

    /// Reports that the result lacks `part`, unless the part is derived. `part` is in the user's terms and
    /// completes the phrase "the result has no", as "position on the ground" does.
    void drop(std::string part, Cause cause, Role role = Role::content) {
        if (role == Role::content) add({Finding::Kind::dropped_part, std::move(part), cause});
    }

    void add(const Findings& others) {
        for (const Finding& finding : others.all_) add(finding);
    }

    const std::vector<Finding>& all() const { return all_; }
    bool empty() const { return all_.empty(); }

private:
    void add(const Finding& finding) {
        constexpr int max_of_a_kind = 32;
        // Warnings and losses keep the default cause, which is 0, and so count at 0 and 1. Dropped parts are
        // the last kind, and so count from 2 on, by cause.
        int& count =
            counts_.at(static_cast<std::size_t>(finding.kind) + static_cast<std::size_t>(finding.cause));
        if (count == max_of_a_kind || !seen_.insert(finding).second) return;
        ++count;
        all_.push_back(finding);
    }

    std::vector<Finding> all_;
    std::set<Finding> seen_;          ///< The same findings as `all_`, for detecting repeats.
    std::array<int, 7> counts_ = {};  ///< The numbers of warnings, of losses, and of dropped parts by cause.
};

}  // namespace pixweld
