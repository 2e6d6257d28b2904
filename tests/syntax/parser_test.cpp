// The syntax of a pipeline's text: what is accepted, its canonical form, and where errors point.
#include <random>

#include "pixweld/pixweld.hpp"
#include "support/errors.hpp"

namespace {

using namespace pixweld;
using support::fails_with;
using testing::HasSubstr;

std::string repeated(const std::string& step, int count) {
    std::string text = step;
    for (int n = 1; n < count; ++n) text += "|" + step;
    return text;
}

TEST(Parser, ReadsCallsAsPythonWould) {
    const std::pair<const char*, const char*> cases[] = {
        {"", ""},
        {" \t\r\n", ""},
        {" exposure ( +1.50 )\n|\r\ninvert( ) ", "exposure(1.5) | invert()"},
        {"exposure(gain=.5,)", "exposure(0.5)"},
        {"exposure(-2.E+1)", "exposure(-20)"},
        {"exposure((2))", "exposure(2)"},
        {"linear(offset=1e-3, scale=(1, 2, 3,))", "linear([1, 2, 3], offset=0.001)"},
        {"clamp(high=inf, low=-inf)", "clamp(low=-inf, high=inf)"},
        {"clamp()", "clamp(low=0, high=1)"},
        {"transfer('srgb', target=\"pq\")", "transfer(srgb, pq)"},
        {"gray(mean)", "gray(weights=mean)"},
        {"channels((2,))", "channels([2])"},
        {"color_matrix([[1,0],[0,1]],[0,.5])", "color_matrix([[1, 0], [0, 1]], offset=[0, 0.5])"},
    };
    for (const auto& [written, canonical] : cases) {
        EXPECT_EQ(Pipeline(written).text(), canonical);
        EXPECT_EQ(Pipeline(canonical).text(), canonical);
    }
}

TEST(Parser, PointsAtTheMistake) {
    const std::tuple<const char*, std::size_t, const char*> cases[] = {
        {"exposre(1.5)", 1, "did you mean 'exposure'"},
        {"invert() | Gama(2)", 12, "did you mean 'gamma'"},
        {"grey()", 1, "did you mean 'gray'"},
        {"grayscale()", 1, "did you mean 'gray'"},
        {"zzzzzzzzzzzz()", 1, "'zzzzzzzzzzzz'; `pixweld steps`"},
        {"exposure(1.5", 13, "expected ',' or ')', but the pipeline ends"},
        {"exposure()", 10, "gain is missing"},
        {"exposure(1,5)", 12, "too many arguments; write exposure(gain)"},
        {"exposure(1, gain=2)", 13, "gain is given twice"},
        {"exposure(gian=2)", 10, "unknown parameter 'gian'"},
        {"linear(scale=1, 2)", 17, "cannot follow"},
        {"exposure(nan)", 10, "must be a number, not nan"},
        {"exposure(inf)", 10, "must be a number, not inf"},
        {"exposure(1e39)", 10, "beyond the range of float32"},
        {"exposure(1e999)", 10, "out of range"},
        {"exposure(1.5x)", 10, "not a number"},
        {"exposure(1.2.3)", 10, "not a number"},
        {"exposure(--1)", 11, "expected a value"},
        {"exposure('2')", 10, "must be a number, not '2'"},
        {"exposure([2])", 10, "not a list"},
        {"exposure(−1)", 10, "only plain ASCII"},
        {"gray('é') | x", 6, "one of bt601, bt709, mean"},
        {"gray('bt709)", 6, "no closing quote"},
        {"gamma(0)", 7, "above 0"},
        {"normalize(0, [1, 0])", 18, "other than 0"},
        {"clamp(1, 0)", 7, "must not be above high"},
        {"channels([])", 10, "an empty list"},
        {"channels([0, 1.5])", 14, "not 1.5"},
        {"channels([-1])", 11, "not -1"},
        {"channels([[[[[0]]]]])", 14, "at most 4 deep"},
        {"color_matrix([[1, 2], [3]])", 23, "a row of 1 after a row of 2"},
        {"color_matrix([[1]], [1, 2])", 21, "offset has 2 values"},
        {"invert", 7, "expected '(', as in invert()"},
        {"invert() abs()", 10, "expected '|'"},
        {"invert() |", 11, "expected the name of a step"},
        {"| invert()", 1, "expected the name of a step"},
    };
    for (const auto& [text, column, words] : cases) {
        try {
            const Pipeline accepted(text);
            ADD_FAILURE() << text << " was read as " << accepted.text();
        } catch (const PipelineError& error) {
            EXPECT_EQ(error.column(), column) << text;
            EXPECT_THAT(error.what(), HasSubstr(words));
        }
    }
}

TEST(Parser, DrawsACaretUnderTheMistake) {
    EXPECT_THAT([] { Pipeline("abs() |\tgamma(-1)"); },
                fails_with<PipelineError>("\n  abs() | gamma(-1)\n                ^"));
}

TEST(Parser, EnforcesItsLimits) {
    const Pipeline longest(repeated("abs()", 1000));
    EXPECT_THAT([] { Pipeline(repeated("abs()", 1001)); }, fails_with<PipelineError>("at most 1000 steps"));
    EXPECT_THAT([&] { longest | Pipeline("abs()"); }, fails_with<UsageError>("at most 1000 steps"));
    EXPECT_THAT([] { Pipeline("channels(" + std::string(1000000, '[')); },
                fails_with<PipelineError>("4 deep"));
}

TEST(Parser, AcceptsOrRefusesAnyMutation) {
    const std::string seed =
        "linear([1,.5e1,-3],offset=0)|transfer('pq',hlg)|color_matrix([[1,2],(3,4)])|clamp(-inf)";
    std::mt19937 random(7);
    int accepted = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string text = seed;
        const std::size_t place = random() % text.size();
        const char symbol = round % 4 == 0 ? static_cast<char>(random()) : seed[random() % seed.size()];
        const std::size_t removed = random() % 3;
        text.replace(place, removed, random() % 2, symbol);
        try {
            const std::string canonical = Pipeline(text).text();
            EXPECT_EQ(Pipeline(canonical).text(), canonical);
            ++accepted;
        } catch (const PipelineError& error) {
            EXPECT_LE(error.column(), text.size() + 1) << text;
        }
    }
    EXPECT_GT(accepted, 100);
}

TEST(Registry, EveryExampleRuns) {
    ASSERT_GE(steps().size(), 12);
    for (const StepInfo& info : steps()) {
        EXPECT_THAT(Pipeline(info.example).text(), testing::StartsWith(info.name + "("));
        EXPECT_EQ(Pipeline(info.example).output_format(Format::named("rgb24")).channels,
                  info.name == "gray" ? 1 : 3);
    }
    EXPECT_EQ(step("linear").signature, "linear(scale, offset=0, units=auto)");
    EXPECT_THAT([] { step("treshold"); }, fails_with<UsageError>("did you mean 'threshold'"));
}

}  // namespace
