// What the result of one file lacks, and what else its user should know.
//
// Readers, the rules for metadata and writers report facts here, and decide nothing.
// files/policy/loss_policy.hpp turns the facts into warnings, or into the refusal to replace an input.
#pragma once

#include <array>
#include <compare>
#include <set>
#include <string>
#include <vector>

namespace pixweld {

/// Whether a part of a file can be made again from the rest. A part that no rule knows is content.
enum class Role {
    content,  ///< Such as a mask, the place on the ground, calibration, layers or a further picture.
    derived,  ///< Such as a thumbnail, an overview or statistics.
};

/// Why a part of the input is not in the result.
enum class Cause {
    unsupported,  ///< pixweld cannot move it to another file.
    damaged,      ///< It cannot be read.
    container,    ///< The output's format has no place for it.
    outdated,     ///< It would be untrue after the steps, and cannot be updated.
    requested,    ///< A step or an option takes it away by definition, as gray() does an RGB profile.
};

struct Finding {
    enum class Kind { warning, loss, dropped_part };

    Kind kind;
    std::string text;                  ///< A sentence, or the name of a dropped part.
    Cause cause = Cause::unsupported;  ///< Of a dropped part.

    auto operator<=>(const Finding&) const = default;
};

/// A list without repeats, in the order of arrival. It keeps a bounded number of each kind and cause.
class Findings {
public:
    /// Reports a fact that costs no content. `message` is a sentence about "it", the input.
    void warn(std::string message) { add({Finding::Kind::warning, std::move(message)}); }

    /// Reports that content is altered or guessed, as by a repair. `consequence` is a sentence.
    void lose(std::string consequence) { add({Finding::Kind::loss, std::move(consequence)}); }

    /// Reports that the result lacks `part`, which is named in a user's words and completes "the result has
    /// no", as "position on the ground" does.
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
        constexpr int most_of_a_kind = 32;
        int& count =
            counts_.at(static_cast<std::size_t>(finding.kind) + static_cast<std::size_t>(finding.cause));
        if (count == most_of_a_kind || !seen_.insert(finding).second) return;
        ++count;
        all_.push_back(finding);
    }

    std::vector<Finding> all_;
    std::set<Finding> seen_;
    std::array<int, 7> counts_ = {};  ///< Of warnings, of losses, and of dropped parts by their cause.
};

}  // namespace pixweld
