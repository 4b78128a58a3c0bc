"""Snapshots, against h5py as an independent reader and writer."""
import math
import os
import pathlib
import sys
import unittest

from program import ProgramTest, column

try:
    import h5py
    import snapshot_files
except ImportError:
    print("skipped: h5py is not installed")
    sys.exit(77)


class Snapshots(ProgramTest):
    def test_they_have_gadgets_layout(self):
        rows, _ = self.job("nbody", "plummer:50", "--dt", 0.25, "--steps", 4, "--softening", 0.1,
                           "--snapshot-every", 2, "--snapshot-prefix", self.folder / "s")
        self.assertEqual(sorted(path.name for path in self.folder.glob("s_*")),
                         ["s_000.hdf5", "s_001.hdf5", "s_002.hdf5"])
        with h5py.File(self.folder / "s_002.hdf5") as file:
            self.assertEqual(file["Header"].attrs["Time"], 1)
            self.assertEqual(list(file["Header"].attrs["NumPart_Total"]), [0, 50, 0, 0, 0, 0])
            self.assertEqual(list(file["PartType1/Coordinates"][:, 1]), column(rows, "y", float))
            self.assertEqual(list(file["PartType1/Velocities"][:, 2]), column(rows, "vz", float))
            self.assertEqual(list(file["PartType1/ParticleIDs"]), list(range(1, 51)))

    def initial_conditions(self, change=lambda file: None):
        path = self.folder / "ic.hdf5"
        with h5py.File(path, "w") as file:
            file.create_group("Header").attrs.update(
                NumPart_ThisFile=[1, 0, 2], MassTable=[0, 0, 0.5], Time=3.0)
            file["PartType0/Coordinates"] = file["PartType0/Velocities"] = [[1, 2, 3]]
            file["PartType0/Masses"] = [7]
            for name in ("Coordinates", "Velocities"):
                file.create_dataset("PartType2/" + name, data=[[4, 5, 6], [7, 8, 9]], dtype=">f4",
                                    compression="gzip")
            change(file)
        return path

    def test_initial_conditions_of_several_types_with_a_mass_table(self):
        rows, summary = self.job("nbody", self.initial_conditions(), "--dt", 1, "--steps", 0)
        self.assertEqual(column(rows, "z", float), [3, 6, 9])
        self.assertEqual(column(rows, "mass", float), [7, 0.5, 0.5])
        self.assertEqual(summary["end_time"], 3)

    def test_faulty_initial_conditions_are_refused(self):
        def header(**values):
            return lambda file: file["Header"].attrs.update(values)

        def spoil(file):
            file["PartType2/Velocities"][1, 1] = float("nan")

        for cause, change in [("is 2 x 3, but the header calls for 5 x 3",
                               header(NumPart_ThisFile=[1, 0, 5])),
                              ("one of 4 files", header(NumFilesPerSnapshot=4)),
                              ("/PartType2/Masses is missing", header(MassTable=[0, 0, 0])),
                              ("body 3 has nan in /PartType2/Velocities", spoil)]:
            self.assert_fails(1, cause, "forces", self.initial_conditions(change))

    def test_ids_types_and_units_travel_through_a_checkpoint(self):
        path = snapshot_files.gadget(self.folder / "in.hdf5")
        saved, output = self.folder / "run", self.folder / "out.hdf5"
        _, summary = self.job("nbody", path, "--dt", 1e-5, "--steps", 1, "--checkpoint", saved)
        self.assertAlmostEqual(summary["G"], 43021.9, 1)
        self.assert_notes(summary, "G is 43021.9", "--ids adds them", "ignored the box")
        self.assertEqual(self.korral("nbody", "--resume", saved, "-o", output).returncode, 0)
        rows, summary = self.job("forces", output, "--ids")
        self.assertAlmostEqual(summary["G"], 43021.9, 1)
        with h5py.File(path) as before, h5py.File(output) as after:
            self.assertEqual(list(after["Header"].attrs["NumPart_Total"]), snapshot_files.COUNTS)
            self.assertEqual(after["Parameters"].attrs["UnitMass_in_g"], 1.989e43)
            ids = [[int(one) for kind in (0, 1, 5) for one in file[f"PartType{kind}/ParticleIDs"]]
                   for file in (before, after)]
        self.assertEqual([column(rows, "id")] * 2, ids)
        self.assertEqual(column(rows, "type"), [0] * 40 + [1] * 50 + [5] * 3)
        self.korral("nbody", path, "--dt", 1, "--steps", 0, "--G", 2, "-o", output)
        self.assertEqual(self.job("forces", output)[1]["G"], 2)

    def test_a_comoving_box_gets_a_note(self):
        for path in (snapshot_files.gadget(self.folder / "g.hdf5", comoving=True),
                     snapshot_files.swift(self.folder / "s.hdf5"),
                     self.initial_conditions(lambda file: file["Header"].attrs.update(Omega0=1))):
            self.assert_notes(self.job("forces", path)[1], "ignored the cosmology")

    def test_part_of_swifts_layout_becomes_gadgets(self):
        def change(file):
            file["Header"].attrs.update(Code="SWIFT", BoxSize=[9.0] * 3, MassTable=[0.5] * 7,
                                        NumPart_ThisFile=[1, 0, 2, 0, 0, 0, 0])

        output = self.folder / "out.hdf5"
        self.korral("nbody", self.initial_conditions(change), "--dt", 1, "--steps", 0, "-o", output)
        with h5py.File(output) as file:
            header = dict(file["Header"].attrs)
        self.assertEqual((list(header["NumPart_Total"]), header["BoxSize"]),
                         ([1, 0, 2, 0, 0, 0], 9))
        self.assertEqual(header.keys() & {"Code", "HubbleParam"}, set())

    def test_several_files_and_virtual_datasets(self):
        parts = [snapshot_files.swift(self.folder / f"s.{k}.hdf5", k, 2) for k in (0, 1)]
        whole = snapshot_files.swift(self.folder / "s.hdf5")
        with h5py.File(whole, "r+") as file:
            file["Header"].attrs["NumPart_ThisFile"] *= 2
            for name in [f"PartType{k}/{one}" for k in (0, 1, 5) for one in file[f"PartType{k}"]]:
                count, *rest = shape = file[name].shape
                layout = h5py.VirtualLayout((2 * count, *rest), file[name].dtype)
                for k, part in enumerate(parts):
                    layout[k * count:(k + 1) * count] = h5py.VirtualSource(part.name, name, shape)
                del file[name]
                file.create_virtual_dataset(name, layout)
        rows, summary = self.job("forces", parts[1], "--ids")
        self.assertEqual((len(rows), round(summary["G"], 2)), (186, 43.02))
        self.assertEqual(self.job("forces", whole, "--ids")[0], rows)
        for path in (whole, parts[0]):
            self.assert_fails(2, "would overwrite", "nbody", path, "--dt", 1, "--steps", 1,
                              "--checkpoint", parts[1])
        parts[1].unlink()
        self.assert_fails(1, "s.1.hdf5, which is missing", "forces", whole)
        self.assert_fails(1, "s.1.hdf5 is missing", "forces", parts[0])

    def test_eagles_names_and_missing_or_negative_ids(self):
        def rename(file):
            file.move("PartType0/Masses", "PartType0/Mass")
            file.move("PartType0/Velocities", "PartType0/Velocity")
            file["PartType0/ParticleIDs"] = [70]
            file["PartType0/Temperature"] = [1e4]

        rows, summary = self.job("nbody", self.initial_conditions(rename), "--dt", 1, "--steps", 0,
                                 "--ids")
        self.assertEqual([rows[0]["mass"], rows[0]["vz"]], ["7", "3"])
        self.assertEqual(column(rows, "id"), [70, 72, 73])
        self.assert_notes(summary, "left out Temperature", "numbered the particles")
        self.assert_fails(1, "ParticleIDs has -4", "forces", self.initial_conditions(
            lambda file: file.update({"PartType0/ParticleIDs": [-4]})))

    @unittest.skipUnless("KORRAL_DATA_DIR" in os.environ, "it needs the public files")
    def test_gadgets_own_binary_file(self):
        path = pathlib.Path(os.environ["KORRAL_DATA_DIR"]) / "bodies/gassphere_littleendian.dat"
        rows, _ = self.job("nbody", path, "--dt", 1, "--steps", 0)
        # Evrard's sphere has unit mass and radius.
        self.assertEqual(len(rows), 1472)
        self.assertAlmostEqual(sum(column(rows, "mass", float)), 1, 4)
        self.assertAlmostEqual(max(math.hypot(*(float(row[axis]) for axis in "xyz"))
                                   for row in rows), 1, 1)

    def test_a_checkpoint_of_a_later_format_is_refused(self):
        saved = self.folder / "run"
        self.job("nbody", "cold:5", "--dt", 0.1, "--steps", 1, "--checkpoint", saved)
        with h5py.File(saved, "r+") as file:
            file["Korral"].attrs["FormatVersion"] = 5
        self.assert_fails(1, "its format version is 5", "nbody", "--resume", saved)


if __name__ == "__main__":
    unittest.main()
