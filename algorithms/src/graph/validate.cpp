#include <korral/graph/validate.hpp>

namespace korral::graph::detail {

template void validate_graph(DefaultExecutionSpace const&, graph::Csr<> const&,
                             Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
