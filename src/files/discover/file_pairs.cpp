#include "files/discover/file_pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

std::vector<FilePair> remove_earlier_outputs(std::vector<FilePair>& all) {
    std::unordered_map<std::string_view, const FilePair*> readers;
    std::unordered_set<std::string_view> written;
    for (const FilePair& each : all) {
        if (!each.error.empty()) continue;
        readers.emplace(each.source, &each);
        if (each.destination != each.source && !each.output_is_link) written.insert(each.destination);
    }
    const auto reader_of_output = [&](const FilePair* writer) -> const FilePair* {
        // A batch never creates symbolic links, so an output that links to an input is the user's mistake,
        // not an earlier result.
        if (writer->output_is_link) return nullptr;
        const auto reader = readers.find(writer->destination);
        return reader != readers.end() && reader->second->source != writer->source ? reader->second : nullptr;
    };

    // An earlier output is not read, so the file that it would have been written to counts as an input again.
    // Of a, a_x and a_x_x, the first and the last are inputs whether or not the second exists yet.
    std::unordered_set<std::string> outputs;
    for (const FilePair& first : all) {
        if (!first.error.empty() || written.contains(first.source)) continue;
        for (const FilePair* input = &first; input != nullptr;) {
            const FilePair* const output = reader_of_output(input);
            input = output != nullptr && outputs.insert(output->source).second ? reader_of_output(output)
                                                                               : nullptr;
        }
    }
    const auto rest = std::stable_partition(
        all.begin(), all.end(), [&](const FilePair& each) { return !outputs.contains(each.source); });
    std::vector<FilePair> removed(std::make_move_iterator(rest), std::make_move_iterator(all.end()));
    all.erase(rest, all.end());
    return removed;
}

void check_collisions(const std::vector<FilePair>& all) {
    std::unordered_map<std::string_view, const FilePair*> writers(all.size());
    for (const FilePair& each : all) {
        if (!each.error.empty()) continue;
        if (const auto [other, fresh] = writers.emplace(each.destination, &each); !fresh) {
            throw UsageError(fmt::format("{} and {} would both be written to {}", other->second->input,
                                         each.input, each.output));
        }
    }
    std::unordered_set<std::string_view> folders;
    for (const FilePair& each : all) {
        for (std::string_view folder = each.destination; folder.find('/') != std::string_view::npos;) {
            folder = folder.substr(0, folder.rfind('/'));
            if (!folders.insert(folder).second) break;
            if (const auto other = writers.find(folder); other != writers.end()) {
                throw UsageError(fmt::format("{} would be written to {}, which must be a folder for {}",
                                             other->second->input, other->second->output, each.output));
            }
        }
    }
}

void find_siblings(std::vector<FilePair>& all) {
    const auto folder_of = [](std::string_view path) { return path.substr(0, path.rfind('/') + 1); };
    std::map<std::pair<std::string_view, std::string_view>, std::vector<FilePair*>> groups;
    for (FilePair& each : all) {
        if (!each.source.empty()) groups[{folder_of(each.source), folder_of(each.output)}].push_back(&each);
    }
    for (const auto& [folders, members] : groups) {
        std::vector<std::string> names;
        names.reserve(members.size());
        for (const FilePair* member : members) names.push_back(member->source.substr(folders.first.size()));
        const auto siblings = std::make_shared<const SiblingInputs>(std::move(names));
        for (FilePair* member : members) member->siblings = siblings;
    }
}

void find_same_stem_outputs(std::vector<FilePair>& all) {
    // Sorting hashes takes far less memory than a map of all stems would.
    std::vector<std::pair<std::size_t, FilePair*>> stems;
    stems.reserve(all.size());
    for (FilePair& each : all) {
        if (!each.error.empty()) continue;
        const std::filesystem::path output = each.output;
        stems.emplace_back(
            std::hash<std::string>()(output.parent_path() / lower_case(output.stem().native())), &each);
    }
    std::ranges::sort(stems);
    // Frames that are numbered in their extensions share one stem by the thousand. They have no sidecars, so
    // such groups are ignored.
    constexpr std::ptrdiff_t max_same_stem = 64;
    for (auto first = stems.begin(), last = first; first != stems.end(); first = last) {
        last = std::find_if(first, stems.end(), [&](const auto& stem) { return stem.first != first->first; });
        for (auto one = first; one != last && last - first <= max_same_stem; ++one) {
            for (auto other = first; other != last; ++other) {
                if (other != one)
                    one->second->same_stem_outputs.push_back(
                        std::filesystem::path(other->second->output).filename());
            }
        }
    }
}

std::uint64_t shard_key_of(std::string_view relative) {
    // FNV-1a distributes names that differ in one digit poorly, so its result goes through SplitMix64's
    // finaliser.
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char symbol : relative) hash = (hash ^ symbol) * 0x100000001b3;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
    return hash ^ hash >> 31;
}

std::vector<FilePair*> pairs_in_shard(std::vector<FilePair>& all, Shard shard) {
    std::vector<FilePair*> part;
    for (FilePair& each : all) {
        if (each.shard_key % shard.count == shard.index) part.push_back(&each);
    }
    return part;
}

}  // namespace pixweld
