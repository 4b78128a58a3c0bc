#include <hwy/contrib/sort/vqsort.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include "primitives.hpp"

namespace korral::peers {

template <class Key>
void tbb_sort(Key* keys, std::int64_t size, int threads) {
  tbb::task_arena(threads).execute([=] { tbb::parallel_sort(keys, keys + size); });
}

template <class Key>
void vqsort(Key* keys, std::int64_t size) {
  hwy::Sorter()(keys, static_cast<std::size_t>(size), hwy::SortAscending());
}

template void tbb_sort(std::int32_t*, std::int64_t, int);
template void vqsort(std::int32_t*, std::int64_t);
template void tbb_sort(std::uint32_t*, std::int64_t, int);
template void vqsort(std::uint32_t*, std::int64_t);

}  // namespace korral::peers
