"""Which cases the report runs."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    title: str
    suite: str
    name: str
    gpu_size: str
    cpu_size: str
    quick_size: str = "4096"
    ours: str = "korral"
    is_core: bool = False  # These are in the summary, and are run at each number of threads.
    in_summary: bool = False  # These are in it too.

    @property
    def cases(self) -> str:
        """A pattern for ours and the peers'. Where ours has a setting, the others are ours too."""
        return "[^/]*" if self.ours == "korral" else self.ours

    def size(self, kind: str) -> str:
        return {"gpu": self.gpu_size, "cpu": self.cpu_size, "quick": self.quick_size}[kind]


def graph_job(title: str, name: str, kind: str = "kron", is_core: bool = False) -> Job:
    sizes = {"kron": ("kron:24", "kron:21"), "small": ("kron:20", "kron:17"),
             "grid": ("grid:4096", "grid:2048"), "road": ("road:4096", "road:2048"),
             "mesh": ("mesh:256", "mesh:160"), "uniform": ("uniform:24", "uniform:21"),
             "path": ("path:100000", "path:100000"), "tiny": ("kron:14", "kron:14")}[kind]
    return Job(title, "graph", name, *sizes, "kron:12", is_core=is_core)


def primitive(title: str, name: str, is_core: bool = False) -> Job:
    return Job(title, "core", name, str(2**28), str(2**24), is_core=is_core)


def on_meshes(title: str, name: str) -> list[Job]:
    return [graph_job(f"{title}, {kind}", name, kind) for kind in ("grid", "road", "mesh")]


def on_kron_and_road(title: str, name: str) -> list[Job]:
    """At one size everywhere, since a GPU's targets are over the CPU's time."""
    return [Job(title, "graph", name, "kron:21", "kron:21", "kron:12", in_summary=True),
            Job(f"{title}, road", "graph", name, "road:2048", "road:2048", "kron:12")]


def call(title: str, name: str = "") -> Job:
    return Job(title, "calls", name or title, str(2**26), str(2**22))


def cloud(title: str, name: str, is_core: bool = False) -> Job:
    return Job(title, "points", name, "50000000", "10000000", "120000", is_core=is_core)


def search(title: str, name: str, points: str) -> Job:
    return Job(title, "spatial", name, f"{points}:10000000", f"{points}:1000000",
               in_summary=points == "cube")


JOBS = [
    Job("direct forces", "particles", "forces_direct", "262144", "32768", is_core=True),
    Job("direct forces, double", "particles", "forces_direct_double", "262144", "32768"),
    Job("tree forces", "particles", "forces_tree", "10000000", "100000",
        ours="korral_theta0.5", is_core=True),
    Job("tree forces, double", "particles", "forces_tree_double", "10000000", "100000",
        ours="korral_theta0.5"),
    Job("FMM forces", "particles", "forces_fmm_plummer", "10000000", "1000000",
        ours="korral_tolerance0.0004", in_summary=True),
    Job("forces at the bodies' own positions", "particles", "forces_at", "262144", "32768"),
    Job("1,000 leapfrog steps", "particles", "leapfrog_1000_steps", "1024", "1024", "128"),
    Job("Lennard-Jones forces", "particles", "pair_forces", "fcc:100", "fcc:20", "fcc:6",
        in_summary=True),
    Job("100 steps of a melt", "particles", "melt", "fcc:100", "fcc:20", "fcc:6"),
    Job("100 steps of a melt, double", "particles", "melt_double", "fcc:100", "fcc:20", "fcc:6",
        in_summary=True),
    graph_job("degree sum", "degree_sum", is_core=True),
    *on_meshes("degree sum", "degree_sum"),
    *on_meshes("neighbor_reduce", "neighbor_reduce"),
    graph_job("BFS", "bfs", is_core=True),
    *on_meshes("BFS", "bfs"),
    graph_job("BFS, path", "bfs", "path"),
    graph_job("BFS, small", "bfs", "tiny"),
    graph_job("components", "components"),
    graph_job("components, grid", "components", "grid"),
    graph_job("PageRank", "pagerank"),
    graph_job("PageRank, uniform", "pagerank", "uniform"),
    *on_meshes("PageRank", "pagerank"),
    graph_job("shortest paths", "sssp"),
    *on_meshes("shortest paths", "sssp"),
    Job("shortest paths, graded grid", "graph", "sssp_graded", "grid:4096", "grid:2048", "grid:64"),
    graph_job("triangles", "triangles", "small"),
    *on_kron_and_road("core numbers", "cores"),
    *on_kron_and_road("strong components", "strong_components"),
    *on_kron_and_road("betweenness", "betweenness"),
    *on_kron_and_road("communities", "communities"),
    graph_job("graph from edges", "build"),
    cloud("occupied cells", "decimate_cells", is_core=True),
    cloud("centroids", "decimate_centroids", is_core=True),
    cloud("centroids, with a field", "decimate_field"),
    cloud("centroids, with a field and a label", "decimate_field_label"),
    cloud("centroids, double", "decimate_double"),
    search("count within a radius", "count_within", "cube"),
    search("count within a radius, Plummer", "count_within", "plummer"),
    search("16 nearest", "nearest_16", "cube"),
    search("16 nearest, Plummer", "nearest_16", "plummer"),
    search("friends-of-friends", "friends_of_friends", "cube"),
    search("friends-of-friends, Plummer", "friends_of_friends", "plummer"),
    Job("read binary PCD", "points", "read_pcd_binary", "3000000", "3000000", "120000"),
    Job("read ascii PCD", "points", "read_pcd_ascii", "3000000", "3000000", "120000"),
    primitive("transform", "transform"),
    primitive("reduce", "reduce"),
    primitive("scan", "scan", is_core=True),
    primitive("scan, float", "scan_float"),
    primitive("copy_if", "copy_if"),
    primitive("unique", "unique"),
    primitive("reduce_by_key", "reduce_by_key"),
    primitive("reduce_by_key, float", "reduce_by_key_float"),
    primitive("sort", "sort", is_core=True),
    primitive("sort_by_key", "sort_by_key"),
    call("sort, descending", "sort_descending"),
    call("sort of a zip", "sort_zip"),
    call("sort_by_key, zipped values", "sort_by_key_zip"),
    call("sort by a comparator", "sort_comparator"),
    *(call(f"segmented_sort, {length} each", f"segmented_sort_{length}")
      for length in (30, 300, 3000)),
    call("scan, double", "scan_double"),
    call("scan by key, float", "scan_by_key_float"),
    call("scan by key, double", "scan_by_key_double"),
    call("reduce_by_key, double", "reduce_by_key_double"),
    *map(call, ["merge", "merge_by_key", "set_union", "set_intersection", "set_difference",
                "set_symmetric_difference", "min_element", "max_element", "remove_if"]),
    Job("sequential_for", "core", "sequential_for", "100000", "100000"),
]

# The counter in which a case states its work, and the case that measures the limit for it.
LIMITS = {
    "bytes": Job("copy bandwidth", "machine", "copy", str(2**27), str(2**27)),
    "float_flop": Job("FMA rate in float", "machine", "fma_float", "65536", "65536"),
    "double_flop": Job("FMA rate in double", "machine", "fma_double", "65536", "65536"),
}
