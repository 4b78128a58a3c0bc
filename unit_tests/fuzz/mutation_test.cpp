// Seeded mutations of each reader's sound inputs, for builds without libFuzzer.
#include <random>

#include "fuzz/readers.hpp"
#include "io/files.hpp"

namespace korral::test {
namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
  constexpr std::array words{"\n",
                             " ",
                             ",",
                             "\"",
                             "-1",
                             "0",
                             "nan",
                             "1e999",
                             "4294967296",
                             "9223372036854775807",
                             "\xff\xff\xff\x7f"};
  for (auto edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    std::size_t const at = random() % bytes.size();
    std::size_t const length = random() % 8;
    std::string const word = words.at(random() % words.size());
    switch (random() % 6) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes.erase(at, length);
        break;
      case 2:
        bytes.insert(at, bytes.substr(at, 4 * length));
        break;
      case 3:
        bytes.replace(at, length % 2, word);
        break;
      case 4:
        bytes.replace(at, word.size(), word);
        break;
      default:
        bytes.resize(at);
    }
  }
  return bytes;
}

using Mutations = Files;

TEST_F(Mutations, GiveASoundResultOrAOneLineError) {
  constexpr int tries = 300;
  for (FuzzedReader const& reader : fuzzed_readers()) {
    std::mt19937 random(1);
    for (std::string const& seed : reader.seeds) {
      SCOPED_TRACE(reader.name + (": " + testing::PrintToString(seed)));
      ASSERT_TRUE(reader.try_input(folder, seed));
      int refused = 0;
      for (int k = 0; k < tries; ++k) {
        std::string const input = mutated(seed, random);
        ASSERT_NO_THROW(refused += reader.try_input(folder, input) ? 0 : 1)
            << testing::PrintToString(input);
      }
      EXPECT_GT(refused, 0);
    }
  }
}

}  // namespace
}  // namespace korral::test
