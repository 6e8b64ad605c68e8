# shellcheck shell=bash
# Supplies the Python package's tools, in a virtual environment outside the checkout. Needs
# packages.sh, and the project's directory in $root.

# Sets $venv to an environment that has python/requirements-dev.txt, and puts it on the path.
need_python_tools() {
  local wanted=${root:?}/python/requirements-dev.txt
  venv=${OUTFLANK_VENV:-${XDG_CACHE_HOME:-$HOME/.cache}/outflank/venv}
  if ! cmp -s "$wanted" "$venv/requirements.txt"; then
    python3 -c 'import ensurepip' 2>/dev/null ||
      install_packages "Python" "python3 python3-venv" python3 python python
    say "installing the Python tools in $venv"
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$wanted" >&2
    cp "$wanted" "$venv/requirements.txt"
  fi
  export PATH=$venv/bin:$PATH PYO3_PYTHON=$venv/bin/python
}
