#include <korral/points/detail/decimation.hpp>

namespace korral::detail {

template points::DecimateCounts decimate_into(DefaultExecutionSpace const&,
                                              Triples<float const> const&,
                                              points::DecimateOptions const&,
                                              Destination<float> const&,
                                              Scratch<DefaultExecutionSpace>);

}  // namespace korral::detail
