// Surface normals and curvature, from the plane that fits each point's neighbourhood.
// Rusu, "Semantic 3D object maps for everyday manipulation in human living environments", 2009.
#pragma once

#include <korral/spatial/detail/folds.hpp>
#include <korral/spatial/detail/plane_fit.hpp>

namespace korral::spatial {

/// Set `k` or `radius`.
struct NormalOptions {
  /// Fits this many nearest points, the point itself among them; up to 256.
  Index k = 0;
  /// Or the points within this.
  double radius = 0;
  /// Normals point to this side of the surface.
  double viewpoint[3] = {0, 0, 0};
};

namespace detail {

struct MomentsOfNeighbor {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Moments operator()(int /*i*/, int /*j*/, Vector3<T> const& d,
                                                 T /*distance_squared*/) const {
    return Moments::of(static_cast<Vector3<double>>(d));
  }
};

template <class T>
struct StorePlane {
  Triples<T> normals;
  Strided<T> curvatures;
  Vector3<double> viewpoint;

  KOKKOS_FUNCTION void operator()(Query<T> const& query, Moments moments) const {
    if (query.self >= 0) ++moments.count;
    Plane const plane = fit_plane(moments);
    bool const faces_away =
        dot(plane.normal, viewpoint - static_cast<Vector3<double>>(query.position)) < 0;
    // Taken from 0, so that no component is -0.
    Vector3<double> const normal = Vector3<double>{} - plane.normal * (faces_away ? 1.0 : -1.0);
    normals.set(query.index, static_cast<Vector3<T>>(normal));
    if (curvatures.size > 0) curvatures[query.index] = static_cast<T>(plane.curvature);
  }
};

template <class Exec, class T>
void estimate_normals(Exec const& exec, Queries<T, Exec> const& queries, Triples<T> const& normals,
                      Strided<T> const& curvatures, NormalOptions const& options,
                      Scratch<Exec> scratch) {
  char const* const name = "korral::spatial::normals";
  std::string const label = "korral::spatial::normals::fit";
  Vector3<double> const viewpoint{options.viewpoint[0], options.viewpoint[1], options.viewpoint[2]};
  if ((options.k != 0) == (options.radius != 0)) fail(name, "set either k or radius");
  if (!is_finite(viewpoint)) fail(name, "the viewpoint isn't finite");
  if (queries.impl_index->is_planar && queries.impl_index->size() > 0)
    fail(name, "the points have 2 coordinates, but a surface needs 3");
  require_size(name, "normals", normals.size(), queries.size());
  if (curvatures.size > 0) require_size(name, "curvatures", curvatures.size, queries.size());

  auto const fold = make_fold(Moments{}, Plus{}, MomentsOfNeighbor{},
                              StorePlane<T>{normals, curvatures, viewpoint});
  if (options.k != 0) {
    require_k(name, options.k);
    Index const others = options.k - (queries.impl_owner ? 0 : 1);
    fold_nearest(label, exec, queries, static_cast<int>(std::max<Index>(others, 1)), fold, scratch);
  } else {
    Radii<T> const radii = checked_radii(name, exec, queries, options.radius, scratch);
    fold_within(label, exec, search_problem(exec, queries, radii.largest, scratch), radii, fold);
  }
}

#define KORRAL_IMPL_ESTIMATE_NORMALS(T)                                                          \
  template void estimate_normals(                                                                \
      DefaultExecutionSpace const&, Queries<T, DefaultExecutionSpace> const&, Triples<T> const&, \
      Strided<T> const&, NormalOptions const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_ESTIMATE_NORMALS(float);
extern KORRAL_IMPL_ESTIMATE_NORMALS(double);

template <class Where, class... Views>
struct HaveIndexPrecision {
  static constexpr bool value = (std::is_same_v<ElementOf<Views>, typename Where::Real> && ...);
  static_assert(value, "korral: the outputs must have the index's precision");
};

}  // namespace detail

/// Writes each point's unit normal to the N×3 `normals`, and its surface variation, from 0 on a
/// plane to 1/3, to `curvatures`, unless that View is empty.
///
/// Both are NaN where fewer than three points are fitted, or all of them coincide. With
/// `index.at(points)`, the planes are those of the index's surface near `points`. Doesn't fence.
template <class Exec, class Where, class Normals, class Curvatures>
void normals(Exec const& exec, Where const& index, Normals const& normals,
             Curvatures const& curvatures, NormalOptions const& options,
             OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputIndex<Exec, Where>,
                                detail::OutputTriples<Exec, Normals>,
                                detail::OutputArray<Exec, Curvatures>,
                                detail::HaveIndexPrecision<Where, Normals, Curvatures>>) {
    detail::estimate_normals(
        exec, detail::queries_of(index),
        detail::writable_triples<Exec>("korral::spatial::normals", "normals", normals),
        detail::writable<Exec>(curvatures), options, workspace);
  }
}

KORRAL_IMPL_USAGE(normals, "normals(exec, index, normals, curvatures, options)");

}  // namespace korral::spatial
