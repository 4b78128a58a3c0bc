// For a build without LASzip.
#include "cloud/laz.hpp"

namespace korral::io::detail {
namespace {

constexpr char const* cause =
    "LAZ needs the library LASzip, which this Korral was built without; install it and build "
    "again, or use LAS";

}  // namespace

std::unique_ptr<RecordSource> open_laz(ByteStream stream, LasOpening const& /*opening*/) {
  fail(stream.file().name(), cause);
}

std::unique_ptr<LazCompressor> make_laz_compressor(std::string const& name, int /*format*/,
                                                   Index /*point_bytes*/) {
  fail(name, cause);
}

}  // namespace korral::io::detail

bool korral::io::supports_laz() { return false; }
