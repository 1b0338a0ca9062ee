#!/usr/bin/env bash
# Sets up .venv on first use, then runs `qe-tf ARGS`. `./run_all.sh test` runs every check.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=$root/.venv
# Written last, so an interrupted or outdated set-up is done again.
stamp=$venv/qe-tf-ready
wanted="$root $(cat "$root/requirements.txt" "$root/setup.cfg" | cksum)"

find_python() {
  local supported='import sys, ensurepip; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))'
  local candidate
  for candidate in ${PYTHON:-} python3 python3.12 python3.11 python \
    "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[12]*/bin/python; do
    if "$candidate" -c "$supported" 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  echo "error: qe-tf needs Python 3.11 or 3.12 with its venv module. Install one (on Debian or" \
    "Ubuntu: apt install python3-venv), or name it: PYTHON=/path/to/python3.12 $0" >&2
  return 1
}

set_up() {
  echo "Setting up $venv. This takes a few minutes, once." >&2
  rm -f "$stamp"
  if ! "$venv/bin/python" -m uv --version >/dev/null 2>&1; then
    local python
    python=$(find_python)
    "$python" -m venv --clear "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check uv
  fi
  # uv installs ten times faster than pip, but does not read pip's choice of index.
  local index
  index=${PIP_INDEX_URL:-$("$venv/bin/python" -m pip config get global.index-url 2>/dev/null || true)}
  "$venv/bin/python" -m uv pip install --quiet --compile-bytecode ${index:+--default-index "$index"} \
    --constraint "$root/requirements.txt" --editable "${root}[vectors,cluster,serve,dev]"
  echo "$wanted" >"$stamp"
}

if [[ $(cat "$stamp" 2>/dev/null) != "$wanted" || ! -x $venv/bin/python ]]; then
  set_up >&2
fi
if [[ -z ${QE_TF_DATA+set} && -d $root/../shared/data ]]; then
  export QE_TF_DATA=$root/../shared/data
fi

if [[ ${1:-} == test ]]; then
  shift
  cd "$root"
  export PATH=$venv/bin:$PATH
  ruff check .
  ruff format --check .
  lint-imports
  mypy
  exec pytest --numprocesses=2 "$@"
fi
exec "$venv/bin/python" -P -m qe_tf "$@"
