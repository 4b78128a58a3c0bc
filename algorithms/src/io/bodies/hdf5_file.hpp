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
#include <korral/io/snapshot_info.hpp>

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

  /// Part of a virtual dataset.
  struct Source {
    std::filesystem::path file;
    std::string dataset;
    Index values;
  };

  /// A new file is built in memory, and reaches `path` at `commit`.
  Hdf5File(std::filesystem::path path, Mode mode);

  bool has(std::string const& path) const;
  std::vector<std::string> members(std::string const& group) const;
  bool has_attribute(std::string const& group, std::string const& name) const;
  /// The values, which must be `count` if that is given. Integers are exact up to 2^53.
  std::vector<double> attribute(std::string const& group, std::string const& name,
                                Index count = -1) const;
  /// All that hold numbers or one text, within the limits. The others' names go to `skipped`.
  std::vector<SnapshotAttribute> attributes(std::string const& path,
                                            std::vector<std::string>& skipped) const;
  /// Appends rows of a dataset that must have that many, and `columns`; one column is a list. T is
  /// double or uint64.
  template <class T>
  void append_dataset(std::string const& path, Rows rows, Index columns,
                      std::vector<T>& values) const;
  /// None, unless the dataset is virtual.
  std::vector<Source> sources_of(std::string const& path) const;

  /// With the groups above it, unless they are there. The path begins with a slash.
  void add_group(std::string const& path) const;
  void add_attribute(std::string const& path, SnapshotAttribute const& attribute) const;
  void add_dataset(std::string const& path, hid_t type, Index rows, Index columns) const;
  /// `type` is that of the values in memory.
  void write_rows(std::string const& path, Rows const& rows, hid_t type, void const* values) const;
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
                      std::string const& path, bool may_be_virtual) const;
  void require_sources(std::string const& path, double values) const;
  std::optional<std::string> read_text(hid_t attribute, hid_t type, std::string const& what) const;
  OutputFile& write_image();

  /// For HDF5's loops over a group's members or attributes.
  template <class Info>
  static herr_t list_name(hid_t /*owner*/, char const* name, Info const* /*info*/, void* names) {
    try {
      static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    } catch (std::bad_alloc const&) {
      return -1;
    }
    return 0;
  }

  std::filesystem::path path_;
  char const* verb_;
  std::string image_;
  std::optional<OutputFile> output_;
  Silence silence_;
  Handle file_;
};

}  // namespace korral::io::detail
