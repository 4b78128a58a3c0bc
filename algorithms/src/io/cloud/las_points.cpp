#include "cloud/las_points.hpp"

#include <cmath>
#include <utility>

#include "cloud/field_names.hpp"
#include "cloud/las_grid.hpp"
#include "common/stretches.hpp"

namespace korral::io::detail {
namespace {

LasHeader header_for(std::vector<ColumnGroup> const& groups) {
  auto const has = [&](char const* name) {
    return std::ranges::any_of(
        groups, [&](ColumnGroup const& group) { return bare_name(group.name) == name; });
  };
  LasHeader header{.global_encoding = wkt_bit, .system_identifier = "OTHER"};
  if (has("red") && has("green") && has("blue")) header.point_format = has("nir") ? 8 : 7;
  return header;
}

}  // namespace

LasPoints::LasPoints(std::string name, points::HostCloud const& cloud, Share const& share)
    : name_(std::move(name)),
      share_(share),
      rows_(cloud.size()),
      columns_(name_, cloud, share, CloudColumns::as_held) {
  if (!cloud.las || has_color(cloud.las->point_format)) columns_.suit_las_colors();
  notes_ = columns_.notes();
  left_ = columns_.groups();
  header_ = cloud.las ? *cloud.las : header_for(left_);
  require_sound(name_, header_);
  std::ranges::copy(fit_grid(name_, cloud, header_, share), std::back_inserter(notes_));
  record_ = standard_record(header_);
  for (StoredColumn const& column : record_.columns) sources_.push_back(take(column));
  place_extra_fields();
}

std::optional<ColumnGroup> LasPoints::take(StoredColumn const& column) {
  auto found = std::ranges::find(left_, column.name, &ColumnGroup::name);
  if (found == left_.end()) {
    found = std::ranges::find(left_, bare_name(column.name),
                              [](ColumnGroup const& group) { return bare_name(group.name); });
  }
  if (found == left_.end() || found->count != column.count) return {};
  ColumnGroup group = *found;
  if (!columns_.convert(group, column.value_type())) return {};
  bool is_too_wide = false;
  for (Index i = 0; column.bits > 0 && i < rows_; ++i)
    is_too_wide =
        is_too_wide || load<std::uint8_t>(group.first + i * group.row_bytes) >> column.bits != 0;
  if (column.bits > 0 && share_.any(is_too_wide)) return {};
  left_.erase(found);
  return group;
}

/// Returns the descriptors whose fields the cloud still has.
std::string LasPoints::place_described(std::string_view descriptors) {
  std::string kept;
  for (; std::ssize(descriptors) >= descriptor_bytes; descriptors.remove_prefix(descriptor_bytes)) {
    RecordFormat own;
    if (!add_extra_bytes(own, descriptors)) continue;
    std::vector<std::optional<ColumnGroup>> sources;
    sources.reserve(own.columns.size());
    for (StoredColumn const& column : own.columns) sources.push_back(take(column));
    if (std::ranges::none_of(sources, [](auto const& source) { return source.has_value(); }))
      continue;
    add_extra_bytes(record_, descriptors);
    std::ranges::move(sources, std::back_inserter(sources_));
    kept += descriptors.substr(0, descriptor_bytes);
  }
  return kept;
}

std::string LasPoints::unused_name(std::string const& wanted) {
  constexpr std::size_t longest = 32;
  auto const cut = [&](std::size_t size) {
    // Not within a character of UTF-8.
    while (size > 0 && size < wanted.size() && (wanted[size] & 0xc0) == 0x80) --size;
    return wanted.substr(0, size);
  };
  std::string name = cut(longest);
  auto const is_name = [&](StoredColumn const& column) {
    return lower_case(column.name) == lower_case(name);
  };
  for (int use = 2; name.empty() || std::ranges::any_of(record_.columns, is_name); ++use)
    name = concat(cut(longest - 5), '_', use);
  if (name != wanted) {
    notes_.push_back(concat("wrote ", excerpt(wanted), " as the extra field ", excerpt(name),
                            wanted.size() > longest
                                ? ", since LAS's names have 32 bytes"
                                : ", since LAS's field of that name can't hold it"));
  }
  return name;
}

void LasPoints::place_extra_fields() {
  auto& records = header_.records;
  std::string descriptors;
  for (LasRecord const& record : records) {
    if (describes_extra_bytes(record)) descriptors += place_described(record.data);
  }
  // Bytes that nothing describes must come last.
  std::optional<ColumnGroup> undescribed;
  auto const last = std::ranges::find(left_, undescribed_bytes, &ColumnGroup::name);
  if (last != left_.end() && last->type == Scalar::uint8) {
    undescribed = *last;
    left_.erase(last);
  }
  constexpr Index most_bytes = std::numeric_limits<std::uint16_t>::max();
  for (ColumnGroup const& group : left_) {
    for (Index k = 0; k < group.count; ++k) {
      if (std::ssize(descriptors) + descriptor_bytes > most_bytes)
        fail(name_, "LAS holds up to ", most_bytes / descriptor_bytes,
             " extra fields; write PCD or PLY");
      ColumnGroup single = group;
      single.count = 1;
      if (rows_ > 0) single.first += k * bytes_of(group.type);
      std::string const name =
          unused_name(printable_name(group.count == 1 ? group.name : concat(group.name, '_', k)));
      descriptors += describe_extra_bytes(name, group.type, group.no_data);
      record_.add(name, group.type);
      sources_.emplace_back(single);
    }
  }
  if (undescribed) {
    record_.add(undescribed_bytes, Scalar::uint8, undescribed->count);
    sources_.push_back(undescribed);
  }
  if (record_.bytes > most_bytes)
    fail(name_, "a point of ", record_.bytes, " bytes is past LAS's limit of ", most_bytes);

  if (std::ranges::none_of(records, describes_extra_bytes))
    records.push_back({"LASF_Spec", 4, "Extra bytes"});
  for (LasRecord& record : records) {
    if (describes_extra_bytes(record)) record.data = std::exchange(descriptors, {});
  }
  std::erase_if(records, [](LasRecord const& record) {
    return describes_extra_bytes(record) && record.data.empty();
  });
}

void LasPoints::pack_column(StoredColumn const& column, ColumnGroup const& source, Index first,
                            Index end, char* records) const {
  auto const for_each_row = [&, out = records + column.first_byte,
                             stride = record_.bytes](auto const& put) {
    for (Index i = first; i < end; ++i)
      put(source.first + i * source.row_bytes, out + (i - first) * stride);
  };
  if (column.bits > 0) {
    return for_each_row([&](char const* from, char* to) {
      *to = static_cast<char>(*to | load<std::uint8_t>(from) << column.first_bit);
    });
  }
  bool const is_axis = column.first_byte < 12;
  with_scalar(column.type, [&]<class T>(T) {
    if (column.count > 1)
      return for_each_row(
          [&](char const* from, char* to) { std::memcpy(to, from, column.count * sizeof(T)); });
    if (!column.scaling)
      return for_each_row([](char const* from, char* to) { std::memcpy(to, from, sizeof(T)); });
    for_each_row([&, scaling = *column.scaling](char const* from, char* to) {
      auto const value = load<double>(from);
      if (std::isnan(value) && column.no_data) return store<T>(to, static_cast<T>(*column.no_data));
      double const steps = (value - scaling.second) / scaling.first;
      long double const stored = std::is_integral_v<T> ? std::nearbyint(steps) : steps;
      bool const fits =
          stored >= std::numeric_limits<T>::lowest() && stored <= std::numeric_limits<T>::max();
      if (fits || (std::is_floating_point_v<T> && !std::isfinite(steps)))
        return store<T>(to, static_cast<T>(stored));
      // The coordinates fit, but for those of points that are dropped.
      if (!is_axis)
        fail(name_, excerpt(column.name), " is ", value, ", which its scale and type don't reach");
    });
  });
}

std::string LasPoints::pack() {
  constexpr Index block_rows = 1024;
  std::string records(rows_ * record_.bytes, '\0');
  for_each_stretch(rows_, block_rows, [&](Index first, Index end) {
    char* const block = &records[first * record_.bytes];
    for (std::size_t c = 0; c < sources_.size(); ++c) {
      StoredColumn const& column = record_.columns[c];
      if (auto const& source = sources_[c]) {
        pack_column(column, *source, first, end, block);
      } else if (column.name == "return_number" || column.name == "number_of_returns") {
        pack_column(column, {"", Scalar::uint8, 1, "\1", 0}, first, end,
                    block);  // LAS has no return 0.
      }
    }
  });
  Index kept = 0;
  for (Index i = 0; i < rows_; ++i) {
    auto const is_finite = [&](auto const& axis) {
      return axis && std::isfinite(load<double>(axis->first + i * axis->row_bytes));
    };
    if (!std::all_of(sources_.begin(), sources_.begin() + 3, is_finite)) continue;
    if (kept != i)
      std::memcpy(&records[kept * record_.bytes], &records[i * record_.bytes], record_.bytes);
    ++kept;
  }
  records.resize(kept * record_.bytes);
  if (Index const dropped = share_.sum(rows_ - kept); dropped > 0)
    notes_.push_back(
        concat("dropped the points that aren't finite, which LAS can't hold: ", dropped));
  return records;
}

}  // namespace korral::io::detail
