// The layout of a LAS point, for the reader and the writer. ASPRS, "LAS Specification".
// The numbers in the LAS sources are its byte offsets.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

using points::LasHeader;
using points::LasRecord;

/// For each minor version.
inline constexpr std::array<Index, 5> las_header_bytes{227, 227, 227, 235, 375};
inline constexpr Index record_head_bytes = 54;
inline constexpr Index extended_head_bytes = 60;
inline constexpr Index descriptor_bytes = 192;
inline constexpr int compressed_bit = 128;

/// Bits of the global encoding.
inline constexpr unsigned standard_time_bit = 1;
inline constexpr unsigned inner_waveforms_bit = 2;
inline constexpr unsigned wkt_bit = 16;

/// The field for bytes of a point that nothing describes.
inline constexpr char const* undescribed_bytes = "extra_bytes";

inline bool is_extended(int format) { return format >= 6; }
inline bool has_gps_time(int format) { return format != 0 && format != 2; }
inline bool has_near_infrared(int format) { return format == 8 || format == 10; }
inline bool has_color(int format) {
  return format == 2 || format == 3 || format == 5 || format == 7 || has_near_infrared(format);
}
inline bool has_wave_packet(int format) { return format == 4 || format == 5 || format >= 9; }

inline bool is_coordinate_system(LasRecord const& record) {
  return record.user_id == "LASF_Projection";
}
inline bool describes_extra_bytes(LasRecord const& record) {
  return record.user_id == "LASF_Spec" && record.record_id == 4;
}

/// Throws, naming the file, unless a LAS file could have this header.
void require_sound(std::string const& name, LasHeader const& header);

/// The columns that the header's point format has.
RecordFormat standard_record(LasHeader const& header);

/// Adds the columns of one descriptor of extra bytes. Returns false if its type is unknown.
bool add_extra_bytes(RecordFormat& record, std::string_view descriptor);

std::string describe_extra_bytes(std::string_view name, Scalar type,
                                 std::optional<long double> no_data);

/// Takes the least and greatest values from a descriptor, and returns what says how to read its
/// bytes.
std::string forget_range(char* descriptor);

}  // namespace korral::io::detail
