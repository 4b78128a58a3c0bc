"""pynbody and yt must show a run's output as they show its input."""
import os
import pathlib
import shutil
import sys
import unittest
import warnings

from program import ProgramTest

try:
    import numpy
    import pynbody
    import yt
    import snapshot_files
except ImportError:
    print("skipped: pynbody and yt are not installed")
    sys.exit(77)

yt.set_log_level("error")


def by_id(ids, *columns):
    order = numpy.argsort(ids)
    return [numpy.array(values)[order] for values in (ids, *columns)]


def in_pynbody(path):
    snapshot = pynbody.load(str(path).removesuffix(".0.hdf5"))
    context = snapshot.conversion_context()
    return {family.name: by_id(snapshot[family]["iord"],
                               snapshot[family]["pos"].in_units("kpc", **context),
                               snapshot[family]["vel"].in_units("km s^-1", **context))
            for family in snapshot.families()}


def in_yt(path, **options):
    snapshot = yt.load(str(path), **options)
    data = snapshot.all_data()
    return {kind: by_id(data[kind, "ParticleIDs"], data[kind, "particle_position"].to("kpc"),
                        data[kind, "particle_velocity"].to("km/s"))
            for kind in snapshot.particle_types_raw if snapshot.particle_type_counts[kind] > 0}


class Viewers(ProgramTest):
    def assert_shown_alike(self, path, **options):
        warnings.simplefilter("ignore")
        saved, output = self.folder / "run", self.folder / f"out_{path.name.split('.')[0]}.hdf5"
        for run in ([path, "--dt", 1e-14, "--steps", 0, "--checkpoint", saved, "--method", "tree"],
                    ["--resume", saved, "--steps", 1, "-o", output]):
            done = self.korral("nbody", *run)
            self.assertEqual(done.returncode, 0, done.stderr)
        for show in (in_pynbody, lambda name: in_yt(name, **options)):
            before, after = show(path), show(output)
            self.assertEqual(sorted(after), sorted(before))
            self.assertGreater(len(before), 0)
            for kind, (ids, *motion) in before.items():
                numpy.testing.assert_array_equal(after[kind][0], ids)
                numpy.testing.assert_allclose(after[kind][1:], motion, rtol=1e-6, atol=1e-5)

    def test_gadget_in_two_files(self):
        for part in (1, 0):
            path = snapshot_files.gadget(self.folder / f"g.{part}.hdf5", part, 2, comoving=True)
        self.assert_shown_alike(path)

    def test_arepo_in_megaparsecs(self):
        self.assert_shown_alike(snapshot_files.gadget(self.folder / "a.hdf5", arepo=True))

    def test_swift(self):
        self.assert_shown_alike(snapshot_files.swift(self.folder / "s.hdf5"))

    @unittest.skipUnless("KORRAL_DATA_DIR" in os.environ, "it needs the public files")
    def test_gadgets_own_galaxies(self):
        # yt leaves an index beside the file.
        path = shutil.copy(pathlib.Path(os.environ["KORRAL_DATA_DIR"]) / "bodies/galaxy_000.hdf5",
                           self.folder)
        self.assert_shown_alike(pathlib.Path(path), bounding_box=[[-1000, 1000]] * 3)


if __name__ == "__main__":
    unittest.main()
