#include <korral/graph/rebuild.hpp>

namespace korral::graph::detail {

KORRAL_IMPL_ORDER_ROWS;
KORRAL_IMPL_BUILD_CSR(NoValue);
template void write_sources(DefaultExecutionSpace const&, graph::Csr<> const&, std::int32_t*,
                            Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
