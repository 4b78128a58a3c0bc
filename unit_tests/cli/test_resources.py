"""Too little memory, a full disk, and text from a file in what is written."""
import json
import os
import resource
import subprocess
import unittest

from program import ProgramTest


class Resources(ProgramTest):
    def assert_fails_within(self, limit, size, cause, *arguments):
        done = subprocess.run([os.environ["KORRAL"], *map(str, arguments)], capture_output=True,
                              text=True, timeout=60, env={**os.environ, "OMP_NUM_THREADS": "2"},
                              preexec_fn=lambda: resource.setrlimit(limit, (size, size)))
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stderr, f"^korral: .*{cause}.*\\n$")

    def test_too_little_memory_is_an_error_that_names_the_size(self):
        if os.environ["KORRAL_SANITIZE"] == "1" or "Cuda" in self.korral("info").stdout:
            self.skipTest("ASan and CUDA need more address space than any useful limit")
        scan = self.folder / "scan.bin"
        with open(scan, "wb") as sparse:
            sparse.truncate(2**31)
        claims = self.file("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n"
                                    "149999999 149999999 0\n")
        old = self.file("old.csv", "old")
        for cause, arguments in [
                ("host memory for 1200000000 more bytes", ["forces", "plummer:50000000"]),
                ("host memory for 2147483648 more bytes", ["components", "kron:24"]),
                ("host memory for 1200000000 more bytes", ["components", claims]),
                ("host memory to read its 2147483648 bytes",
                 ["decimate", scan, "--voxel", 1, "--chunk", 10**9])]:
            self.assert_fails_within(resource.RLIMIT_AS, 2**30, cause, *arguments, "-o", old)
        self.assertEqual(old.read_text(), "old")

    def test_the_peak_memory_is_the_jobs_and_not_its_launchers(self):
        alone = self.job("components", "grid:50")[1]["peak_memory_bytes"]
        self.assertGreater(alone, 2**20)
        held = b"x" * (alone + 2**28)
        self.assertLess(self.job("components", "grid:50")[1]["peak_memory_bytes"], len(held))

    def test_a_disk_that_fills_leaves_each_old_output_whole(self):
        cloud = ["decimate", "surface:9000", "--voxel", 0.1]
        run = ["nbody", "plummer:500", "--dt", 0.01, "--steps", 40, "--softening", 0.1, "--quiet"]
        for name, arguments in [("a.csv", ["components", "grid:50", "-o"]),
                                ("a.mtx", ["convert", "grid:50"]), ("a.pcd", [*cloud, "-o"]),
                                ("a.ply", [*cloud, "-o"]), ("a.png", [*cloud, "--image"]),
                                ("a.hdf5", [*run, "-o"]), ("a.h5", [*run, "--checkpoint"]),
                                ("a.tsv", [*run, "--diagnostics"])]:
            old = self.file(name, "old")
            self.assert_fails_within(resource.RLIMIT_FSIZE, 1024, f"{name}: can't write to it",
                                     *arguments, old)
            self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])
            old.unlink()

    def test_a_disk_that_fills_leaves_both_files_of_a_pair(self):
        # The first of each pair fits. The second doesn't, but is short enough to wait in a buffer.
        for names, arguments in [
                (["g.v", "g.e"], ["convert", "grid:12", self.folder / "g.e"]),
                (["c.csv", "i.csv"], ["decimate", "surface:900", "--voxel", 1000, "-o",
                                      self.folder / "c.csv", "--indices", self.folder / "i.csv"])]:
            old = [self.file(name, "old") for name in names]
            self.assert_fails_within(resource.RLIMIT_FSIZE, 1024, f"{names[1]}: can't write to it",
                                     *arguments)
            self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old", "old"])
            for path in old:
                path.unlink()

    def test_an_unwritable_path_fails_before_the_work(self):
        (self.folder / "folder.csv").mkdir()
        for path in (self.folder / "folder.csv", self.file("file", "") / "a.csv"):
            self.assert_fails(1, "can't write to it", "forces", "plummer:20000000", "-o", path)

    def test_names_stay_text(self):
        name = 'a", "b": <c>\\.csv'
        (self.folder / name).write_bytes(b'"\x1b[2J\xff"\nx,y,z,=cmd|1,\xff\x1b\n1,2,3,4,5\n')
        summary, table = self.folder / "summary.json", self.folder / "out.csv"
        done = subprocess.run([os.environ["KORRAL"], "decimate", self.folder / name, "--voxel=1",
                               "-o", table, "--json", summary], capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn(b"\x1b", done.stderr)
        self.assertEqual(table.read_bytes(), b"x,y,z,'=cmd|1,\xff_\n1,2,3,4,5\n")
        self.assertEqual(json.loads(summary.read_bytes())["input"], str(self.folder / name))


if __name__ == "__main__":
    unittest.main()
