// Leaves out a cloud's withheld points, and those of other classes, as it is read.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

class PointFilter {
 public:
  /// `blank` has the fields of the file `name`.
  PointFilter(std::string const& name, points::HostCloud const& blank,
              ReadCloudOptions const& options);

  /// To the points from `first` on.
  void apply(points::HostCloud& cloud, Index first);

  Index withheld() const { return withheld_; }
  Index other_classes() const { return other_classes_; }
  std::vector<std::string> notes() const;

 private:
  std::vector<int> classes_;
  bool keeps_places_;
  Index class_field_ = -1;
  Index withheld_field_ = -1;
  Index withheld_ = 0;
  Index other_classes_ = 0;
};

}  // namespace korral::io::detail
