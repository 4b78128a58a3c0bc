"""Runs the compiler that KORRAL_COMPILER names, with the flags in the file KORRAL_FLAGS."""
import concurrent.futures
import os
import pathlib
import subprocess
import tempfile
import unittest

HERE = pathlib.Path(__file__).parent


class CompilerTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def compile(self, *arguments):
        return subprocess.run(
            [os.environ["KORRAL_COMPILER"], "@" + os.environ["KORRAL_FLAGS"], *map(str, arguments)],
            env={**os.environ, "LC_ALL": "C"}, capture_output=True, text=True)

    def precompiled(self, text):
        """The flags that include `text` first, which saves parsing Kokkos for each source."""
        header = self.folder / "first.hpp"
        header.write_text(text)
        done = self.compile("-x", "c++-header", header, "-o", f"{header}.gch")
        self.assertEqual(done.returncode, 0, done.stderr)
        return ["-Winvalid-pch", "-include", header]


def in_parallel(function, items):
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(zip(items, pool.map(function, items)))
