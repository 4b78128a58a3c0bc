// Damages a checkpoint through HDF5, for the fuzzer.
#pragma once

#include <filesystem>
#include <string_view>

namespace korral::test {

/// Removes or replaces a checkpoint's attributes and datasets, with any type, shape and values.
/// Each 16 bytes of `edits` choose one change.
void edit_snapshot(std::filesystem::path const& path, std::string_view edits);

}  // namespace korral::test
