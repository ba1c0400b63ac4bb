#!/usr/bin/env bash
# Installs nerdiag in a fresh environment and does the main job there: check-install.sh wheel|git
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/env"
if [ "${1:-wheel}" = git ]; then
    "$scratch/env/bin/pip" install -q "git+file://$root"
else
    "$scratch/env/bin/pip" wheel -q --no-deps -w "$scratch" "$root"
    "$scratch/env/bin/pip" install -q "$scratch"/nerdiag-*.whl
fi
python3 "$root/packaging/smoke.py" "$scratch/env/bin/nerdiag"
