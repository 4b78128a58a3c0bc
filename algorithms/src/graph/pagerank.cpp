#include <korral/graph/pagerank.hpp>

namespace korral::graph::detail {

KORRAL_IMPL_RANK_PAGES(, float);
KORRAL_IMPL_RANK_PAGES(, double);

}  // namespace korral::graph::detail
