#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace pixweld {
namespace {

/// A table costs a few instructions a sample itself.
constexpr int table_cost = 3;
constexpr int cheapest_tones_to_tabulate = 16;

bool keeps_order(const std::vector<int>& picks, int channels) {
    int next = 0;
    return std::ssize(picks) == channels &&
           std::ranges::all_of(picks, [&](int pick) { return pick == next++; });
}

/// Joins neighbouring selections, and drops those that change nothing.
std::vector<Operation> fuse(Graph graph, int source_channels) {
    std::vector<Operation> operations;
    const auto channels_so_far = [&] {
        return operations.empty() ? source_channels : operations.back().channels;
    };
    for (std::size_t n = 0; n < graph.size(); ++n) {
        Node& node = graph[n];
        if (node.inputs != std::vector{static_cast<ValueId>(n)})
            throw std::logic_error("the graph is not a chain");
        if (auto* select = std::get_if<Select>(&node.primitive)) {
            if (const auto* before =
                    operations.empty() ? nullptr : std::get_if<Select>(&operations.back().primitive)) {
                for (int& pick : select->picks) pick = pick < 0 ? pick : before->picks[pick];
                operations.pop_back();
            }
            if (keeps_order(select->picks, channels_so_far())) continue;
        }
        operations.push_back({std::move(node.primitive), node.channels});
    }
    return operations;
}

/// For each output channel, the one input channel that it comes from, or -1.
std::vector<int> trace_channels(const Kernel& kernel, bool through_tones) {
    std::vector<int> origins(static_cast<std::size_t>(kernel.source_channels));
    std::iota(origins.begin(), origins.end(), 0);
    for (const Operation& operation : kernel.operations) {
        std::visit(Overloaded{[&](const Tone& tone) {
                                  if (!through_tones) std::fill_n(origins.begin(), tone.count, -1);
                              },
                              [&](const Matrix& matrix) {
                                  origins.erase(origins.begin(), origins.begin() + matrix.columns);
                                  origins.insert(origins.begin(), matrix.rows, -1);
                              },
                              [&](const Select& select) {
                                  std::vector<int> picked = select.picks;
                                  for (int& pick : picked) pick = pick < 0 ? pick : origins[pick];
                                  origins = std::move(picked);
                              }},
                   operation.primitive);
    }
    return origins;
}

bool treats_channels_alike(const Kernel& kernel) {
    const auto alike = [](const Operation& operation) {
        const auto* tone = std::get_if<Tone>(&operation.primitive);
        return tone == nullptr ||
               (tone->count == operation.channels && tone->sets == 1 && tone->weighing == Weighing::none);
    };
    return std::ranges::all_of(kernel.operations, alike) &&
           keeps_order(trace_channels(kernel, true), kernel.source_channels);
}

/// Turns the image into one channel: nothing to unpack, and one kernel for any number of channels.
void widen(Kernel& kernel) {
    std::erase_if(kernel.operations, [](const Operation& operation) {
        return !std::holds_alternative<Tone>(operation.primitive);
    });
    for (Operation& operation : kernel.operations)
        std::get<Tone>(operation.primitive).count = operation.channels = 1;
    kernel.widening = std::exchange(kernel.source_channels, 1);
}

void choose_table(Kernel& kernel) {
    if (kernel.source_type != SampleType::u8) return;
    const std::vector<Operation>& operations = kernel.operations;
    const std::size_t begin =
        !operations.empty() && std::holds_alternative<Select>(operations[0].primitive) ? 1 : 0;
    std::size_t end = begin;
    int cost = 0;
    for (; end < operations.size(); ++end) {
        const auto* tone = std::get_if<Tone>(&operations[end].primitive);
        if (tone == nullptr || tone->weighing != Weighing::none) break;
        cost += tone->function.cost;
    }
    if (cost < cheapest_tones_to_tabulate) return;
    kernel.table_begin = begin;
    kernel.table_end = end;
}

}  // namespace

double Kernel::cost() const {
    double total = 2.0 * source_channels + 4.0 * target_channels();
    if (has_table()) total += table_cost * operations[table_begin].channels;
    for (std::size_t n = 0; n < operations.size(); ++n) {
        if (n < table_begin || n >= table_end) total += cost_of(operations[n].primitive);
    }
    return total;
}

bool Plan::keeps_channels() const {
    return keeps_order(trace_channels(kernel, true), kernel.source_channels);
}

Plan make_plan(const Format& input, Graph graph, const Format& output, Effects effects) {
    Kernel kernel{input.type, output.type, input.channels, fuse(std::move(graph), input.channels), {}};
    if (treats_channels_alike(kernel)) widen(kernel);
    kernel.copies = trace_channels(kernel, false);
    if (input.type != output.type) std::ranges::fill(kernel.copies, -1);
    choose_table(kernel);
    return {input, output, std::move(kernel), std::move(effects)};
}

std::string describe(const Plan& plan, double pixels) {
    const Kernel& kernel = plan.kernel;
    std::string text = "kernel 1 of 1: stream engine, halo 0\n";
    text += fmt::format("  read    {}{}\n", to_string(plan.input),
                        kernel.widening > 1 ? ", as one channel since all are treated alike" : "");
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        const bool tabulated = n >= kernel.table_begin && n < kernel.table_end;
        text += fmt::format("  {}   {}\n", tabulated ? "table" : "apply",
                            to_string(kernel.operations[n].primitive));
    }
    text += fmt::format("  write   {}\n", to_string(plan.output));
    const double read = pixels * static_cast<double>(plan.input.pixel_size());
    const double written = pixels * static_cast<double>(plan.output.pixel_size());
    return text +
           fmt::format("bytes moved: {:.0f} ({:.0f} read, {:.0f} written)\n", read + written, read, written);
}

}  // namespace pixweld
