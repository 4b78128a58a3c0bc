"""The report's arithmetic and page, and a quick run of the programs in KORRAL_PROGRAMS."""
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest
from xml.etree import ElementTree

ROOT = pathlib.Path(__file__).parents[2]


def machine(name, seconds, peer="cub"):
    return {"format": 1, "name": name, "facts": {"device": name, "long": name + "\n"},
            "limits": {"bytes": 100, "float_flop": 1, "double_flop": 1},
            "jobs": {"sort": {"size": name, "seconds": seconds, "peers": {peer: 2, "slow": 9},
                              "work": {"bytes": 50}, "seconds_by_threads": {"1": 12, "4": 4}}}}


def figure(**changes):
    return {"machine": "a", "job": "sort", "size": "a", "peer": "GAP", "peer_ms": 3, "korral_ms": 4,
            "method": "in turn", **changes}


class Report(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def report(self, *arguments):
        return subprocess.run([sys.executable, "-B", "-m", "benchmarks.report", "-o", self.folder,
                               *arguments], cwd=ROOT, capture_output=True, text=True)

    def stored(self, *machines):
        for k, content in enumerate(machines):
            (self.folder / f"{k}.json").write_text(json.dumps(content))
        return [self.folder / f"{k}.json" for k in range(len(machines))]

    def page(self, *arguments):
        done = self.report(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        text = (self.folder / "index.html").read_text(encoding="utf-8")
        return ElementTree.fromstring(text.replace('charset="utf-8">', 'charset="utf-8"/>'))

    def test_portability_is_a_harmonic_mean(self):
        page = self.page(*self.stored(machine("a", 1), machine("b", 4)))
        rows = [[cell.text for cell in row] for row in page.iter("tr")]
        # The shares are 1/2 and 1/8. The speeds over the peer's are 2, which counts as 1, and 1/2.
        self.assertIn(["sort", "20%", "67%"], rows)
        self.assertIn("sort: 3.0×", list(page.itertext()))

    def summary(self):
        return list(ElementTree.parse(self.folder / "summary.svg").getroot().itertext())

    def test_an_outside_peer_takes_the_bar_only_if_it_is_the_fastest(self):
        for peer_ms, label in [(3, "0.75× GAP"), (12, "2× CUB")]:
            own, outside = self.stored(machine("a", 1), [figure(peer_ms=peer_ms)])
            page = self.page(own, "--outside", outside)
            self.assertEqual([text for text in self.summary() if "× " in text], [label])
            self.assertIn("in turn", list(page.itertext()))

    def test_the_summary_shows_every_loss(self):
        content = machine("a", 1)
        content["jobs"] |= {"won": content["jobs"]["sort"], "lost": machine("a", 4)["jobs"]["sort"]}
        self.page(*self.stored(content))
        self.assertEqual([text for text in self.summary() if text in content["jobs"]],
                         ["sort", "lost"])

    def test_an_outside_loss_shows_even_if_the_results_lack_its_job(self):
        own, outside = self.stored(machine("a", 1), [figure(job="PageRank", peer_ms=2)])
        self.page(own, "--outside", outside)
        self.assertLessEqual({"PageRank", "0.5× GAP"}, set(self.summary()))

    def test_an_outside_figure_that_fits_no_job_is_refused(self):
        for figures, cause in [([figure(machine="b")], "is of 'b'"),
                               ([figure(job="DFS")], "job 'DFS'"),
                               ([figure(size="9")], "of size 9"),
                               ([figure(), figure()], "given twice"),
                               ([figure(korral_ms=0)], "korral_ms is 0"),
                               ([figure(peer_ms="3")], "peer_ms is '3'"),
                               ([figure(size=9)], "size is 9, but must be a string"),
                               ([{"machine": "a"}], "'peer_ms'"), (figure(), "not a list")]:
            own, outside = self.stored(machine("a", 1), figures)
            done = self.report(own, "--outside", outside)
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
            self.assertIn(cause, done.stderr)

    def test_text_stays_text(self):
        name = '</title><script>alert("&")</script>'
        content = machine(name, 1, peer=name)
        content["jobs"][name] = content["jobs"]["sort"]
        own, outside = self.stored(content, [figure(machine=name, size=name, method=name)])
        page = self.page(own, "--outside", outside)
        for tree in (page, ElementTree.parse(self.folder / "summary.svg").getroot()):
            self.assertEqual([element for element in tree.iter() if "script" in element.tag], [])
            self.assertIn(name, list(tree.itertext()))

    def test_bad_input_names_its_cause_and_leaves_the_old_page(self):
        (self.folder / "index.html").write_text("old")
        for content, cause in [({"benchmarks": []}, "lacks 'format'"), ([], "not a report's"),
                               ({**machine("a", 1), "format": 2}, "its format is 2"),
                               (machine("a", 0), "'sort' is 0, but must be positive")]:
            done = self.report(*self.stored(content))
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
            self.assertIn(cause, done.stderr)
        self.assertIn("korral_bench_machine", self.report("--programs", self.folder).stderr)
        self.assertEqual((self.folder / "index.html").read_text(), "old")

    def test_a_quick_run_has_every_job_its_peers_and_its_build(self):
        page = self.page("--programs", os.environ["KORRAL_PROGRAMS"], "--quick", "--repetitions=2")
        results = json.loads((self.folder / "results.json").read_text())
        self.assertIn("plain", results["jobs"]["direct forces"]["peers"])
        self.assertEqual(results["jobs"]["scan"]["work"], {"bytes": 2 * 4 * 4096})
        # These have no count of bytes or operations that any method would need.
        unbounded = "FMM|PCD|own positions|steps|Lennard-Jones|centroids, |sequential_for"
        self.assertEqual([title for title, job in results["jobs"].items()
                          if not job["work"] and not re.search(unbounded, title)], [])
        self.assertIn("Kokkos Version", results["facts"]["Kokkos configuration"])
        self.assertIn(results["facts"]["device"], list(page.itertext()))
        if results["facts"]["backend"] == "OpenMP":
            self.assertEqual(sorted(results["jobs"]["BFS"]["seconds_by_threads"]), ["1", "2"])
            self.assertIn("simd", results["jobs"]["direct forces, double"]["peers"])
        self.assertIn("direction", results["jobs"]["BFS"]["peers"])
        self.page(self.folder / "results.json")


if __name__ == "__main__":
    unittest.main()
