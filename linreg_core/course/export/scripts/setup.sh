#!/usr/bin/env bash
# Gradescope runs this once. It finds or installs a Python that the grader can use.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
[ -f "$source/assignment.json" ] || source="$source/source"

if python3 -c 'import sys, msgspec, numpy, scipy; sys.exit(sys.version_info < (3, 13))' 2>/dev/null; then
    exit 0
fi
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --target "$source/tools" uv
"$source/tools/bin/uv" venv --no-project --python '>=3.13' "$source/venv"
"$source/tools/bin/uv" pip install --python "$source/venv/bin/python" --only-binary :all: \
    msgspec numpy scipy
