#!/usr/bin/env bash
# The Python package as pip's users get it: one optimized wheel, built from the last commit's git URL.
source scripts/verify/common.sh

scripts/require.sh python3-venv
export CARGO_TARGET_DIR=$target
url="git+file://$root@$(git rev-parse HEAD)#subdirectory=python"
cd "$scratch"
quietly "${PYTHON:-python3}" -m venv newest
quietly newest/bin/pip wheel --no-deps "$url"
wheel=(meshlane-*-abi3-*.whl)
[[ -f ${wheel[0]} ]] || fail "pip built no abi3 wheel"

quietly newest/bin/pip install "${wheel[0]}" -r "$root/python/requirements-test.txt"
quietly newest/bin/pytest "$root/python/tests"
quietly newest/bin/python -m mypy.stubtest meshlane._native
echo "${wheel[0]} passes the tests, and agrees with its stubs"

quietly "${PYTHON:-python3}" -m venv oldest
quietly oldest/bin/pip install "${wheel[0]}" 'numpy==1.26.*' 'trimesh<5' pillow pytest 'bpy==4.5.*'
quietly oldest/bin/pytest -m 'blender or not blender' "$root/python/tests"
echo "It passes with NumPy 1.26, and inside Blender 4.5"
