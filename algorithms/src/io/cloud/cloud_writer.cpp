#include <lzf.h>

#include "cloud/cloud_columns.hpp"
#include "cloud/las_writer.hpp"
#include "cloud/ply.hpp"
#include "text/row_writer.hpp"

namespace korral::io {

using namespace detail;

namespace {

void write_body(OutputFile& file, Index rows, CloudColumns const& cloud, CloudEncoding encoding) {
  if (encoding == CloudEncoding::ascii) return write_text_rows(file, rows, cloud.columns(), ' ');
  write_binary_rows(file, rows, cloud.columns(), encoding == CloudEncoding::binary_big_endian);
}

void write_compressed(OutputFile& file, std::string const& name, Index rows,
                      CloudColumns const& cloud) {
  constexpr Index most_bytes = 4'000'000'000;  // LZF may add a thirtieth, within 32 bits.
  Share const& share = file.share();
  // LZF streams can be joined, so each share packs its own piece of each field.
  std::vector<std::string> blocks;
  Index packed = 0;
  Index unpacked = 0;
  for (auto const& group : cloud.groups()) unpacked += rows * group.count * bytes_of(group.type);
  unpacked = share.sum(unpacked);
  if (unpacked > most_bytes) {
    detail::fail(name, "a compressed PCD holds up to ", most_bytes, " bytes, but the cloud has ",
                 unpacked, "; write it as binary");
  }
  for (auto const& group : cloud.groups()) {
    std::string bytes;
    append_binary_rows(bytes, 0, rows, group.columns(), false);
    std::string& block = blocks.emplace_back(bytes.size() + bytes.size() / 16 + 64, '\0');
    block.resize(lzf_compress(bytes.data(), static_cast<unsigned>(bytes.size()), block.data(),
                              static_cast<unsigned>(block.size())));
    packed += std::ssize(block);
  }
  std::array const sizes{static_cast<std::uint32_t>(share.sum(packed)),
                         static_cast<std::uint32_t>(unpacked)};
  if (share.part == 0) file.write({reinterpret_cast<char const*>(sizes.data()), sizeof(sizes)});
  for (std::string const& block : blocks) {
    file.write(block);
    file.join();
  }
}

void write_pcd_header(OutputFile& file, points::HostCloud const& cloud, CloudColumns const& columns,
                      CloudEncoding encoding) {
  Index const total = file.share().sum(cloud.size());
  if (file.share().part != 0) return;
  std::string names;
  std::string sizes;
  std::string types;
  std::string counts;
  for (ColumnGroup const& group : columns.groups()) {
    names += " " + group.name;
    sizes += detail::concat(' ', bytes_of(group.type));
    char const* const integer = is_signed(group.type) ? " I" : " U";
    types += is_real(group.type) ? " F" : integer;
    counts += detail::concat(' ', group.count);
  }
  file.write(detail::concat("# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS",
                            names, "\nSIZE", sizes, "\nTYPE", types, "\nCOUNT", counts, "\nWIDTH ",
                            total, "\nHEIGHT 1\nVIEWPOINT "));
  ColumnGroup const viewpoint{"", Scalar::float64, std::ssize(cloud.viewpoint),
                              reinterpret_cast<char const*>(cloud.viewpoint.data()), 0};
  write_text_rows(file, 1, viewpoint.columns(), ' ');
  constexpr std::array forms{"binary", "ascii", "binary_compressed"};
  file.write(detail::concat("POINTS ", total, "\nDATA ",
                            forms.at(static_cast<std::size_t>(encoding)), '\n'));
}

void write_ply_header(OutputFile& file, Index rows, CloudColumns const& columns,
                      CloudEncoding encoding) {
  Index const total = file.share().sum(rows);
  if (file.share().part != 0) return;
  constexpr std::array forms{"binary_little_endian", "ascii", "", "binary_big_endian"};
  file.write(detail::concat("ply\nformat ", forms.at(static_cast<std::size_t>(encoding)),
                            " 1.0\nelement vertex ", total, '\n'));
  for (ColumnGroup const& group : columns.groups()) {
    for (Column const& column : group.columns())
      file.write(detail::concat("property ", ply_name(group.type), ' ', column.name, '\n'));
  }
  file.write("end_header\n");
}

}  // namespace

bool can_write_cloud(std::filesystem::path const& path, WriteCloudOptions const& options) {
  std::string const extension = lower_extension(path);
  if (extension == ".pcd") return options.encoding != CloudEncoding::binary_big_endian;
  if (extension == ".ply") return options.encoding != CloudEncoding::binary_compressed;
  return extension == ".las" || extension == ".laz" || table_format(path).has_value();
}

std::vector<std::string> write_cloud(std::filesystem::path const& path,
                                     points::HostCloud const& cloud,
                                     WriteCloudOptions const& options, Share const& share) {
  if (!can_write_cloud(path, options)) {
    detail::fail(
        path.string(),
        "a cloud is written as .pcd (not big-endian), .ply (not compressed), .las, .laz or text");
  }
  if (lower_extension(path) == ".las" || lower_extension(path) == ".laz")
    return write_las(path, cloud, share);
  CloudColumns columns(path.string(), cloud, share);
  OutputFile file(path, share);
  if (auto const format = table_format(path)) {
    columns.make_colors_integers();
    write_table(file, *format, cloud.size(), columns.columns());
  } else if (format_extension(path) == ".ply") {
    columns.suit_ply();
    write_ply_header(file, cloud.size(), columns, options.encoding);
    write_body(file, cloud.size(), columns, options.encoding);
  } else {
    columns.suit_pcd();
    if (options.encoding == CloudEncoding::ascii) columns.make_colors_integers();
    write_pcd_header(file, cloud, columns, options.encoding);
    if (options.encoding == CloudEncoding::binary_compressed) {
      write_compressed(file, path.string(), cloud.size(), columns);
    } else {
      write_body(file, cloud.size(), columns, options.encoding);
    }
  }
  file.commit();
  auto notes = columns.notes();
  if (cloud.las && std::ranges::any_of(cloud.las->records, is_coordinate_system))
    notes.emplace_back("left out the coordinate system, which only LAS and LAZ keep");
  return notes;
}

}  // namespace korral::io
