#include "bodies/hdf5_file.hpp"

#include <cstdlib>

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
  // A damaged file can leave HDF5 unable to close, which it would print as the program ends.
  [[maybe_unused]] static int const is_hushed =
      std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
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
  std::size_t const slash = path.rfind('/');
  std::string const parent = path.substr(0, slash == path.npos ? 0 : slash);
  return (parent.empty() || has(parent)) &&
         check(H5Lexists(file_.id(), path.c_str(), H5P_DEFAULT), path) > 0;
}

std::vector<std::string> Hdf5File::members(std::string const& group) const {
  std::vector<std::string> names;
  check(H5Literate_by_name(file_.id(), group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
                           list_name, &names, H5P_DEFAULT),
        group);
  return names;
}

void Hdf5File::add_group(std::string const& path) const {
  if (path.empty() || has(path)) return;
  add_group(path.substr(0, path.rfind('/')));
  Handle const group(
      check(H5Gcreate2(file_.id(), path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), path));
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
