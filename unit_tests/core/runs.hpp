// Keys in runs, for the tests of the primitives by key.
#pragma once

#include "support/conduct.hpp"

namespace korral::test {

/// Keys in runs of about `length`, with values that come back later.
inline std::vector<int> keys_in_runs(Index count, int length) {
  auto keys = random_values<int>(count, 1, length, 9);
  int run = 0;
  for (int& key : keys) key = (run += key == 1 ? 1 : 0) % 5;
  return keys;
}

template <class T>
std::vector<T> first(Index count, std::vector<T> values) {
  values.resize(count);
  return values;
}

}  // namespace korral::test
