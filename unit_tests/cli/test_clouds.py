"""The commands on point clouds, on files that the tests write."""
import os
import struct
import subprocess
import unittest

from program import ProgramTest, column


class Points(ProgramTest):
    def test_each_way_to_keep_a_cell(self):
        path = self.file("c.xyz", "0.25 0.5 -0.75\nnan 0 0\n0.75 0.5 -0.25\n")
        for flags, expected in [([], [["0.5", "0.5", "-0.5"]]),
                                (["--keep", "center"], [["0.5", "1", "-2"]]),
                                (["--keep", "center", "--origin", "-1,0,1"], [["0.5", "1", "-1"]]),
                                (["--keep", "first"], [["0.25", "0.5", "-0.75"]]),
                                (["--keep", "nearest"], [["0.25", "0.5", "-0.75"]]),
                                (["--keep", "cell"], [["0", "0", "-1"]]),
                                (["--keep", "cell", "--grid", "round"],
                                 [["0", "0", "0"], ["1", "0", "0"]])]:
            rows, summary = self.job("decimate", path, "--voxel", "1,2,4", *flags)
            self.assertEqual([list(row.values()) for row in rows], expected)
            self.assertEqual(summary["dropped_points"], 1)

    def test_a_written_cloud_reads_back(self):
        path = self.folder / "out.pcd"
        self.korral("decimate", "surface:20000", "--voxel", 0.5, "-o", path)
        self.assertEqual(self.job("decimate", path, "--voxel", 0.5)[0],
                         self.job("decimate", "surface:20000", "--voxel", 0.5)[0])

    def test_fields_counts_and_indices(self):
        path = self.file("c.csv", "x,y,z,kind,label,count\n0,0,0,1,1,5\n9,0,0,0,0,0\n"
                                  "0,0,0,1,1,5\n2,0,0,0,0,0\n0,0,0,4,4,5\n")
        flags = ["decimate", path, "--voxel", 1, "--counts", "--min-count", 2,
                 "--crop", "-1,-1,-1,5,5,5", "--indices", self.folder / "i.txt"]
        for more, merged in [([], ["2", "1"]),
                             (["--labels", "kind", "--means", "label"], ["1", "2"])]:
            rows, summary = self.job(*flags, *more)
            self.assertEqual(rows, [dict(zip("x y z kind label count cell_count".split(),
                                             ["0", "0", "0", *merged, "5", "3"]))])
            self.assertEqual((summary["cropped_points"], summary["sparse_cells"]), (1, 1))
            self.assertEqual((self.folder / "i.txt").read_text(), "index\n0\n-1\n0\n-1\n0\n")
        self.assert_fails(1, "--labels names 'knd', but its fields beside x, y and z are kind, ",
                          *flags, "--labels", "knd")

    def test_streaming_gives_the_same_rows(self):
        path = self.folder / "c.ply"
        self.korral("convert", "surface:30000", path)
        for keep in ("centroid", "center", "first", "nearest", "cell"):
            results = []
            for chunk in (30000, 7001):
                rows, summary = self.job("decimate", path, "--voxel", 0.3, "--keep", keep,
                                         "--counts", "--chunk", chunk,
                                         "--indices", self.folder / "i.csv")
                self.assertEqual(("stream" in summary["seconds"], summary["points"]),
                                 (chunk == 7001, 30000))
                results.append((column(rows, "count") if keep == "centroid" else rows,
                                (self.folder / "i.csv").read_text()))
            self.assertEqual(results[0], results[1])
        streamed = ("decimate", path, "--voxel", 1, "--chunk", 9000)
        self.assertIn("100/100", self.korral(*streamed).stderr)
        self.assertNotIn("100/100", self.korral(*streamed, "--quiet").stderr)

    def test_a_pipe_is_read_once(self):
        def through_pipe(keep):
            return subprocess.run([os.environ["KORRAL"], "decimate", "/dev/stdin", "--voxel", "9",
                                   "--chunk", "1", "--keep", keep, "-o", "-"],
                                  input="1 1 1\n3 3 3\n", capture_output=True, text=True)
        self.assertEqual(through_pipe("centroid").stdout, "x,y,z\n2,2,2\n")
        self.assertIn("reads it twice", through_pipe("nearest").stderr)

    def test_a_late_fault_leaves_no_output(self):
        path = self.file("c.xyz", "1 2 3\n" * 400000 + "1 2 oops\n")
        self.assert_fails(1, "c.xyz:400001:", "decimate", path, "--voxel", 1, "--chunk", 1000,
                          "--quiet", "-o", self.folder / "o.pcd",
                          "--indices", self.folder / "i.csv")
        self.assertEqual(list(self.folder.iterdir()), [path])

    def test_an_empty_cloud_gives_an_empty_cloud(self):
        rows, summary = self.job("decimate", self.file("c.csv", "x,y,z\n"), "--voxel", 1,
                                 "--counts", "--image", self.folder / "a.png")
        self.assertEqual((rows, summary["cells"]), ([], 0))

    def test_the_image_has_two_panels(self):
        image = self.folder / "a.png"
        self.job("decimate", "surface:9000", "--voxel", 1, "--keep", "cell", "--image", image)
        self.assertEqual(struct.unpack(">II", image.read_bytes()[16:24]), (1600, 800))

    def test_convert_can_change_the_coordinates_type(self):
        out = self.folder / "c.pcd"
        self.korral("convert", self.file("c.csv", "x,y,z,t\n0.1,2,3,4\n"), out,
                    "--coordinates", "float", "--encoding", "ascii")
        self.assertIn("FIELDS x y z t\nSIZE 4 4 4 8\n", out.read_text())
        self.assertEqual(self.korral("convert", out, "-").stdout, "x,y,z,t\n0.1,2,3,4\n")

    def test_floats_far_from_the_origin_get_a_note_and_a_shift(self):
        path = self.file("p.txt", "7 500000.011 5400000.11 1\n8 500000.111 5400000.21 1\n")
        flags = ["decimate", path, "--voxel", 0.05, "--coordinates", "float", "--columns",
                 "id,x,y,z"]
        self.assert_notes(self.job(*flags)[1], "by up to 0.21", "--shift")
        for shift in ("auto", "500000,5400000,1"):
            rows, summary = self.job(*flags, "--shift", shift)
            self.assertEqual(column(rows, "y", float), [0.11, 0.21])
            self.assert_notes(summary, "subtracted 500000,5400000,1")
        self.assertEqual(summary["merged_by_majority"], "id")


if __name__ == "__main__":
    unittest.main()
