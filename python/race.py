"""race.py [MESH...]: meshlane against trimesh and libigl, on a sphere and on each mesh file.

Everyone starts from the same float64 and int64 arrays, which is what the peers use, so our time includes converting
them. A time is the best of several runs taken in turn. `make race-python` gives everyone one thread.
"""

import sys
import time
from importlib.metadata import version
from pathlib import Path

import igl
import numpy as np
import trimesh

import meshlane

TARGET = 5
TOLERANCE = 1e-8  # trimesh's own


def best_seconds(runners):
    best, started = [float("inf")] * len(runners), time.perf_counter()
    rounds = 0
    while rounds < 5 or time.perf_counter() - started < 1:
        rounds += 1
        for number, runner in enumerate(runners):
            for _ in range(2):
                before = time.perf_counter()
                runner()
                best[number] = min(best[number], time.perf_counter() - before)
    return best


def trimesh_weld(loose, faces):
    mesh = trimesh.Trimesh(loose, faces, process=False)
    mesh.merge_vertices()
    return mesh.vertices, mesh.faces


def igl_weld(loose, faces, tolerance):
    vertices, _, _, triangles = igl.remove_duplicate_vertices(loose, faces, tolerance)
    return vertices, triangles


def our_weld(loose, faces, tolerance):
    welded = meshlane.weld(loose, faces, tolerance=tolerance, rule="grid")
    return welded.positions, welded.triangles


def same_normals(ours, theirs):
    # Where faces cancel or have no area, the answer is a matter of taste.
    return np.mean(np.linalg.norm(ours - theirs, axis=1) < 1e-3) > 0.995


def same_weld(ours, theirs):
    return len(ours[0]) == len(theirs[0]) and np.allclose(ours[0][ours[1]], theirs[0][theirs[1]], 0, 2 * TOLERANCE)


def contests(v, f):
    """The work, the peer's name, our run, the peer's run, and the check that they agree."""
    loose, faces = v[f].reshape(-1, 3), np.arange(f.size).reshape(-1, 3)
    by_area, by_angle = igl.PER_VERTEX_NORMALS_WEIGHTING_TYPE_AREA, igl.PER_VERTEX_NORMALS_WEIGHTING_TYPE_ANGLE

    def normals(weight):
        return lambda: meshlane.vertex_normals(v, f, weight=weight)

    def weld(tolerance):
        return lambda: our_weld(loose, faces, tolerance)

    return [
        ("normals by area", "libigl", normals("area"), lambda: igl.per_vertex_normals(v, f, by_area), same_normals),
        ("normals by angle", "libigl", normals("angle"), lambda: igl.per_vertex_normals(v, f, by_angle), same_normals),
        (
            "normals by angle",
            "trimesh",
            normals("angle"),
            lambda: trimesh.Trimesh(v, f, process=False).vertex_normals,
            same_normals,
        ),
        ("exact weld", "libigl", weld(0), lambda: igl_weld(loose, faces, 0), same_weld),
        ("weld on a grid", "libigl", weld(TOLERANCE), lambda: igl_weld(loose, faces, TOLERANCE), same_weld),
        ("weld on a grid", "trimesh", weld(TOLERANCE), lambda: trimesh_weld(loose, faces), same_weld),
    ]


def main():
    print(", ".join(f"{name} {version(name)}" for name in ("meshlane", "trimesh", "libigl", "numpy", "scipy")))
    sphere = trimesh.creation.icosphere(7)
    meshes = {"sphere": (sphere.vertices, sphere.faces)}
    for path in sys.argv[1:]:
        part = meshlane.Model.read(path).merged()
        welded = meshlane.weld(part.positions, part.triangles, drop_unused=True)
        meshes[Path(path).stem] = welded.positions, welded.triangles
    print(f"{'mesh':16}{'triangles':>10}  {'work':18}{'peer':9}{'ours, ms':>10}{'peer, ms':>10}{'ratio':>8}")
    for name, (vertices, triangles) in meshes.items():
        for work, peer, ours, theirs, agree in contests(np.array(vertices, np.float64), np.array(triangles, np.int64)):
            if not agree(ours(), theirs()):
                sys.exit(f"{name}: {peer} and meshlane disagree on {work}")
            own, other = best_seconds([ours, theirs])
            note = "" if other / own >= TARGET else f"  below {TARGET}x"
            times = f"{own * 1e3:10.3f}{other * 1e3:10.3f}{other / own:7.1f}x"
            print(f"{name:16}{len(triangles):10}  {work:18}{peer:9}{times}{note}", flush=True)


if __name__ == "__main__":
    main()
