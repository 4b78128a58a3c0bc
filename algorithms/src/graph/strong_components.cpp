#include <korral/graph/strong_components.hpp>

namespace korral::graph::detail {

template Index label_strong_components(DefaultExecutionSpace const&, Csr<> const&,
                                       Strided<std::int32_t> const&,
                                       Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
