// The numbers below are those of LASzip's record and items, as its laszip.hpp defines them.
#include "cloud/laz_chunks.hpp"

namespace korral::io::detail {
namespace {

enum Compressor : std::uint8_t { unchunked = 1, chunked, layered };
constexpr Index varying_chunks = 0xffffffff;

/// A part of a point that has a coder of its own.
struct Item {
  int type;
  Index bytes;
  Index layers;
};

std::vector<Item> items_of(int format, Index point_bytes) {
  bool const is_layered = is_extended(format);
  std::vector<Item> items{is_layered ? Item{10, 30, 9} : Item{6, 20, 0}};
  if (!is_layered && has_gps_time(format)) items.push_back({7, 8, 0});
  if (has_color(format))
    items.push_back(has_near_infrared(format) ? Item{12, 8, 2} : Item{is_layered ? 11 : 8, 6, 1});
  if (has_wave_packet(format)) items.push_back({is_layered ? 13 : 9, 29, 1});
  for (Item const& item : items) point_bytes -= item.bytes;
  if (point_bytes > 0) items.push_back({is_layered ? 14 : 0, point_bytes, point_bytes});
  return items;
}

/// Returns the number of layers.
Index check_items(ByteStream const& stream, std::string const& record, int format,
                  Index point_bytes) {
  auto const items = items_of(format, point_bytes);
  auto const word = [&](std::size_t at) { return Index{load<std::uint16_t>(&record[at])}; };
  bool fits =
      record.size() == 34 + 6 * items.size() && word(2) == 0 && word(32) == std::ssize(items) &&
      (is_extended(format) ? word(0) == layered : word(0) == unchunked || word(0) == chunked);
  Index const oldest = is_extended(format) ? 3 : 1;  // Each coder has two versions.
  Index layers = 0;
  for (std::size_t k = 0; fits && k < items.size(); ++k) {
    fits = word(34 + 6 * k) == items[k].type && word(36 + 6 * k) == items[k].bytes &&
           word(38 + 6 * k) >= oldest && word(38 + 6 * k) <= oldest + 1;
    layers += items[k].layers;
  }
  if (!fits)
    stream.fail_at(stream.position(), "LASzip's record doesn't describe point format ", format,
                   " with ", point_bytes, " bytes");
  return layers;
}

/// Returns the place of the table of chunks, and their number.
std::pair<Index, Index> find_table(ByteStream& stream) {
  auto const size = static_cast<Index>(stream.file().stored_size());
  auto const read_at = [&](Index place) {
    ByteStream there(stream.file().name());
    there.skip(place, "its points");
    return load<std::int64_t>(&there.take_all(8, "its table of chunks").front());
  };
  auto table = load<std::int64_t>(&stream.take_all(8, "its points").front());
  if (table == -1) table = read_at(size - 8);  // It was written to a pipe.
  if (table < stream.position())
    stream.fail_at(stream.position() - 8, "it has no table of chunks, so it was never finished");
  std::int64_t const head = read_at(table);
  Index const chunks = static_cast<std::uint32_t>(head >> 32);
  if (static_cast<std::uint32_t>(head) != 0 || chunks > (table - stream.position()) / 20 + 1)
    stream.fail_at(table, "its table of chunks is damaged");
  return {table, chunks};
}

/// A layered chunk has its first point, its number of points, its layers' sizes, and the layers.
std::vector<Index> walk_layered_chunks(ByteStream& stream, LasOpening const& opening, Index layers,
                                       Index chunk_points, Index table) {
  Index const head_bytes = opening.record.bytes + 4 + 4 * layers;
  std::vector<Index> starts;
  Index points = 0;
  while (points < opening.points) {
    Index const place = stream.position();
    if (place + head_bytes > table) stream.fail_at(place, ended_early(points, opening.points));
    char const* const sizes =
        stream.take_all(head_bytes, "its points").data() + opening.record.bytes;
    Index const count = load<std::uint32_t>(sizes);
    Index bytes = 0;
    for (Index k = 1; k <= layers; ++k) bytes += load<std::uint32_t>(sizes + 4 * k);
    bool const is_last = stream.position() + bytes + head_bytes >= table;
    bool const is_full = count == chunk_points || chunk_points == varying_chunks;
    if (count == 0 || count > chunk_points || (!is_full && !is_last) ||
        stream.position() + bytes > table)
      stream.fail_at(place, "a chunk of points is damaged");
    stream.skip(bytes, "its points");
    starts.push_back(points);
    points += count;
  }
  if (points > opening.points || stream.position() + head_bytes < table)
    stream.fail_at(stream.position(), too_many(opening.points));
  return starts;
}

}  // namespace

LazChunks find_chunks(ByteStream& stream, LasOpening const& opening) {
  std::string const& name = stream.file().name();
  if (!stream.bytes_left())
    fail(name, "LAZ is read only from a plain file, and not from a pipe or gzip");
  if (opening.points > limits::laz_points)
    fail(name, opening.points, " points are past LAZ's limit of ", limits::laz_points);
  Index const unpacked = opening.points * opening.record.bytes;
  if (unpacked > limits::any_expansion_bytes &&
      unpacked / limits::laz_expansion > static_cast<Index>(stream.file().stored_size())) {
    fail(name, "its ", stream.file().stored_size(), " bytes would unpack to ", unpacked,
         ", past the limit of ", limits::laz_expansion,
         " times; if that is right, unpack it to LAS first");
  }
  std::string const record = opening.compression.value_or("");
  int const format = opening.record.las->point_format;
  Index const layers = check_items(stream, record, format, opening.record.bytes);
  LazChunks chunks;
  if (std::size_t const at = has_color(format) ? 56 : 50;
      !is_extended(format) && has_wave_packet(format) && record[at] == 2)
    chunks.wave_version_place = opening.compression_place + static_cast<Index>(at);
  if (load<std::uint16_t>(record.data()) == unchunked) return chunks;
  Index const chunk_points = load<std::uint32_t>(&record[12]);
  if (chunk_points == 0) fail(name, "LASzip's record gives a chunk no points");
  auto const [table, count] = find_table(stream);
  if (is_extended(format)) {
    chunks.starts = walk_layered_chunks(stream, opening, layers, chunk_points, table);
    if (count < std::ssize(chunks.starts)) stream.fail_at(table, "its table of chunks is damaged");
    return chunks;
  }
  chunks.end = table;
  if (chunk_points == varying_chunks) return chunks;
  if (opening.points > count * chunk_points)
    stream.fail_at(table, "its ", count, " chunks can't hold the ", opening.points,
                   " points that its header promises");
  for (Index first = 0; first < opening.points; first += chunk_points)
    chunks.starts.push_back(first);
  if (opening.points == 0 && table > stream.position() + opening.record.bytes)
    stream.fail_at(stream.position(), too_many(0));
  return chunks;
}

}  // namespace korral::io::detail
