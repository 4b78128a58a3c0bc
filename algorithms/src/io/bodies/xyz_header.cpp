#include "bodies/xyz_header.hpp"

#include <algorithm>

#include "bodies/body_extras.hpp"
#include "common/file.hpp"
#include "text/numbers.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {
namespace {

using Keys = std::map<std::string, std::string>;

/// Takes a word, or what quotes or brackets enclose, off the front of `rest`.
std::string take_token(std::string_view& rest, std::string_view ends) {
  std::string token;
  char quote = 0;
  int depth = 0;
  for (; !rest.empty(); rest.remove_prefix(1)) {
    char const c = rest[0];
    if (c == '\\' && rest.size() > 1) {
      rest.remove_prefix(1);
      token += rest[0];
    } else if (quote != 0 ? c == quote : c == '"' || (c == '\'' && token.empty())) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && std::string_view("[]{}").find(c) != std::string_view::npos) {
      depth += c == '[' || c == '{' ? 1 : -1;
    } else if (quote == 0 && depth <= 0 && ends.find(c) != ends.npos) {
      break;
    } else {
      token += c;
    }
  }
  rest = trim(rest);
  return token;
}

std::vector<std::string> words_of(LineReader const& lines, std::string text, char const* key,
                                  std::size_t count) {
  std::ranges::replace(text, ',', ' ');
  Fields words;
  LineReader::split(text, ' ', words);
  if (words.size() != count) lines.fail(key, " has ", words.size(), " values, but needs ", count);
  return {words.begin(), words.end()};
}

double finite(LineReader const& lines, std::string_view text, std::string_view what) {
  auto const value = read_real<double>(lines, text, what);
  if (!std::isfinite(value)) lines.fail(what, " is ", value, ", but must be finite");
  return value;
}

std::array<double, 3> box_of(LineReader const& lines, Keys const& keys) {
  bool const has_lattice = keys.contains("lattice");
  std::array periodic{has_lattice, has_lattice, has_lattice};
  if (keys.contains("pbc")) {
    std::ranges::transform(words_of(lines, lower_case(keys.at("pbc")), "pbc", 3), periodic.begin(),
                           [&](std::string const& word) {
                             if (word == "t" || word == "true" || word == "1") return true;
                             if (word != "f" && word != "false" && word != "0")
                               lines.fail("pbc has ", excerpt(word), ", but takes T or F");
                             return false;
                           });
  }
  std::array<double, 3> box{};
  if (std::ranges::count(periodic, true) == 0) return box;
  if (!has_lattice) lines.fail("pbc makes an axis periodic, but there is no Lattice");
  auto const numbers = words_of(lines, keys.at("lattice"), "Lattice", 9);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!periodic.at(axis)) continue;
    auto const part = [&](std::size_t k) {
      return std::abs(finite(lines, numbers[3 * axis + (axis + k) % 3], "a number of Lattice"));
    };
    box.at(axis) = part(0);
    // Programs that work from angles leave a cosine's rounding there.
    if (part(0) == 0 || part(1) + part(2) > 1e-12 * part(0))
      lines.fail("vector ", axis + 1, " of Lattice doesn't lie along ", "xyz"[axis],
                 ", but a periodic box must be orthorhombic");
  }
  return box;
}

XyzColumns columns_of(LineReader const& lines, std::string const& properties, BodiesFile& frame) {
  struct Known {
    std::vector<std::string_view> names;
    Index XyzColumns::* place;
    Index width;
  };
  std::vector<Known> known{{{"species", "element"}, &XyzColumns::species, 1},
                           {{"z"}, &XyzColumns::atomic_number, 1},
                           {{"pos", "position", "positions"}, &XyzColumns::position, 3},
                           {{"velo", "vel", "velocity", "velocities"}, &XyzColumns::velocity, 3},
                           {{"momenta"}, &XyzColumns::momentum, 3},
                           {{"mass", "masses"}, &XyzColumns::mass, 1},
                           {{"id"}, &XyzColumns::id, 1}};
  if (frame.info.charges)
    known.push_back({{"charge", "q", "charges", "initial_charges"}, &XyzColumns::charge, 1});
  if (frame.info.softenings) known.push_back({{"softening", "eps"}, &XyzColumns::softening, 1});
  Fields parts;
  LineReader::split(properties, ':', parts);
  if (parts.size() % 3 != 0)
    lines.fail("Properties is ", excerpt(properties), ", but must be name:type:columns for each");
  XyzColumns columns;
  std::string left_out;
  for (std::size_t k = 0; k < parts.size(); k += 3) {
    std::string const name = lower_case(parts[k]);
    Index const width = read_whole(lines, parts[k + 2], "a property's number of columns");
    if (width > limits::line_bytes)
      lines.fail(excerpt(parts[k]), " has ", width, " columns, more than a line may hold");
    auto const found = std::ranges::find_if(
        known, [&](Known const& one) { return std::ranges::count(one.names, name) != 0; });
    if (found == known.end() || columns.*found->place >= 0) {
      left_out += (left_out.empty() ? "" : ", ") + printable_name(std::string(parts[k]));
    } else if (width != found->width) {
      lines.fail(excerpt(parts[k]), " has ", width, " columns, but needs ", found->width);
    } else {
      columns.*found->place = columns.width;
    }
    columns.width += width;
  }
  if (columns.position < 0) lines.fail("Properties has no pos");
  if (frame.info.charges && columns.charge < 0) lines.fail("Properties has no charge or q");
  if (frame.info.softenings && columns.softening < 0)
    lines.fail("Properties has no softening or eps");
  if (!left_out.empty()) frame.notes.push_back("left out " + left_out);
  return columns;
}

}  // namespace

Keys xyz_keys(std::string_view line) {
  Keys keys;
  for (line = trim(line); !line.empty();) {
    std::string const key = lower_case(take_token(line, " \t="));
    if (!line.starts_with('=')) continue;
    line = trim(line.substr(1));
    keys[key] = take_token(line, " \t");
  }
  return keys;
}

XyzColumns read_xyz_header(LineReader const& lines, ReadBodiesOptions const& options,
                           BodiesFile& frame) {
  Keys keys = xyz_keys(lines.line());
  keys.try_emplace("properties", "species:S:1:pos:R:3");
  frame.info.box = box_of(lines, keys);
  if (keys.contains("time")) frame.time = finite(lines, keys.at("time"), "Time");
  if (keys["pair"] == "lj" && keys.contains("cutoff")) {
    auto const setting = [&](char const* name) {
      return finite(lines, keys.try_emplace(name, "1").first->second, name);
    };
    frame.info.pair = {setting("cutoff"), setting("sigma"), setting("epsilon")};
  }
  for (BodyExtra const& extra : body_extras) {
    if (options.*extra.is_asked || keys[extra.xyz_key] == "T") (frame.info.*extra.values).emplace();
  }
  return columns_of(lines, keys.at("properties"), frame);
}

}  // namespace korral::io::detail
