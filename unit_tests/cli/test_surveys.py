"""LAS, LAZ and COPC, against laspy and its own LAZ codec as an independent reader and writer."""
import os
import pathlib
import struct
import sys
import unittest

from program import ProgramTest, column

try:
    import laspy
    import lazrs
    import numpy
except ImportError:
    print("skipped: laspy[lazrs] is not installed")
    sys.exit(77)

LAZ = "laz" if os.environ["KORRAL_HAS_LASZIP"] == "1" else "las"
WKT = 'PROJCS["Test grid"]'


def random_survey(point_format, count=500, offset=5e5, system=WKT):
    header = laspy.LasHeader(point_format=point_format, version="1.4")
    header.scales, header.offsets = [0.01, 0.01, 0.001], [offset, 5.4e6, -3]
    header.add_extra_dims([
        laspy.ExtraBytesParams("height", "i2", "above ground", scales=[0.1], offsets=[2]),
        laspy.ExtraBytesParams("treeID", "u8"), laspy.ExtraBytesParams("triple", "3f4")])
    header.vlrs.append(laspy.VLR("maker", 7, "our own", b"kept"))
    header.file_source_id = 12
    survey = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(count, header=header))
    survey.evlrs = laspy.vlrs.vlrlist.VLRList([laspy.vlrs.known.WktCoordinateSystemVlr(system)])
    draw = numpy.random.default_rng(point_format)
    for name in survey.points.array.dtype.names:
        values = survey.points.array[name]
        values[:] = draw.integers(0, 1000 if values.itemsize > 1 else 256, values.shape)
    return survey


class Surveys(ProgramTest):
    def saved(self, name, survey):
        survey.write(self.folder / name)
        return self.folder / name

    def written(self, name, *arguments):
        done = self.korral(*arguments, "-o", self.folder / name)
        self.assertEqual(done.returncode, 0, done.stderr)
        return laspy.read(self.folder / name)

    def assert_same_header(self, got, wanted):
        for name in ("version", "file_source_id", "uuid", "system_identifier"):
            self.assertEqual(getattr(got.header, name), getattr(wanted.header, name))
        self.assertEqual(got.header.global_encoding.value, wanted.header.global_encoding.value)
        self.assertEqual(got.point_format.id, wanted.point_format.id)
        self.assertEqual([*got.header.scales, *got.header.offsets],
                         [*wanted.header.scales, *wanted.header.offsets])
        records = [[(record.user_id, record.record_id, record.record_data_bytes())
                    for record in [*survey.vlrs, *(survey.evlrs or [])]
                    if record.user_id != "LASF_Spec"] for survey in (got, wanted)]
        self.assertEqual(*records)
        self.assertEqual([*got.header.mins, *got.header.maxs],
                         [*got.xyz.min(axis=0), *got.xyz.max(axis=0)])
        returns = numpy.bincount(got.return_number, minlength=16)
        self.assertEqual(list(got.header.number_of_points_by_return[:5]), list(returns[1:6]))

    def test_convert_keeps_every_point_format_exactly(self):
        for point_format in range(11):
            with self.subTest(point_format):
                survey = random_survey(point_format, 120_000 if point_format in (3, 7) else 500)
                # laspy can't read its own LAZ back when wave packets are on several channels.
                path = self.saved("in." + (LAZ if point_format < 9 else "las"), survey)
                copy = self.written("out." + LAZ, "convert", path)
                self.assertEqual(copy.points.array.tobytes(), survey.points.array.tobytes())
                self.assertEqual(copy.point_format, survey.point_format)
                self.assert_same_header(copy, survey)

    @unittest.skipIf(LAZ == "las", "this build has no LASzip")
    def test_copc_with_its_chunks_of_any_size(self):
        survey = random_survey(6, 70_000)
        survey.vlrs.insert(0, laspy.VLR("copx", 1, "", bytes(160)))
        survey.evlrs.append(laspy.VLR("copx", 1000, "", bytes(32)))
        plain = self.saved("plain.laz", survey).read_bytes().replace(b"copx\0", b"copc\0")
        start, = struct.unpack_from("<I", plain, 96)
        tail, = struct.unpack_from("<Q", plain, 235)
        codec = lazrs.LazVlr.new_for_compression(6, survey.point_format.num_extra_bytes, True)
        record = plain.index(b"laszip encoded") + 52
        with open(self.folder / "a.copc.laz", "wb") as file:
            file.write(plain[:record] + codec.record_data())
            file.write(plain[file.tell():start])
            packer = lazrs.LasZipCompressor(file, codec)
            for k, chunk in enumerate(numpy.split(survey.points.array, [1, 30_000, 30_007])):
                if k > 0:
                    packer.finish_current_chunk()
                packer.compress_many(chunk.tobytes())
            packer.done()
            end = file.seek(0, os.SEEK_END)
            file.write(plain[tail:])
            file.seek(235)
            file.write(struct.pack("<Q", end))
        copy = self.written("out.laz", "convert", file.name)
        self.assertEqual(copy.points.array.tobytes(), survey.points.array.tobytes())
        self.assertEqual([record.string for record in copy.evlrs], [WKT])
        self.assertNotIn("copc", [record.user_id for record in copy.vlrs])

    def test_tiles_are_thinned_as_one_cloud_by_class(self):
        surveys = [random_survey(1, 3000), random_survey(1, 2000, offset=500_004)]
        tiles = [self.saved(f"{k}.{LAZ}", survey) for k, survey in enumerate(surveys)]
        kept = [numpy.isin(survey.classification, [2, 6]) & (numpy.array(survey.withheld) == 0)
                for survey in surveys]
        thin = self.written("thin." + LAZ, "decimate", *tiles, "--voxel", 4, "--classes", "2,6",
                            "--chunk", 700, "--counts", "--indices", self.folder / "i.csv",
                            "--origin", "0.005,0.005,0.0005", "--verify")
        self.assert_same_header(thin, surveys[0])
        rows = numpy.loadtxt(self.folder / "i.csv", int, skiprows=1)
        self.assertEqual(list(rows >= 0), list(numpy.concatenate(kept)))
        xyz = numpy.concatenate([survey.xyz for survey in surveys])
        pulses = numpy.concatenate([
            numpy.stack([survey.return_number, survey.number_of_returns, survey.gps_time], 1)
            for survey in surveys])
        for row in range(len(thin)):
            self.assertEqual(thin["count"][row], sum(rows == row))
            self.assertLess(max(abs(thin.xyz[row] - xyz[rows == row].mean(axis=0))), 0.00501)
            self.assertIn([thin.return_number[row], thin.number_of_returns[row],
                           thin.gps_time[row]], pulses[rows == row].tolist())
        other = self.saved("other.las", random_survey(1, system='PROJCS["Another"]'))
        self.assert_fails(1, "coordinate system differs", "decimate", *tiles, other, "--voxel", 1)
        self.assert_fails(2, "could be one more tile", "convert", *tiles, other)

    def test_withheld_points_are_dropped_and_counted(self):
        survey = random_survey(6, 3)
        survey.X, survey.withheld = [10, 20, 90], [0, 0, 1]
        path = self.saved("a.las", survey)
        rows, summary = self.job("decimate", path, "--voxel", 1000)
        self.assertAlmostEqual(column(rows, "x", float)[0], 500000.15)
        self.assertEqual((summary["points"], summary["withheld_points"]), (2, 1))
        self.assertIn("treeID", summary["merged_by_majority"])
        _, summary = self.job("decimate", path, "--voxel", 9, "--keep-withheld")
        self.assertEqual(summary["points"], 3)

    def test_another_format_becomes_a_survey(self):
        table = self.file("p.csv", "x,y,z,red,green,blue,NDVI\n500000.25,5400000.5,7,255,0,1,NA\n"
                                   "500001,5400001,8,0,0,0,0.5\n")
        survey = self.written("p." + LAZ, "convert", table)
        self.assertEqual(survey.xyz.tolist(), [[500000.25, 5400000.5, 7], [500001, 5400001, 8]])
        self.assertEqual((list(survey.red), survey.NDVI[1]), ([65535, 0], 0.5))

    @unittest.skipUnless("KORRAL_DATA_DIR" in os.environ and LAZ == "laz", "it needs the data")
    def test_the_manuals_example(self):
        path = pathlib.Path(os.environ["KORRAL_DATA_DIR"]) / "points/autzen_trim.laz"
        survey = laspy.read(path)
        copy = self.written("copy.laz", "convert", path)
        self.assertEqual(copy.points.array.tobytes(), survey.points.array.tobytes())
        thin = self.written("thin.laz", "decimate", path, "--voxel", 5, "--classes", "1,2")
        self.assert_same_header(thin, survey)
        self.assertEqual(len(thin), len(numpy.unique(numpy.floor(survey.xyz * (1 / 5)), axis=0)))


if __name__ == "__main__":
    unittest.main()
