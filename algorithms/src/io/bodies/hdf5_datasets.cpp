// The part of Hdf5File that reads and writes datasets.
#include <algorithm>

#include "bodies/hdf5_file.hpp"
#include "common/file.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {

hid_t Hdf5File::select(hid_t space, Rows const& rows, std::string const& path) const {
  std::array<hsize_t, 2> count{};
  auto const rank = check(H5Sget_simple_extent_dims(space, count.data(), nullptr), path);
  count[0] = rows.end - rows.begin;
  std::array<hsize_t, 2> const start{static_cast<hsize_t>(rows.begin), 0};
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
        path);
  return check(H5Screate_simple(static_cast<int>(rank), count.data(), nullptr), path);
}

std::vector<Hdf5File::Source> Hdf5File::sources_of(std::string const& path) const {
  Handle const dataset(check(H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT), path));
  Handle const creation(check(H5Dget_create_plist(dataset.id()), path));
  std::size_t count = 0;
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL)
    check(H5Pget_virtual_count(creation.id(), &count), path);
  if (count > limits::snapshot_files)
    fail("the dataset ", path, " has ", count, " sources, past the limit of ",
         limits::snapshot_files);
  std::vector<Source> sources;
  for (std::size_t k = 0; k < count; ++k) {
    auto const name_by = [&](auto* get) {
      std::string name(check(get(creation.id(), k, nullptr, 0), path), '\0');
      check(get(creation.id(), k, name.data(), name.size() + 1), path);
      return name;
    };
    std::filesystem::path const named = name_by(H5Pget_virtual_filename);
    // HDF5 looks beside this file for one that has moved with it.
    auto file = named == "." ? path_ : path_.parent_path() / named;
    if (!exists(file) && named.is_absolute()) file = path_.parent_path() / named.filename();
    Handle const place(check(H5Pget_virtual_vspace(creation.id(), k), path));
    sources.push_back(
        {file, name_by(H5Pget_virtual_dsetname), check(H5Sget_select_npoints(place.id()), path)});
  }
  return sources;
}

/// HDF5 gives zeros, and no error, for what a missing source should hold.
void Hdf5File::require_sources(std::string const& path, double values) const {
  for (auto const& [name, inner_path, count] : sources_of(path)) {
    if (!is_regular_file(name))
      fail("its dataset ", path, " is partly in ", printable_name(name.string()),
           ", which is missing");
    Hdf5File const source(name, to_read);
    std::string const inner = printable_name(inner_path);
    if (!source.has(inner) || !source.sources_of(inner).empty())
      source.fail("it doesn't hold the dataset ", inner, " that ", path_.string(), " points to");
    Handle const dataset(
        source.check(H5Dopen2(source.file_.id(), inner.c_str(), H5P_DEFAULT), inner));
    Handle const space(source.check(H5Dget_space(dataset.id()), inner));
    std::array<hsize_t, H5S_MAX_RANK> shape{1, 1};
    source.check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr), inner);
    if (H5Sget_simple_extent_npoints(space.id()) < count)
      source.fail("its dataset ", inner, " has fewer than the ", count, " values that ",
                  path_.string(), " takes from it");
    if (count > 0)
      source.require_stored(dataset.id(), space.id(), {shape[0], shape[1]}, inner, false);
    values -= static_cast<double>(count);
  }
  if (values > 0) fail(values, " values of the virtual dataset ", path, " have no source");
}

void Hdf5File::require_stored(hid_t dataset, hid_t space, std::array<hsize_t, 2> const& shape,
                              std::string const& path, bool may_be_virtual) const {
  Handle const creation(check(H5Dget_create_plist(dataset), path));
  if (may_be_virtual && H5Pget_layout(creation.id()) == H5D_VIRTUAL)
    return require_sources(path, static_cast<double>(shape[0]) * static_cast<double>(shape[1]));
  auto const stored = std::min<std::uintmax_t>(H5Dget_storage_size(dataset), file_size(path_));
  if (stored == 0) fail("the dataset ", path, " was never written");
  if (H5Pget_layout(creation.id()) == H5D_CHUNKED) {
    std::array<hsize_t, 2> chunk{1, 1};
    check(H5Pget_chunk(creation.id(), chunk.size(), chunk.data()), path);
    hsize_t written = 0;
    check(H5Dget_num_chunks(dataset, space, &written), path);
    hsize_t const chunks = ((shape[0] - 1) / chunk[0] + 1) * ((shape[1] - 1) / chunk[1] + 1);
    if (written < chunks)
      fail("only ", written, " of the ", chunks, " chunks of the dataset ", path, " were written");
  }
  Handle const type(check(H5Dget_type(dataset), path));
  double const bytes =
      static_cast<double>(shape[0]) * static_cast<double>(shape[1] * H5Tget_size(type.id()));
  if (expands_too_far(static_cast<double>(stored), bytes)) {
    fail("the dataset ", path, " has ", shape[0], " rows in ", stored, " bytes, past the limit of ",
         limits::expansion, " times; if that is right, h5repack it without filters");
  }
}

template <class T>
void Hdf5File::append_dataset(std::string const& path, Rows rows, Index columns,
                              std::vector<T>& values) const {
  if (!has(path)) fail("the dataset ", path, " is missing");
  Handle const dataset(check(H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT), path));
  Handle const space(check(H5Dget_space(dataset.id()), path));
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  shape[1] = 1;
  auto const rank = check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr), path);
  if (rank < 1 || rank > 2 || static_cast<Index>(shape[1]) != columns ||
      (rows.total >= 0 && static_cast<Index>(shape[0]) != rows.total)) {
    fail("the dataset ", path, " is ", shape[0], " x ", shape[1], rank > 2 ? " x more" : "",
         ", but the header calls for ", rows.total, " x ", columns);
  }
  if (rows.total < 0) rows.end = static_cast<Index>(shape[0]);
  if (rows.begin == rows.end) return;
  require_stored(dataset.id(), space.id(), {shape[0], shape[1]}, path, true);
  std::size_t const before = values.size();
  values.resize(before + (rows.end - rows.begin) * columns);
  Handle const memory(select(space.id(), rows, path));
  // HDF5 would make 0 of a negative id.
  Handle const type(check(H5Dget_type(dataset.id()), path));
  bool const is_unsigned =
      H5Tget_class(type.id()) == H5T_INTEGER && H5Tget_sign(type.id()) == H5T_SGN_NONE;
  hid_t const whole = is_unsigned ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
  check(H5Dread(dataset.id(), std::is_integral_v<T> ? whole : H5T_NATIVE_DOUBLE, memory.id(),
                space.id(), H5P_DEFAULT, values.data() + before),
        path);
  if constexpr (std::is_integral_v<T>) {
    auto const bad = std::find_if(values.begin() + static_cast<Index>(before), values.end(),
                                  [](T id) { return id >> 63 != 0; });
    if (!is_unsigned && bad != values.end())
      fail(path, " has ", static_cast<Index>(*bad), ", but can't be negative");
  }
}

template void Hdf5File::append_dataset(std::string const&, Rows, Index, std::vector<double>&) const;
template void Hdf5File::append_dataset(std::string const&, Rows, Index,
                                       std::vector<std::uint64_t>&) const;

void Hdf5File::add_dataset(std::string const& path, hid_t type, Index rows, Index columns) const {
  int const rank = columns == 1 ? 1 : 2;
  std::array<hsize_t, 2> const shape{static_cast<hsize_t>(rows), static_cast<hsize_t>(columns)};
  Handle const space(check(H5Screate_simple(rank, shape.data(), nullptr), path));
  Handle const creation(check(H5Pcreate(H5P_DATASET_CREATE), path));
  if (rows > 0) {
    // Equal chunks, each with a checksum.
    hsize_t const chunks = shape[0] / (1 << 16) + 1;
    std::array<hsize_t, 2> const chunk{(shape[0] + chunks - 1) / chunks, shape[1]};
    check(H5Pset_chunk(creation.id(), rank, chunk.data()), path);
    check(H5Pset_fletcher32(creation.id()), path);
  }
  Handle const dataset(check(H5Dcreate2(file_.id(), path.c_str(), type, space.id(), H5P_DEFAULT,
                                        creation.id(), H5P_DEFAULT),
                             path));
}

void Hdf5File::write_rows(std::string const& path, Rows const& rows, hid_t type,
                          void const* values) const {
  if (rows.begin == rows.end) return;
  Handle dataset(check(H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT), path));
  Handle const space(check(H5Dget_space(dataset.id()), path));
  Handle const memory(select(space.id(), rows, path));
  check(H5Dwrite(dataset.id(), type, memory.id(), space.id(), H5P_DEFAULT, values), path);
  check(dataset.close(), path);
}

}  // namespace korral::io::detail
