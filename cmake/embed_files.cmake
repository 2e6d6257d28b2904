# Generates the C++ file that implements cli/embedded.hpp. It embeds each file with the assembler's .incbin.
# Run with -DFILES=<a list of paths> -DOUTPUT=<the file>.
set(definitions "")
set(choices "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  file(SIZE "${path}" size)
  # A compiler cache does not see what the assembler includes, so the source carries each file's digest.
  file(SHA256 "${path}" digest)
  string(APPEND definitions "asm(R\"pixweld(.pushsection .rodata # ${digest}
.globl ${symbol}
.hidden ${symbol}
${symbol}: .incbin \"${path}\"
.popsection)pixweld\");
extern \"C\" const char ${symbol}[];
")
  string(APPEND choices "if (name == \"${name}\") return {${symbol}, ${size}};\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"embedded.hpp\"
${definitions}std::string_view pixweld::cli::embedded_file(std::string_view name) {
${choices}return {};
}
")
