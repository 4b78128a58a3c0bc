// Ordinary mistakes. Each must fail to compile with the sentence that it says, and with no other
// error. With no case chosen, the file compiles.
#include "library.hpp"

using Exec = korral::DefaultExecutionSpace;
using korral::Index;

struct Accumulating {
  double total = 0;
  KOKKOS_FUNCTION void operator()(Index i) { total += static_cast<double>(i); }
};

struct WantsTwo {
  KOKKOS_FUNCTION void operator()(Index /*i*/, Index /*j*/) const {}
};

struct TakesTupleReference {
  KOKKOS_FUNCTION void operator()(korral::Tuple<int, int>& /*pair*/) const {}
};

struct WritesBoth {
  KOKKOS_FUNCTION void operator()(int& a, int& b) const { a = b = 0; }
};

struct Arguments {
  Exec exec;
  Kokkos::View<int*, Exec> a;
  Kokkos::View<float*, Exec> reals;
  Kokkos::View<float* [3], Exec> xyz;
  std::vector<int> vector;
  korral::graph::Csr<> graph;
  korral::spatial::NeighborIndex<float> index;

  void misuse() const;
};

void Arguments::misuse() const {
#if defined(CASE_stateful_functor)
  // Says: drop `mutable`, or use transform_reduce
  korral::parallel_for("loop", exec, 0, 9, Accumulating{});
#elif defined(CASE_mutable_lambda)
  // Says: drop `mutable`, or use transform_reduce
  korral::sequential_for("loop", exec, 0, 9, [total = Index{0}](Index i) mutable { total += i; });
#elif defined(CASE_wrong_arguments)
  // Says: be called with the arguments
  korral::parallel_for("loop", exec, 0, 9, WantsTwo{});
#elif defined(CASE_no_label)
  // Says: call it as parallel_for(label, exec,
  korral::parallel_for(exec, 0, 9, [](Index) {});
#elif defined(CASE_sum_of_nothing)
  // Says: must return a value
  std::cout << korral::transform_reduce("sum", exec, 0, 9, [](Index) {});
#elif defined(CASE_zipped_by_reference)
  // Says: a zipped element is a temporary
  korral::for_each(exec, korral::zip(a, a), TakesTupleReference{});
#elif defined(CASE_write_to_const_input)
  // Says: writable reference to a read-only input
  korral::for_each(exec, korral::zip(a, korral::counting(0)), WritesBoth{});
#elif defined(CASE_wrong_arity)
  // Says: one argument for each zipped array
  korral::transform(exec, korral::zip(a, a, a), a, WantsTwo{});
#elif defined(CASE_transform_to_nothing)
  // Says: must return a value
  korral::transform(exec, a, a, [](int) {});
#elif defined(CASE_zip_into_array)
  // Says: the output can't hold these values
  korral::copy(exec, korral::zip(a, a), a);
#elif defined(CASE_lazy_output)
  // Says: an output must be writable
  korral::copy(exec, a, korral::constant(1));
#elif defined(CASE_const_output)
  // Says: an output must be writable
  korral::inclusive_scan(exec, a, Kokkos::View<int const*, Exec>(a));
#elif defined(CASE_vector_input)
  // Says: pass a View, or a zip
  korral::inclusive_scan(exec, vector, a);
#elif defined(CASE_vector_in_zip)
  // Says: pass a View, or a zip
  korral::sort(exec, korral::zip(a, vector));
#elif defined(CASE_pointer_input)
  // Says: call it as reduce(exec, input
  std::cout << korral::reduce(exec, a.data(), 0);
#elif defined(CASE_table_input)
  // Says: must be one-dimensional
  korral::sort(exec, xyz);
#elif defined(CASE_no_instance)
  // Says: call it as sort(exec, keys
  korral::sort(a);
#elif defined(CASE_no_instance_but_enough_arguments)
  // Says: pass an execution-space instance first
  korral::sort(a, korral::Greater{});
#elif defined(CASE_sort_lazy)
  // Says: only writable Views, and zips of them
  korral::sort(exec, korral::permuted(a, a));
#elif defined(CASE_unary_comparator)
  // Says: the comparator must be const, take two keys
  korral::sort(exec, a, [](int x) { return x > 0; });
#elif defined(CASE_force_of_other_precision)
  // Says: the Force must have the bodies' precision
  korral::particles::advance(exec, xyz, xyz, reals, {}, korral::particles::gravity<double>());
#elif defined(CASE_pair_without_term)
  // Says: return a PairTerm in the force's precision
  korral::particles::pair_force<float>([](auto const&, auto const& squared) { return squared; },
                                       {});
#elif defined(CASE_body_force_of_a_number)
  // Says: and return a korral::Vector3
  korral::particles::body_force<float>([](Index, auto const&, double time) { return time; });
#elif defined(CASE_tree_sum_without_far_field)
  // Says: needs const members moments, shifted and field
  auto const load = [](Index) { return Kokkos::Array<float, 3>{}; };
  korral::particles::tree_sum(
      "", exec, 1, 1, load, load, [](auto const& a, auto const&) { return a; }, 0,
      [](Index, auto const&) {});
#elif defined(CASE_real_segment_offsets)
  // Says: must hold integers
  korral::segmented_sort(exec, a, reals);
#elif defined(CASE_merge_without_output)
  // Says: call it as merge(exec,
  korral::merge(exec, a, a);
#elif defined(CASE_keys_without_less)
  // Says: the default one needs operator<
  korral::sort(exec, Kokkos::View<Accumulating*, Exec>());
#elif defined(CASE_unary_operator)
  // Says: the operator must be const, take two values
  std::cout << korral::reduce(exec, a, 0, [](int x) { return x; });
#elif defined(CASE_binary_predicate)
  // Says: must take one element
  std::cout << korral::copy_if(exec, a, a, korral::Less{});
#elif defined(CASE_init_in_inclusive_scan)
  // Says: the last arguments may only be
  korral::inclusive_scan(exec, a, a, 0);
#elif defined(CASE_const_workspace)
  // Says: the Workspace can't be const
  korral::Workspace<Exec> const workspace;
  korral::sort(exec, a, workspace);
#elif defined(CASE_real_map)
  // Says: must hold integers
  korral::gather(exec, reals, a, a);
#elif defined(CASE_scalar_pair)
  // Says: must each return a Kokkos::Array
  auto const load = [](Index) { return Kokkos::Array<float, 1>{}; };
  korral::all_pairs(
      "pairs", exec, 9, 9, load, load, [](auto x, auto y) { return x[0] - y[0]; },
      [](Index, float) {});
#elif defined(CASE_real_depths)
  // Says: depths must be a View of signed
  std::cout << korral::graph::bfs(exec, graph, 0, reals).max_depth;
#elif defined(CASE_vector_of_depths)
  // Says: must be a one-dimensional View
  korral::graph::bfs(exec, graph, 0, vector);
#elif defined(CASE_bfs_without_instance)
  // Says: call it as bfs(exec, graph,
  korral::graph::bfs(graph, 0, a);
#elif defined(CASE_edges_as_graph)
  // Says: pass a korral::graph::Csr
  std::cout << korral::graph::components(exec, a, a);
#elif defined(CASE_narrow_sums)
  // Says: pass a View of std::int64_t
  korral::graph::degree_sum(exec, graph, a);
#elif defined(CASE_integer_ranks)
  // Says: must be a View of float or double
  korral::graph::pagerank(exec, graph, a);
#elif defined(CASE_flat_edges)
  // Says: pass an M x 2 View
  korral::graph::from_edges(exec, 9, a, korral::graph::undirected).num_arcs();
#elif defined(CASE_unary_neighbor_function)
  // Says: take (vertex, neighbor)
  korral::graph::neighbor_reduce("sum", exec, graph, 0, korral::Plus{}, [](int u) { return u; }, a);
#elif defined(CASE_advance_without_answer)
  // Says: the function must return a bool
  korral::graph::Frontier(exec, graph).advance("step", exec, WantsTwo{});
#elif defined(CASE_mixed_precision)
  // Says: all float or all double
  korral::particles::accelerations(exec, xyz, Kokkos::View<double*, Exec>(), xyz);
#elif defined(CASE_flat_positions)
  // Says: pass an N x 3 View
  korral::particles::accelerations(exec, reals, reals, xyz, {.softening = 1});
#elif defined(CASE_forces_without_instance)
  // Says: call it as accelerations(exec,
  korral::particles::accelerations(xyz, reals, xyz, {.softening = 1});
#elif defined(CASE_const_positions)
  // Says: can't be a View of const
  korral::particles::advance(exec, Kokkos::View<float const* [3], Exec>(xyz), xyz, reals,
                             {.dt = 1});
#elif defined(CASE_scalar_field)
  // Says: return a korral::Vector3
  korral::particles::advance(exec, xyz, xyz, reals, {.dt = 1}, [](auto, double) { return 1.0; });
#elif defined(CASE_integer_points)
  // Says: coordinates must be float or double
  korral::points::decimate(exec, Kokkos::View<int* [3], Exec>(), {.voxel = 1});
#elif defined(CASE_vector_of_points)
  // Says: call it as decimate(exec, points
  korral::points::decimate(exec, vector, {.voxel = 1});
#elif defined(CASE_size_without_options)
  // Says: call it as decimate(exec, points
  korral::points::decimate(exec, xyz, 0.5);
#elif defined(CASE_points_for_an_index)
  // Says: pass a NeighborIndex
  korral::spatial::neighbor_reduce("sum", exec, xyz, 1, 0, korral::Plus{}, WantsTwo{}, a);
#elif defined(CASE_neighbor_function_without_displacement)
  // Says: be called with the arguments
  korral::spatial::neighbor_reduce("sum", exec, index, 1, 0, korral::Plus{}, WantsTwo{}, a);
#elif defined(CASE_queries_of_another_precision)
  // Says: must have the index's precision
  index.at(Kokkos::View<double* [3], Exec>());
#endif
}
