"""Each public header compiles by itself, without a warning."""
import functools
import os
import re
import unittest

from compiler import HERE, CompilerTest, in_parallel

INCLUDES = [HERE.parents[1] / root / "include" for root in ("core", "algorithms")]
HEADERS = [path.relative_to(include) for include in INCLUDES
           for pattern in ("korral/*.hpp", "korral/*/*.hpp") for path in include.glob(pattern)
           if os.environ["KORRAL_HAS_MPI"] == "1" or not path.is_relative_to(include / "korral/mpi")
           and path.name != "mpi.hpp"]


@functools.cache
def includes_kokkos(header):
    return header == "Kokkos_Core.hpp" or any(
        includes_kokkos(name) for include in INCLUDES if (include / header).is_file()
        for name in re.findall(r"(?m)^#include <(.*)>", (include / header).read_text()))


class HeadersAlone(CompilerTest):
    def test_each_compiles(self):
        kokkos = self.precompiled("#include <Kokkos_Core.hpp>\n")

        def check(header):
            source = self.folder / (str(header).replace("/", "_") + ".cpp")
            source.write_text(f"#include <{header}>\n")
            # Only a header that includes Kokkos anyway gets it precompiled.
            return self.compile(*kokkos * includes_kokkos(str(header)), "-Wall", "-Wextra",
                                "-Wshadow", "-Werror", "-fsyntax-only", source)

        self.assertGreater(len(HEADERS), 50)
        for header, done in in_parallel(check, HEADERS):
            self.assertEqual(done.returncode, 0, f"{header}: {done.stderr}")


if __name__ == "__main__":
    unittest.main()
