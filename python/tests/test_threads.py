"""Threads and processes."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import meshlane
from meshes import cube, hills


def test_other_threads_run_during_a_call():
    # NumPy releases the GIL too, so these arguments give it nothing to do.
    corners = np.random.default_rng(1).random((90_000, 3), np.float32)
    go, ran, interval = threading.Event(), [], sys.getswitchinterval()
    meshlane.creased_normals(corners[:3])
    # Now Python takes the GIL from no thread, so the other runs only if the call lets it go.
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=lambda: ran.append(go.wait()))
        thread.start()
        go.set()
        for _ in range(20):
            if not ran:
                meshlane.creased_normals(corners)
        assert ran
    finally:
        sys.setswitchinterval(interval)
    thread.join()


def test_threads_share_a_tree_that_one_refits():
    positions, triangles = cube()
    tree, directions = meshlane.Bvh(positions, triangles), np.tile([1, 0.1, 0.2], (1500, 1))

    def work(number):
        tree.refit(positions * (1 + number % 2))
        return set(tree.raycast((0, 0, 0), directions).distances.tolist())

    with ThreadPoolExecutor(4) as pool:
        assert all(distances in ({1}, {2}) for distances in pool.map(work, range(16)))


def shared_work():
    positions, triangles, _ = hills(40)
    tree = meshlane.Bvh(positions, triangles)
    return np.r_[tree.raycast(positions + 1, (-1, -1, -1)).distances, tree.closest_points(positions + 0.1).distances]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_does_not_wait_for_its_parents_threads():
    wanted = shared_work()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(shared_work).get(timeout=120), wanted)
