#include "cloud/point_filter.hpp"

#include "cloud/field_names.hpp"

namespace korral::io::detail {
namespace {

/// The field with the first of these names that any has, or -1.
Index find_field(points::HostCloud const& cloud, Fields const& names) {
  for (std::string_view const name : names) {
    auto const found = std::ranges::find_if(cloud.fields, [&](points::HostField const& field) {
      return field.width == 1 && bare_name(field.names[0]) == name;
    });
    if (found != cloud.fields.end()) return found - cloud.fields.begin();
  }
  return -1;
}

/// Closes up the rows from `first` on, each of `width` values, round those that aren't kept.
template <class T>
void keep_rows(std::vector<T>& values, Index width, Index first, std::vector<char> const& is_kept) {
  T* const rows = values.data() + first * width;
  T* end = rows;
  for (Index begin = 0, stop = 0; begin < std::ssize(is_kept); begin = stop + 1) {
    stop = std::find(is_kept.begin() + begin, is_kept.end(), 0) - is_kept.begin();
    std::memmove(end, rows + begin * width, (stop - begin) * width * sizeof(T));
    end += (stop - begin) * width;
  }
  values.resize(end - values.data());
}

}  // namespace

PointFilter::PointFilter(std::string const& name, points::HostCloud const& blank,
                         ReadCloudOptions const& options)
    : classes_(options.classes), keeps_places_(options.keep_places) {
  if (options.drop_withheld) withheld_field_ = find_field(blank, {"withheld"});
  if (classes_.empty()) return;
  class_field_ = find_field(blank, {"classification", "class", "label"});
  if (class_field_ < 0) fail(name, "--classes needs a field named classification, class or label");
}

void PointFilter::apply(points::HostCloud& cloud, Index first) {
  if (class_field_ < 0 && withheld_field_ < 0) return;
  std::vector<char> is_kept(cloud.size() - first);
  for (Index i = first; i < first + std::ssize(is_kept); ++i) {
    if (withheld_field_ >= 0 && cloud.fields[withheld_field_].value<double>(i) > 0) {
      ++withheld_;
    } else if (class_field_ >= 0 &&
               std::ranges::count(classes_, cloud.fields[class_field_].value<double>(i)) == 0) {
      ++other_classes_;
    } else {
      is_kept[i - first] = 1;
    }
  }
  std::visit(
      [&]<class T>(std::vector<T>& xyz) {
        if (!keeps_places_) return keep_rows(xyz, 3, first, is_kept);
        for (Index k = 0; k < std::ssize(is_kept); ++k) {
          if (is_kept[k] == 0)
            std::fill_n(&xyz[3 * (first + k)], 3, std::numeric_limits<T>::quiet_NaN());
        }
      },
      cloud.xyz);
  if (keeps_places_) return;
  for (auto& field : cloud.fields) keep_rows(field.bytes, field.row_bytes(), first, is_kept);
}

std::vector<std::string> PointFilter::notes() const {
  std::vector<std::string> notes;
  if (withheld_ > 0) notes.push_back(concat("dropped the withheld points: ", withheld_));
  if (other_classes_ > 0)
    notes.push_back(concat("dropped the points of other classes: ", other_classes_));
  return notes;
}

}  // namespace korral::io::detail
