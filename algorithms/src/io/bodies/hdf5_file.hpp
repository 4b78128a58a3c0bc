// Wraps the HDF5 calls that snapshots need. Every failure throws, with the file and HDF5's own
// cause.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hdf5.h>

#include <korral/core/error.hpp>
#include <korral/io/output_file.hpp>

#include "common/namespace.hpp"

namespace korral::io::detail {

class Hdf5File {
 public:
  enum Mode : bool { to_read, to_write };

  /// Some of a dataset's `total` rows. By default, all of any number.
  struct Rows {
    Index total = -1;
    Index begin = 0;
    Index end = -1;
  };

  /// A new file is built in memory, and reaches `path` at `commit`.
  Hdf5File(std::filesystem::path path, Mode mode);

  bool has(std::string const& path) const;
  bool has_attribute(std::string const& group, std::string const& name) const;
  /// The values, which must be `count` if that is given. Integers are exact up to 2^53.
  std::vector<double> attribute(std::string const& group, std::string const& name,
                                Index count = -1) const;
  /// Appends rows of a dataset that must have that many, and `columns`; one column is a list.
  void append_dataset(std::string const& path, Rows rows, Index columns,
                      std::vector<double>& values) const;

  void add_group(std::string const& path) const;
  /// One value is stored as a scalar.
  void add_attribute(std::string const& group, std::string const& name, hid_t type,
                     std::vector<double> const& values) const;
  void add_dataset(std::string const& path, hid_t type, Index rows, Index columns) const;
  void write_rows(std::string const& path, Rows const& rows, void const* doubles) const;
  /// Goes on in a temporary file, for which room is first set aside for `bytes` more of data.
  void move_to_disk(Index bytes);
  void commit();

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... cause) const {
    detail::fail(path_.string(), cause...);
  }

 private:
  class Handle {
   public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(Handle const&) = delete;
    Handle& operator=(Handle const&) = delete;
    ~Handle() { close(); }

    hid_t id() const { return id_; }
    void reopen(hid_t id) { id_ = id; }
    int close() { return id_ < 0 ? 0 : H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)); }

   private:
    hid_t id_;
  };

  /// Keeps HDF5 from printing its errors, while it lives.
  class Silence {
   public:
    Silence();
    Silence(Silence const&) = delete;
    Silence& operator=(Silence const&) = delete;
    ~Silence() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

   private:
    H5E_auto2_t printer_ = nullptr;
    void* printer_data_ = nullptr;
  };

  /// Passes on what an HDF5 call returned, unless that is negative.
  hid_t check(hid_t result, std::string const& what) const;
  hid_t open(Mode mode);
  /// Selects the rows in `space`, and returns a new space for them in memory.
  hid_t select(hid_t space, Rows const& rows, std::string const& path) const;
  /// What was never written would read as zeros, of any number that the file claims.
  void require_stored(hid_t dataset, hid_t space, std::array<hsize_t, 2> const& shape,
                      std::string const& path) const;
  OutputFile& write_image();

  std::filesystem::path path_;
  char const* verb_;
  std::string image_;
  std::optional<OutputFile> output_;
  Silence silence_;
  Handle file_;
};

}  // namespace korral::io::detail
