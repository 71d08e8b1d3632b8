#!/usr/bin/env bash
# Gradescope copies this beside source/, submission/ and results/, and runs it on each submission.
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source" ] || root="$(dirname "$root")"

python="$root/source/venv/bin/python"
[ -x "$python" ] || python=python3
wheels=("$root"/source/linreg_core-*.whl)
PYTHONPATH="${wheels[0]}" exec "$python" -P -m linreg_core.course.export.autograder "$root"
