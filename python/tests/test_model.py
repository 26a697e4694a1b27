"""Model files."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_array_equal

import meshlane
from meshes import MODELS, ROOT, assert_close, cube, hills


@pytest.mark.parametrize("extension", ["obj", "ply", "glb", "gltf"])
def test_what_is_written_is_read_back_by_us_and_by_trimesh(extension, tmp_path):
    positions, triangles, uvs = hills()
    model, path = meshlane.Model(), tmp_path / f"Hügel.{extension}"
    model.add(positions, triangles, uvs=uvs)
    model.write(path)
    for read in (meshlane.Model.read(path), meshlane.Model.from_bytes(bytearray(model.to_bytes(extension)), extension)):
        (part,) = read.parts
        assert_array_equal(part.positions[part.triangles], positions[triangles])
        assert_close(part.uvs[part.triangles], uvs[triangles])
    assert_close(trimesh.load_mesh(path, skip_materials=True).triangles, positions[triangles])


def test_parts_are_read_only_and_follow_the_model():
    model = meshlane.Model()
    assert model.parts == ()
    model.add(cube()[0] + 2, cube()[1], name="box", colors=np.ones((8, 4)))
    with pytest.raises(ValueError, match="read-only"):
        model.parts[0].positions[0] = 0
    assert model.center().tolist() == [-2, -2, -2]
    assert_array_equal(model.parts[0].positions, cube()[0])
    model.cook()
    assert (model.parts[0].name, model.parts[0].normals.shape, model.parts[0].colors.shape) == ("box", (24, 3), (24, 4))


def test_cooking_simplifies_and_compresses():
    positions, triangles, uvs = hills(30)
    model = meshlane.Model()
    model.add(positions, triangles, uvs=uvs)
    model.cook(simplify=0.5, lods=[0.25], quantize=True, compress=True)
    data = model.to_bytes("glb")
    assert all(name in data for name in (b"MSFT_lod", b"KHR_mesh_quantization", b"EXT_meshopt_compression"))
    part = meshlane.Model.from_bytes(data, "glb").merged()
    assert 0 < len(part.triangles) <= len(triangles) / 2
    assert_close(part.uvs, part.positions[:, :2], 1e-3)


@pytest.mark.filterwarnings("ignore:a texture is left out")
@pytest.mark.parametrize("name", ["flag.fbx", "torus_draco.glb", "torus_meshopt.glb"])
def test_the_optional_readers_are_built_in(name):
    assert len(meshlane.Model.read(ROOT / "tests/fixtures" / name).parts[0].triangles) > 0


def test_groups_and_lines_are_kept():
    text = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no faces\ng a\nf 1 2 3\ng b\nf 1 2 4\nf 1 3 4\no wire\nl 1 2 3\n"
    faces, wire = meshlane.Model.from_bytes(text, "obj").parts
    assert faces.groups == (meshlane.Group("a", slice(0, 1)), meshlane.Group("b", slice(1, 3)))
    assert (wire.triangles.shape, wire.lines.shape) == ((0, 3), (2, 2))


@pytest.mark.filterwarnings("ignore:a texture is left out")
def test_a_character_is_posed_by_its_clip():
    model = meshlane.Model.read(ROOT / "tests/fixtures/flag.fbx")
    (clip, seconds), *_ = model.clips.items()
    rest, later = (next(p for p in model.placements(clip, t) if p.skeleton is not None) for t in (0, seconds / 2))
    part, joints = model.parts[later.part], model.skeletons[later.skeleton].joints
    assert later.joint_matrices.shape == (len(joints), 4, 4)
    assert joints[0].inverse_bind_matrix[3].tolist() == [0, 0, 0, 1]
    posed = part.deformer().pose(later.joint_matrices).positions
    blend = np.einsum("nk,nkij->nij", part.weights, later.joint_matrices[part.joints])
    assert_close(posed, np.einsum("nij,nj->ni", blend[:, :3, :3], part.positions) + blend[:, :3, 3], 1e-4)
    assert abs(posed - part.deformer().pose(rest.joint_matrices).positions).max() > 1e-3


def test_what_is_lost_is_a_warning_at_the_callers_line():
    with pytest.warns(meshlane.ModelWarning) as caught:
        meshlane.Model.read(MODELS / "rig.glb").to_bytes("stl")
    assert "dropped glTF's animations" in [str(warning.message) for warning in caught]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda folder: meshlane.Model.read(folder / "absent.obj"), FileNotFoundError, "absent.obj"),
        (lambda folder: meshlane.Model().write(folder / "absent/a.glb"), OSError, "its folder does not exist"),
        (lambda folder: meshlane.Model().write(folder / "a.blend"), ValueError, "blend"),
        (lambda _: meshlane.Model.from_bytes(b"glTF", "glb"), ValueError, "cut short"),
        (lambda _: meshlane.Model().placements("walk"), ValueError, "walk"),
        (lambda _: meshlane.Model().placements(-1), IndexError, "clip is -1"),
        (lambda _: meshlane.Model().cook(simplify=2), ValueError, "is 2"),
        (lambda _: meshlane.Model().add(*cube(), colors=np.full((8, 3), 255, "u1")), ValueError, "from 0 to 1"),
        (lambda _: meshlane.Model().add(np.eye(3), []), ValueError, "triangles is empty"),
    ],
)
def test_a_failure_is_the_exception_that_python_would_raise(call, error, message, tmp_path):
    with pytest.raises(error, match=message):
        call(tmp_path)
    assert list(tmp_path.iterdir()) == []
