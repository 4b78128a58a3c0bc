"""Each public header compiles by itself, without a warning."""
import os
import unittest

from compiler import HERE, CompilerTest, in_parallel

HEADERS = [path.relative_to(include) for root in ("core", "algorithms")
           for include in [HERE.parents[1] / root / "include"]
           for pattern in ("korral/*.hpp", "korral/*/*.hpp") for path in include.glob(pattern)
           if os.environ["KORRAL_HAS_MPI"] == "1" or not path.is_relative_to(include / "korral/mpi")
           and path.name != "mpi.hpp"]


class HeadersAlone(CompilerTest):
    def test_each_compiles(self):
        kokkos = self.precompiled("#include <Kokkos_Core.hpp>\n")

        def check(header):
            source = self.folder / (str(header).replace("/", "_") + ".cpp")
            source.write_text(f"#include <{header}>\n")
            # Only a header that includes Kokkos anyway gets it precompiled.
            needs_kokkos = "Kokkos_Core.hpp" in self.compile("-M", source).stdout
            return self.compile(*kokkos * needs_kokkos, "-Wall", "-Wextra", "-Wshadow", "-Werror",
                                "-fsyntax-only", source)

        self.assertGreater(len(HEADERS), 50)
        for header, done in in_parallel(check, HEADERS):
            self.assertEqual(done.returncode, 0, f"{header}: {done.stderr}")


if __name__ == "__main__":
    unittest.main()
