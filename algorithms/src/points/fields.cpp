#include <korral/points/detail/merge_fields.hpp>
#include <korral/points/field.hpp>

namespace korral::points {

template class Field<DefaultExecutionSpace>;
template void detail::merge_field(DefaultExecutionSpace const&, CellGroups const&, Index,
                                  FieldArray, Strided<Index>, TotalsCursor<DefaultExecutionSpace>&,
                                  FieldArray, Scratch<DefaultExecutionSpace>);

}  // namespace korral::points
