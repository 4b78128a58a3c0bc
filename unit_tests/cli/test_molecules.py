"""Molecular dynamics on the command line, against LAMMPS and ASE."""
import csv
import shutil
import subprocess
import sys
import unittest

from program import ProgramTest, column

try:
    import ase.build
    import ase.calculators.lj
    import ase.io
    import numpy
except ImportError:
    print("skipped: it needs ASE")
    sys.exit(77)

LJ = ("--pair", "lj", "--cutoff", 2.5)


def vectors(rows, *names):
    return numpy.array([column(rows, name, float) for name in names]).T


def shifted_energy(atoms):
    """For each atom. Unlike the unshifted energy, it doesn't jump as pairs cross the cutoff."""
    distances = atoms.get_all_distances(mic=True)[numpy.triu_indices(len(atoms), 1)]
    sixths = distances[distances < 2.5] ** -6
    pairs = 4 * (sixths**2 - sixths) - 4 * (2.5**-12 - 2.5**-6)
    return (pairs.sum() + atoms.get_kinetic_energy()) / len(atoms)


class MoleculeTest(ProgramTest):
    def run_to(self, name, *arguments):
        done = self.korral("nbody", *arguments, "-o", self.folder / name)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / name


class Runs(MoleculeTest):
    def test_the_lattice(self):
        rows, summary = self.job("forces", "fcc:4", *LJ)
        self.assertAlmostEqual(float(rows[9]["potential"]) / 2, -6.77336805, 7)
        self.assertAlmostEqual(summary["temperature"], 1.44)
        self.assertAlmostEqual(summary["pressure"], -6.23531727 + 0.8442 * 1.44 * 255 / 256, 7)
        self.assertEqual(self.job("neighbors", "fcc:4", "--radius", 2.8)[1]["neighbors"], 78 * 256)

    def test_each_integrator_and_precision_verifies(self):
        for flags in (["--precision", "float"], ["--integrator", "yoshida4", "--box", "7,7,0"],
                      ["--integrator", "taylor", "--sigma", 0.9, "--epsilon", 2, "--box", 0]):
            summary = self.job("nbody", "fcc:4", *LJ, "--dt", 0.002, "--steps", 30, *flags)[1]
            self.assertLess(abs(summary["energy_error"]), 0.05)

    def test_a_resumed_run_is_the_unbroken_one(self):
        start = ("fcc:4", *LJ, "--dt", 0.005, "--precision", "float")
        tables = [self.folder / "whole.csv", self.folder / "resumed.csv"]
        whole = self.run_to("whole.xyz", *start, "--steps", 60, "--diagnostics", tables[0])
        saving = ("--checkpoint", self.folder / "run", "--diagnostics", tables[1])
        self.run_to("part.xyz", *start, "--steps", 23, *saving)
        resumed = self.run_to("resumed.xyz", "--resume", self.folder / "run", "--steps", 60,
                              "--skin", 0.5, *saving)
        self.assertEqual(resumed.read_text(), whole.read_text())
        self.assertEqual(tables[0].read_text(), tables[1].read_text())
        first = next(csv.DictReader(tables[0].read_text().splitlines()))
        self.assertAlmostEqual(float(first["temperature"]), 1.44, 5)
        self.assertAlmostEqual(float(first["pressure"]), -5.0244, 3)
        self.assert_fails(1, "another --cutoff", "nbody", "--resume", self.folder / "run",
                          "--cutoff", 3)

    def test_snapshots_hold_the_box_and_the_pair_force(self):
        start = ("fcc:4", *LJ, "--sigma", 1.05, "--dt", 0.005)
        whole = ase.io.read(self.run_to("whole.xyz", *start, "--steps", 20))
        for name in ("half.hdf5", "half.extxyz"):
            half = self.run_to(name, *start, "--steps", 10)
            rest = ase.io.read(self.run_to("rest.xyz", half, "--dt", 0.005, "--steps", 10))
            numpy.testing.assert_array_equal(rest.positions, whole.positions)
            self.assert_notes(self.job("forces", half, "--pair", "none")[1], "input's periodic box")

    def test_faults_name_their_cause(self):
        self.assert_fails(2, "--pair lj needs --cutoff", "forces", "fcc:4", "--pair", "lj")
        self.assert_fails(2, "--cutoff needs --pair", "forces", "fcc:4", "--cutoff", 2)
        self.assert_fails(2, "--softening is for gravity", "forces", "fcc:4", *LJ, "--softening", 1)
        self.assert_fails(1, "more than half the periodic box", "forces", "fcc:2", *LJ)
        clash = self.file("clash.csv", "x,y,z,mass\n9,9,9,1\n0,0,0,1\n0.3,0,0,1\n")
        self.assert_fails(1, "body 2 moved too far for the pair force to follow in step 1",
                          "nbody", clash, *LJ, "--dt", 0.005, "--steps", 9)


class Ase(MoleculeTest):
    def test_its_files_forces_and_a_run(self):
        atoms = ase.build.bulk("Ar", a=5.26, cubic=True).repeat((4, 4, 3))
        atoms.pbc = [True, True, False]
        atoms.symbols[::5] = "Kr"
        atoms.rattle(0.1)
        atoms.set_velocities(atoms.positions[::-1] / 1000)
        atoms.calc = ase.calculators.lj.LennardJones(sigma=3.4, epsilon=0.01, rc=8.5)
        forces = atoms.get_forces()
        ase.io.write(self.folder / "argon.xyz", atoms)
        start = (self.folder / "argon.xyz", "--pair", "lj", "--cutoff", 8.5, "--sigma", 3.4,
                 "--epsilon", 0.01)
        found = vectors(self.job("forces", *start)[0], "ax", "ay", "az")
        numpy.testing.assert_allclose(found * atoms.get_masses()[:, None], forces, atol=1e-7)

        self.run_to("end.hdf5", *start, "--dt", 0.5, "--steps", 4, "--snapshot-every", 2,
                    "--snapshot-format", "xyz", "--snapshot-prefix", self.folder / "s")
        run = self.file("run.xyz", "".join(p.read_text() for p in sorted(self.folder.glob("s_*"))))
        frames = ase.io.read(run, ":")
        self.assertEqual([frame.info["Time"] for frame in frames], [0, 1, 2])
        numpy.testing.assert_allclose(frames[0].get_velocities(), atoms.get_velocities(), atol=1e-8)
        end = self.run_to("end.xyz", self.folder / "end.hdf5", "--dt", 1, "--steps", 0)
        last = ase.io.read(end)
        self.assertEqual((last, list(last.symbols)), (frames[2], list(atoms.symbols)))
        self.assertEqual((list(last.pbc), last.cell[0, 0]), ([True, True, False], 21.04))


@unittest.skipUnless(shutil.which("lmp"), "it needs LAMMPS")
class Lammps(MoleculeTest):
    def setUp(self):
        super().setUp()
        self.melt = self.run_to("melt.xyz", "fcc:4", *LJ, "--dt", 0.005, "--steps", 500)

    def lammps(self, steps):
        """The atoms after that many steps, and their forces."""
        atoms = ase.io.read(self.melt)
        sides = "".join(f"0 {atoms.cell[0, 0]:.17g} {axis}lo {axis}hi\n" for axis in "xyz")

        def section(name, kind, rows):
            return f"\n{name}\n\n" + "".join(f"{i + 1} {kind} {x:.17g} {y:.17g} {z:.17g}\n"
                                             for i, (x, y, z) in enumerate(rows))

        self.file("data", f"melt\n\n{len(atoms)} atoms\n1 atom types\n{sides}"
                  + section("Atoms", 1, atoms.positions)
                  + section("Velocities", "", atoms.get_velocities()))
        script = ("read_data data\nmass 1 1\npair_style lj/cut 2.5\npair_coeff 1 1 1 1\n"
                  f"neigh_modify delay 0 every 1 check yes\nfix 1 all nve\nrun {steps}\n"
                  "write_dump all custom out x y z vx vy vz fx fy fz modify sort id "
                  "format float %.17g\n")
        subprocess.run(["lmp", "-log", "none", "-in", self.file("in", script)], cwd=self.folder,
                       check=True, capture_output=True)
        rows = numpy.loadtxt(self.folder / "out", skiprows=9)
        atoms.positions = rows[:, :3]
        atoms.set_velocities(rows[:, 3:6])
        return atoms, rows[:, 6:]

    def test_the_forces_in_a_melt(self):
        found = vectors(self.job("forces", self.melt)[0], "ax", "ay", "az")
        numpy.testing.assert_allclose(found, self.lammps(0)[1], rtol=0, atol=1e-10)

    def test_ten_thousand_steps_conserve_as_well(self):
        ours = ase.io.read(self.run_to("end.xyz", self.melt, "--dt", 0.005, "--steps", 10_000))
        self.assertLess(abs(ours.get_momenta().sum(axis=0)).max(), 1e-11)
        start = shifted_energy(ase.io.read(self.melt))
        # The two runs part ways, and each energy wanders by some 1e-4.
        self.assertLess(abs(shifted_energy(ours) - start),
                        abs(shifted_energy(self.lammps(10_000)[0]) - start) + 1e-3)


if __name__ == "__main__":
    unittest.main()
