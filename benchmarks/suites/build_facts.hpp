// What a result needs to be traced back to its build. build_facts.cmake writes the values.
#pragma once

namespace korral::bench {

extern char const* const commit;
extern char const* const compiler;

}  // namespace korral::bench
