#include "codecs/exif/maker_note.hpp"

#include "codecs/exif/maker_note_formats.hpp"
#include "codecs/photo/bytes.hpp"
#include "core/numbers.hpp"

namespace pixweld::exif {
namespace {

using namespace std::string_view_literals;

/// How far from a note its values are searched for. This covers all of a JPEG's EXIF block.
constexpr std::int64_t note_reach = 1 << 16;
constexpr std::int64_t note_entry_size = 12, max_note_entries = 512;

/// An entry of one of the note's IFDs.
struct NoteEntry {
    std::int64_t position;    ///< The position of the entry's 12 bytes.
    std::uint32_t directory;  ///< The tag that points to its IFD, or 0 for the first IFD.
    std::uint32_t number;
    int type;
    std::int64_t size;  ///< The total bytes of the entry's values.

    /// The position of the four bytes that hold the values or their offset.
    std::int64_t field() const { return position + 8; }
    bool is_valid() const { return type <= ifd_type && size_of_type(type) > 0 && size < 1 << 24; }
    /// Whether the entry holds a single LONG, which may be an offset.
    bool is_long() const { return (type == Tag::longs || type == ifd_type) && size == 4; }
};

/// The length of the JPEG that `bytes` start with, or 0 if there is no whole one.
std::size_t length_of_jpeg(std::string_view bytes) {
    for (std::size_t at = 2; at + 4 <= bytes.size() && bytes[at] == '\xff';
         at += 2 + photo::number_at(bytes, at + 2, 2)) {
        if (bytes[at + 1] != '\xda') continue;
        const std::size_t end = bytes.find("\xff\xd9", at);
        return end == std::string_view::npos ? 0 : end + 2;
    }
    return 0;
}

/// Works on a copy of the bytes around the note. All positions count from the file's TIFF header.
class MakerNoteReader {
public:
    MakerNoteReader(IfdReader& reader, ByteRange note, std::string_view make) : note_(note), kept_{note} {
        copied_.offset = std::max<std::int64_t>(note.offset - note_reach, 8);
        copied_.size =
            std::min(note.end() + note_reach, static_cast<std::int64_t>(reader.size())) - copied_.offset;
        bytes_ = reader.copy(copied_.offset, copied_.size);
        maker_ = maker_of(view(note), make);
        layout_.variant.big_endian = reader.variant().big_endian;
    }

    /// Analyses the note, and stores the results as `read_maker_note` describes.
    void run(Tag& tag, Exif& exif) && {
        if (const std::optional first = find_directory()) {
            read_directory(*first, 0);
            choose_base(*first);
            read_further_directories();
            erase_listed_previews();
        } else {
            // A note of plain text, which has zero bytes only as padding, holds no offsets.
            const std::string_view note = view(note_);
            layout_.is_position_independent =
                note.size() < 14 || note.starts_with("STMN") ||
                note.find_first_not_of('\0', note.find('\0')) == std::string_view::npos;
            if (note.starts_with("STMN") && note.size() >= 16)
                erase_pointer(note_.offset + 8, note_.offset + 12, 4);
        }
        erase_unlisted_previews();
        keep_values();
        assemble(tag, exif);
    }

private:
    bool has(ByteRange range) const { return range.offset >= copied_.offset && range.end() <= copied_.end(); }
    std::span<std::byte> at(ByteRange range) {
        return std::span(bytes_).subspan(range.offset - copied_.offset, range.size);
    }
    std::string_view view(ByteRange range) { return has(range) ? photo::view_of(at(range)) : ""; }
    /// The unsigned integer at `position` in the note's byte order, or 0 if it lies outside the copy.
    std::int64_t load(std::int64_t position, std::int64_t size = 4) {
        return has({position, size}) ? static_cast<std::int64_t>(layout_.variant.load(at({position, size})))
                                     : 0;
    }
    void clear(ByteRange range) {
        if (has(range)) std::ranges::fill(at(range), std::byte{0});
    }
    ByteRange values_of(const NoteEntry& entry) {
        return {entry.size <= 4 ? entry.field() : base_ + load(entry.field()), entry.size};
    }

    NoteEntry entry_at(std::int64_t position, std::uint32_t directory) {
        const auto type = static_cast<int>(load(position + 2, 2));
        return {position, directory, static_cast<std::uint32_t>(load(position, 2)), type,
                load(position + 4) * static_cast<std::int64_t>(size_of_type(type))};
    }

    /// The count and the entries of the IFD at `position`, without its next-IFD offset.
    ByteRange table_at(std::int64_t position) { return {position, 2 + load(position, 2) * note_entry_size}; }

    /// Positive if the bytes at `position` are likely to be an IFD, and greater for a longer one.
    int likelihood_at(std::int64_t position) {
        const ByteRange table = table_at(position);
        if (!has(table) || load(position, 2) > max_note_entries) return 0;
        int score = 0;
        for (std::int64_t entry = position + 2; entry < table.end(); entry += note_entry_size)
            score += entry_at(entry, 0).is_valid() ? 1 : -2;
        return score;
    }

    /// Searches for the note's first IFD in both byte orders. Signatures have many lengths, and an editor may
    /// have changed the file's byte order but not the note's.
    std::optional<std::int64_t> find_directory() {
        const bool file_order = layout_.variant.big_endian;
        bool best_order = file_order;
        std::optional<std::int64_t> best;
        int best_score = 0;
        for (const bool order : {file_order, !file_order}) {
            layout_.variant.big_endian = order;
            for (std::int64_t skipped = 0; skipped <= 32 && skipped + 2 <= note_.size; skipped += 2) {
                const int score = likelihood_at(note_.offset + skipped);
                if (score <= best_score) continue;
                best_score = score;
                best = note_.offset + skipped;
                best_order = order;
            }
        }
        layout_.variant.big_endian = best_order;
        return best;
    }

    void read_directory(std::int64_t position, std::uint32_t directory) {
        const ByteRange table = table_at(position);
        kept_.push_back({position, std::min(table.size + 4, copied_.end() - position)});
        for (position += 2; position < table.end(); position += note_entry_size) {
            if (const NoteEntry entry = entry_at(position, directory); entry.is_valid())
                entries_.push_back(entry);
        }
    }

    /// Decides what the note's offsets count from. Unless a signature says so, that is the base under which
    /// most values fall inside the note.
    void choose_base(std::int64_t first) {
        const std::int64_t table_end = table_at(first).end();
        std::vector<ByteRange> values;
        for (const NoteEntry& entry : entries_) {
            if (entry.size > 4) values.push_back({load(entry.field()), entry.size});
        }
        const auto inside = [&](std::int64_t base) {
            return std::ranges::count_if(values, [&](ByteRange each) {
                return base + each.offset >= table_end && base + each.end() <= note_.end();
            });
        };
        const std::string_view before = first >= note_.offset + 8 ? view({first - 8, 4}) : "";
        const std::int64_t note_base = before == "II*\0"sv || before == "MM\0*"sv ? first - 8 : note_.offset;
        const bool is_stated_by_signature = counts_from_note(view(note_)) || note_base > note_.offset;
        if (is_stated_by_signature || inside(note_base) > inside(0)) base_ = note_base;

        const bool values_follow_table = std::ranges::any_of(values, [&](ByteRange each) {
            return base_ + each.offset >= table_end && base_ + each.offset <= table_end + 8;
        });
        is_base_certain_ =
            is_stated_by_signature || values_follow_table || inside(base_) == std::ssize(values);
        layout_.is_position_independent = base_ != 0 && is_base_certain_;
        // Ricoh stores offsets inside values, where they cannot be found and corrected.
        layout_.can_move =
            base_ == 0 && maker_ != Maker::ricoh && (maker_ != Maker::other || is_base_certain_);
    }

    /// Reads the nested IFDs that the first one points to.
    void read_further_directories() {
        constexpr int max_directories = 16;
        int count = 0;
        for (const NoteEntry& entry : std::vector(entries_)) {
            if (entry.type != ifd_type && !points_to_ifd(maker_, entry.number)) continue;
            if ((!entry.is_long() && entry.size <= 4) || load(entry.field()) == 0) continue;
            if (++count > max_directories) break;
            const std::int64_t position = base_ + load(entry.field());
            if (entry.is_long()) offsets_.push_back(entry.field());
            if (has({position, 2}) && (load(position, 2) == 0 || likelihood_at(position) > 0)) {
                read_directory(position, entry.number);
            } else if (entry.is_long() && !has({position, 2})) {
                dangling_.push_back(entry.field());
            }
        }
    }

    const NoteEntry* find(std::uint32_t directory, std::uint32_t number) const {
        const auto found = std::ranges::find_if(entries_, [&](const NoteEntry& entry) {
            return entry.directory == directory && entry.number == number;
        });
        return found == entries_.end() ? nullptr : &*found;
    }

    /// Some makers overwrite a preview's first byte, and Sony puts 32 bytes before it.
    bool looks_like_preview(ByteRange range) {
        return range.size > 8 &&
               (view({range.offset + 1, 2}) == "\xd8\xff" || view({range.offset + 33, 2}) == "\xd8\xff");
    }

    /// Whether `range` lies in the note after its first IFD, and overlaps no other value.
    bool is_unclaimed(ByteRange range) {
        const auto overlaps = [range](ByteRange other) {
            return other.offset < range.end() && range.offset < other.end() && other != range;
        };
        return is_base_certain_ && range.offset > kept_.at(1).offset && range.offset < note_.end() &&
               std::none_of(kept_.begin() + 1, kept_.end(), overlaps) &&
               std::ranges::none_of(entries_,
                                    [&](const NoteEntry& entry) { return overlaps(values_of(entry)); });
    }

    /// Records `range` as a preview, and zeroes it if it looks like one or nothing else uses it.
    void erase_preview(ByteRange range) {
        if (range.size == 0) return;
        layout_.previews.push_back(range);
        // An editor may have moved the note, so that its preview offsets now point to other values.
        if (range.offset < copied_.offset || !(looks_like_preview(range) || is_unclaimed(range))) return;
        range.size = std::min(range.size, copied_.end() - range.offset);
        clear(range);
        erased_.push_back(range);
    }

    /// Erases a preview together with the two fields that locate it, which lie at the positions `start` and
    /// `length` and have `size` bytes each.
    void erase_pointer(std::int64_t start, std::int64_t length, std::int64_t size) {
        erase_preview({base_ + load(start, size), load(length, size)});
        clear({start, size});
        clear({length, size});
    }

    /// Zeroes the entry's count and its offset.
    void make_empty(NoteEntry& entry) {
        clear({entry.position + 4, 8});
        entry.size = 0;
    }

    /// Erases the previews that the maker's known tags hold or point to.
    void erase_listed_previews() {
        constexpr std::size_t max_previews = 16;
        for (NoteEntry& entry : entries_) {
            if (entry.directory != 0 || entry.type != Tag::undefined || entry.size <= 4) continue;
            if (!holds_preview(maker_, entry.number) || layout_.previews.size() == max_previews) continue;
            erase_preview(values_of(entry));
            make_empty(entry);
        }
        for (const PreviewTags& tags : preview_tags) {
            const NoteEntry* const start = find(tags.directory, tags.start);
            const NoteEntry* const length = find(tags.directory, tags.length);
            if (tags.maker != maker_ || start == nullptr || length == nullptr) continue;
            if (!start->is_long() || !length->is_long()) continue;
            erase_pointer(start->field(), length->field(), 4);
            const NoteEntry* const valid = tags.valid != 0 ? find(tags.directory, tags.valid) : nullptr;
            if (valid != nullptr && valid->size <= 4) clear({valid->field(), 4});
        }
        // Canon and Ricoh store the preview's offset inside a record.
        const NoteEntry* const record = find(0, maker_ == Maker::canon ? 0xb6 : 0x1001);
        const std::int64_t position = record != nullptr ? values_of(*record).offset : 0;
        if (maker_ == Maker::canon && record != nullptr && record->size >= 24 &&
            load(position) <= record->size)
            erase_pointer(position + 20, position + 8, 4);
        if (maker_ == Maker::ricoh && record != nullptr && record->size >= 32)
            erase_pointer(position + 28, position + 30, 2);
    }

    /// Erases any other JPEG in or around the note, and empties the entries that lead to it.
    void erase_unlisted_previews() {
        constexpr int max_attempts = 32;
        const std::string_view all = view(copied_);
        std::size_t start = all.find("\xff\xd8\xff");
        for (int n = 0; n < max_attempts && start != std::string_view::npos;
             ++n, start = all.find("\xff\xd8\xff", start + 1)) {
            const ByteRange range{copied_.offset + static_cast<std::int64_t>(start),
                                  static_cast<std::int64_t>(length_of_jpeg(all.substr(start)))};
            if (range.size == 0) continue;
            erase_preview(range);
            for (std::size_t index = 0; index < entries_.size(); ++index) {
                NoteEntry& entry = entries_[index];
                if (base_ + load(entry.field()) != range.offset) continue;
                if (entry.size > 4) make_empty(entry);
                if (!entry.is_long()) continue;
                clear({entry.field(), 4});
                for (const std::size_t neighbor : {index - 1, index + 1}) {
                    if (neighbor < entries_.size() && load(entries_[neighbor].field()) == range.size)
                        clear({entries_[neighbor].field(), 4});
                }
            }
        }
    }

    /// Adds the entries' values to `kept_`, and the fields that point to them to `offsets_`.
    void keep_values() {
        for (const NoteEntry& entry : entries_) {
            if (entry.size <= 4) continue;
            offsets_.push_back(entry.field());
            if (has(values_of(entry))) kept_.push_back(values_of(entry));
        }
        // Canon ends a note with a TIFF header that gives the note's offset.
        const std::string_view footer = note_.size >= 8 ? view({note_.end() - 8, 4}) : "";
        if (maker_ == Maker::canon && (footer == "II*\0"sv || footer == "MM\0*"sv))
            offsets_.push_back(note_.end() - 4);

        // If a preview ends the note, the note is shortened by it.
        for (const ByteRange preview : erased_) {
            const auto ends_before = [&](ByteRange each) { return each.end() <= preview.offset; };
            if (preview.offset > note_.offset + note_entry_size && preview.offset < note_.end() &&
                preview.end() >= note_.end() && kept_.size() > 1 &&
                std::all_of(kept_.begin() + 1, kept_.end(), ends_before))
                note_.size = kept_.front().size = preview.offset - note_.offset;
        }
    }

    /// Copies the kept ranges into the tag's data, with zeros between them, and stores the layout in `exif`.
    void assemble(Tag& tag, Exif& exif) {
        std::ranges::sort(kept_, {}, &ByteRange::offset);
        const std::int64_t first = kept_.front().offset;
        const std::int64_t end = std::ranges::max(kept_, {}, &ByteRange::end).end();
        // In another file, an offset past the end of this one would point to arbitrary bytes, so it gets an
        // empty IFD.
        constexpr std::int64_t empty_directory_size = 6;
        for (const std::int64_t field : dangling_) layout_.variant.store(end - base_, at({field, 4}));

        tag.count = static_cast<std::uint32_t>(note_.size);
        tag.data.assign(end - first + (dangling_.empty() ? 0 : empty_directory_size), std::byte{0});
        std::int64_t done = first;
        for (const ByteRange range : kept_) {
            done = std::max(done, range.offset);
            if (done >= range.end()) continue;
            std::ranges::copy(at({done, range.end() - done}), &tag.data[done - first]);
            done = range.end();
        }
        layout_.start = note_.offset - first;
        for (const std::int64_t field : offsets_) {
            if (layout_.can_move && field + 4 <= end) layout_.offsets.push_back(field - first);
        }
        exif.maker_note_offset = first;
        exif.maker_note_layout = std::make_shared<const MakerNoteLayout>(std::move(layout_));
    }

    ByteRange note_;    ///< The note's range as EXIF states it.
    ByteRange copied_;  ///< The range of the file that `bytes_` is a copy of.
    std::vector<std::byte> bytes_;
    Maker maker_ = Maker::other;
    MakerNoteLayout layout_;
    std::int64_t base_ = 0;         ///< The position that the note's offsets count from.
    bool is_base_certain_ = false;  ///< `base_` is confirmed by a signature or by where the values lie.
    std::vector<NoteEntry> entries_;
    std::vector<ByteRange> kept_;         ///< The note, and then its IFDs and values.
    std::vector<ByteRange> erased_;       ///< The previews that have been zeroed.
    std::vector<std::int64_t> offsets_;   ///< The positions of the fields that hold offsets.
    std::vector<std::int64_t> dangling_;  ///< The fields that point to an IFD outside the file.
};

}  // namespace

void read_maker_note(IfdReader& reader, std::uint64_t offset, std::string_view make, Tag& note, Exif& exif) {
    const ByteRange stated{static_cast<std::int64_t>(offset), std::ssize(note.data)};
    MakerNoteReader(reader, stated, make).run(note, exif);
}

}  // namespace pixweld::exif
