#include <korral/graph/degree_sum.hpp>

namespace korral::graph::detail {

template void sum_degrees(DefaultExecutionSpace const&, graph::Csr<> const&,
                          Strided<std::int64_t> const&, Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
