#include <hwy/contrib/sort/vqsort.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include "primitives.hpp"

namespace korral::peers {

void tbb_sort(std::uint32_t* keys, std::int64_t size, int threads) {
  tbb::task_arena(threads).execute([=] { tbb::parallel_sort(keys, keys + size); });
}

void vqsort(std::uint32_t* keys, std::int64_t size) {
  hwy::Sorter()(keys, static_cast<std::size_t>(size), hwy::SortAscending());
}

}  // namespace korral::peers
