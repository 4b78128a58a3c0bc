"""The command line, on files that the tests write."""
import unittest

from program import ProgramTest


class Usage(ProgramTest):
    def test_info(self):
        done = self.korral("info", "--kokkos-num-threads=1")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for fact in ("backend", "threads", "device", "simd width"):
            self.assertRegex(done.stdout, fact + r": +\w")

    def test_bad_usage_is_status_2(self):
        for cause, line in [("name a command", ""),
                            ("sort", "sort"),
                            ("--source is required", "bfs grid:2"),
                            ("--source is 'x'", "bfs grid:2 --source 1,x"),
                            ("excludes", "degree-sum grid:2 --directed --undirected"),
                            ("--trials is '0'", "degree-sum grid:2 --trials 0"),
                            ("the size of kron", "degree-sum kron:big"),
                            ("generates only plummer", "forces kron:4"),
                            ("double|float", "forces plummer:4 --precision half"),
                            ("--dt is 'nan'", "nbody plummer:4 --dt nan --steps 1"),
                            ("--voxel is '0'", "decimate surface:4 --voxel 0"),
                            ("one size or three", "decimate surface:4 --voxel 1,2"),
                            ("takes 3 numbers", "decimate surface:4 --voxel 1 --origin 1"),
                            ("low corner", "decimate surface:4 --voxel 1 --crop 1,0,0,0,1,1"),
                            ("name a .pcd", "decimate surface:4 --voxel 1 -o a.obj"),
                            (".png", "decimate surface:4 --voxel 1 --image a.jpg"),
                            ("only for PCD", "convert a.pcd b.ply --encoding binary_compressed"),
                            ("--directed is not for a cloud", "convert a.csv b.ply --directed"),
                            ("is not for a graph", "convert grid:2 b.csv --encoding ascii"),
                            (".csv", "degree-sum grid:2 -o out.pcd"),
                            (".mtx", "convert grid:2 out.graph"),
                            ("excludes", "pagerank grid:2 --iterations 2 --tolerance 1"),
                            ("--dt is required", "nbody plummer:4 --steps 1"),
                            ("--theta is '2'", "forces plummer:4 --theta 2"),
                            ("needs --method direct",
                             "nbody cold:4 --dt 1 --steps 1 --integrator hermite4 --method tree"),
                            ("--checkpoint would overwrite",
                             "nbody b.csv --dt 1 --steps 1 --checkpoint b.csv"),
                            ("would overwrite", "degree-sum g.txt --json ./g.txt"),
                            ("no command 'bsf'; the commands are info, bfs,", "bsf grid:2"),
                            ("--kokkos-num-threads", "info --kokkos-num-threads=many"),
                            ("--kokkos-colour", "info --kokkos-colour")]:
            with self.subTest(line):
                self.assert_fails(2, cause, *line.split())

    def test_bad_input_is_status_1(self):
        self.assert_fails(1, "source 4 is not among the graph's 4 vertices",
                          "bfs", "grid:2", "--source", 4)
        self.assert_fails(1, "kron:99", "degree-sum", "kron:99")
        self.assert_fails(1, "GB of memory", "forces", "plummer:999999999999999")
        self.assert_fails(1, "can't write", "degree-sum", "grid:2", "-o", self.folder / "no/a.csv")

    def test_a_failed_run_leaves_the_old_output(self):
        old = self.file("out.csv", "old")
        self.assert_fails(1, "g.txt:2:", "degree-sum", self.file("g.txt", "1 2\n3 x\n"), "-o", old)
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["g.txt", "out.csv"])


if __name__ == "__main__":
    unittest.main()
