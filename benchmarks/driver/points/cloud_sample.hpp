// Samples a cloud for `--image`.
#pragma once

#include <algorithm>

#include <korral/core/share.hpp>
#include <korral/points/host_cloud.hpp>

namespace korral::driver {

/// Evenly spaced points of a cloud that is seen in chunks: enough for a picture.
class CloudSample {
 public:
  explicit CloudSample(Share const& share) : most_(2 * ((1 << 21) / share.parts + 1)) {}

  void add(points::HostCloud const& chunk) {
    std::visit(
        [&](auto const& xyz) {
          for (std::size_t k = 0; k < xyz.size(); k += 3) {
            if (seen_++ % step_ != 0) continue;
            xyz_.insert(xyz_.end(), {xyz[k], xyz[k + 1], xyz[k + 2]});
            if (xyz_.size() < 3 * most_) continue;
            for (std::size_t i = 1; i < most_ / 2; ++i) std::copy_n(&xyz_[6 * i], 3, &xyz_[3 * i]);
            xyz_.resize(3 * most_ / 2);
            step_ *= 2;
          }
        },
        chunk.xyz);
  }

  points::HostCloud cloud() const { return {xyz_}; }

 private:
  std::size_t most_;
  std::vector<double> xyz_;
  Index seen_ = 0;
  Index step_ = 1;
};

}  // namespace korral::driver
