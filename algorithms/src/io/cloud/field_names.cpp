#include "cloud/field_names.hpp"

#include <algorithm>
#include <vector>

#include "common/file.hpp"

namespace korral::io::detail {
namespace {

using Words = std::vector<std::string>;

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) > 127; }

/// "treeID", "tree id" and "TreeID_2" all have the words "tree" and "id".
Words words_of(std::string_view name) {
  Words words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (!is_upper(name[at]) && !is_lower(name[at])) continue;
    bool const goes_on =
        at > 0 && (is_upper(name[at - 1]) || (is_lower(name[at - 1]) && is_lower(name[at])));
    if (!goes_on) words.emplace_back();
    words.back() += lower_case(name.substr(at, 1));
  }
  if (words.size() > 1 && words[0] == "scalar") words.erase(words.begin());
  return words;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

/// "treeid" is an id, and "centroid" isn't.
bool is_joined_id(std::string_view word) {
  return word.ends_with("id") &&
         is_among(word.substr(0, word.size() - 2),
                  {"f",           "o",      "u",     "tree",     "crown",    "cluster", "point",
                   "pointsource", "source", "obj",   "object",   "instance", "seg",     "segment",
                   "track",       "class",  "label", "building", "plane",    "line",    "ring",
                   "laser",       "scan",   "frame", "origin",   "particle"});
}

}  // namespace

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  if (bare.starts_with("scalar_")) bare.erase(0, bare.find('_') + 1);
  std::erase_if(bare, [](char c) { return c == '_' || c == ' '; });
  return bare;
}

points::Merge merge_by_name(std::string_view name) {
  std::string const bare = bare_name(name);
  // These describe one pulse, and make sense only together.
  if (is_among(bare,
               {"returnnumber", "numberofreturns", "gpstime", "wavepacketindex", "wavepacketoffset",
                "wavepacketsize", "returnpointwavelocation", "xt", "yt", "zt"})) {
    return points::Merge::first;
  }
  Words const words = words_of(name);
  bool const is_label =
      is_among(bare, {"ring",
                      "channel",
                      "laser",
                      "line",
                      "tag",
                      "semantic",
                      "instance",
                      "segment",
                      "cluster",
                      "component",
                      "category",
                      "userdata",
                      "extrabytes",
                      "synthetic",
                      "keypoint",
                      "withheld",
                      "overlap",
                      "scandirectionflag",
                      "edgeofflightline",
                      "scannerchannel"}) ||
      (!words.empty() &&
       (words[0] == "id" || is_joined_id(words.back()) ||
        is_among(words.back(), {"id", "ids", "label", "labels", "class", "classification"})));
  return is_label ? points::Merge::majority : points::Merge::mean;
}

}  // namespace korral::io::detail
