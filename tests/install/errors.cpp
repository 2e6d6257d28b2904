// Checks that exceptions keep their types when they leave the shared library.
#include <cstdio>
#include <pixweld/pixweld.hpp>

int main() {
    try {
        pixweld::Pipeline("gray() | median(4)");
    } catch (const pixweld::PipelineError& error) {
        std::printf("column %zu\n", error.column());
    }
    try {
        pixweld::inspect("missing.tif");
    } catch (const pixweld::FileError&) {
        std::printf("no file in %s\n", pixweld::version());
    }
}
