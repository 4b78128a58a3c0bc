#include "cloud/cloud_layout.hpp"

#include "cloud/field_names.hpp"

namespace korral::io::detail {
namespace {

using points::Merge;

/// The three columns of the normal that `column` is part of, or none.
std::vector<StoredColumn const*> normal_of(RecordFormat const& format, StoredColumn const& column) {
  std::string stem = lower_case(column.name);
  if (!stem.empty()) stem.pop_back();
  if (stem != "n" && stem != "normal_" && stem != "normal" && stem != "normal ") return {};
  std::vector triple{format.find(stem + 'x'), format.find(stem + 'y'), format.find(stem + 'z')};
  bool const is_normal = std::ranges::all_of(triple, [&](StoredColumn const* part) {
    return part != nullptr && is_real(part->value_type()) &&
           part->value_type() == column.value_type();
  });
  return is_normal && std::ranges::count(triple, &column) == 1 ? triple : decltype(triple){};
}

Merge merge_of(StoredColumn const& column) {
  if (column.is_packed_color()) return Merge::color;
  if (column.count == 3 && is_real(column.type) && lower_case(column.name).starts_with("normal"))
    return Merge::normal;
  return merge_by_name(column.name);
}

/// Writes one column of all the records, as Out, to rows that are `stride` bytes apart.
template <class Stored, class Out>
void decode(std::string_view records, RecordFormat const& format, StoredColumn const& column,
            char* out, Index stride) {
  Index const record_bytes = format.bytes;
  Index const count = std::ssize(records) / record_bytes;
  auto const convert_all = [&](auto const& convert) {
    for (Index k = 0; k < column.count; ++k) {
      char const* const from = &records[column.first_byte + k * sizeof(Stored)];
      char* const to = out + k * sizeof(Out);
      for (Index i = 0; i < count; ++i) {
        Out const value = convert(from + i * record_bytes);
        std::memcpy(to + i * stride, &value, sizeof(Out));
      }
    }
  };
  if (auto const scaling = column.scaling) {
    bool const has_no_data = column.no_data.has_value();
    auto const no_data = static_cast<Stored>(column.no_data.value_or(0));
    convert_all([&](char const* at) {
      if (has_no_data && load<Stored>(at) == no_data) return std::numeric_limits<Out>::quiet_NaN();
      return static_cast<Out>(static_cast<double>(load<Stored>(at)) * scaling->first +
                              scaling->second);
    });
  } else if (column.bits > 0) {
    convert_all([&](char const* at) {
      return static_cast<Out>(load<std::uint8_t>(at) >> column.first_bit &
                              ((1 << column.bits) - 1));
    });
  } else if (format.big_endian) {
    convert_all([](char const* at) {
      std::array<char, sizeof(Stored)> bytes{};
      std::reverse_copy(at, at + sizeof(Stored), bytes.begin());
      return static_cast<Out>(load<Stored>(bytes.data()));
    });
  } else {
    convert_all([](char const* at) { return static_cast<Out>(load<Stored>(at)); });
  }
}

}  // namespace

CloudLayout::CloudLayout(RecordFormat const& format)
    : format_(format), axes_{format.find("x"), format.find("y"), format.find("z")} {
  Scalar const type = axes_[0]->value_type();
  bool const is_one_type = std::ranges::count(axes_, type, &StoredColumn::value_type) == 3;
  if (!is_one_type || type != Scalar::float32) empty_.xyz = std::vector<double>();
  if (is_one_type && !is_real(type)) empty_.stored_as = type;
  empty_.viewpoint = format.viewpoint;
  empty_.las = format.las;
  for (StoredColumn const& column : format.columns) {
    if (std::ranges::count(axes_, &column) != 0) continue;
    Columns const normal = normal_of(format, column);
    if (normal.empty()) {
      add_field({&column}, merge_of(column));
    } else if (normal[0] == &column) {
      add_field(normal, Merge::normal);
    }
  }
}

void CloudLayout::add_field(Columns const& columns, Merge merge) {
  points::HostField field{{}, columns[0]->value_type(), 0, merge};
  for (StoredColumn const* column : columns) {
    field.names.push_back(column->name);
    field.width += column->count;
  }
  field.no_data = columns[0]->no_data;
  if (field.no_data && columns[0]->scaling)
    field.no_data = std::numeric_limits<double>::quiet_NaN();
  empty_.fields.push_back(field);
  sources_.push_back(columns);
}

void CloudLayout::append(std::string_view records, points::HostCloud& cloud) const {
  Index const first = cloud.size();
  Index const size = first + std::ssize(records) / format_.bytes;
  std::visit(
      [&]<class T>(std::vector<T>& xyz) {
        xyz.resize(3 * size);
        for (Index a = 0; a < 3; ++a) {
          with_scalar(axes_[a]->type, [&]<class Stored>(Stored) {
            decode<Stored, T>(records, format_, *axes_[a],
                              reinterpret_cast<char*>(&xyz[3 * first + a]), 3 * sizeof(T));
          });
        }
      },
      cloud.xyz);
  for (std::size_t f = 0; f < sources_.size(); ++f) {
    points::HostField& field = cloud.fields[f];
    field.bytes.resize(size * field.row_bytes());
    char* out = &field.bytes[first * field.row_bytes()];
    for (StoredColumn const* column : sources_[f]) {
      with_scalar(column->type, [&]<class Stored>(Stored) {
        (column->scaling ? decode<Stored, double> : decode<Stored, Stored>)(records, format_,
                                                                            *column, out,
                                                                            field.row_bytes());
      });
      out += bytes_of(field.type);
    }
  }
}

}  // namespace korral::io::detail
