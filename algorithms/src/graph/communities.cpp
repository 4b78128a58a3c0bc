#include <korral/graph/communities.hpp>

namespace korral::graph::detail {

template CommunityResult find_communities(DefaultExecutionSpace const&, Csr<> const&, WholeWeights,
                                          Strided<std::int32_t> const&, CommunityOptions const&,
                                          Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail
