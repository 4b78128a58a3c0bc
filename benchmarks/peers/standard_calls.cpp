#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "calls.hpp"

namespace korral::peers {
namespace {

void sort_points(Columns const& c, bool by_key) {
  struct Row {
    std::int32_t key;
    std::array<float, 3> point;
  };
  std::vector<Row> rows(c.size);
  for (std::int64_t i = 0; i < c.size; ++i) rows[i] = {c.keys[i], {c.x[i], c.y[i], c.z[i]}};
  std::ranges::stable_sort(
      rows, [=](Row const& a, Row const& b) { return by_key ? a.key < b.key : a.point < b.point; });
  for (std::int64_t i = 0; i < c.size; ++i) {
    if (by_key) c.keys[i] = rows[i].key;
    c.x[i] = rows[i].point[0];
    c.y[i] = rows[i].point[1];
    c.z[i] = rows[i].point[2];
  }
}

void merge_by_key(Columns const& c) {
  std::int64_t const half = c.size / 2;
  for (std::int64_t i = 0, a = 0, b = half; i < c.size; ++i) {
    std::int64_t const from = a == half || (b < c.size && c.keys[b] < c.keys[a]) ? b++ : a++;
    c.keys_out[i] = c.keys[from];
    c.y[i] = c.x[from];
  }
}

template <class T>
void add_sums(Jobs& jobs, std::string const& type, Columns const& c, T const* in, T* out) {
  jobs["scan_" + type] = [=] { std::inclusive_scan(in, in + c.size, out); };
  jobs["scan_by_key_" + type] = [=] {
    for (std::int64_t i = 0; i < c.size; ++i)
      out[i] = in[i] + (i > 0 && c.keys[i] == c.keys[i - 1] ? out[i - 1] : 0);
  };
  jobs["reduce_by_key_" + type] = [=] {
    std::int64_t runs = 0;
    for (std::int64_t i = 0; i < c.size; ++runs) {
      T sum = 0;
      for (c.keys_out[runs] = c.keys[i]; i < c.size && c.keys[i] == c.keys_out[runs]; ++i)
        sum += in[i];
      out[runs] = sum;
    }
    *c.count = runs;
  };
}

}  // namespace

Jobs standard_calls(Columns const& c) {
  std::int32_t* const middle = c.keys + c.size / 2;
  std::int32_t* const end = c.keys + c.size;
  auto const on_halves = [=](auto const& operation) {
    return [=] { *c.count = operation(c.keys, middle, middle, end, c.keys_out).out - c.keys_out; };
  };
  Jobs jobs{{"sort_descending", [=] { std::sort(c.keys, end, std::greater{}); }},
            {"sort_zip", [=] { sort_points(c, false); }},
            {"sort_by_key_zip", [=] { sort_points(c, true); }},
            {"sort_comparator", [=] { std::stable_sort(c.records, c.records + c.size, ByKey{}); }},
            {"segmented_sort",
             [=] {
               for (std::int64_t s = 0; s < c.segments; ++s)
                 std::sort(c.keys + c.offsets[s], c.keys + c.offsets[s + 1]);
             }},
            {"merge", [=] { std::merge(c.keys, middle, middle, end, c.keys_out); }},
            {"merge_by_key", [=] { merge_by_key(c); }},
            {"set_union", on_halves(std::ranges::set_union)},
            {"set_intersection", on_halves(std::ranges::set_intersection)},
            {"set_difference", on_halves(std::ranges::set_difference)},
            {"set_symmetric_difference", on_halves(std::ranges::set_symmetric_difference)},
            {"min_element", [=] { *c.count = std::min_element(c.x, c.x + c.size) - c.x; }},
            {"max_element", [=] { *c.count = std::max_element(c.wide, c.wide + c.size) - c.wide; }},
            {"remove_if", [=] { *c.count = std::remove_if(c.keys, end, IsOdd{}) - c.keys; }}};
  add_sums(jobs, "float", c, c.x, c.y);
  add_sums(jobs, "double", c, c.wide, c.wide_out);
  return jobs;
}

}  // namespace korral::peers
