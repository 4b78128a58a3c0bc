"""Charges, periodic boxes, bodies' own softenings and block steps on the command line."""
import itertools
import math
import random
import unittest

from program import ProgramTest, column

MADELUNG = 1.74756459


def salt(side, spacing=1, shake=0):
    """Rows of x, y, z and the charge."""
    draw = random.Random(1)
    return [[(k + draw.uniform(-shake, shake)) * spacing for k in site] + [(-1) ** sum(site)]
            for site in itertools.product(range(side), repeat=3)]


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


class LongRange(ProgramTest):
    def run_to(self, name, *arguments):
        done = self.korral("nbody", *arguments, "-o", self.folder / name)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / name

    def assert_resumes(self, *start):
        """From a checkpoint, and from a snapshot, which lacks only the settings of the steps."""
        whole = self.run_to("whole.csv", *start, "--steps", 4).read_text()
        self.run_to("half.csv", *start, "--steps", 2, "--checkpoint", self.folder / "run")
        for flags in ([], start):
            resumed = self.run_to("rest.csv", *flags, "--resume", self.folder / "run", "--steps", 4)
            self.assertEqual(resumed.read_text(), whole)
        steps = start[start.index("--dt"):]
        for name in ("half.hdf5", "half.xyz"):
            half = self.run_to(name, *start, "--steps", 2)
            self.assertEqual(self.run_to("rest.csv", half, *steps, "--steps", 2).read_text(), whole)

    def test_two_charges(self):
        pair = self.file("pair.csv", "x,y,z,mass,charge\n0,0,0,5,2\n2,0,0,1,-3\n")
        rows, summary = self.job("forces", pair, "--coulomb")
        self.assertEqual(list(rows[0]), ["ex", "ey", "ez", "potential"])
        for found, wanted in zip(column(rows, "ex", float) + column(rows, "potential", float),
                                 [0.75, 0.5, -1.5, 1], strict=True):
            self.assertAlmostEqual(found, wanted, 13)
        self.assertAlmostEqual(summary["potential_energy"], -3)
        rows = self.job("nbody", pair, "--coulomb", "--dt", 1e-4, "--steps", 1)[0]
        self.assertAlmostEqual(float(rows[0]["vx"]) / 1e-4, 0.3, 6)
        self.assertEqual(column(rows, "charge", float), [2, -3])
        self.assertAlmostEqual(float(self.job("forces", pair)[0][0]["ax"]), 0.25)

    def test_the_lattice_constants_by_each_method(self):
        ions = salt(10)
        crystal = self.file("salt.csv", table("x,y,z,q", ions))
        one = self.file("one.csv", "x,y,z,mass\n0.3,0.1,0.7,1\n")
        for flags, places in ((["direct"], 8), (["tree"], 2), (["fmm", "--tolerance", 1e-8], 7)):
            rows = self.job("forces", crystal, "--coulomb", "--box", 10, "--method", *flags)[0]
            for ion, potential in zip(ions, column(rows, "potential", float), strict=True):
                self.assertAlmostEqual(potential, -ion[3] * MADELUNG, places)
            rows = self.job("forces", one, "--box", 1, "--method", *flags)[0]
            self.assertAlmostEqual(float(rows[0]["potential"]), 2.83729748, places)

    def test_a_molten_salt(self):
        rows = [[*ion, 2] for ion in salt(4, 1.15, 0.05)]
        ions = self.file("salt.csv", table("x,y,z,q,m", rows))
        start = (ions, "--coulomb", "--pair", "lj", "--cutoff", 2.3, "--box", 4.6, "--dt", 0.002)
        for flags in ([], ["--integrator", "yoshida4", "--precision", "float"]):
            self.assertLess(abs(self.job("nbody", *start, "--steps", 5, *flags)[1]["energy_error"]),
                            1e-3)
        self.assert_resumes(*start)
        both, near = (self.job("forces", *flags, *start[2:-2])[1]
                      for flags in ([ions, "--coulomb"], [ions]))
        energy = self.job("forces", ions, "--coulomb", "--box", 4.6)[1]["potential_energy"]
        self.assertAlmostEqual(both["potential_energy"], near["potential_energy"] + energy)
        self.assertAlmostEqual(both["pressure"], near["pressure"] + energy / (3 * 4.6**3))

    def test_own_softenings(self):
        rows = [[*ion[:3], 1, 0.1 + ion[3] * 0.1] for ion in salt(4, 0.3, 0.2)]
        bodies = self.file("soft.csv", table("x,y,z,m,eps", rows))
        self.job("forces", bodies, "--softenings", "input")
        twins = self.file("twins.csv", "x,y,z,m\n0,0,0,1\n0,0,0,3\n")
        found = self.job("forces", twins, "--softenings", "9,0.5")[0]
        self.assertAlmostEqual(float(found[0]["potential"]), -6)
        self.job("nbody", bodies, "--softenings", "input", "--block-steps", "--dt", 0.02,
                 "--steps", 2)
        self.assert_resumes(bodies, "--softenings", "input", "--dt", 0.01, "--block-steps")

    def test_block_steps(self):
        for flags in (["hernquist:40", "--integrator", "hermite4"],
                      ["hernquist:1000", "--method", "tree"],
                      ["hernquist:1000", "--method", "fmm"]):
            summary = self.job("nbody", *flags, "--block-steps", "--softening", 0.02, "--dt", 0.25,
                               "--steps", 2)[1]
            self.assertLess(abs(summary["energy_error"]), 1e-3)
            self.assertGreater(summary["force_evaluations"], 4)
        self.assert_resumes("plummer:50", "--dt", 0.1, "--block-steps", "--integrator", "hermite4")
        self.assert_resumes("cube:30", "--box", 1, "--dt", 0.05, "--block-steps")

    def test_an_inputs_box_is_taken_with_a_note(self):
        rows, summary = self.job("forces", "fcc:2")
        self.assert_notes(summary, "took the input's periodic box")
        self.assertLess(max(map(abs, column(rows, "ax", float))), 1e-9)
        opened = self.job("forces", "fcc:2", "--box", 0)[0]
        self.assertGreater(math.fabs(float(opened[0]["ax"])), 1)

    def test_faults_name_their_cause(self):
        plain = self.file("plain.csv", "x,y,z,mass\n0,0,0,1\n")
        ion = self.file("ion.csv", "x,y,z,mass,q\n0,0,0,0,1\n")
        step = ("--dt", 1, "--steps", 1)
        self.assert_fails(1, "charge", "forces", plain, "--coulomb")
        self.assert_fails(1, "have no charges", "forces", "cube:9", "--coulomb")
        self.assert_fails(1, "body 1 has no mass", "nbody", ion, "--coulomb", *step)
        self.assert_fails(1, "open axis", "forces", plain, "--box", "1,1,0")
        self.assert_fails(1, "at most 8 times", "forces", plain, "--box", "1,1,9")
        self.assert_fails(1, "bodies of type 1", "forces", plain, "--softenings", 0.1)
        self.assert_fails(2, "is for gravity", "nbody", ion, "--coulomb", "--block-steps", *step)
        self.assert_fails(2, "needs leapfrog or hermite4", "nbody", plain, "--block-steps",
                          "--integrator", "taylor", *step)
        self.assert_fails(2, "no periodic box", "nbody", "fcc:1", "--integrator", "hermite4", *step)


if __name__ == "__main__":
    unittest.main()
