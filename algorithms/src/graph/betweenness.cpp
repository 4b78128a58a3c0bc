#include <korral/graph/betweenness.hpp>

namespace korral::graph::detail {

template void score_betweenness(DefaultExecutionSpace const&, Csr<> const&, Strided<double> const&,
                                BetweennessOptions const&, Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
