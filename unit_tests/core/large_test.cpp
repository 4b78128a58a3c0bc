// Counts past 2^31. The inputs are generated, so these take time but no memory.
#include <korral/core/reduce.hpp>
#include <korral/core/reduce_by_key.hpp>
#include <korral/core/select.hpp>

#include "support/device.hpp"

namespace korral::test {
namespace {

constexpr Index two_to_31 = Index{1} << 31;

TEST(Large, ReduceByKeyOfOnes) {
  auto const total = poisoned<std::int64_t>(1);
  EXPECT_EQ(
      reduce_by_key(Exec{}, constant(0, two_to_31), constant(std::int64_t{1}), discard, total), 1);
  EXPECT_EQ(host(total)[0], 2'147'483'648);
}

DEVICE_TEST(Large, ReduceAndCopyIf) {
  auto const all = counting(0, two_to_31 + 2);
  EXPECT_EQ(korral::reduce(Exec{}, all), (two_to_31 / 2 + 1) * (two_to_31 + 1));
  auto const last = poisoned<Index>(2);
  EXPECT_EQ(
      korral::copy_if(Exec{}, all, last, KOKKOS_LAMBDA(Index i) { return i >= two_to_31; }), 2);
  EXPECT_EQ(host(last), (std::vector<Index>{two_to_31, two_to_31 + 1}));
}

}  // namespace
}  // namespace korral::test
