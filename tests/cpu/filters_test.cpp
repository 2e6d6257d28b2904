// Tests the SIMD routines for stencils against the reference implementation, on every instruction set.
#include <cstring>

#include "cpu/trial.hpp"

namespace {

using namespace pixweld;
using namespace support;

/// A convolution kernel as pipeline text. Some single weights and some whole rows are zero.
std::string random_kernel(int width, int height, Random& random) {
    std::vector<std::string> rows(height);
    for (std::string& row : rows) {
        std::vector<double> weights(width);
        if (random() % 5 != 0)
            std::ranges::generate(weights, [&] { return (from_one_to(9, random) - 4) / 7.0; });
        row = fmt::format("[{}]", fmt::join(weights, ", "));
    }
    return fmt::format("[{}]", fmt::join(rows, ", "));
}

TEST(CpuFilters, EveryInstructionSetWritesTheDefinedBytes) {
    for (int seed = 0; seed < rounds(50) && !HasFailure(); ++seed) {
        Random random(seed);
        random_trial(random, 24, 7).expect_from_every_instruction_set();
    }
}

TEST(CpuFilters, RanksEveryTypeInEveryShape) {
    Random random(1);
    using enum SampleType;
    for (const SampleType type : {u8, i8, u16, i16, f32}) {
        for (const std::string_view shape : shape_names) {
            for (const int size : {3, 5, 7, 9, 31}) {
                for (const char* step : {"median", "erode", "dilate"}) {
                    if (step != std::string("median") && size != 5) continue;
                    const std::string text = fmt::format("{}({}, {}, border=mirror)", step, size, shape);
                    const bool large = size == 31;
                    Trial(text, {type, large ? 1 : 2}, {type, large ? 1 : 2}, large ? 5 : 11, large ? 3 : 6,
                          random, /*random_bits=*/size <= 5)
                        .expect_from_every_instruction_set();
                }
            }
        }
    }
}

TEST(CpuFilters, FindsWideMediansAcrossPiecesAndChannels) {
    Random random(8);
    using enum SampleType;
    // Each row spans one whole piece of the bit-sliced median and part of another. Some pixels are shorter
    // than a segment of a piece, and some longer.
    for (const auto& [format, width] :
         {std::pair{Format{u8, 1}, 390}, {{i16, 3}, 107}, {{f32, 1}, 270}, {{u8, 131}, 3}, {{f32, 35}, 8}}) {
        const std::string text = fmt::format("median(9, {})", shape_names[width % shape_names.size()]);
        Trial(text, format, format, width, 5, random).expect_from_every_instruction_set();
    }
}

TEST(CpuFilters, RanksLeaveOutNodataOfAnyValue) {
    Random random(9);
    using enum SampleType;
    for (const auto& [type, nodata] :
         {std::pair{u8, 0}, {u8, 255}, {u8, 100}, {i8, -128}, {u16, 4095}, {i16, -9999}, {i16, 32767}}) {
        const Format format{.type = type, .channels = 2, .nodata = nodata};
        for (const char* text :
             {"median(3) | dilate(3, border=constant, fill=0.2)", "erode(11) | exposure(2)",
              "median(9, cross, border=wrap) | erode(5, disk) | flip(horizontal)"}) {
            Trial trial(text, format, format, 24, 9, random);
            // Use the values just above and below nodata, whose order must survive the conversion to keys.
            const int lowest = type == i8 || type == i16 ? -(1 << (8 * size_of(type) - 1)) : 0;
            const int first = std::clamp(nodata - 3, lowest, lowest + (1 << 8 * size_of(type)) - 7);
            const int missing = nodata;
            trial.refill([&](std::size_t /*n*/) {
                const int other = first + static_cast<int>(random() % 6);
                return random() % 5 == 0 ? missing : other + (other >= missing ? 1 : 0);
            });
            trial.expect_from_every_instruction_set();
        }
    }
}

TEST(CpuFilters, RanksEveryTypeWithNodataAndWideTypesWithout) {
    Random random(11);
    using enum SampleType;
    const std::vector<Format> formats = {{.type = u8, .nodata = 0},
                                         {.type = i16, .nodata = 5},
                                         {.type = f32, .nodata = -1},
                                         {.type = u32, .nodata = 4294967295},
                                         {.type = f64, .nodata = 0},
                                         {.type = f64, .nodata = NAN},
                                         {i32},
                                         {f64}};
    for (const Format& format : formats) {
        for (const char* text :
             {"median(3)", "median(5, border=constant, fill=0.1)", "median(7, disk, border=wrap)",
              "median(11)", "erode(3) | rotate(90) | dilate(13, border=mirror)"}) {
            Trial(text, format, format, 23, 6, random).expect_from_every_instruction_set();
        }
    }
}

TEST(CpuFilters, FindsExtremesOfEverySize) {
    Random random(7);
    using enum SampleType;
    for (int size = 3; size <= 31; size += 2) {
        for (const std::string_view shape : shape_names) {
            const Format format{std::array{u8, i16, f32}[random() % 3], 1 + size % 3};
            const char* step = random() % 2 == 0 ? "erode" : "dilate";
            const std::string text = fmt::format("{}({}, {}, border={}, fill=1)", step, size, shape,
                                                 border_names[random() % border_names.size()]);
            // The image is either wide or tall but never both, because the reference visits every cell.
            const bool wide = random() % 2 == 0;
            Trial(text, format, format, wide ? size + 3 : 2, wide ? 2 : size + 2, random)
                .expect_from_every_instruction_set();
        }
    }
    const Format bytes = Format::named("gray");
    Trial("dilate(11)", bytes, bytes, 600, 2, random).expect_from_every_instruction_set();
}

TEST(CpuFilters, RanksZerosBySignAndSpreadsNan) {
    for (const char* text : {"median(3)", "median(9)", "median(5, disk)", "erode(3)", "dilate(3, cross)"}) {
        Random random(2);
        Trial trial(text, gray, gray, 20, 12, random);
        for (std::int64_t pixel = 0; pixel < trial.input.pixels(); ++pixel) {
            const float value = pixel == 0 ? NAN : pixel == 239 ? -NAN : random() % 2 == 0 ? 0.0F : -0.0F;
            std::memcpy(&trial.input.bytes[trial.input.offset_of(pixel)], &value, sizeof value);
        }
        run_literally(trial.chain, trial.input, trial.expected);
        trial.expect_from_every_instruction_set();
    }
}

TEST(CpuFilters, AddsDenseKernelsInTheDefinedOrder) {
    Random random(3);
    for (const auto& [width, height] : {std::pair{1, 1}, {4, 2}, {15, 17}, {17, 16}, {255, 2}, {2, 255}}) {
        const std::string text =
            fmt::format("convolve({}, border=reflect)", random_kernel(width, height, random));
        Trial(text, gray, gray, 9, 5, random, /*random_bits=*/width < 5).expect_from_every_instruction_set();
    }
    Trial("convolve([[0, 0, 0]])", gray, gray, 9, 5, random, /*random_bits=*/true)
        .expect_from_every_instruction_set();
}

TEST(CpuFilters, HandlesTheMaximumChannelCount) {
    Random random(4);
    const Format format{SampleType::u32, max_channels, Alpha::straight};
    const Trial trial("unsharp(0.3) | bilateral(1, 1, 5, units=fraction)", format, format, 3, 2, random);
    ASSERT_EQ(trial.chain.widest_pixel(), 2 * max_channels - 1);
    EXPECT_TRUE(trial.is_matched_by([&](const Task& task) { trial.run(task, 2); }));
    trial.expect_in_place(2);
}

TEST(CpuFilters, IsRightOnBothSidesOfEveryVectorAndChunkSize) {
    Random random(5);
    for (const char* name : {"gray", "grayf32", "rgba"}) {
        const Format format = Format::named(name);
        for (const std::int64_t size : {64, 128, 1024 / format.channels}) {
            for (std::int64_t width = size - 1; width <= size + 1; ++width) {
                const Trial trial("erode(3, cross) | box([3, 1], border=mirror)", format, format, width, 2,
                                  random);
                EXPECT_TRUE(trial.is_matched_by([&](const Task& task) { trial.run(task, 1); }));
            }
        }
    }
}

TEST(CpuFilters, WritesRowsOfAnyLengthStraightToTheOutput) {
    Random random(8);
    for (const auto& [text, format] : {std::pair{"median(3)", Format{SampleType::i16, 1}},
                                       {"box(3)", Format::named("gray")},
                                       {"gaussian(0.6)", gray}}) {
        for (const std::int64_t width : {63, 64, 65, 150}) {
            const Trial trial(text, format, format, width, 5, random);
            trial.expect_from_every_instruction_set();
            trial.expect_in_place(1);
        }
    }
}

TEST(CpuFilters, AddsLinesOfEveryLengthInTheDefinedOrder) {
    Random random(6);
    for (int radius = 1; radius <= 18; ++radius) {
        Trial(fmt::format("gaussian(9, {}, border=mirror)", radius), gray, gray, 3, 5 + radius % 4, random)
            .expect_from_every_instruction_set();
    }
}

}  // namespace
