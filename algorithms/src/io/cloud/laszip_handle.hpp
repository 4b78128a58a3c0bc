// One of LASzip's readers or writers, with its point as the bytes of a LAS record.
#pragma once

#include <laszip/laszip_api.h>

#include "cloud/las_format.hpp"

namespace korral::io::detail {

class LaszipHandle {
 public:
  /// Throws if such a point is past the limit.
  LaszipHandle(std::string name, int format, Index point_bytes);

  laszip_POINTER get() const { return handle_.get(); }
  /// Throws with LASzip's own words, unless `status` is 0.
  void check(laszip_I32 status, char const* action) const;

  void point_to_record(char* record) const;
  void record_to_point(char const* record) const;

 private:
  /// Calls copy(member, first byte, bytes) for each part that both hold as it is.
  template <class Copy>
  void for_each_part(Copy const& copy) const;

  std::string name_;
  int format_;
  Index point_bytes_;
  std::unique_ptr<void, laszip_I32 (*)(laszip_POINTER)> handle_{nullptr, nullptr};
  laszip_point* point_ = nullptr;
};

}  // namespace korral::io::detail
