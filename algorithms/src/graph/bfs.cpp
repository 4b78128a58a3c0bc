#include <korral/graph/bfs.hpp>

namespace korral::graph::detail {

template graph::BfsResult search(DefaultExecutionSpace const&, graph::Csr<> const&,
                                 graph::Sources const&, BfsTree<std::int32_t, std::int32_t> const&,
                                 graph::BfsOptions const&, Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
