#!/usr/bin/env bash
# The renderer's tests on a newer software driver, under a validation layer that checks the synchronization of dynamic
# rendering. Debian's does not. Both come from conda-forge.
source scripts/verify/common.sh

prefix=$cache/vulkan
if [[ ! -d $prefix ]]; then
    command -v micromamba >/dev/null || fail "this check needs micromamba"
    quietly micromamba create -y -p "$prefix" -c conda-forge 'vulkan-validation-layers>=1.4.341' 'mesa-lavapipe>=26'
fi
# The layer's manifest names its library without a folder.
sed "s|\"libVkLayer|\"$prefix/lib/libVkLayer|" "$prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" \
    >"$scratch/validation.json"
drivers=("$prefix"/share/vulkan/icd.d/lvp_icd.*.json)
export VK_LAYER_PATH=$scratch VK_DRIVER_FILES=${drivers[0]} VK_ICD_FILENAMES=${drivers[0]}

quietly cargo test --locked --lib render::
quietly cargo test --locked --test render
FFI_TEST=render quietly cargo test --locked --test ffi programs::
echo "The renderer passes with $(cd "$prefix/conda-meta" && echo mesa-lavapipe-* vulkan-validation-layers-* | sed 's/\.json//g')"
