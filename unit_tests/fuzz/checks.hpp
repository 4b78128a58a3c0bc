// Checks that what a reader made of fuzzed input is sound.
#pragma once

#include <filesystem>
#include <string_view>

namespace korral::test {

/// Each puts the bytes at `path`, and throws std::logic_error if what is read from it is unsound.
void check_graph(std::filesystem::path const& path, std::string_view bytes);
void check_cloud(std::filesystem::path const& path, std::string_view bytes);
void check_bodies(std::filesystem::path const& path, std::string_view bytes);

/// HDF5 parses its own files, so here the bytes are a list of edits to a sound checkpoint.
void check_snapshot(std::filesystem::path const& path, std::string_view edits);

}  // namespace korral::test
