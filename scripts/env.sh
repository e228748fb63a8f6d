# Sourced by the other scripts: moves to the root and puts a virtual environment with the
# development tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

[ -x .venv/bin/python ] || python3 -m venv .venv
export VIRTUAL_ENV="$PWD/.venv" PATH="$PWD/.venv/bin:$PATH"

# Installs a requirements file, unless this very file has been installed already.
require() {
  local stamp=".venv/installed-${1//\//-}"
  cmp -s "$1" "$stamp" || { python -m pip install --quiet -r "$1" && cp "$1" "$stamp"; }
}

# Installs a folder's npm packages, unless this very lock file has been installed already.
require_npm() (
  cd "$1" || exit
  cmp -s package-lock.json node_modules/.installed ||
    { npm ci --ignore-scripts --no-audit --no-fund && cp package-lock.json node_modules/.installed; }
)

require python/requirements/dev.txt
