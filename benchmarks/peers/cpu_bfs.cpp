// Top-down from a queue while the frontier is small, and bottom-up from a bitmap while it is large.
// Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search", 2012.
#include <atomic>
#include <memory>
#include <vector>

#include <Kokkos_Core.hpp>

#include "cpu.hpp"

namespace korral::peers {
namespace {

using Count = std::int64_t;

/// Calls body(begin, end) for chunks of [0, count), on all threads unless there is only one.
template <class Body>
void for_chunks(Count count, Count chunk, Body const& body) {
  if (count <= chunk) return body(0, count);
  using Policy =
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for("cpu::bfs", Policy(0, (count + chunk - 1) / chunk).set_chunk_size(1),
                       [&](Count c) { body(c * chunk, std::min(count, (c + 1) * chunk)); });
  Kokkos::fence();
}

class DirectionBfs {
 public:
  DirectionBfs(CsrArrays const& graph, std::int32_t* depths)
      : graph_(graph),
        depths_(depths),
        queue_(graph.vertices),
        next_queue_(graph.vertices),
        bits_(graph.vertices / 64 + 1),
        next_bits_(bits_.size()) {}

  void search(Count source) {
    constexpr Count alpha = 15;
    constexpr Count beta = 18;
    for_chunks(graph_.vertices, 1 << 16,
               [&](Count begin, Count end) { std::fill(depths_ + begin, depths_ + end, -1); });
    depths_[source] = depth_ = 0;
    queue_[0] = static_cast<std::int32_t>(source);
    size_ = 1;
    arcs_ = degree(source);
    for (Count arcs_left = graph_.arcs, last = 0; size_ > 0;) {
      if (size_ <= std::exchange(last, size_) ||
          arcs_ <= arcs_left / alpha + graph_.vertices / 64) {
        arcs_left -= arcs_;
        step_top_down();
        continue;
      }
      mark_frontier();
      do {
        last = size_;
        step_bottom_up();
      } while (size_ > last || size_ > graph_.vertices / beta);
      queue_frontier();
    }
  }

 private:
  /// Collects a thread's vertices, and appends them to the next queue in batches.
  class Batch {
   public:
    explicit Batch(DirectionBfs& search) : search_(search) {}

    void push(std::int32_t v) {
      vertices_[count_++] = v;
      if (count_ == std::ssize(vertices_)) flush();
    }

    void flush() {
      Count arcs = 0;
      for (Count k = 0; k < count_; ++k) arcs += search_.degree(vertices_[k]);
      std::atomic_ref(search_.arcs_) += arcs;
      std::copy_n(vertices_, count_,
                  search_.next_queue_.data() + std::atomic_ref(search_.size_).fetch_add(count_));
      count_ = 0;
    }

   private:
    DirectionBfs& search_;
    std::int32_t vertices_[1024];
    Count count_ = 0;
  };

  Count degree(Count v) const { return graph_.offsets[v + 1] - graph_.offsets[v]; }

  void step_top_down() {
    Count const size = std::exchange(size_, 0);
    Count const chunk = std::max<Count>(1024 * size / (std::exchange(arcs_, 0) + 1), 1);
    std::int32_t const depth = ++depth_;
    for_chunks(size, chunk, [&](Count begin, Count end) {
      Batch batch(*this);
      for (Count k = begin; k < end; ++k) {
        for (Count arc = graph_.offsets[queue_[k]], stop = graph_.offsets[queue_[k] + 1];
             arc < stop; ++arc) {
          std::atomic_ref const child(depths_[graph_.neighbors[arc]]);
          std::int32_t seen = child.load(std::memory_order_relaxed);
          if (seen < 0 && child.compare_exchange_strong(seen, depth))
            batch.push(graph_.neighbors[arc]);
        }
      }
      batch.flush();
    });
    queue_.swap(next_queue_);
  }

  /// Writes each word of `next_bits_` from is_set(v), and counts the bits.
  template <class IsSet>
  void fill_bits(IsSet const& is_set) {
    size_ = 0;
    for_chunks(std::ssize(bits_), 64, [&](Count begin, Count end) {
      Count found = 0;
      for (Count w = begin; w < end; ++w) {
        std::uint64_t word = 0;
        for (Count v = 64 * w; v < std::min(64 * w + 64, graph_.vertices); ++v)
          word |= std::uint64_t{is_set(v)} << (v & 63);
        next_bits_[w] = word;
        found += std::popcount(word);
      }
      std::atomic_ref(size_) += found;
    });
    bits_.swap(next_bits_);
  }

  void mark_frontier() {
    fill_bits([depths = depths_, depth = depth_](Count v) { return depths[v] == depth; });
  }

  void step_bottom_up() {
    fill_bits([graph = graph_, depths = depths_, bits = bits_.data(), depth = ++depth_](Count v) {
      if (depths[v] >= 0) return false;
      for (Count arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
        std::int32_t const u = graph.neighbors[arc];
        if ((bits[u >> 6] >> (u & 63) & 1) == 0) continue;
        depths[v] = depth;
        return true;
      }
      return false;
    });
  }

  void queue_frontier() {
    size_ = arcs_ = 0;
    for_chunks(std::ssize(bits_), 1024, [&](Count begin, Count end) {
      Batch batch(*this);
      for (Count w = begin; w < end; ++w) {
        for (std::uint64_t word = bits_[w]; word != 0; word &= word - 1)
          batch.push(static_cast<std::int32_t>(64 * w + std::countr_zero(word)));
      }
      batch.flush();
    });
    queue_.swap(next_queue_);
  }

  CsrArrays graph_;
  std::int32_t* depths_;
  std::vector<std::int32_t> queue_;
  std::vector<std::int32_t> next_queue_;
  std::vector<std::uint64_t> bits_;
  std::vector<std::uint64_t> next_bits_;
  std::int32_t depth_ = 0;
  Count size_ = 0;  ///< Of the frontier, as are the arcs.
  Count arcs_ = 0;
};

}  // namespace

std::function<void(std::int64_t)> cpu_direction_bfs(CsrArrays const& graph, std::int32_t* depths) {
  return [bfs = std::make_shared<DirectionBfs>(graph, depths)](std::int64_t source) {
    bfs->search(source);
  };
}

}  // namespace korral::peers
