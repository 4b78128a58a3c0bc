// The part of Hdf5File that reads and writes attributes.
#include "bodies/hdf5_file.hpp"

#include "common/bytes.hpp"
#include "common/file.hpp"

namespace korral::io::detail {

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

std::optional<std::string> Hdf5File::read_text(hid_t attribute, hid_t type,
                                               std::string const& what) const {
  if (H5Tis_variable_str(type) <= 0) {
    if (H5Tget_size(type) > limits::values) return {};
    std::string text(H5Tget_size(type), '\0');
    check(H5Aread(attribute, type, text.data()), what);
    return text_at(text.data(), text.size());
  }
  char* held = nullptr;
  check(H5Aread(attribute, type, static_cast<void*>(&held)), what);
  std::unique_ptr<char, herr_t (*)(void*)> const owner(held, H5free_memory);
  std::string text = held == nullptr ? "" : held;
  return std::ssize(text) > limits::values ? std::nullopt : std::optional(std::move(text));
}

std::vector<SnapshotAttribute> Hdf5File::attributes(std::string const& path,
                                                    std::vector<std::string>& skipped) const {
  std::vector<std::string> names;
  check(H5Aiterate_by_name(file_.id(), path.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, list_name,
                           &names, H5P_DEFAULT),
        path);
  if (std::ssize(names) > limits::fields)
    fail(path, " has ", names.size(), " attributes, past the limit of ", limits::fields);
  std::vector<SnapshotAttribute> all;
  for (std::string const& name : names) {
    std::string const what = "an attribute of " + path;
    Handle const held(check(
        H5Aopen_by_name(file_.id(), path.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), what));
    Handle const space(check(H5Aget_space(held.id()), what));
    Handle const type(check(H5Aget_type(held.id()), what));
    Index const count = check(H5Sget_simple_extent_npoints(space.id()), what);
    H5T_class_t const kind =
        count == 0 || count > limits::values ? H5T_NO_CLASS : H5Tget_class(type.id());
    auto const add = [&](auto value) {
      all.push_back(
          {path, name, std::move(value), H5Sget_simple_extent_type(space.id()) == H5S_SCALAR});
    };
    if (kind == H5T_FLOAT) {
      add(attribute(path, name));
    } else if (kind == H5T_INTEGER || kind == H5T_ENUM) {
      std::vector<std::int64_t> values(count);
      check(H5Aread(held.id(), H5T_NATIVE_INT64, values.data()), what);
      add(values);
    } else if (auto text = kind == H5T_STRING && count == 1 ? read_text(held.id(), type.id(), what)
                                                            : std::nullopt) {
      add(*text);
    } else {
      skipped.push_back(name);
    }
  }
  return all;
}

void Hdf5File::add_attribute(std::string const& path, SnapshotAttribute const& attribute) const {
  std::string const& name = attribute.name;
  auto const add = [&](hid_t type, hsize_t count, void const* values) {
    Handle const space(check(count == 1 && attribute.is_scalar
                                 ? H5Screate(H5S_SCALAR)
                                 : H5Screate_simple(1, &count, nullptr),
                             name));
    Handle const made(check(H5Acreate_by_name(file_.id(), path.c_str(), name.c_str(), type,
                                              space.id(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
                            name));
    if (count > 0) check(H5Awrite(made.id(), type, values), name);
  };
  if (auto const* const text = std::get_if<std::string>(&attribute.value)) {
    Handle const type(check(H5Tcopy(H5T_C_S1), name));
    check(H5Tset_size(type.id(), text->size() + 1), name);
    add(type.id(), 1, text->c_str());
  } else if (auto const* const reals = std::get_if<std::vector<double>>(&attribute.value)) {
    add(H5T_NATIVE_DOUBLE, reals->size(), reals->data());
  } else {
    auto const& wholes = std::get<std::vector<std::int64_t>>(attribute.value);
    add(H5T_NATIVE_INT64, wholes.size(), wholes.data());
  }
}

}  // namespace korral::io::detail
