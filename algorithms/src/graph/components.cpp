#include <korral/graph/components.hpp>

namespace korral::graph::detail {

template Index label_components(DefaultExecutionSpace const&, graph::Csr<> const&,
                                Strided<std::int32_t> const&, Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
