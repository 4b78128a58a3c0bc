#include <korral/graph/cores.hpp>

namespace korral::graph::detail {

template Index peel_cores(DefaultExecutionSpace const&, Csr<> const&, Strided<std::int32_t> const&,
                          Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
