"""The manual's samples run, and the package agrees with what describes it."""

import pydoc
import re
import subprocess
import sys
import tomllib

import pytest

import meshlane
from meshes import ROOT

SAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "sample",
    [
        pytest.param(text, id=str(number), marks=[pytest.mark.blender] if "import bpy" in text else [])
        for number, text in enumerate(SAMPLES)
    ],
)
def test_a_sample_runs(sample, tmp_path):
    (tmp_path / "hero.fbx").write_bytes((ROOT / "tests/fixtures/flag.fbx").read_bytes())
    subprocess.run([sys.executable, "-c", sample], cwd=tmp_path, check=True)


def test_the_manual_has_samples():
    assert any("import trimesh" in sample for sample in SAMPLES)
    assert any("foreach_get" in sample for sample in SAMPLES)


def test_the_version_is_the_librarys():
    assert meshlane.__version__ == tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]


def test_help_shows_short_signatures():
    text = pydoc.render_doc(meshlane, renderer=pydoc.plaintext)
    assert "positions: 'ArrayLike'" in text
    assert "_SupportsArray" not in text
