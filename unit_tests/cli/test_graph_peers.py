"""On the public graphs, the analytics are igraph's."""
import os
import pathlib
import statistics
import sys
import unittest

from program import ProgramTest, column

try:
    import igraph
    import numpy
    GRAPHS = pathlib.Path(os.environ["KORRAL_DATA_DIR"]) / "graphs"
except (ImportError, KeyError):
    print("skipped: it needs igraph and KORRAL_DATA_DIR")
    sys.exit(77)

# igraph 1.0's Leiden, with two iterations, as the mean of ten runs.
MODULARITIES = {"astro-ph.graph": 0.7394, "power.graph": 0.9384, "polblogs.graph": 0.4269}
UNDIRECTED = ["karate.mtx", "jagmesh7.mtx", "power.graph", "polblogs.graph"]


def read(name, directed=False):
    """Without Korral's readers, and as a simple graph."""
    header, *rows = [line.split() for line in (GRAPHS / name).read_text().splitlines()
                     if not line.startswith("%")]
    if name.endswith(".mtx"):
        edges = [(int(row[0]) - 1, int(row[1]) - 1) for row in rows]
    else:
        edges = [(v, int(u) - 1) for v, row in enumerate(rows) for u in row]
    return igraph.Graph(int(header[0]), edges, directed).simplify()


def smallest_members(membership):
    first = {}
    return [first.setdefault(label, v + 1) for v, label in enumerate(membership)]


class GraphPeers(ProgramTest):
    def assert_column(self, name, expected, *arguments):
        numpy.testing.assert_allclose(column(self.job(*arguments)[0], name, float), expected,
                                      rtol=1e-7, atol=1e-11)

    def test_undirected_graphs(self):
        for name in UNDIRECTED:
            with self.subTest(name):
                peer, path = read(name), GRAPHS / name
                self.assert_column("core", peer.coreness(), "cores", path)
                self.assert_column("betweenness", peer.betweenness(), "betweenness", path)
                self.assert_column("lcc", peer.transitivity_local_undirected(mode="zero"),
                                   "lcc", path)
                self.assert_column("rank", peer.personalized_pagerank(reset_vertices=[0, 4]),
                                   "pagerank", path, "--personalize", "1,5", "--iterations", 200)

    def test_directed_graphs(self):
        turned = [(u, v) if (u + v) % 2 else (v, u) for u, v in read("power.graph").get_edgelist()]
        path = self.file("g.txt", "".join(f"{u + 1} {v + 1}\n" for u, v in turned))
        for peer, *graph in [(igraph.Graph(turned, directed=True), path, "--directed"),
                             (read("west0067.mtx", directed=True), GRAPHS / "west0067.mtx")]:
            self.assert_column("component",
                               smallest_members(peer.connected_components("strong").membership),
                               "components", *graph, "--strong")
            self.assert_column("betweenness", peer.betweenness(), "betweenness", *graph)
            self.assert_column("rank", peer.personalized_pagerank(reset_vertices=2),
                               "pagerank", *graph, "--personalize", 3, "--iterations", 200)

    def test_communities_are_as_good(self):
        for name, wanted in MODULARITIES.items():
            peer = read(name)
            found = []
            for seed in (1, 2, 3):
                rows, summary = self.job("communities", GRAPHS / name, "--seed", seed)
                found.append(peer.modularity([label - 1 for label in column(rows, "community")]))
                self.assertAlmostEqual(summary["modularity"], found[-1])
            self.assertGreater(statistics.mean(found), wanted - 0.005, name)


if __name__ == "__main__":
    unittest.main()
