// Gives the backend the traits of HPX with asynchronous dispatch, which a traversal must refuse.
#include <korral/core/backend/traits.hpp>

using Exec = korral::DefaultExecutionSpace;

template <>
struct korral::backend::Traits<Exec> : PortableTraits<Exec> {
  static constexpr bool launches_synchronously = false;
};

#include <korral/graph/frontier.hpp>

void traverse(korral::graph::Frontier<>& frontier) {
  frontier.assign_if("all", Exec{}, [](int) { return true; });
}
