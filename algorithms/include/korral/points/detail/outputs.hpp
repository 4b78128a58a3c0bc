// Checks a decimation's Views, and allocates its results or uses the caller's.
#pragma once

#include <korral/points/detail/job.hpp>
#include <korral/points/detail/rules.hpp>
#include <korral/points/results.hpp>

namespace korral::points::detail {

template <class T, class Exec>
void add_field(DecimateJob<T>& job, Field<Exec> const& field) {
  require_size(decimate_name, concat("field ", job.fields.size()), field.rows(), job.points.size());
  job.fields.push_back(field.impl_array());
}

template <class Exec, class Points>
DecimateJob<typename Points::non_const_value_type> decimate_job(
    Points const& points, DecimateOptions const& options,
    std::vector<Field<Exec>> const& fields = {}) {
  DecimateJob<typename Points::non_const_value_type> job{
      triples<Exec>(decimate_name, "points", points).as_const(), options};
  for (auto const& field : fields) add_field(job, field);
  return job;
}

template <class T, class Value>
Outputs<T> outputs_with(Triples<Value> const& rows) {
  if constexpr (std::is_integral_v<Value>) {
    return {.cells = rows};
  } else {
    return {.points = rows};
  }
}

/// Lets the job assign new Views to `rows` and `results`, which with `exec` and `wanted` must
/// outlive it.
template <class Exec, class T, class Rows>
void allocate_outputs(DecimateJob<T>& job, Exec const& exec, Extras<Exec> const& wanted, Rows& rows,
                      ExtraResults<Exec>& results) {
  job.wants_cells = std::is_integral_v<typename Rows::value_type>;
  job.wants_counts = wanted.counts;
  job.wants_indices = wanted.indices;
  job.outputs = [&, size = job.points.size()](Index count) {
    std::string const label = "korral::points::decimate::result";
    rows = allocate<Rows>(label, exec, count);
    Outputs<T> out = outputs_with<T>(triples<Exec>(decimate_name, "result", rows));
    for (auto const& field : wanted.fields) {
      results.fields.push_back(field.impl_allocate_like(exec, count));
      out.fields.push_back(results.fields.back().impl_array());
    }
    using Indices = IndexView<Exec>;
    if (wanted.counts)
      out.counts = strided<Exec>(results.counts = allocate<Indices>(label, exec, count));
    if (wanted.indices)
      out.indices = strided<Exec>(results.indices = allocate<Indices>(label, exec, size));
    return out;
  };
}

template <class Exec, class T, class Rows>
void use_given_outputs(DecimateJob<T>& job, Rows const& rows, ExtrasInto<Exec> const& into) {
  auto const given = writable_triples<Exec>(decimate_name, "result", rows);
  Outputs<T> out = outputs_with<T>(given);
  for (auto const& [in, result] : into.fields) {
    if (result.impl_shape() != in.impl_shape() || !result.impl_is_writable()) {
      fail(decimate_name, "field ", out.fields.size(), " has rows of ", in.impl_shape(),
           ", but its result has ", result.impl_is_writable() ? "" : "const ", "rows of ",
           result.impl_shape());
    }
    add_field(job, in);
    out.fields.push_back(result.impl_array());
  }
  if (into.counts.data() != nullptr) out.counts = strided<Exec>(into.counts);
  if (into.indices.data() != nullptr) {
    out.indices = strided<Exec>(into.indices);
    require_size(decimate_name, "indices", out.indices.size, job.points.size());
  }
  job.wants_cells = std::is_integral_v<typename Rows::value_type>;
  job.wants_counts = out.counts.data != nullptr;
  job.wants_indices = out.indices.data != nullptr;
  job.outputs = [out, size = given.size()](Index count) {
    auto const require = [&](Index room, auto const&... name) {
      if (room >= count) return;
      fail(decimate_name, name..., " has room for ", room, " rows, but ", count,
           " cells are occupied");
    };
    require(size, "the result");
    if (out.counts.data != nullptr) require(out.counts.size, "counts");
    for (std::size_t f = 0; f < out.fields.size(); ++f)
      require(out.fields[f].rows, "the result of field ", f);
    return out;
  };
}

}  // namespace korral::points::detail
