# Writes the headers of the engines into a C++ file, from which NVRTC is given them at run time.
# Run with -DINCLUDE=<the include folder> -DOUTPUT=<the file>.
file(GLOB_RECURSE names RELATIVE "${INCLUDE}" "${INCLUDE}/pixweld/device/*")
# These have host code.
list(FILTER names EXCLUDE REGEX "^pixweld/device/(library|values)")
list(SORT names)
set(entries "")
foreach(name IN LISTS names)
  file(READ "${INCLUDE}/${name}" text)
  string(APPEND entries "{\"${name}\", R\"pixweld(${text})pixweld\"},\n")
endforeach()
string(SHA256 digest "${entries}")
file(WRITE "${OUTPUT}" "#include \"gpu/jit/compiler.hpp\"
namespace pixweld::cuda {
static constexpr Header headers[] = {
${entries}};
std::span<const Header> kernel_headers() { return headers; }
std::string_view kernel_headers_digest() { return \"${digest}\"; }
}
")
