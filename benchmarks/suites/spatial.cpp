// Every case includes the building of its index.
#include <korral/io/clouds.hpp>
#include <korral/particles/generators.hpp>
#include <korral/points/generators.hpp>
#include <korral/spatial.hpp>
#include <korral/spatial/reference.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"
#include "peers/neighbor_libraries.hpp"
#include "peers/pcl.hpp"

namespace korral::bench {
namespace {

using MakePoints = std::function<std::vector<float>()>;
using NeighborIndex = spatial::NeighborIndex<float>;
using peers::SearchRun;

constexpr int nearest_k = 16;

/// Brute force checks a sample of the points. Peers round in their own ways, so a pair at the
/// radius may go either way.
struct Cloud {
  std::vector<float> xyz;
  Rows<float> on_device;
  spatial::reference::PointSet<float> points;

  explicit Cloud(MakePoints const& make)
      : xyz(make()), on_device(to_device<3>(Exec{}, xyz)), points(xyz) {}

  Index size() const { return points.size(); }
  Index sample_step() const { return size() / (size() > 100'000 ? 4 : 200) + 1; }
  peers::PointArray array() const { return {size(), on_device.data()}; }

  std::vector<std::int32_t> read(std::int32_t const* result, Index first, Index count) const {
    return to_host(Exec{}, Array<std::int32_t const>(result + first, count));
  }

  void check_counts(std::int32_t const* counts, float radius) const {
    for (Index i = 0; i < size(); i += sample_step()) {
      auto const near = points.within(points[i], i, radius * 1.00001F);
      auto const surely = std::ranges::count_if(
          near, [&](auto const& other) { return other.distance() < radius * 0.99999F; });
      Index const count = read(counts, i, 1)[0];
      require(surely <= count && count <= std::ssize(near), "a count differs from brute force");
    }
  }

  void check_nearest(std::int32_t const* rows, int width) const {
    for (Index i = 0; i < size(); i += sample_step()) {
      auto const row = read(rows, i * width, width);
      auto const expected = points.nearest(points[i], i, nearest_k + 1);
      for (int rank = 0; rank < nearest_k; ++rank) {
        require(std::ranges::count(row, expected[rank].index) == 1 ||
                    expected[rank].distance() >= expected[nearest_k].distance() * 0.99999F,
                "a neighbour differs from brute force");
      }
    }
  }

  /// The groups must be as many as those of a flood fill over Korral's list.
  void check_groups(std::int32_t const* result, float radius) const {
    auto const list = spatial::neighbors_within(Exec{}, NeighborIndex(Exec{}, on_device), radius);
    auto const offsets = to_host(Exec{}, list.graph.offsets());
    auto const neighbors = to_host(Exec{}, list.graph.neighbors());
    auto const expected = spatial::reference::dbscan(points, 1, [&](Index i) {
      std::vector<spatial::reference::Neighbor<float>> row;
      for (Index arc = offsets[i]; arc < offsets[i + 1]; ++arc)
        row.push_back({neighbors[arc], {}, 0});
      return row;
    });
    auto const labels = read(result, 0, size());
    std::vector<bool> is_seen(size());
    Index surplus = 0;
    for (Index i = 0; i < size(); ++i) {
      surplus += (labels[i] < 0 || !is_seen[labels[i]] ? 1 : 0) - (expected[i] == i ? 1 : 0);
      if (labels[i] >= 0) is_seen[labels[i]] = true;
    }
    require(std::abs(surplus) <= size() / 100'000, "the number of groups differs");
  }
};

struct Workload {
  std::string name;
  MakePoints make;

  using Check = std::function<void(Cloud const&, std::int32_t const*)>;

  void add(std::string const& job, std::string const& implementation, Index results,
           Check const& check, std::function<SearchRun(Cloud const&)> const& prepare) const {
    add_case(job, implementation, name, [=, self = *this](benchmark::State& state) {
      auto const& cloud = input<Cloud>(self.name, self.make);
      SearchRun const run = prepare(cloud);
      std::int32_t const* result = nullptr;
      measure(
          state, static_cast<double>(cloud.size()), [&] { run(result); },
          [&] { check(cloud, result); });
      count_bytes(state, cloud.size() * (3 + results) * 4);
    });
  }
};

/// search(index, out, workspace) returns where its result is.
template <class Search>
std::function<SearchRun(Cloud const&)> with_index(float radius, Search const& search) {
  return [=](Cloud const& cloud) -> SearchRun {
    return
        [=, &cloud, index = NeighborIndex({radius}), out = Array<std::int32_t>("out", cloud.size()),
         workspace = std::make_shared<Workspace<Exec>>()](std::int32_t const*& result) mutable {
          index.rebuild(Exec{}, cloud.on_device, *workspace);
          result = search(index, out, *workspace);
        };
  };
}

struct One {
  KOKKOS_FUNCTION int operator()(int /*i*/, int /*j*/, Vector3<float> const& /*d*/,
                                 float /*distance_squared*/) const {
    return 1;
  }
};

struct UnitWeight {
  KOKKOS_FUNCTION Kokkos::Array<float, 1> operator()(Index /*i*/) const { return {1}; }
};

struct SourceWeight {
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 1> operator()(Kokkos::Array<Real, 1> const& /*target*/,
                                                    Kokkos::Array<Real, 1> const& source) const {
    return source;
  }
};

struct StoreWeight {
  std::int32_t* out;

  KOKKOS_FUNCTION void operator()(Index i, Kokkos::Array<float, 1> const& sum) const {
    out[i] = static_cast<std::int32_t>(sum[0]);
  }
};

void add_count_cases(Workload const& workload, float radius) {
  auto const add = [&](std::string const& implementation, auto const& prepare,
                       std::string const& job = "count_within") {
    workload.add(
        job, implementation, 1,
        [=](Cloud const& cloud, std::int32_t const* counts) { cloud.check_counts(counts, radius); },
        prepare);
  };
  add("korral", with_index(radius, [=](auto const& index, auto const& out, auto& workspace) {
        spatial::count_neighbors(Exec{}, index, radius, out, workspace);
        return out.data();
      }));
  add("korral",
      with_index(radius,
                 [=](auto const& index, auto const& out, auto& workspace) {
                   spatial::neighbor_reduce("count", Exec{}, index, radius, 0, Plus{}, One{}, out,
                                            workspace);
                   return out.data();
                 }),
      "count_by_fold");
  add("korral",
      with_index(radius,
                 [=](auto const& index, auto const& out, auto& workspace) {
                   spatial::pairs_within("count", Exec{}, index, radius, UnitWeight{}, UnitWeight{},
                                         SourceWeight{}, StoreWeight{out.data()}, workspace);
                   return out.data();
                 }),
      "count_by_pairs");
  if constexpr (peers::has_cuda) {
    if (workload.name.starts_with("cube")) {
      add("cuda_cell_list", [=](Cloud const& cloud) -> SearchRun {
        Array<std::int32_t> const counts("counts", cloud.size());
        auto const run =
            peers::cell_list_counts(cloud.size(), cloud.on_device.data(), radius, counts.data());
        return [=](std::int32_t const*& result) {
          run();
          result = counts.data();
        };
      });
    }
  }
  if constexpr (peers::has_arborx)
    add("arborx", [=](Cloud const& cloud) { return peers::arborx_counts(cloud.array(), radius); });
  if constexpr (peers::has_nanoflann) {
    for (bool const sorted : {false, true}) {
      add(sorted ? "nanoflann_sorted" : "nanoflann", [=](Cloud const& cloud) {
        return peers::nanoflann_counts(cloud.array(), radius, sorted);
      });
    }
  }
}

void add_list_case(Workload const& workload, float radius) {
  add_case("list_within", "korral", workload.name, [=](benchmark::State& state) {
    auto const& cloud = input<Cloud>(workload.name, workload.make);
    NeighborIndex index({radius});
    Workspace<Exec> workspace;
    spatial::NeighborList<float> list;
    auto const work = [&] {
      list = {};
      index.rebuild(Exec{}, cloud.on_device, workspace);
      list = spatial::neighbors_within(Exec{}, index, radius, {}, workspace);
    };
    measure(state, static_cast<double>(cloud.size()), work, [&] {
      auto const offsets = to_host(Exec{}, list.graph.offsets());
      for (Index i = 0; i < cloud.size(); i += cloud.sample_step()) {
        require(std::ranges::equal(cloud.read(list.graph.neighbors().data(), offsets[i],
                                              offsets[i + 1] - offsets[i]),
                                   cloud.points.within(cloud.points[i], i, radius), {}, {},
                                   &spatial::reference::Neighbor<float>::index),
                "a row differs from brute force");
      }
    });
    count_bytes(state, 20 * cloud.size() + 4 * list.graph.num_arcs());
  });
}

void add_nearest_cases(Workload const& workload) {
  auto const add = [&](std::string const& implementation, int width, auto const& prepare) {
    workload.add(
        "nearest_16", implementation, nearest_k,
        [=](Cloud const& cloud, std::int32_t const* rows) { cloud.check_nearest(rows, width); },
        prepare);
  };
  add("korral", nearest_k, [](Cloud const& cloud) {
    auto const list = std::make_shared<spatial::NeighborList<float>>();
    return with_index(0, [=](auto const& index, auto const& /*out*/, auto& workspace) {
      *list = {};
      *list = spatial::nearest_neighbors(Exec{}, index, nearest_k, {}, workspace);
      return list->graph.neighbors().data();
    })(cloud);
  });
  if constexpr (peers::has_arborx) {
    add("arborx", nearest_k + 1,
        [](Cloud const& cloud) { return peers::arborx_nearest(cloud.array(), nearest_k); });
  }
  if constexpr (peers::has_nanoflann) {
    for (bool const sorted : {false, true}) {
      add(sorted ? "nanoflann_sorted" : "nanoflann", nearest_k + 1, [=](Cloud const& cloud) {
        return peers::nanoflann_nearest(cloud.array(), nearest_k, sorted);
      });
    }
  }
}

void add_group_cases(Workload const& workload, float radius) {
  auto const add = [&](std::string const& implementation, auto const& prepare) {
    workload.add(
        "friends_of_friends", implementation, 1,
        [=](Cloud const& cloud, std::int32_t const* labels) { cloud.check_groups(labels, radius); },
        prepare);
  };
  add("korral", with_index(radius, [=](auto const& index, auto const& out, auto& workspace) {
        spatial::friends_of_friends(Exec{}, index, radius, out, workspace);
        return out.data();
      }));
  if constexpr (peers::has_arborx) {
    for (bool const dense_boxes : {false, true}) {
      add(dense_boxes ? "arborx_dense_boxes" : "arborx", [=](Cloud const& cloud) {
        return peers::arborx_groups(cloud.array(), radius, dense_boxes);
      });
    }
  }
}

void add_normal_cases(Workload const& workload) {
  // `normals` has `stride` numbers for each point.
  auto const check = [](Cloud const& cloud, std::vector<float> const& normals, Index stride) {
    for (Index i = 0; i < cloud.size(); i += cloud.sample_step()) {
      auto near = cloud.points.nearest(cloud.points[i], i, nearest_k);
      if (near.empty() || near[nearest_k - 2].distance() == near.back().distance()) continue;
      near.pop_back();
      spatial::reference::Spread const spread(near);
      float const* const n = &normals[stride * i];
      require(
          !spread.has_plane() || spread.share_along({n[0], n[1], n[2]}) < spread.curvature() + 1e-3,
          "a normal differs from brute force");
    }
  };
  add_case("normals", "korral", workload.name, [=](benchmark::State& state) {
    auto const& cloud = input<Cloud>(workload.name, workload.make);
    Rows<float> const normals("normals", cloud.size());
    Array<float> const curvatures("curvatures", cloud.size());
    NeighborIndex index;
    Workspace<Exec> workspace;
    measure(
        state, static_cast<double>(cloud.size()),
        [&] {
          index.rebuild(Exec{}, cloud.on_device, workspace);
          spatial::normals(Exec{}, index, normals, curvatures, {nearest_k}, workspace);
        },
        [&] { check(cloud, to_host(Exec{}, normals), 3); });
    count_bytes(state, cloud.size() * 7 * 4);
  });
  if constexpr (peers::has_pcl) {
    add_case("normals", "pcl", workload.name, [=](benchmark::State& state) {
      auto const& cloud = input<Cloud>(workload.name, workload.make);
      auto const pcl = peers::pcl_normals(cloud.xyz, nearest_k, Exec().concurrency());
      measure(state, static_cast<double>(cloud.size()), pcl.run,
              [&] { check(cloud, pcl.result(), 4); });
    });
  }
}

void add_search_cases(Workload const& workload, double radius, double linking_length) {
  add_count_cases(workload, static_cast<float>(radius));
  add_list_case(workload, static_cast<float>(radius));
  add_nearest_cases(workload);
  add_group_cases(workload, static_cast<float>(linking_length));
}

}  // namespace

void add_cases() {
  constexpr Index large = on_gpu ? 10'000'000 : 1'000'000;
  for (Index const count : {Index{4096}, large / 10, large}) {
    auto const bodies = [=](std::string const& name, auto generate) -> Workload {
      return {count == 4096 && name == "cube" ? "4096" : detail::concat(name, ":", count), [=] {
                auto const positions = generate(count, 1, {}).positions;
                return std::vector<float>(positions.begin(), positions.end());
              }};
    };
    // At every size, a point has as many neighbours as it has among 10^7.
    double const scale = std::cbrt(1e7 / static_cast<double>(count));
    add_search_cases(bodies("cube", particles::uniform_cube), 0.0106 * scale, 0.00093 * scale);
    if (count > 4096)
      add_search_cases(bodies("plummer", particles::plummer_sphere), 0.015 * scale, 0.004 * scale);
  }
  add_normal_cases({"120000", [] { return points::wavy_surface(120'000); }});
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
  if (char const* const data = std::getenv("KORRAL_DATA_DIR")) {
    auto const path = std::filesystem::path(data) / "points" / "room_scan1.pcd";
    Workload const room{path.filename(), [=] { return std::get<0>(io::read_cloud(path).xyz); }};
    add_normal_cases(room);
    add_search_cases(room, 0.05, 0.02);
  }
}

}  // namespace korral::bench
