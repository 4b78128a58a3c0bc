#include "bodies/hdf5_file.hpp"

#include <algorithm>
#include <array>

#include "common/file.hpp"

namespace korral::io::detail {
namespace {

/// The image must outlive the file: before that is closed, HDF5 1.10 gives it a wrong checksum.
H5FD_file_image_callbacks_t keep_image_in(std::string& image) {
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t, void* kept) -> void* {
    try {
      static_cast<std::string*>(kept)->resize(size);
    } catch (std::bad_alloc const&) {
      return nullptr;
    }
    return static_cast<std::string*>(kept)->data();
  };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return herr_t{0}; };
  callbacks.udata_copy = [](void* kept) { return kept; };
  callbacks.udata_free = [](void*) { return herr_t{0}; };
  callbacks.udata = &image;
  return callbacks;
}

}  // namespace

Hdf5File::Silence::Silence() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5File::Hdf5File(std::filesystem::path path, Mode mode)
    : path_(std::move(path)), verb_(mode == to_read ? "read" : "write"), file_(open(mode)) {}

hid_t Hdf5File::check(hid_t result, std::string const& what) const {
  if (result >= 0) return result;
  std::string cause;
  auto const keep_innermost = [](unsigned depth, H5E_error2_t const* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  fail("can't ", verb_, " ", what, ": ", cause.substr(0, cause.find('\n')));
}

hid_t Hdf5File::open(Mode mode) {
  if (mode == to_read) {
    InputFile const readable(path_);  // It names a missing file more plainly than HDF5 does.
    return check(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "it as HDF5");
  }
  // In memory, HDF5 can't meet a full disk, which it doesn't survive. The formats of version 1.8
  // have checksums on all their metadata.
  constexpr std::size_t growth = 1 << 16;
  Handle const access(check(H5Pcreate(H5P_FILE_ACCESS), "it"));
  check(H5Pset_fapl_core(access.id(), growth, false), "it");
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18), "it");
  auto callbacks = keep_image_in(image_);
  check(H5Pset_file_image_callbacks(access.id(), &callbacks), "it");
  // HDF5 would first read a file of the same name.
  return check(H5Fcreate((path_ / "in memory").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()),
               "it");
}

bool Hdf5File::has(std::string const& path) const {
  std::string const parent = path.substr(0, path.rfind('/'));
  return (parent.empty() || has(parent)) &&
         check(H5Lexists(file_.id(), path.c_str(), H5P_DEFAULT), path) > 0;
}

bool Hdf5File::has_attribute(std::string const& group, std::string const& name) const {
  return check(H5Aexists_by_name(file_.id(), group.c_str(), name.c_str(), H5P_DEFAULT), group) > 0;
}

std::vector<double> Hdf5File::attribute(std::string const& group, std::string const& name,
                                        Index count) const {
  std::string const what = "the attribute " + name + " of " + group;
  if (!has_attribute(group, name)) fail(what, " is missing");
  Handle const attribute(check(
      H5Aopen_by_name(file_.id(), group.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), what));
  Handle const space(check(H5Aget_space(attribute.id()), what));
  Index const found = check(H5Sget_simple_extent_npoints(space.id()), what);
  if (count >= 0 && found != count) fail(what, " has ", found, " values, not ", count);
  if (found > limits::values)
    fail(what, " has ", found, " values, past the limit of ", limits::values);
  std::vector<double> values(found);
  check(H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, values.data()), what);
  return values;
}

hid_t Hdf5File::select(hid_t space, Rows const& rows, std::string const& path) const {
  std::array<hsize_t, 2> count{};
  auto const rank = check(H5Sget_simple_extent_dims(space, count.data(), nullptr), path);
  count[0] = rows.end - rows.begin;
  std::array<hsize_t, 2> const start{static_cast<hsize_t>(rows.begin), 0};
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
        path);
  return check(H5Screate_simple(static_cast<int>(rank), count.data(), nullptr), path);
}

void Hdf5File::require_stored(hid_t dataset, hid_t space, std::array<hsize_t, 2> const& shape,
                              std::string const& path) const {
  auto const stored = std::min<std::uintmax_t>(H5Dget_storage_size(dataset), file_size(path_));
  if (stored == 0) fail("the dataset ", path, " was never written");
  Handle const creation(check(H5Dget_create_plist(dataset), path));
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

void Hdf5File::append_dataset(std::string const& path, Rows rows, Index columns,
                              std::vector<double>& values) const {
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
  require_stored(dataset.id(), space.id(), {shape[0], shape[1]}, path);
  std::size_t const before = values.size();
  values.resize(before + (rows.end - rows.begin) * columns);
  Handle const memory(select(space.id(), rows, path));
  check(H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, memory.id(), space.id(), H5P_DEFAULT,
                values.data() + before),
        path);
}

void Hdf5File::add_group(std::string const& path) const {
  Handle const group(
      check(H5Gcreate2(file_.id(), path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), path));
}

void Hdf5File::add_attribute(std::string const& group, std::string const& name, hid_t type,
                             std::vector<double> const& values) const {
  hsize_t const count = values.size();
  Handle const space(
      check(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr), name));
  Handle const attribute(check(H5Acreate_by_name(file_.id(), group.c_str(), name.c_str(), type,
                                                 space.id(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
                               name));
  check(H5Awrite(attribute.id(), H5T_NATIVE_DOUBLE, values.data()), name);
}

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

void Hdf5File::write_rows(std::string const& path, Rows const& rows, void const* doubles) const {
  if (rows.begin == rows.end) return;
  Handle dataset(check(H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT), path));
  Handle const space(check(H5Dget_space(dataset.id()), path));
  Handle const memory(select(space.id(), rows, path));
  check(H5Dwrite(dataset.id(), H5T_NATIVE_DOUBLE, memory.id(), space.id(), H5P_DEFAULT, doubles),
        path);
  check(dataset.close(), path);
}

OutputFile& Hdf5File::write_image() {
  check(H5Fflush(file_.id(), H5F_SCOPE_GLOBAL), "it");
  auto const size = check(H5Fget_file_image(file_.id(), nullptr, 0), "it");
  check(file_.close(), "it");
  OutputFile& output = output_.emplace(path_);
  output.write(std::string_view(image_).substr(0, size));
  return output;
}

void Hdf5File::move_to_disk(Index bytes) {
  constexpr Index room_for_indices = 1 << 20;
  auto const temporary = write_image().impl_reserve(bytes + bytes / 100 + room_for_indices);
  file_.reopen(check(H5Fopen(temporary.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "it"));
}

void Hdf5File::commit() {
  OutputFile& output = output_ ? *output_ : write_image();
  check(file_.close(), "it");
  output.commit();
}

}  // namespace korral::io::detail
