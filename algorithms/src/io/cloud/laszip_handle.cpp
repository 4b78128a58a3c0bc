#include "cloud/laszip_handle.hpp"

namespace korral::io::detail {
namespace {

/// LASzip frees nothing while a reader or a writer is open. Closing one that isn't does no harm.
laszip_I32 close_and_destroy(laszip_POINTER handle) {
  laszip_close_reader(handle);
  laszip_close_writer(handle);
  return laszip_destroy(handle);
}

}  // namespace

LaszipHandle::LaszipHandle(std::string name, int format, Index point_bytes)
    : name_(std::move(name)), format_(format), point_bytes_(point_bytes) {
  if (point_bytes > limits::laz_point_bytes)
    fail(name_, "a point of ", point_bytes, " bytes is past LAZ's limit of ",
         limits::laz_point_bytes);
  laszip_POINTER handle = nullptr;
  if (laszip_create(&handle) != 0) throw std::bad_alloc();
  handle_ = {handle, close_and_destroy};
  check(laszip_get_point_pointer(handle, &point_), "start");
}

void LaszipHandle::check(laszip_I32 status, char const* action) const {
  if (status == 0) return;
  laszip_CHAR* cause = nullptr;
  laszip_get_error(get(), &cause);
  fail(name_, "LASzip can't ", action, ": ", printable_name(cause == nullptr ? "" : cause));
}

template <class Copy>
void LaszipHandle::for_each_part(Copy const& copy) const {
  Index at = 0;
  auto const next = [&](void* member, Index bytes) {
    if (bytes > 0) copy(member, at, bytes);
    at += bytes;
  };
  if (is_extended(format_)) {
    next(point_, 14);
    at += 2;  // The flags.
    next(&point_->extended_classification, 1);
    next(&point_->user_data, 1);
    next(&point_->extended_scan_angle, 2);
    next(&point_->point_source_ID, 2);
  } else {
    next(point_, 20);
  }
  if (has_gps_time(format_)) next(&point_->gps_time, 8);
  if (has_color(format_)) next(point_->rgb, has_near_infrared(format_) ? 8 : 6);
  if (has_wave_packet(format_)) next(point_->wave_packet, 29);
  next(point_->extra_bytes, point_bytes_ - at);
}

void LaszipHandle::point_to_record(char* record) const {
  for_each_part(
      [&](void* member, Index at, Index bytes) { std::memcpy(record + at, member, bytes); });
  if (!is_extended(format_)) return;
  laszip_point const& point = *point_;
  record[14] =
      static_cast<char>(point.extended_return_number | point.extended_number_of_returns << 4);
  record[15] =
      static_cast<char>(point.extended_classification_flags | point.extended_scanner_channel << 4 |
                        point.scan_direction_flag << 6 | point.edge_of_flight_line << 7);
}

void LaszipHandle::record_to_point(char const* record) const {
  for_each_part(
      [&](void* member, Index at, Index bytes) { std::memcpy(member, record + at, bytes); });
  if (!is_extended(format_)) return;
  laszip_point& point = *point_;
  auto const flags = load<std::uint8_t>(record + 15);
  point.extended_point_type = 1;
  point.extended_return_number = load<std::uint8_t>(record + 14) & 15;
  point.extended_number_of_returns = load<std::uint8_t>(record + 14) >> 4;
  point.extended_classification_flags = flags & 15;
  point.extended_scanner_channel = flags >> 4 & 3;
  point.scan_direction_flag = flags >> 6 & 1;
  point.edge_of_flight_line = flags >> 7;
  // LASzip wants these three in the older formats' bits too.
  point.synthetic_flag = flags & 1;
  point.keypoint_flag = flags >> 1 & 1;
  point.withheld_flag = flags >> 2 & 1;
}

}  // namespace korral::io::detail

bool korral::io::supports_laz() { return true; }
