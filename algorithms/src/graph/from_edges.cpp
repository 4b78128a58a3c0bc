#include <korral/graph/from_edges.hpp>

namespace korral::detail {

template graph::Csr<> build_csr<std::int64_t>(DefaultExecutionSpace const&, Index,
                                              EdgeColumns<std::int32_t> const&, graph::Direction,
                                              graph::BuildOptions const&,
                                              Scratch<DefaultExecutionSpace>);

}  // namespace korral::detail
