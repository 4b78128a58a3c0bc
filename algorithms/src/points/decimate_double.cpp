#include <korral/points/detail/decimation.hpp>

namespace korral::detail {

template points::DecimateCounts decimate_into(DefaultExecutionSpace const&,
                                              Triples<double const> const&,
                                              points::DecimateOptions const&,
                                              Destination<double> const&,
                                              Scratch<DefaultExecutionSpace>);

}  // namespace korral::detail
