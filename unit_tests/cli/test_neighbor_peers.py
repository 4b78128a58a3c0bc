"""On the public clouds, clusters are scikit-learn's, and normals and outliers are PCL's."""
import io
import os
import pathlib
import shutil
import subprocess
import sys
import unittest

from program import ProgramTest

try:
    import numpy
    import sklearn.cluster
    import sklearn.neighbors
    CLOUDS = pathlib.Path(os.environ["KORRAL_DATA_DIR"]) / "points"
except (ImportError, KeyError):
    print("skipped: it needs scikit-learn and KORRAL_DATA_DIR")
    sys.exit(77)

# With a radius that holds some ten points. None is a round number, since scans lie on lattices.
RADII = {"bunny.pcd": 0.01231, "car6.pcd": 0.06131, "lamppost.pcd": 0.07131, "milk.pcd": 0.003131,
         "lidar_target.ply": 0.1531, "room_scan1.pcd": 0.03131,
         "table_scene_mug_stereo_textured.pcd": 0.001531}
needs_pcl = unittest.skipUnless(shutil.which("pcl_normal_estimation"), "needs PCL's tools")


class NeighborPeers(ProgramTest):
    def table(self, *arguments):
        done = self.korral(*arguments, "-o", "-")
        self.assertEqual(done.returncode, 0, done.stderr)
        header, _, rows = done.stdout.partition("\n")
        values = numpy.loadtxt(io.StringIO(rows), delimiter=",", ndmin=2)
        return dict(zip(header.split(","), values.T))

    def clouds(self):
        """Each as its finite points alone, which PCL's tools then treat alike."""
        for name, radius in RADII.items():
            xyz = stacked(self.table("convert", CLOUDS / name), "x", "y", "z").astype("f4")
            xyz = xyz[numpy.isfinite(xyz).all(axis=1)]
            path = self.folder / "cloud.pcd"
            path.write_bytes((f"VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
                              f"WIDTH {len(xyz)}\nHEIGHT 1\nPOINTS {len(xyz)}\nDATA binary\n"
                              ).encode() + xyz.tobytes())
            yield name, path, xyz.astype("f8"), radius

    def pcl(self, tool, path, *flags):
        out = self.folder / "pcl.pcd"
        subprocess.run([tool, path, out, *map(str, flags)], capture_output=True, check=True)
        return self.table("convert", out)

    def test_clusters_are_scikit_learns(self):
        for name, path, xyz, radius in self.clouds():
            theirs = sklearn.cluster.DBSCAN(eps=radius, min_samples=8).fit(xyz)
            ours = self.table("cluster", path, "--radius", radius, "--min-points", 8,
                              "--precision", "double")["cluster"]
            # A border point in reach of two clusters may go to either.
            cores = theirs.core_sample_indices_
            _, firsts = numpy.unique(theirs.labels_[cores], return_index=True)
            self.assertGreater(len(cores), 0, name)
            lowest_cores = cores[firsts][theirs.labels_[cores]]
            numpy.testing.assert_array_equal(ours[cores], lowest_cores, name)
            numpy.testing.assert_array_equal(ours < 0, theirs.labels_ < 0, name)

    @needs_pcl
    def test_normals_are_pcls(self):
        for name, path, xyz, radius in self.clouds():
            distances, _ = sklearn.neighbors.KDTree(xyz).query(xyz, 17)
            is_untied = distances[:, 16] > distances[:, 15] * 1.0001
            for flag, size, compared in ("k", 16, is_untied), ("radius", 2 * radius, True):
                theirs = self.pcl("pcl_normal_estimation", path, "-" + flag, size)
                ours = self.table("normals", path, "--" + flag, size)
                # PCL's floats lose the normal of points that nearly form a line. A plane seen
                # edge-on has no near side.
                compared = compared & (ours["curvature"] > 1e-4)
                normals = stacked(ours, "nx", "ny", "nz")
                cosines = (normals * stacked(theirs, "normal_x", "normal_y", "normal_z")).sum(1)
                is_edge_on = abs((normals * xyz).sum(1)) <= 1e-3 * numpy.linalg.norm(xyz, axis=1)
                agrees = ((numpy.where(is_edge_on, abs(cosines), cosines) > 0.9999)
                          & (abs(ours["curvature"] - theirs["curvature"]) < 1e-4))
                self.assertGreater(compared.mean(), 0.3, (name, flag))
                self.assertGreater(agrees[compared].mean(), 0.999, (name, flag))

    @needs_pcl
    def test_outliers_are_pcls(self):
        for name, path, xyz, radius in self.clouds():
            for our_flags, their_flags in (
                    (("--k", 12, "--std-ratio", 1),
                     ("statistical", "-mean_k", 12, "-std_dev_mul", 1)),
                    (("--radius", radius, "--min-neighbors", 6),
                     ("radius", "-radius", radius, "-min_pts", 6))):
                ours = stacked(self.table("outliers", path, *our_flags), "x", "y", "z")
                theirs = self.pcl("pcl_outlier_removal", path, "-method", *their_flags)
                self.assertLess(len(ours), len(xyz), name)
                # PCL rounds distances otherwise, which matters for a pair right at the radius.
                differing = set(map(tuple, ours)) ^ set(map(tuple, stacked(theirs, "x", "y", "z")))
                allowed = len(xyz) // 50000 if their_flags[0] == "radius" else 0
                self.assertLessEqual(len(differing), allowed, name)


def stacked(table, *names):
    return numpy.stack([table[name] for name in names], axis=1)


if __name__ == "__main__":
    unittest.main()
