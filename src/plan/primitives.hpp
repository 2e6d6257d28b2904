// The few operations that all steps lower to, and the graph that joins them.
//
// Samples are float32 in the input's code values (0 to 255 for u8) until the last primitive rescales them.
// Between the graph's first and last primitive, red comes first and alpha, if any, last.
#pragma once

#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "pixweld/device/lane.hpp"

namespace pixweld {

using device::Weighing;

/// The host's view of an entry of device::ToneFunctions.
struct ToneFunction {
    int index;
    const char* name;
    const char* units;
    int constant_count;
    int cost;
    bool homogeneous;
};

template <class Function, class... Functions>
constexpr ToneFunction describe_function(device::FunctionList<Functions...> /*list*/) {
    static_assert((std::is_same_v<Function, Functions> || ...), "add the function to device::ToneFunctions");
    static_assert(Function::constant_count <= device::max_tone_constants);
    int index = 0;
    static_cast<void>(((std::is_same_v<Function, Functions> || (++index, false)) || ...));
    return {index,          Function::name,       Function::units, Function::constant_count,
            Function::cost, Function::homogeneous};
}

template <class Function>
inline constexpr ToneFunction tone_function = describe_function<Function>(device::ToneFunctions{});

/// A function of one sample, on the first `count` channels.
struct Tone {
    ToneFunction function;
    int count;
    int sets;  ///< Of constants: 1 where the channels share them, else `count`.
    Weighing weighing;
    std::vector<float> constants;

    int stride() const { return sets == 1 ? 0 : function.constant_count; }
};

/// Replaces the first `columns` channels by `rows` mixtures of them, and keeps the rest.
struct Matrix {
    int rows;
    int columns;
    bool premultiplied;            ///< The offsets are multiplied by alpha.
    std::vector<float> constants;  ///< For each row its weights, then its offset.
};

/// Picks, repeats and reorders channels. A pick of -1 gives `fill`.
struct Select {
    std::vector<int> picks;
    float fill = 0;
};

using Primitive = std::variant<Tone, Matrix, Select>;

/// Names an image of a graph: 0 is the input, and node n makes value n + 1.
using ValueId = int;

struct Node {
    Primitive primitive;
    std::vector<ValueId> inputs;
    int channels;  ///< Of the result.
};

/// Every node comes after its inputs, and the last value is the result.
using Graph = std::vector<Node>;

/// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The floats that a kernel needs for `primitive`, in the order that the kernel library reads them.
std::vector<float> constants_of(const Primitive& primitive);

/// An estimate of GPU instructions for each pixel.
int cost_of(const Primitive& primitive);

std::string to_string(const Primitive& primitive);

}  // namespace pixweld
