// The pieces of a particle code on many ranks: domains, migration to their owners, and halos.
// Points are as for spatial::NeighborIndex. An array is a View of rank 1 or 2 of plain values, with
// a row for each point. Every call that takes `exec` is collective, and fences it.
#pragma once

#include <korral/mpi/detail/spatial/user_rows.hpp>

namespace korral::mpi {

struct DomainOptions {
  /// The sides of a periodic box that starts at the origin, with 0 for an open axis.
  double box[3] = {0, 0, 0};
};

/// A domain holds the points from `low` up to, but not including, `high`. At the open edge of space
/// those are infinite.
struct DomainBounds {
  Vector3<double> low;
  Vector3<double> high;
};

struct HaloOptions {
  /// Whether each periodic image is a ghost of its own, even of this rank's points. Otherwise a
  /// rank gets a point once, for a search that knows the box.
  bool images = true;
};

/// A box of space for each rank, cut so that each holds about as many points.
class Domains {
 public:
  template <class Exec, class Points>
  Domains(Exec const& exec, Communicator const& ranks, Points const& points,
          DomainOptions const& options = {}, OptionalWorkspace<Exec> workspace = {})
      : map_{ranks, {options.box[0], options.box[1], options.box[2]}} {
    ranks.together([&] { spatial::detail::checked_box<double>(name, options.box); });
    rebalance(exec, points, workspace);
  }

  /// Cuts them anew, for the points as they now lie.
  template <class Exec, class Points>
  void rebalance(Exec const& exec, Points const& points, OptionalWorkspace<Exec> workspace = {}) {
    if constexpr (detail::accepts<spatial::detail::InputPoints<Exec, Points>>) {
      detail::collectively(name, exec, map_.ranks, [&] {
        detail::cut_domains(exec, spatial::detail::point_columns<Exec>(name, points), map_,
                            workspace);
      });
    }
  }

  DomainBounds bounds(int rank) const {
    auto const& node = map_.node_of(rank);
    return {{node.low[0], node.low[1], node.low[2]}, {node.high[0], node.high[1], node.high[2]}};
  }

  detail::DomainMap const& impl_map() const { return map_; }

 private:
  static constexpr char const* name = "korral::mpi::Domains";

  detail::DomainMap map_;
};

/// The way from the ranks that have some points to the owners of their domains. They arrive by
/// rank, and each rank's in order. A point that isn't finite goes to the last rank.
template <class Exec = DefaultExecutionSpace>
class Migration {
 public:
  template <class Points>
  Migration(Exec const& exec, Domains const& domains, Points const& points,
            OptionalWorkspace<Exec> workspace = {})
      : ranks_(domains.impl_map().ranks) {
    if constexpr (detail::accepts<spatial::detail::InputPoints<Exec, Points>>) {
      detail::collectively(name, exec, ranks_, [&] {
        detail::plan_migration(exec, domains.impl_map(),
                               spatial::detail::point_columns<Exec>(name, points), plan_,
                               workspace);
      });
    }
  }

  /// How many points this rank had, and how many it gets.
  Index sent() const { return plan_.routing.sent(); }
  Index received() const { return plan_.routing.received(); }

  template <class From, class To>
  void forward(Exec const& exec, From const& from, To const& to,
               OptionalWorkspace<Exec> workspace = {}) const {
    move<true>(exec, from, to, workspace);
  }

  /// Returns rows to where their points came from.
  template <class From, class To>
  void backward(Exec const& exec, From const& from, To const& to,
                OptionalWorkspace<Exec> workspace = {}) const {
    move<false>(exec, from, to, workspace);
  }

 private:
  static constexpr char const* name = "korral::mpi::Migration";

  template <bool Forward, class From, class To>
  void move(Exec const& exec, From const& from, To const& to, detail::Scratch<Exec> scratch) const {
    if constexpr (detail::accepts<detail::InputRows<Exec, From>, detail::OutputRows<Exec, To>,
                                  detail::HoldTheSame<From, To>>) {
      using T = detail::ElementOf<To>;
      detail::collectively(name, exec, ranks_, [&] {
        auto const source =
            detail::checked_rows(name, from, Forward ? sent() : received()).as_const();
        auto const target = detail::checked_rows(name, to, Forward ? received() : sent());
        detail::require_one_width(name, ranks_, source.width, target.width);
        (Forward ? detail::send_rows<Exec, T>
                 : detail::send_rows_back<Exec, T>)(exec, ranks_, plan_, source, target, scratch);
      });
    }
  }

  Communicator ranks_;
  detail::KeptPlan<Exec> plan_;
};

namespace detail {

template <class Exec, class View>
View migrated(Exec const& exec, Migration<Exec> const& migration, View const& view) {
  View arrived;
  if constexpr (View::rank_dynamic == 2) {
    arrived = allocate<View>(view.label(), exec, migration.received(),
                             static_cast<Index>(view.extent(1)));
  } else {
    arrived = allocate<View>(view.label(), exec, migration.received());
  }
  migration.forward(exec, view, arrived);
  return arrived;
}

template <class Exec, class View>
Coordinates<View> migrated(Exec const& exec, Migration<Exec> const& migration,
                           Coordinates<View> const& views) {
  return {migrated(exec, migration, views.x), migrated(exec, migration, views.y),
          migrated(exec, migration, views.z)};
}

template <class Exec, class View>
PlanarCoordinates<View> migrated(Exec const& exec, Migration<Exec> const& migration,
                                 PlanarCoordinates<View> const& views) {
  return {migrated(exec, migration, views.x), migrated(exec, migration, views.y)};
}

}  // namespace detail

/// Replaces the points, and any arrays beside them, with new Views of those that lie in this rank's
/// domain, wrapped into the box. If it throws, all are as they were.
template <class Exec, class Points, class... Arrays>
Migration<Exec> migrate(Exec const& exec, Domains const& domains, Points& points,
                        Arrays&... arrays) {
  char const* const name = "korral::mpi::migrate";
  Migration<Exec> const migration(exec, domains, points);
  std::tuple<Points, Arrays...> arrived;
  detail::collectively(name, exec, domains.impl_map().ranks, [&] {
    using T = spatial::detail::CoordinateOf<Points>;
    arrived = std::tuple<Points, Arrays...>{detail::migrated(exec, migration, points),
                                            detail::migrated(exec, migration, arrays)...};
    auto const columns = spatial::detail::point_columns<Exec>(name, std::get<0>(arrived));
    backend::for_each_index(
        "korral::mpi::migrate::wrap", exec, columns.size(),
        detail::PlacePoints<T>{columns, detail::writable_points(columns), 0,
                               domains.impl_map().metric<T>(columns.is_planar)});
  });
  std::tie(points, arrays...) = arrived;
  return migration;
}

/// The *ghosts*: copies of the points that lie within a radius of this rank's domain, however many
/// domains that crosses. Its arrays have a row for each owned point, and then one for each ghost.
/// Only ranks that share ghosts send each other rows.
template <class Exec = DefaultExecutionSpace>
class Halo {
 public:
  /// The points are this rank's own, as `migrate` leaves them. It serves until they have moved too
  /// far for the radius.
  template <class Points>
  Halo(Exec const& exec, Domains const& domains, Points const& points, double radius,
       HaloOptions const& options = {}, OptionalWorkspace<Exec> workspace = {})
      : map_{domains.impl_map().ranks, domains.impl_map().box} {
    if constexpr (detail::accepts<spatial::detail::InputPoints<Exec, Points>>) {
      detail::collectively(name, exec, map_.ranks, [&] {
        auto const columns = spatial::detail::point_columns<Exec>(name, points);
        spatial::detail::checked_length<double>(name, "the radius", radius);
        spatial::detail::require_one_image(name, "a radius", radius,
                                           map_.metric<double>(columns.is_planar));
        detail::plan_halo(exec, domains.impl_map(), columns, radius, options.images, plan_,
                          workspace);
      });
    }
  }

  Index owned() const { return plan_.owned; }
  Index ghosts() const { return plan_.routing.received(); }
  Index size() const { return owned() + ghosts(); }

  /// Refreshes the ghosts' rows from their owners'.
  template <class Array>
  void gather(Exec const& exec, Array const& array, OptionalWorkspace<Exec> workspace = {}) const {
    if constexpr (detail::accepts<detail::OutputRows<Exec, Array>>) {
      detail::collectively(name, exec, map_.ranks, [&] {
        detail::fill_ghosts(exec, map_.ranks, plan_, rows_of(array), workspace);
      });
    }
  }

  /// The same for positions, with each image shifted to its place. So leave the owned points
  /// unwrapped while the halo lasts.
  template <class Points>
  void gather_points(Exec const& exec, Points const& points,
                     OptionalWorkspace<Exec> workspace = {}) const {
    if constexpr (detail::accepts<spatial::detail::InputPoints<Exec, Points>,
                                  detail::IsNotConst<Points>>) {
      detail::collectively(name, exec, map_.ranks, [&] {
        auto const columns = spatial::detail::point_columns<Exec>(name, points);
        detail::require_size(name, "points", columns.size(), size());
        detail::fill_ghost_points(exec, map_, plan_, columns, workspace);
      });
    }
  }

  /// Adds each ghost's row to its owner's, in a fixed order.
  template <class Array>
  void scatter_add(Exec const& exec, Array const& array,
                   OptionalWorkspace<Exec> workspace = {}) const {
    if constexpr (detail::accepts<detail::OutputRows<Exec, Array>>) {
      detail::collectively(name, exec, map_.ranks, [&] {
        detail::add_ghosts_to_owners(exec, map_.ranks, plan_, rows_of(array), workspace);
      });
    }
  }

 private:
  static constexpr char const* name = "korral::mpi::Halo";

  template <class Array>
  auto rows_of(Array const& array) const {
    auto const rows = detail::checked_rows(name, array, size());
    detail::require_one_width(name, map_.ranks, rows.width, rows.width);
    return rows;
  }

  detail::DomainMap map_;
  detail::HaloPlan<Exec> plan_;
};

}  // namespace korral::mpi
