"""Korral as another project gets it. KORRAL_WAY names the class to run."""
import json
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest

HERE = pathlib.Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = os.environ["KORRAL_BUILD"]
CMAKE = os.environ["CMAKE"]
HAS_MPI = os.environ["KORRAL_HAS_MPI"] == "1"
OUTPUTS = {"ordered_print": "2 squared is 4", "five_jobs": "degree sums 3 4 3\npull 0.25\ncells 2",
           "thin_a_file": "x,y,z\n0.5,0,0\n4.5,0,0", "on_ranks": "deepest 38", "app": "deepest 3"}


class PackageTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.build = self.folder / "build"

    def call(self, *command, status=0, **environment):
        done = subprocess.run(list(map(str, command)), cwd=self.folder, text=True,
                              env={**os.environ, **environment}, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def configure(self, *settings, project=HERE / "consumer", status=0):
        shutil.rmtree(self.build, ignore_errors=True)
        return " ".join(self.call(CMAKE, "-S", project, "-B", self.build,
                                  *os.environ["KORRAL_SETTINGS"].split("|"),
                                  f"-DEXAMPLES={ROOT}/docs/examples", *settings,
                                  status=status).split())

    def run_examples(self, *names):
        self.call(CMAKE, "--build", self.build, "--parallel", len(os.sched_getaffinity(0)),
                  "--target", *names)
        for name in names:
            self.assertIn(OUTPUTS[name], self.call(self.build / name))

    def commands(self):
        entries = json.loads((self.build / "compile_commands.json").read_text())
        return {pathlib.Path(entry["file"]).stem: entry["command"] for entry in entries}

    def assert_no_flags_are_forced(self):
        flags = {name: set(re.findall(r" (-[WmfO]\S*|-arch\S*)", command))
                 for name, command in self.commands().items() if name in OUTPUTS}
        self.assertEqual(flags["five_jobs"], flags["app"])
        self.assertEqual(flags["thin_a_file"], flags["app"])

    def old_kokkos_in_the_project(self):
        """The setting for a mock of Kokkos' source tree, with its names for what Korral reads."""
        source = self.folder / "kokkos"
        source.mkdir()
        (source / "CMakeLists.txt").write_text(
            "set(Kokkos_VERSION 4.0.0)\nset(KOKKOS_ENABLED_DEVICES THREADS)\n"
            "add_library(kokkoscore INTERFACE)\nadd_library(Kokkos::kokkos ALIAS kokkoscore)")
        return f"-DKOKKOS_SOURCE={source}"

    def assert_program_runs(self, prefix):
        (self.folder / "link").symlink_to(prefix / "bin/korral")
        output = self.call("./link", "bfs", "grid:3", "--source", 0, "--verify", "-o", "-",
                           LD_DEBUG="libs")
        self.assertIn("\n8,4\n", output)
        loaded = re.findall("calling init: (.*)", output)
        self.assertTrue(any("libhdf5" in path or "libstdc++" in path for path in loaded))
        self.assertEqual([path for path in loaded if path.startswith(f"{ROOT}/")], [])


class Installed(PackageTest):
    def setUp(self):
        super().setUp()
        self.call(CMAKE, "--install", BUILD, "--prefix", "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved here")
        self.find = f"-DCMAKE_PREFIX_PATH={self.prefix}"

    def test_every_component_runs_a_job_after_a_move(self):
        for config in self.prefix.glob("**/cmake/Korral/*"):
            for place in (ROOT, BUILD, self.folder):
                self.assertNotIn(str(place), config.read_text(), config)
        self.configure(self.find, "-DVERSION=0.1", "-DCOMPONENTS=core;algorithms;io",
                       "-DOPTIONAL=mpi")
        self.assert_no_flags_are_forced()
        self.run_examples("five_jobs", "thin_a_file", *["on_ranks"] * HAS_MPI)
        self.assert_program_runs(self.prefix)

    def test_the_readmes_project(self):
        self.configure(self.find, project=ROOT / "docs/examples/project")
        self.run_examples("app")

    def test_a_component_needs_only_its_own_dependencies(self):
        absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
                  for name in ("KokkosKernels", "HDF5", "MPI")]
        self.configure(self.find, "-DOWN_KOKKOS=ON", "-DCOMPONENTS=core", "-DOPTIONAL=io", *absent)
        self.assertIn("PARENTS_KOKKOS", self.commands()["ordered_print"])
        self.run_examples("ordered_print")
        self.assertIn("korral::io can't be used: it needs HDF5",
                      self.configure(self.find, "-DCOMPONENTS=io", *absent, status=1))

    def test_what_cannot_be_had_is_refused(self):
        other = self.folder / "other"
        other.mkdir()
        (other / "KokkosConfig.cmake").write_text("set(Kokkos_VERSION 4.0.0)")
        for setting, cause in [("-DCOMPONENTS=fluids", "this installation has only: core"),
                               ("-DVERSION=99", 'compatible with requested version "99"'),
                               (f"-DKokkos_DIR={other}", "but this project has 4.0.0"),
                               (self.old_kokkos_in_the_project(), "has 4.0.0 (THREADS)")]:
            self.assertIn(cause, self.configure(self.find, setting, status=1))


class Archive(PackageTest):
    def test_it_runs_a_job_where_it_is_unpacked(self):
        self.call(os.environ["CPACK"], "--config", f"{BUILD}/CPackConfig.cmake", "-B", "packed")
        (archive,) = (self.folder / "packed").glob("korral-*.tar.gz")
        self.call(CMAKE, "-E", "tar", "xf", archive)
        shutil.rmtree(self.folder / "packed")
        prefix = self.folder / archive.name.removesuffix(".tar.gz")
        self.configure(f"-DCMAKE_PREFIX_PATH={prefix}", "-DCOMPONENTS=algorithms;io")
        self.run_examples("thin_a_file")
        self.assert_program_runs(prefix)


class Fetched(PackageTest):
    def test_it_runs_a_job_on_the_parents_kokkos(self):
        # A repository of the working tree, so that what isn't committed is tested too.
        repository = self.folder / "korral"
        for name in ("algorithms", "cmake", "core"):
            shutil.copytree(ROOT / name, repository / name)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Korral"]):
            self.call(*git, *arguments)
        fetch = f"-DREPOSITORY={repository.as_uri()}"
        self.assertIn("needs Kokkos 4.6 to 5.x, but has 4.0.0 from this project",
                      self.configure(fetch, self.old_kokkos_in_the_project(), status=1))
        self.configure(fetch, "-DOWN_KOKKOS=ON")
        self.assertIn("PARENTS_KOKKOS", self.commands()["bfs"])
        self.assert_no_flags_are_forced()
        self.run_examples("five_jobs")


if __name__ == "__main__":
    unittest.main(defaultTest=os.environ["KORRAL_WAY"])
