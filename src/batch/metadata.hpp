// The metadata of a result: each piece is kept, brought up to date or dropped, so that none is untrue.
#pragma once

#include <set>

#include "batch/placement.hpp"
#include "codecs/page.hpp"
#include "plan/plan.hpp"

namespace pixweld {

/// A stack is described on its first page alone. Gives `output`, made of a later `page`, that description.
void inherit_description(std::span<const Page> earlier, const Page& page, Page& output,
                         std::set<std::string>& stale);

/// `output` comes with the metadata of `input`. The names of what is dropped go into `stale`. `leaves_pages`
/// says that the input's file has pages which the output's has not.
void follow_tags(const Page& input, Page& output, const Plan& plan, const Placement& placement,
                 std::set<std::string>& stale, bool leaves_pages);

/// After that, for what one page says of the others.
void follow_pages(std::span<const Page> inputs, std::vector<Page>& outputs, std::set<std::string>& stale);

}  // namespace pixweld
