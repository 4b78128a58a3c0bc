"""A job loses no file: not its input, not an earlier run, and it leaves no temporary ones."""
import json
import os
import pathlib
import signal
import subprocess
import time
import unittest
from unittest import mock

from program import ProgramTest, heed_ctrl_c

RUN = ["--dt", 0.01, "--softening", 0.1, "--quiet", "--steps"]


class RunFiles(ProgramTest):
    def start(self, *arguments, **options):
        return subprocess.Popen([os.environ["KORRAL"], *map(str, arguments)], cwd=self.folder,
                                **{"stderr": subprocess.DEVNULL, **options})

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.exists()}

    def test_a_clash_is_refused_before_the_run_starts(self):
        third = self.folder / "s_003.hdf5"
        self.korral("nbody", "plummer:9", *RUN, 0, "--checkpoint", third)
        (self.folder / "link.hdf5").symlink_to(third)
        (self.folder / "t_001.hdf5").symlink_to(third)
        graph = self.file("g.e", "1 2\n")
        self.file("g.v", "1\n2\n")
        tiles = [self.file(name, "1 2 3\n") for name in ("a.xyz", "b.xyz")]
        before = self.contents()
        series = ["--snapshot-every", 10, "--snapshot-prefix", self.folder / "s"]
        for arguments in (
                ["nbody", third, *RUN, 50, *series],
                ["nbody", self.folder / "link.hdf5", *RUN, 30, *series],
                ["nbody", third, *RUN, 10, *series[:3], self.folder / "t"],
                ["nbody", "--resume", third, "--steps", 50, *series],
                ["nbody", "cold:9", *RUN, 50, *series, "-o", self.folder / "s_005.hdf5"],
                ["nbody", "cold:9", *RUN, 50, *series, "--checkpoint", self.folder / "s_000.hdf5"],
                ["components", graph, "--json", self.folder / "g.v"],
                ["components", self.folder / "g.csv", "-o", self.folder / "g.csv"],
                ["decimate", *tiles, "--voxel", 1, "-o", tiles[0]]):
            self.assert_fails(2, "would overwrite", *arguments)
            self.assertEqual(self.contents(), before)
        self.assertEqual(self.korral("nbody", third, *RUN, 29, *series).returncode, 0)
        self.assertEqual(third.read_bytes(), before[third.name])
        done = self.korral("nbody", third, *RUN, 1, "-o", third)
        self.assertIn("replaces the input", done.stderr)

    def test_an_earlier_checkpoint_is_kept(self):
        saved = self.folder / "run"
        earlier = []
        for steps in (1, 2, 3):
            _, summary = self.job("nbody", "cold:9", *RUN, steps, "--checkpoint", saved,
                                  "--trials", 2)
            earlier.append(saved.read_bytes())
        self.assert_notes(summary, "kept the old checkpoint as")
        self.job("nbody", "--resume", saved, "--steps", 4, "--checkpoint", saved)
        self.assertEqual({name: data for name, data in self.contents().items() if ".bak" in name},
                         {"run.bak.1": earlier[0], "run.bak": earlier[1]})

    def test_a_checkpoint_of_format_1_resumes_to_the_bit(self):
        stored = pathlib.Path(__file__).parents[1] / "stored/run_v1.hdf5"
        resumed, summary = self.job("nbody", "--resume", stored, "--steps", 3)
        self.assertEqual((summary["resumed_at_step"], summary["G"]), (1, 2))
        # Its one step was exact, so every machine gets the same.
        pair = self.file("b.csv", "x,y,z,mass\n0,0,0,1\n2,0,0,1\n")
        self.assertEqual(resumed, self.job("nbody", pair, "--dt", 0.5, "--steps", 3, "--G", 2,
                                           "--integrator", "taylor")[0])

    # HDF5 1.10 itself leaks an object header whose checksum is wrong.
    @mock.patch.dict(os.environ, ASAN_OPTIONS="detect_leaks=0")
    def test_a_damaged_checkpoint_gets_one_line(self):
        saved = self.folder / "run"
        self.korral("nbody", "cold:9", *RUN, 1, "--checkpoint", saved)
        whole = saved.read_bytes()
        at = whole.index(b"OHDR")
        for _ in range(4):
            saved.write_bytes(whole[:at + 9] + bytes([whole[at + 9] ^ 1]) + whole[at + 10:])
            self.assert_fails(1, "can't read", "nbody", "--resume", saved)
            at = whole.index(b"OHDR", at + 1)

    def test_a_signal_leaves_no_temporary_file(self):
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
            # It blocks on its output, with the indices unfinished.
            with self.start("decimate", "surface:30000", "--voxel", 0.01, "-o", "-", "--indices",
                            "i.csv", stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c) as process:
                process.stdout.read(1)
                self.assertEqual([name[:8] for name in self.contents()], [".korral-"])
                if stop == signal.SIGPIPE:
                    process.stdout.close()
                else:
                    process.send_signal(stop)
                while process.poll() is None:
                    time.sleep(0.01)
            self.assertEqual((process.returncode, self.contents()), (-stop, {}))

    def test_closed_standard_streams_stay_out_of_the_output(self):
        points = self.file("p.xyz", "1 2 3\n4 5 6\n7 8 9\n")
        for closed in ([0, 2], [2], [0, 1, 2]):
            with self.start("decimate", points, "--voxel", 1, "--chunk", 1, "--indices", "i.csv",
                            preexec_fn=lambda: [os.close(one) for one in closed]) as process:
                self.assertEqual(process.wait(), 0)
            self.assertEqual(self.contents()["i.csv"], b"index\n0\n1\n2\n")
        with self.start("convert", points, "-", preexec_fn=lambda: os.close(1)) as process:
            self.assertEqual(process.wait(), 1)

    def test_srun_without_a_pmi_plugin_gets_a_note(self):
        with mock.patch.dict(os.environ, SLURM_STEP_NUM_TASKS="4"):
            self.assert_notes(self.job("forces", "cold:9")[1], "started 4 tasks", "--mpi=pmix")
        with mock.patch.dict(os.environ, SLURM_STEP_NUM_TASKS="1"):
            done = self.korral("forces", "cold:9", "--json", "-")
        self.assertEqual(json.loads(done.stdout)["notes"], [])


if __name__ == "__main__":
    unittest.main()
