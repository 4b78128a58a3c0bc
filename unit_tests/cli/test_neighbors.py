"""korral neighbors, cluster, normals and outliers."""
import math
import pathlib
import unittest

from program import ProgramTest, column

STORED = pathlib.Path(__file__).parents[1] / "stored"
LINE = "x,y,z,heat\n0,0,0,10\n1,0,0,11\n2,0,0,12\nnan,0,0,13\n9,0,0,14\n"


def floor(header="x,y,z", rest=""):
    return header + "\n" + "".join(f"{x},{y},2{rest}\n" for x in range(4) for y in range(4))


class Neighbors(ProgramTest):
    def pairs(self, *flags):
        rows, _ = self.job("neighbors", self.file("line.csv", LINE), *flags)
        return [(int(row["point"]), int(row["neighbor"]), float(row["distance"])) for row in rows]

    def test_within_a_radius_includes_it(self):
        self.assertEqual(self.pairs("--radius", 1), [(0, 1, 1), (1, 0, 1), (1, 2, 1), (2, 1, 1)])

    def test_the_nearest_ties_go_to_the_lower_point(self):
        self.assertEqual(self.pairs("--k", 1), [(0, 1, 1), (1, 0, 1), (2, 1, 1), (4, 2, 7)])
        self.assertEqual(len(self.pairs("--k", 9)), 12)

    def test_a_box_joins_opposite_faces(self):
        for box in ("9.5", "9.5,0,0"):
            self.assertEqual(self.pairs("--radius", 0.5, "--box", box), [(0, 4, 0.5), (4, 0, 0.5)])

    def test_points_that_are_left_out_keep_their_numbers(self):
        path = self.file("c.csv", "x,y,z,classification\n0,0,0,2\n1,0,0,7\n2,0,0,2\n")
        rows, summary = self.job("neighbors", path, "--k", 1, "--classes", 2)
        self.assertEqual((column(rows, "neighbor"), summary["points"]), ([2, 0], 2))

    def test_clusters_carry_the_fields(self):
        path = self.file("line.csv", LINE)
        rows, summary = self.job("cluster", path, "--radius", 1)
        self.assertEqual(list(rows[0]), ["x", "y", "z", "heat", "cluster"])
        self.assertEqual(column(rows, "cluster"), [0, 0, 0, -1, 4])
        self.assertEqual(column(rows, "heat"), [10, 11, 12, 13, 14])
        self.assertEqual([summary[key] for key in ("clusters", "noise_points", "largest_cluster")],
                         [2, 1, 3])
        rows, _ = self.job("cluster", path, "--radius", 1, "--min-points", 3)
        self.assertEqual(column(rows, "cluster"), [1, 1, 1, -1, -1])

    def test_normals_face_the_viewpoint(self):
        path = self.file("floor.csv", floor())
        for flags, side in (("--k", 6), "-1"), (("--radius", 1.5, "--viewpoint", "0,0,9"), "1"):
            rows, _ = self.job("normals", path, *flags)
            self.assertEqual({tuple(row.items())[3:] for row in rows},
                             {(("nx", "0"), ("ny", "0"), ("nz", side), ("curvature", "0"))})
        rows, summary = self.job("normals", path, "--radius", 0.5)
        self.assertTrue(math.isnan(float(rows[0]["nx"])))
        self.assertEqual(summary["points_without_normal"], 16)

    def test_normals_face_a_pcd_files_sensor(self):
        path = self.folder / "floor.pcd"
        self.korral("convert", self.file("floor.csv", floor()), path, "--encoding", "ascii")
        path.write_text(path.read_text().replace("VIEWPOINT 0 0 0", "VIEWPOINT 0 0 5"))
        self.assertEqual(set(column(self.job("normals", path, "--k", 6)[0], "nz")), {1})

    def test_a_result_replaces_an_earlier_one(self):
        path = self.file("old.csv", floor("x,y,z,normal_x,normal_y,normal_z,heat", ",1,0,0,7"))
        rows, summary = self.job("normals", path, "--k", 6)
        self.assertEqual(list(rows[0])[3:], ["heat", "nx", "ny", "nz", "curvature"])
        self.assert_notes(summary, "replaced the input's field normal_x")

    def test_results_survive_each_cloud_format(self):
        source = self.file("floor.csv", floor())
        for extension in ("pcd", "ply", "las"):
            first, second = self.folder / f"a.{extension}", self.folder / f"b.{extension}"
            self.korral("normals", source, "--k", 6, "-o", first).check_returncode()
            self.korral("cluster", first, "--radius", 1, "-o", second).check_returncode()
            rows, _ = self.job("outliers", second, "--radius", 1, "--min-neighbors", 4)
            self.assertEqual([(float(row.get("nz") or row["normal_z"]), row["cluster"])
                              for row in rows], [(-1, "0")] * 4, extension)

    def test_outliers_go_and_the_rest_keep_their_order(self):
        path = self.file("line.csv", LINE)
        for flags in (("--k", 1, "--std-ratio", 1), ("--radius", 1, "--min-neighbors", 1)):
            rows, summary = self.job("outliers", path, *flags)
            self.assertEqual((column(rows, "heat"), summary["removed_points"]), ([10, 11, 12], 2))

    def test_bodies_are_a_cloud_too(self):
        rows, summary = self.job("cluster", "cube:3000", "--radius", 0.05, "--box", 1,
                                 "--precision", "float", "--trials", 2)
        self.assertEqual(list(rows[0]), "x y z vx vy vz mass cluster".split())
        self.assertEqual((summary["index"], summary["precision"]), ("cells", "float"))
        self.assertAlmostEqual(sum(column(rows, "mass", float)), 1)
        self.assertAlmostEqual(sum(column(rows, "y", float)) / 3000, 0.5, delta=0.02)
        snapshot = STORED / "checkpoint_v2.hdf5"
        rows, _ = self.job("cluster", snapshot, "--radius", 0.5)
        bodies, _ = self.job("nbody", snapshot, "--steps", 0, "--dt", 1, "--ids")
        for name in ("x", "vz", "mass", "id", "type"):
            self.assertEqual(column(rows, name, float), column(bodies, name, float))
        self.assertGreater(self.job("decimate", "plummer:500", "--voxel", 1)[1]["cells"], 8)

    def test_an_empty_cloud_gives_no_rows(self):
        for command, *flags in (("neighbors", "--k", 3), ("cluster", "--radius", 1),
                                ("normals", "--k", 3), ("outliers", "--k", 3, "--std-ratio", 1)):
            self.assertEqual(self.job(command, "surface:0", *flags)[0], [])

    def test_mistakes_are_named(self):
        path = self.file("line.csv", LINE)
        for cause, command, *flags in (
                ("either --radius or --k", "neighbors"),
                ("either --radius or --k", "normals", "--k", 5, "--radius", 1),
                ("--radius is required", "cluster"),
                ("from 1 to 256", "neighbors", "--k", 257),
                ("from 3 to 256", "normals", "--k", 2),
                ("a number, 0 or more", "cluster", "--radius", -1),
                ("one side or three", "cluster", "--radius", 1, "--box", "3,3"),
                ("--k with --std-ratio", "outliers", "--k", 3),
                ("--radius with --min-neighbors", "outliers", "--radius", 3, "--std-ratio", 1),
                ("name a .csv", "neighbors", "--k", 1, "-o", "pairs.pcd"),
                ("would overwrite", "outliers", "--k", 1, "--std-ratio", 1, "-o", path)):
            self.assert_fails(2, cause, command, path, *flags)
        self.assert_fails(1, "more than half the periodic box", "cluster", path,
                          "--radius", 2, "--box", 3)
        self.assert_fails(1, "a list of 249999500000 neighbours needs", "neighbors",
                          "surface:500000", "--radius", 1000, "--quiet")


if __name__ == "__main__":
    unittest.main()
