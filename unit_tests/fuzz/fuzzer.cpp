// libFuzzer's entry points, for the reader that KORRAL_FUZZED_READER names. A last argument
// that names a corpus gets the seeds.
#include <algorithm>
#include <cstdint>
#include <fstream>

#include "fuzz/readers.hpp"

namespace {

korral::test::FuzzedReader const& reader() {
  return *std::ranges::find(korral::test::fuzzed_readers(), std::string_view(KORRAL_FUZZED_READER),
                            &korral::test::FuzzedReader::name);
}

std::filesystem::path const& folder() {
  static auto const path =
      std::filesystem::temp_directory_path() / "korral-fuzz-" KORRAL_FUZZED_READER;
  return path;
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  create_directories(folder());
  std::filesystem::path const corpus = (*argv)[*argc - 1];
  if (*argc == 1 || corpus.string().starts_with('-') || is_regular_file(corpus)) return 0;
  create_directories(corpus);
  for (std::size_t k = 0; k < reader().seeds.size(); ++k)
    std::ofstream(corpus / ("seed_" + std::to_string(k)), std::ios::binary) << reader().seeds[k];
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  reader().try_input(folder(), {reinterpret_cast<char const*>(data), size});
  return 0;
}
