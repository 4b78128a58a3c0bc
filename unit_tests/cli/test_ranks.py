"""The command line under the MPI launcher that the variable MPIEXEC names."""
import gzip
import itertools
import json
import math
import os
import pathlib
import random
import signal
import struct
import subprocess
import time
import unittest

from program import ProgramTest

LAZ = "laz" if os.environ["KORRAL_HAS_LASZIP"] == "1" else "las"


def launch(ranks, *arguments):
    return [os.environ["MPIEXEC"], "-n", str(ranks), os.environ["KORRAL"], *map(str, arguments)]


class RanksTest(ProgramTest):
    counts = itertools.cycle([2, 3, 4, 1, 4, 3])

    def on_ranks(self, ranks, *arguments):
        return subprocess.run(launch(ranks, *arguments), capture_output=True, text=True,
                              timeout=120, stdin=subprocess.DEVNULL)

    def assert_as_alone(self, *arguments, ranks=None, tolerance=0, also_writes=()):
        ranks = ranks or next(self.counts)
        flags = [*arguments, "-o", "-", "--verify", "--json", self.folder / "s.json"]
        alone = self.korral(*flags)
        facts = json.loads((self.folder / "s.json").read_text())
        written = {path: path.read_bytes() for path in also_writes}
        for path in written:
            path.unlink()
        shared = self.on_ranks(ranks, *flags)
        self.assertEqual((alone.returncode, shared.returncode), (0, 0), shared.stderr)
        self.assertEqual({path: path.read_bytes() for path in written}, written)
        summary = json.loads((self.folder / "s.json").read_text())
        self.assertEqual((summary["ranks"], summary["bytes_sent"] > 0), (ranks, ranks > 1))
        for key in facts.keys() - {"index_bytes", "peak_memory_bytes", "threads"}:
            if isinstance(facts[key], (int, list)):
                self.assertEqual(summary[key], facts[key], key)
        self.assertEqual(shared.stderr.count("compute time"), 1)
        for got, wanted in zip(*(done.stdout.replace(",", " ").split() for done in (shared, alone)),
                               strict=True):
            self.assertTrue(got == wanted or math.isclose(float(got), float(wanted),
                                                          rel_tol=0, abs_tol=tolerance),
                            (arguments, ranks, got, wanted))

    def assert_one_error(self, status, cause, *arguments):
        before = sorted(self.folder.iterdir())
        done = self.on_ranks(3, *arguments)
        errors = [line for line in done.stderr.splitlines() if line.startswith("korral:")]
        self.assertEqual((done.returncode, done.stdout, len(errors)), (status, "", 1), done.stderr)
        self.assertIn(cause, errors[0])
        self.assertEqual(sorted(self.folder.iterdir()), before)


class Molecules(RanksTest):
    def test_a_melt_has_the_bits_of_one_rank(self):
        melt = ("fcc:3", "--pair", "lj", "--cutoff", 2.5, "--dt", 0.005)
        self.assert_as_alone("nbody", *melt, "--steps", 20, "--snapshot-every", 15,
                             "--snapshot-format", "xyz", "--snapshot-prefix", self.folder / "s",
                             ranks=4, also_writes=[self.folder / "s_001.xyz"])
        self.assert_as_alone("forces", self.folder / "s_001.xyz", ranks=3)
        self.assert_as_alone("cluster", self.folder / "s_001.xyz", "--radius", 1.1, ranks=3)
        # This passes the step at which bodies migrate anew.
        self.on_ranks(2, "nbody", *melt, "--steps", 510, "--checkpoint", self.folder / "run")
        self.assertEqual(*(self.korral("nbody", *start, "--steps", 520, "-o", "-").stdout.split()[9]
                           for start in (melt, ["--resume", self.folder / "run"])))

    def test_charges_go_with_their_bodies(self):
        sites = itertools.product(range(4), repeat=3)
        ions = self.file("salt.csv", "x,y,z,q\n" + "".join(
            f"{1.15 * x + 0.01 * y * z},{1.15 * y},{1.15 * z},{(-1) ** (x + y + z)}\n"
            for x, y, z in sites))
        self.assert_as_alone("nbody", ions, "--coulomb", "--pair", "lj", "--cutoff", 2.2, "--box",
                             4.6, "--dt", 0.002, "--steps", 3, ranks=3, tolerance=1e-11)
        self.assert_as_alone("nbody", "hernquist:700", "--softenings", "0,0.05", "--block-steps",
                             "--method", "fmm", "--tolerance", 1e-8, "--dt", 0.2, "--steps", 1,
                             ranks=2, tolerance=1e-6)

    def test_a_run_that_blows_up_names_the_body_of_the_input(self):
        clash = self.file("clash.csv", "x,y,z,mass\n9,9,9,1\n5,5,5,1\n0,0,0,9e9\n0.3,0,0,1\n")
        self.assert_one_error(1, "body 4 moved too far", "nbody", clash, "--pair", "lj",
                              "--cutoff", 2.5, "--dt", 0.005, "--steps", 9)


class Graphs(RanksTest):
    def test_generated_graphs(self):
        self.assert_as_alone("bfs", "kron:12", "--source", "1,7")
        self.assert_as_alone("degree-sum", "uniform:8", "--directed")
        self.assert_as_alone("components", "kron:10")
        self.assert_as_alone("pagerank", "kron:9", "--directed", tolerance=1e-12)
        self.assert_as_alone("pagerank", "grid:9", "--personalize", "3,80", tolerance=1e-12)
        self.assert_as_alone("sssp", "road:60", "--source", "7,3000", "--random-weights")
        self.assert_as_alone("sssp", "kron:9", "--source", 1, "--directed")
        self.assert_as_alone("bfs", "grid:1", "--source", 0, "--parents", ranks=4)

    def test_each_format(self):
        draw = random.Random(1)
        # A tree, so that parents are the same in any run.
        edges = [(draw.randrange(1, v), v) for v in range(2, 400)]
        sparse = "".join(f"{a**6},{b**6}\r\n" for a, b in edges)
        (self.folder / "z.csv.gz").write_bytes(gzip.compress(sparse.encode()))
        rows = [" ".join(str(a + b - v) for a, b in edges if v in (a, b)) for v in range(1, 402)]
        for path in (self.file("g.csv", "Title\n\nsource,target\r\n" + sparse),
                     self.folder / "z.csv.gz",
                     self.file("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n"
                               "400 400 398\n" + "".join(f"% note\n{a} {b}\n" for a, b in edges)),
                     self.file("g.gr",
                               "p edge 400 398\r" + "".join(f"e {a} {b}\r" for a, b in edges)),
                     self.file("g.graph", "401 398\n" + "\n".join(rows) + "\n\n"),
                     self.file("tiny.txt", "1 1")):
            self.assert_as_alone("bfs", path, "--source", 1, "--parents", ranks=4)
        self.assert_as_alone("components", self.file("parts.txt", "70 9\n5 3\n9 1000\n3 8\n"),
                             ranks=3)

    def test_names_and_two_sides(self):
        draw = random.Random(2)
        edges = [(draw.randrange(v), v) for v in range(1, 900)]
        names = "".join(f'"n{a % 7}, {a}","n{b % 7}, {b}"\n' for a, b in edges) + "=a,b\n"
        self.assert_as_alone("bfs", self.file("g.csv", names), "--source", "n5, 5", "--parents",
                             ranks=3)
        self.assert_as_alone("components", self.file("g.txt", "a b\nb c\n"), ranks=4)
        sides = "% bip unweighted\n" + "".join(f"{a} {b}\n" for a, b in edges)
        self.assert_as_alone("components", self.file("out.g", sides), ranks=2)


class Bodies(RanksTest):
    def test_sigusr1_to_the_launcher_saves_the_run(self):
        saved = self.folder / "run"
        command = launch(2, "nbody", "cold:99", "--dt", 1e-6, "--steps", 10**9, "--checkpoint",
                         saved)
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              text=True) as process:
            while not saved.exists() and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(signal.SIGUSR1)
            errors = process.communicate(timeout=60)[1]
        step = errors.split("stopped by SIGUSR1 after step ")[1].split(";")[0]
        self.assert_fails(1, f"has taken {step} steps", "nbody", "--resume", saved, "--steps", 0)

    def test_ids_and_types_reach_the_output_through_a_checkpoint(self):
        def block(form, values):
            data = struct.pack(form, *values)
            return struct.pack("I", len(data)) + data + struct.pack("I", len(data))

        draw = random.Random(3)
        ids = draw.sample(range(999), 14)
        for part in (0, 1):
            (self.folder / f"ic.{part}").write_bytes(
                block("6I6d52xi128x", [0, 6, 0, 0, 1, 0, 0, 1, 0, 0, 2, 0, 2])
                + b"".join(block("21f", [draw.random() for _ in range(21)]) for _ in range(2))
                + block("7I", ids[7 * part:7 * part + 7]))
        saved, output = self.folder / "run", self.folder / "out.hdf5"
        self.on_ranks(3, "nbody", self.folder / "ic.0", "--dt", 1e-3, "--steps", 1,
                      "--checkpoint", saved)
        self.on_ranks(4, "nbody", "--resume", saved, "--steps", 2, "-o", output)
        rows, _ = self.job("forces", output, "--ids")
        self.assertEqual([(int(row["id"]), int(row["type"])) for row in rows],
                         [(one, 1) for one in ids[:6] + ids[7:13]] + [(ids[6], 4), (ids[13], 4)])

    def test_forces_and_runs(self):
        path = self.folder / "b.csv"
        self.korral("nbody", "plummer:700", "--dt", 1, "--steps", 0, "-o", path)
        self.assert_as_alone("forces", path, ranks=3, tolerance=1e-11)
        self.assert_as_alone("forces", "cold:3000", "--method", "tree", "--softening", 0.1, ranks=4,
                             tolerance=0.01)
        for integrator in ("leapfrog", "hermite4"):
            self.assert_as_alone("nbody", "collision:300", "--dt", 0.01, "--steps", 3,
                                 "--softening", 0.1,
                                 "--integrator", integrator, "--image", self.folder / "a.png",
                                 ranks=3, tolerance=1e-11)

    def test_a_checkpoint_resumes_on_other_ranks(self):
        saved = self.folder / "run.hdf5"
        run = ["nbody", "plummer:500", "--dt", 0.01, "--softening", 0.1, "--checkpoint", saved]
        self.on_ranks(3, *run, "--steps", 2, "--diagnostics",
                      self.folder / "d.csv").check_returncode()
        self.assertEqual(len((self.folder / "d.csv").read_text().splitlines()), 4)
        self.assert_as_alone("nbody", "--resume", saved, "--steps", 4, ranks=4, tolerance=1e-11)
        resumed = self.job("nbody", "--resume", saved, "--steps", 4)[0]
        for got, wanted in zip(resumed, self.job(*run, "--steps", 4)[0], strict=True):
            self.assertAlmostEqual(float(got["vx"]), float(wanted["vx"]), delta=1e-11)

    def test_sigterm_to_one_rank_saves_the_run(self):
        saved = self.folder / "run.hdf5"
        with subprocess.Popen(launch(2, "nbody", "plummer:300", "--dt", 0.01, "--steps", 9999999,
                                     "--softening", 0.1, "--checkpoint", saved),
                              stderr=subprocess.PIPE, stdin=subprocess.DEVNULL,
                              text=True) as process:
            while not saved.exists() and process.poll() is None:
                time.sleep(0.05)
            os.kill(max(self.running(saved)), signal.SIGTERM)
            message = process.communicate(timeout=60)[1]
        self.assertEqual((process.returncode, message.count("stopped by SIGTERM")), (143, 1),
                         message)
        self.assertIn("has taken", self.korral("nbody", "--resume", saved, "--steps", 0).stderr)

    @staticmethod
    def running(argument):
        for process in pathlib.Path("/proc").glob("[0-9]*"):
            try:
                words = (process / "cmdline").read_text().split("\0")
            except OSError:
                continue
            if words[0] == os.environ["KORRAL"] and str(argument) in words:
                yield int(process.name)


class Clouds(RanksTest):
    def test_tiles_and_surveys(self):
        draw = random.Random(4)
        tiles = [self.folder / f"{k}.{LAZ}" for k in range(3)]
        for tile in tiles:
            rows = "".join(f"{draw.randrange(90) / 10},{k % 9},1,{k % 3},{draw.random()},"
                           f"{k if k % 5 else 'NA'},{2**60 if k == 590 else 1}\n"
                           for k in range(600))
            text = self.file("p.csv", "x,y,z,classification,gps_time,height,id\n" + rows)
            self.assertEqual(self.korral("convert", text, tile).returncode, 0)
        for ranks, name in ((2, "all." + LAZ), (4, "all.las")):
            self.korral("convert", *tiles, "-o", self.folder / name)
            alone = (self.folder / name).read_bytes()
            done = self.on_ranks(ranks, "convert", *tiles, "-o", self.folder / name)
            self.assertEqual((done.returncode, (self.folder / name).read_bytes()), (0, alone))
        for cloud in ([text], [self.folder / ("all." + LAZ)], [*tiles, "--chunk", 100]):
            self.assert_as_alone("decimate", *cloud, "--voxel", 2, "--classes", "1,2", ranks=3,
                                 tolerance=1e-9)

    def cloud(self):
        draw = random.Random(1)
        return self.file("c.csv", "x;y;z;label\n" + "".join(
            f"{draw.random()};{draw.random()};0;{draw.randrange(3)}\n"
            for _ in range(999)).replace(".", ","))

    def test_each_keep_whole_and_in_chunks(self):
        indices = self.folder / "i.csv"
        for keep, chunk in [("centroid", 100), ("nearest", 100), ("first", 999), ("cell", 999)]:
            self.assert_as_alone("decimate", self.cloud(), "--voxel", 0.1, "--keep", keep,
                                 "--chunk", chunk, "--counts", "--min-count", 8,
                                 "--indices", indices, "--image", self.folder / "a.png",
                                 ranks=3, tolerance=1e-14, also_writes=[indices])
            self.assertEqual(len(indices.read_text().splitlines()), 1000)
        self.assert_as_alone("decimate", "surface:5000", "--voxel", 1, tolerance=1e-5)

    def test_each_format_is_written_and_read_in_shares(self):
        source = self.cloud()
        self.korral("convert", source, self.folder / "alone.ply")
        expected = self.korral("convert", self.folder / "alone.ply", "-").stdout
        self.assertEqual(len(expected.splitlines()), 1000)
        for name, encoding in [("c.pcd", "binary"), ("c.pcd", "ascii"),
                               ("c.pcd", "binary_compressed"),
                               ("c.ply", "ascii"), ("c.ply", "binary_big_endian")]:
            self.on_ranks(3, "convert", source, self.folder / name,
                          "--encoding", encoding).check_returncode()
            self.assertEqual(self.on_ranks(4, "convert", self.folder / name, "-").stdout, expected)
        (self.folder / "k.bin").write_bytes(struct.pack("20f", *range(20)))
        mesh = self.file("m.ply", "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\n"
                         "property float y\nproperty float z\nelement face 9\n"
                         "property list uchar int v\nend_header\n1 2 3\n4 5 6\n" + "2 0 1\n" * 9)
        for path in (self.folder / "k.bin", mesh):
            self.assert_as_alone("decimate", path, "--voxel", 1, ranks=3)


class Failures(RanksTest):
    def test_a_bad_line_on_the_last_rank(self):
        old = self.file("old.csv", "old")
        self.assert_one_error(1, "g.txt:901:", "components",
                              self.file("g.txt", "1 2\n" * 900 + "3 x\n"), "-o", old)
        self.assert_one_error(1, "b.csv:902: mass is -1, but can't be negative (body 901)",
                              "forces",
                              self.file("b.csv", "x,y,z,m\n" + "1,2,3,4\n" * 900 + "1,2,3,-1\n"))
        self.assert_one_error(1, "c.xyz:301:", "decimate",
                              self.file("c.xyz", "1 2 3\n" * 300 + "1 2\n"),
                              "--voxel", 1, "--chunk", 10, "--quiet", "-o", old)
        self.assertEqual(old.read_text(), "old")

    def test_faults_that_no_share_shows_alone(self):
        head = "%%MatrixMarket matrix coordinate pattern general\n2 2 90\n"
        self.assert_one_error(1, ":91: the file ends after 89", "components",
                              self.file("g.mtx", head + "1 2\n" * 89))
        self.assert_one_error(1, ":93: the header promises 90", "components",
                              self.file("g.mtx", head + "1 2\n" * 91))
        self.assert_one_error(1, "only one end", "components",
                              self.file("g.graph", "3 1\n2\n3\n\n"))
        self.assert_one_error(1, "both points and commas", "decimate", "--voxel", 1,
                              self.file("c.csv",
                                        "x;y;z\n1,5;2;3\n" + "1;2;3\n" * 90 + "1.234;2;3\n"))

    def test_usage_and_outputs(self):
        self.assert_one_error(2, "components --strong has no", "components", "grid:3", "--strong")
        self.assert_one_error(2, "triangles has no distributed form", "triangles", "grid:3")
        self.assert_one_error(2, "--source is required", "bfs", "grid:3")
        self.assert_one_error(1, "source 9 is not among", "bfs", self.file("g.txt", "1 2\n5 70\n"),
                              "--source", 9)
        self.assert_one_error(1, "can't write", "components", "grid:3", "-o",
                              self.folder / "no/a.csv")
        full = self.folder / "full.csv"
        full.symlink_to("/dev/full")
        self.assert_one_error(1, "No space left", "components", "grid:300", "-o", full)


if __name__ == "__main__":
    unittest.main()
