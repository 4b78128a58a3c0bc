#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace korral::io {

/// A whole file, gunzipped if it is gzipped.
std::string read_file(std::filesystem::path const& path);

/// The extension in lower case, with its dot, looking past ".gz".
std::string format_extension(std::filesystem::path const& path);

/// Lowers ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace korral::io
