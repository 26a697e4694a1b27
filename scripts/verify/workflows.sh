#!/usr/bin/env bash
# The hosted workflow's syntax. Only its host can run it.
source scripts/verify/common.sh

conda_program actionlint
actionlint .github/workflows/*.yml
echo "actionlint accepts the workflow"
