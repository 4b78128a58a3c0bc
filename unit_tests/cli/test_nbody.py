"""The commands for bodies."""
import csv
import os
import pty
import signal
import struct
import subprocess
import time
import unittest
import zlib

from program import ProgramTest, column, heed_ctrl_c

PAIR = "x,y,z,mass\n0,0,0,1\n1,0,0,1\n"


class Particles(ProgramTest):
    def test_forces(self):
        for precision in ("float", "double"):
            rows, _ = self.job("forces", self.file("b.csv", PAIR), "--softening", 1, "--G", 2,
                               "--precision", precision)
            self.assertEqual(list(rows[0]), ["ax", "ay", "az", "potential"])
            self.assertAlmostEqual(float(rows[0]["ax"]), 2 * 0.353553, 5)
            self.assertAlmostEqual(float(rows[1]["potential"]), 2 * -0.707107, 5)

    def test_a_taylor_step(self):
        rows, _ = self.job("nbody", self.file("b.csv", PAIR), "--dt", 0.5, "--steps", 1,
                           "--integrator", "taylor", "--trials", 3)
        self.assertEqual(list(rows[0]), ["x", "y", "z", "vx", "vy", "vz", "mass"])
        self.assertAlmostEqual(float(rows[0]["x"]), 0.125, 12)
        self.assertAlmostEqual(float(rows[1]["vx"]), -0.5, 12)

    def test_a_run_continues_exactly_from_its_output(self):
        for precision in ("float", "double"):
            flags = ["--dt", 0.01, "--softening", 0.05, "--precision", precision]
            half = self.folder / "half.csv"
            self.korral("nbody", "plummer:200", *flags, "--steps", 4, "-o", half)
            self.assertEqual(self.job("nbody", half, *flags, "--steps", 4)[0],
                             self.job("nbody", "plummer:200", *flags, "--steps", 8)[0])

    def test_values_beyond_float_advise_double(self):
        for body in ("1e50,0,0,1", "1e-30,0,0,1e30"):
            path = self.file("b.csv", f"x,y,z,m\n0,0,0,1\n{body}\n")
            self.assert_fails(1, "--precision double", "forces", path, "--precision", "float")

    def test_each_generator_method_and_integrator_verifies(self):
        for bodies in ("plummer:3000", "cold:150", "collision:500"):
            for precision in ("float", "double"):
                flags = ["--precision", precision, "--softening", 0.01]
                self.job("forces", bodies, "--method", "tree", *flags)
                for more in (["--method", "tree"], ["--integrator", "hermite4"],
                             ["--method", "tree", "--integrator", "yoshida4"]):
                    _, summary = self.job("nbody", bodies, "--dt", 0.002, "--steps", 2,
                                          *flags, *more)
                    self.assertLess(abs(summary["energy_error"]), 1e-3)

    def test_the_fmm_verifies_and_resumes_with_its_tolerance(self):
        flags = ["--method", "fmm", "--tolerance", 1e-3]
        for precision in ("float", "double"):
            _, summary = self.job("forces", "collision:4000", *flags, "--precision", precision)
            self.assertEqual((summary["method"], summary["tolerance"]), ("fmm", 1e-3))
        saved = self.folder / "run.hdf5"
        run = ["nbody", "plummer:3000", "--dt", 0.01, "--softening", 0.05, *flags]
        self.korral(*run, "--steps", 1, "--checkpoint", saved)
        self.assert_fails(1, "another --tolerance", "nbody", "--resume", saved,
                          "--tolerance", 1e-4)
        rows, summary = self.job(*run, "--steps", 2)
        self.assertLess(abs(summary["energy_error"]), 1e-3)
        self.assertEqual(self.job("nbody", "--resume", saved, "--steps", 2)[0], rows)

    def test_a_tolerance_that_would_not_be_met_is_refused(self):
        run = ["forces", "plummer:9", "--tolerance"]
        self.assert_fails(2, "--tolerance needs --method fmm", *run, 1e-6, "--method", "tree")
        self.assert_fails(2, "from 1e-10 to 0.01", *run, 1e-12, "--method", "fmm")
        self.assert_fails(1, "use double", *run, 1e-8, "--method", "fmm", "--precision", "float")

    def test_a_run_that_breaks_down_names_the_body_and_the_step(self):
        path = self.file("b.csv", "x,y,z,m,vx,vy,vz\n0,0,0,0,0,0,0\n1,0,0,0,1e38,0,0\n")
        self.assert_fails(1, "body 2 stopped being finite in step 4", "nbody", path,
                          "--dt", 1, "--steps", 9, "--precision", "float")


class Runs(ProgramTest):
    def test_diagnostics_of_a_circular_binary(self):
        path = self.file("b.csv", "x,y,z,m,vx,vy,vz\n1,0,0,4,0,1,0\n-1,0,0,4,0,-1,0\n")
        table = self.folder / "d.csv"
        self.job("nbody", path, "--dt", 0.01, "--steps", 25, "--integrator", "yoshida4",
                 "--diagnostics", table, "--diagnostics-every", 10)
        rows = list(csv.DictReader(table.read_text().splitlines()))
        self.assertEqual(column(rows, "step"), [0, 10, 20, 25])
        for name, value in dict(time=0.25, energy=-4, energy_error=0, kinetic=4, potential=-8,
                                virial_ratio=1, py=0, lx=0, lz=8).items():
            self.assertAlmostEqual(float(rows[-1][name]), value, 7, name)

    def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(self):
        command = [os.environ["KORRAL"], "nbody", "plummer:9", "--dt", "0.01", "--steps", "3"]
        last = r"step 3/3, 0:00:00 left, energy error -?\d\.\de[-+]\d+"
        self.assertRegex(subprocess.run(command, capture_output=True).stderr.decode(),
                         "^" + last + "\n")
        ours, theirs = pty.openpty()
        subprocess.run(command, stderr=theirs, check=True)
        # A terminal hands over what was written in pieces.
        os.write(theirs, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(ours, 4096)
        self.assertRegex(shown.decode(), r"\r\[#{16}\] " + last)
        os.close(ours)
        os.close(theirs)

    def test_the_image_shows_mass_where_it_is(self):
        path = self.file("b.csv", "x,y,z,m\n0,0,0,1\n1,1,0,100\n-1,-1,0,0\n")
        self.job("nbody", path, "--dt", 1, "--steps", 0, "--image", self.folder / "a.png")
        pixels = read_png(self.folder / "a.png")
        heavy, light, massless = (sum(pixels[400 - k][3 * (400 + k):][:3]) for k in (363, 0, -363))
        self.assertTrue(heavy > light > 100 > massless, (heavy, light, massless))

    def test_verify_passes_a_hermite_step_that_only_the_library_splits(self):
        self.job("nbody", "plummer:300", "--dt", 0.01, "--softening", 0.05, "--steps", 47,
                 "--integrator", "hermite4")

    def test_a_killed_run_resumes_to_the_same_bits(self):
        for stop, status, flags in [
                (signal.SIGTERM, 143, ["--method", "tree", "--precision", "float"]),
                (signal.SIGINT, 130, []),
                (signal.SIGKILL, -9, ["--integrator", "hermite4", "--checkpoint-interval", 0])]:
            saved = self.folder / f"run{stop}"
            run = ["nbody", "plummer:300", "--dt", 0.01, "--softening", 0.05, *flags,
                   "--checkpoint", saved, "--diagnostics", self.folder / "d.csv"]
            with subprocess.Popen([os.environ["KORRAL"], *map(str, run), "--steps", "9999999"],
                                  stderr=subprocess.DEVNULL, preexec_fn=heed_ctrl_c) as process:
                while not saved.exists() and process.poll() is None:
                    time.sleep(0.01)
                time.sleep(0.3)
                process.send_signal(stop)
            self.assertEqual(process.returncode, status)
            refusal = self.korral("nbody", "--resume", saved, "--steps", 0).stderr
            taken = int(refusal.split("has taken ")[1].split()[0]) if "taken" in refusal else 0
            results = []
            for more in (["--resume", saved], []):
                rows, summary = self.job(*run, "--steps", taken + 5, *more)
                self.assertEqual(summary.get("resumed_at_step"), taken if more else None)
                results.append((rows, (self.folder / "d.csv").read_text()))
            self.assertEqual(*results)
            self.assertEqual(self.job("nbody", "--resume", saved)[0], rows)
            self.assert_fails(1, "its run has another --dt", "nbody", "--resume", saved, "--dt", 1)


def read_png(path):
    """The rows of bytes of an 800 x 800 RGB image."""
    data, packed, at = path.read_bytes(), b"", 8
    while at < len(data):
        length, kind = struct.unpack(">I4s", data[at:at + 8])
        packed += data[at + 8:at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    raw, rows = zlib.decompress(packed), [bytes(2400)]
    for start in range(0, len(raw), 2401):
        row, above = bytearray(raw[start + 1:start + 2401]), rows[-1]
        for k in range(2400 if raw[start] else 0):
            a, b, c = (row[k - 3], above[k], above[k - 3]) if k >= 3 else (0, above[k], 0)
            paeth = min(a, b, c, key=lambda x: abs(a + b - c - x)) if raw[start] == 4 else 0
            row[k] = (row[k] + (0, a, b, (a + b) // 2, paeth)[raw[start]]) % 256
        rows.append(row)
    return rows[1:]


if __name__ == "__main__":
    unittest.main()
