#include <korral/graph/triangles.hpp>

namespace korral::graph::detail {

template std::int64_t count_triangles(DefaultExecutionSpace const&, graph::Csr<> const&,
                                      Strided<std::int64_t> const&, Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
