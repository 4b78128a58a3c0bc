// Brings the ranks' shares to the first, for --verify and pictures. The others get nothing.
#pragma once

#include <bit>
#include <cstring>

#include <korral/core/share.hpp>
#include <korral/particles/bodies.hpp>
#include <korral/points/host_cloud.hpp>

namespace korral::driver {

template <class T>
std::vector<T> collected(Share const& share, std::vector<T> values) {
  if (share.parts == 1) return values;
  std::vector<T> all;
  share.collect({reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T)},
                [&](std::string_view bytes) {
                  std::size_t const before = all.size();
                  all.resize(before + bytes.size() / sizeof(T));
                  std::ranges::copy(bytes, reinterpret_cast<char*>(all.data() + before));
                });
  return all;
}

inline particles::HostBodies collected(Share const& share, particles::HostBodies bodies) {
  return {collected(share, std::move(bodies.positions)),
          collected(share, std::move(bodies.velocities)),
          collected(share, std::move(bodies.masses))};
}

inline points::HostCloud collected(Share const& share, points::HostCloud cloud) {
  std::visit([&](auto& xyz) { xyz = collected(share, std::move(xyz)); }, cloud.xyz);
  for (auto& field : cloud.fields) field.bytes = collected(share, std::move(field.bytes));
  return cloud;
}

/// Every rank gets these two.
inline std::vector<double> gather_reals(Share const& share, double value) {
  std::vector<double> all;
  for (Index const bits : share.gather(std::bit_cast<Index>(value)))
    all.push_back(std::bit_cast<double>(bits));
  return all;
}

inline double sum_of_reals(Share const& share, double value) {
  auto const all = gather_reals(share, value);
  return std::accumulate(all.begin(), all.end(), 0.0);
}

}  // namespace korral::driver
