"""The graph commands, on files that the tests write."""
import gzip
import math
import unittest

from program import ProgramTest, column


class Graphs(ProgramTest):
    def test_bfs_uses_the_files_own_ids(self):
        path = self.file("g.txt", "10 20\n20 30\n30 30\n20 10\n50 40\n")
        rows, summary = self.job("bfs", path, "--source", 10, "--parents")
        self.assertEqual([list(row.values()) for row in rows],
                         [["10", "0", "10"], ["20", "1", "10"], ["30", "2", "20"],
                          ["40", "-1", "-1"], ["50", "-1", "-1"]])
        self.assertEqual(list(rows[0]), ["vertex", "depth", "parent"])
        self.assertEqual((summary["dropped_self_loops"], summary["dropped_repeats"]), (1, 1))

    def test_direction_sources_and_depth_limit(self):
        path = self.file("g.txt", "0 1\n1 2\n2 3\n3 4\n")
        for flags, depths in [(["--source", "0,4"], [0, 1, 2, 1, 0]),
                              (["--source", 2, "--directed"], [-1, -1, 0, 1, 2]),
                              (["--source", 0, "--max-depth", 1], [0, 1, -1, -1, -1])]:
            self.assertEqual(column(self.job("bfs", path, *flags)[0], "depth"), depths)

    def test_a_graph_with_no_edges(self):
        path = self.file("g.txt", "")
        rows, _ = self.job("bfs", path, "--vertices", 3, "--source", 1, "--trials", 5)
        self.assertEqual(column(rows, "depth"), [-1, 0, -1])

    def test_matrix_market_keeps_loops_on_request(self):
        path = self.file("m.mtx",
                         "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n")
        self.assertEqual(self.job("degree-sum", path)[1]["arcs"], 2)
        self.assertEqual(self.job("degree-sum", path, "--keep-self-loops")[1]["arcs"], 3)

    def test_gzip_whole_and_cut_short(self):
        packed = gzip.compress(b"1 2\n2 3\n3 1\n")
        path = self.folder / "g.txt.gz"
        path.write_bytes(packed)
        self.assertEqual(column(self.job("degree-sum", path)[0], "degree_sum"), [6, 6, 6])
        path.write_bytes(packed[:-6])
        self.assert_fails(1, "unexpected end of file", "degree-sum", path)

    def test_generated_graphs(self):
        rows, _ = self.job("bfs", "grid:20", "--source", 0)
        self.assertEqual(column(rows, "depth"), [v // 20 + v % 20 for v in range(400)])
        rows, _ = self.job("bfs", "mesh:5", "--source", 0)
        self.assertEqual(column(rows, "depth"), [v // 25 + v // 5 % 5 + v % 5 for v in range(125)])
        rows, _ = self.job("bfs", "path:30", "--source", 0)
        self.assertEqual(column(rows, "depth"), list(range(30)))
        kept = self.job("degree-sum", "road:100")[1]["arcs"] / (4 * 100 * 99)
        self.assertAlmostEqual(kept, 0.6, delta=0.02)
        self.assertEqual(self.job("bfs", "uniform:12", "--source", 0)[1]["reached"], 4096)
        self.assertNotEqual(self.job("degree-sum", "kron:10")[0],
                            self.job("degree-sum", "kron:10", "--seed", 2)[0])

    def test_components_and_triangles_ignore_direction(self):
        path = self.file("g.txt", "30 20\n20 10\n30 10\n50 40\n")
        rows, summary = self.job("components", path, "--directed")
        self.assertEqual(column(rows, "component"), [10, 10, 10, 40, 40])
        self.assertEqual(summary["components"], 2)
        rows, _ = self.job("triangles", path, "--directed")
        self.assertEqual(column(rows, "triangles"), [1, 1, 1, 0, 0])

    def test_sssp_takes_the_lightest_repeat_and_refuses_negative_weights(self):
        path = self.file("g.gr", "p sp 4 4\na 1 2 9\na 1 2 4\na 2 3 1\na 1 3 6\n")
        for flags, distances in [([], [0, 4, 5, math.inf]),
                                 (["--unweighted"], [0, 1, 1, math.inf])]:
            rows, _ = self.job("sssp", path, "--source", 1, *flags)
            self.assertEqual(column(rows, "distance", float), distances)
        self.assert_fails(1, "g.txt:2: the weight is -1", "sssp",
                          self.file("g.txt", "1 2 1\n2 2 -1\n"), "--source", 1)

    def test_pagerank_converges_or_says_that_it_did_not(self):
        path = self.file("g.txt", "1 2\n")
        rows, _ = self.job("pagerank", path, "--directed", "--tolerance", 1e-12)
        self.assertAlmostEqual(float(rows[0]["rank"]), 20 / 57, 11)
        self.assert_fails(1, "after 1000 iterations", "pagerank",
                          self.file("g.txt", "1 2\n2 3\n"), "--damping", 1)

    def test_parents_form_a_tree_across_weights_of_zero(self):
        rows, _ = self.job("sssp", self.file("g.txt", "10 20 0\n20 30 0\n30 40 2\n50 60 1\n"),
                           "--source", 40, "--parents")
        self.assertEqual(column(rows, "parent"), [20, 30, 40, 40, -1, -1])

    def test_communities_have_names_and_take_weights_on_request(self):
        path = self.file("g.txt", "ash elm 1\nelm oak 9\noak yew 1\nyew ash 9\n")
        rows, _ = self.job("communities", path, "--weighted")
        self.assertEqual(column(rows, "community", str), ["ash", "elm", "elm", "ash"])
        self.assert_notes(self.job("communities", path)[1], "with --weighted")
        self.assert_fails(1, "g.txt:1: the weight is -1", "communities",
                          self.file("g.txt", "1 2 -1\n"), "--weighted")

    def test_clustering_counts_arcs_among_the_neighbours_either_way(self):
        # 1 has the neighbours 2, 3 and 4, of whose six ordered pairs three are arcs.
        path = self.file("g.txt", "1 2\n3 1\n1 4\n2 3\n3 2\n4 3\n")
        rows, _ = self.job("lcc", path, "--directed")
        self.assertEqual(column(rows, "lcc", float), [1 / 2, 1 / 2, 1 / 3, 1 / 2])

    def test_each_job_on_each_generator(self):
        for graph in ("kron:12", "uniform:12", "grid:50"):
            for job in (["components"], ["pagerank"], ["triangles"], ["cores"], ["communities"],
                        ["components", "--strong", "--directed"], ["lcc", "--directed"],
                        ["betweenness", "--samples", 5],
                        ["sssp", "--source", "1,2", "--random-weights", "--parents"]):
                self.assertTrue(self.job(job[0], graph, *job[1:])[1]["verified"])

    def test_a_converted_graph_gives_the_same_distances(self):
        expected, _ = self.job("sssp", "grid:9", "--source", 0, "--random-weights")
        for name, first in (("g.mtx", 1), ("g.csv", 0), ("g.wel", 0), ("g.e", 0)):
            done = self.korral("convert", "grid:9", self.folder / name, "--random-weights")
            self.assertEqual(done.returncode, 0, done.stderr)
            rows, _ = self.job("sssp", self.folder / name, "--source", first)
            self.assertEqual(column(rows, "distance", float), column(expected, "distance", float))

    def test_a_file_that_says_it_is_directed(self):
        path = self.file("g.txt", "# Directed graph\n# Nodes: 3 Edges: 3\n1\t2\n2\t7\n1\t7\n")
        rows, summary = self.job("pagerank", path)
        self.assertEqual([round(rank, 5) for rank in column(rows, "rank", float)],
                         [0.19758, 0.28155, 0.52087])
        self.assert_notes(summary, "took the graph as directed")
        self.assertFalse(self.job("pagerank", path, "--undirected")[1]["directed"])

    def test_pagerank_follows_weights_when_asked(self):
        path = self.file("g.csv", "source,target,weight\n1,2,100\n1,3,1\n2,1,1\n3,1,1\n")
        self.assert_notes(self.job("pagerank", path, "--directed")[1], "--weighted")
        rows, _ = self.job("pagerank", path, "--directed", "--weighted", "--tolerance", 1e-10)
        first = 0.9 / 1.85  # r = 0.05 + 0.85 (1 - r)
        self.assertAlmostEqual(float(rows[1]["rank"]), 0.05 + 0.85 * first * 100 / 101)

    def test_names_work_in_sources_and_results(self):
        path = self.file("g.csv", 'source,target\nbirch,ash\nbirch,"cedar, red"\n=1+1,Zelkova\n')
        rows, _ = self.job("bfs", path, "--source", "cedar, red", "--parents")
        self.assertEqual([list(row.values()) for row in rows],
                         [["'=1+1", "-1", ""], ["Zelkova", "-1", ""], ["ash", "2", "birch"],
                          ["birch", "1", "cedar, red"], ["cedar, red", "0", "cedar, red"]])
        rows, _ = self.job("sssp", path, "--source", '=1+1,"cedar, red"')
        self.assertEqual(column(rows, "distance"), [0, 1, 2, 1, 0])
        self.assertEqual(column(self.job("components", path)[0], "component", str)[2:], ["ash"] * 3)
        self.assert_fails(1, "source 'oak' is not among", "bfs", path, "--source", "oak")
        self.assert_fails(2, "--source is 'oak'", "bfs", "grid:2", "--source", "oak")


if __name__ == "__main__":
    unittest.main()
