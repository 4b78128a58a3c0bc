// Gadget's binary formats 1 and 2, in either byte order: Fortran records, each between two copies
// of its length, and in format 2 after a record that names it. Springel, "User guide for GADGET-2",
// which has the header's offsets.
#include "bodies/snapshot_file.hpp"
#include "common/bytes.hpp"
#include "common/file.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {
namespace {

constexpr Index header_bytes = 256;
constexpr Index label_bytes = 8;
constexpr Index types = 6;

template <class T>
T load_ordered(char const* bytes, bool is_swapped) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (is_swapped) std::ranges::reverse(copy);
  return load<T>(copy.data());
}

class GadgetBinary : public SnapshotFile {
 public:
  explicit GadgetBinary(std::filesystem::path const& path)
      : file_(path), size_(static_cast<Index>(file_.measure())) {
    std::string const start = bytes_at(0, std::min<Index>(size_, 8));
    if (!is_gadget_binary(start)) fail(file_.name(), "it isn't in Gadget's binary format");
    is_swapped_ = start[0] == 0 && start[1] == 0;
    has_labels_ = start.ends_with("HEAD");
    bytes_at(find_block("HEAD", header_bytes, {1}).start, header_bytes)
        .copy(header_.data(), header_bytes);
    Index total = 0;
    Index with_own_mass = 0;
    for (Index type = 0; type < types; ++type) {
      Index const count = at<std::uint32_t>(4 * type);
      counts.push_back(static_cast<double>(count));
      masses.push_back(at<double>(24 + 8 * type));
      total += count;
      with_own_mass += masses.back() == 0 ? count : 0;
    }
    time = at<double>(72);
    files = at<std::int32_t>(124);
    if (total == 0) return;
    blocks_[0] = find_block("POS", 3 * total, {4, 8});
    blocks_[1] = find_block("VEL", 3 * total, {4, 8});
    ids_ = find_block("ID", total, {4, 8});
    if (with_own_mass > 0) blocks_[2] = find_block("MASS", with_own_mass, {4, 8});
    if (next_ < size_) others_.emplace_back("the blocks after the ids and masses");
  }

  std::string append(Quantity quantity, Index type, Rows const& rows, Reals& values) override {
    Block const& block = blocks_.at(static_cast<std::size_t>(quantity));
    bool const are_masses = quantity == Quantity::masses;
    append_values<float, double>(block, first_row(type, are_masses), rows, are_masses ? 1 : 3,
                                 values);
    return concat("the block ", block.name);
  }

  bool has_ids(Index /*type*/) const override { return true; }

  void append_ids(Index type, Rows const& rows, std::vector<std::uint64_t>& ids) override {
    append_values<std::uint32_t, std::uint64_t>(ids_, first_row(type, false), rows, 1, ids);
  }

  std::vector<std::string> other_fields(Index /*type*/) const override { return others_; }

  Attributes attributes(std::vector<std::string>& /*notes*/) const override {
    Attributes all;
    for (auto const& [name, place] :
         {std::pair{"Redshift", 80}, {"BoxSize", 128}, {"Omega0", 136}, {"OmegaLambda", 144}}) {
      all.push_back({header_group, name, Reals{at<double>(place)}});
    }
    // Without a cosmology it is often 0, which viewers would divide by.
    all.push_back({header_group, "HubbleParam", Reals{at<double>(152) == 0 ? 1 : at<double>(152)}});
    Wholes totals;
    for (Index type = 0; type < types; ++type) totals.push_back(at<std::uint32_t>(96 + 4 * type));
    all.push_back({header_group, "NumPart_Total", totals});
    return all;
  }

 private:
  struct Block {
    char const* name = "";
    Index start = 0;
    Index width = 0;  ///< Of one value, in bytes.
  };

  template <class T>
  T at(Index place) const {
    return load_ordered<T>(&header_[place], is_swapped_);
  }

  std::string bytes_at(Index place, Index count) {
    if (place + count > size_) fail(file_.name(), "byte ", size_, ": the file ends within a block");
    std::string bytes;
    // To go back in a gzipped file is to unpack it from its start.
    if (static_cast<Index>(file_.position()) != place) file_.restrict_to(place);
    file_.append_to(bytes, count);
    if (std::ssize(bytes) < count) fail(file_.name(), "the file shrank while it was read");
    return bytes;
  }

  std::uint32_t marker_at(Index place) {
    return load_ordered<std::uint32_t>(bytes_at(place, 4).data(), is_swapped_);
  }

  /// In format 2, moves past the blocks of other names, and then past this one's label.
  void pass_label(std::string_view name) {
    while (has_labels_) {
      if (next_ == size_) fail(file_.name(), "it has no block ", name, " in its place");
      if (marker_at(next_) != label_bytes)
        fail(file_.name(), "byte ", next_, ": a block has no label");
      std::string label = printable_name(bytes_at(next_ + 4, 4));
      label.erase(label.find_last_not_of(" _") + 1);
      next_ += label_bytes + 8;
      if (label == name) return;
      if (std::ssize(others_) < limits::fields) others_.push_back(label);
      next_ += Index{marker_at(next_)} + 8;
    }
  }

  /// The next block. Its length tells whether its values have 4 bytes or 8.
  Block find_block(char const* name, Index values, std::initializer_list<Index> widths) {
    pass_label(name);
    if (next_ == size_) fail(file_.name(), "the file ends before its block ", name);
    std::uint32_t const marker = marker_at(next_);
    for (Index const width : widths) {
      Index const end = next_ + 4 + values * width;
      // The length of a block past 4 GiB has wrapped round.
      if (marker != static_cast<std::uint32_t>(values * width)) continue;
      if (marker_at(end) != marker)
        fail(file_.name(), "byte ", end, ": the block ", name, " doesn't end as it began");
      return {name, std::exchange(next_, end + 4) + 4, width};
    }
    fail(file_.name(), "byte ", next_, ": the block ", name, " has ", marker,
         " bytes, but the header calls for ", values, " values");
  }

  Index first_row(Index type, bool of_masses) const {
    double rows = 0;
    for (Index t = 0; t < type; ++t) rows += of_masses && masses[t] != 0 ? 0 : counts[t];
    return static_cast<Index>(rows);
  }

  template <class Short, class Long>
  void append_values(Block const& block, Index first, Rows const& rows, Index columns,
                     std::vector<Long>& values) {
    constexpr Index step = 1 << 16;
    for (Index row = rows.begin; row < rows.end; row += step) {
      Index const row_bytes = columns * block.width;
      std::string const bytes = bytes_at(block.start + (first + row) * row_bytes,
                                         std::min(step, rows.end - row) * row_bytes);
      for (Index k = 0; k < std::ssize(bytes); k += block.width) {
        values.push_back(block.width == 4 ? load_ordered<Short>(&bytes[k], is_swapped_)
                                          : load_ordered<Long>(&bytes[k], is_swapped_));
      }
    }
  }

  InputFile file_;
  Index size_;
  bool is_swapped_ = false;
  bool has_labels_ = false;
  Index next_ = 0;
  std::array<char, header_bytes> header_{};
  std::array<Block, 3> blocks_;  ///< For each Quantity.
  Block ids_;
  std::vector<std::string> others_;
};

}  // namespace

bool is_gadget_binary(std::string_view start) {
  if (start.size() < 8) return false;
  Index const length = start.substr(4, 4) == "HEAD" ? label_bytes : header_bytes;
  return load_ordered<std::uint32_t>(&start.front(), false) == length ||
         load_ordered<std::uint32_t>(&start.front(), true) == length;
}

std::unique_ptr<SnapshotFile> open_gadget_binary(std::filesystem::path const& path) {
  return std::make_unique<GadgetBinary>(path);
}

}  // namespace korral::io::detail
