# shellcheck shell=bash
# Installs the system packages that a build lacks, and says so.

say() {
  printf 'outflank: %s\n' "$*" >&2
}

die() {
  say "$@"
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    die "run this as root, then try again: $*"
  fi
}

# install_packages WHAT APT DNF PACMAN BREW: the names of WHAT for each package manager.
install_packages() {
  local names
  say "installing $1"
  if has apt-get; then
    read -ra names <<<"$2"
    as_root apt-get update -qq || say "the package lists could not be updated; trying without"
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "${names[@]}"
  elif has dnf; then
    read -ra names <<<"$3"
    as_root dnf install -q -y "${names[@]}"
  elif has pacman; then
    read -ra names <<<"$4"
    as_root pacman -S --needed --noconfirm "${names[@]}"
  elif has brew; then
    read -ra names <<<"$5"
    brew install "${names[@]}"
  else
    die "this system's package manager is unknown; install $1, then try again"
  fi </dev/null >&2
}

# install_from_conda_forge WHAT PREFIX PACKAGE…: leaves the file PREFIX/complete if it succeeds.
install_from_conda_forge() {
  local conda
  for conda in micromamba mamba conda; do
    has "$conda" || continue
    say "installing $1 from conda-forge in $2"
    rm -rf "$2"
    "$conda" create --quiet --yes --prefix "$2" --override-channels --channel conda-forge \
      "${@:3}" </dev/null >&2 && touch "$2/complete" && return
    say "$conda could not install it"
  done
  return 1
}

# Whether bindgen will find libclang. Xcode's command-line tools include it.
has_libclang() {
  [[ -n ${LIBCLANG_PATH:-} || $(uname) == Darwin ]] && return
  local pattern
  for pattern in '/usr/lib/llvm-*/lib/libclang.so' '/usr/lib*/libclang.so' '/usr/local/lib/libclang.so'; do
    compgen -G "$pattern" >/dev/null && return
  done
  return 1
}

need_build_tools() {
  has cargo || die "Rust is not installed; see https://rustup.rs"
  has c++ || install_packages "a C++ compiler" g++ gcc-c++ gcc gcc
  has_libclang || install_packages "libclang, for RocksDB's bindings" libclang-dev clang-devel clang llvm
}

need_lint_tools() {
  has shellcheck || install_packages shellcheck shellcheck ShellCheck shellcheck shellcheck
  cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
  cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
}

# The browser of the page's tests, with its driver: Chromium, or Firefox if TEST_BROWSER says so.
need_browser() {
  if [[ ${TEST_BROWSER:-} != firefox ]]; then
    has chromedriver || install_packages "Chromium, for the page's tests" \
      "chromium chromium-driver" "chromium chromedriver" chromium chromedriver
    return
  fi
  has firefox || install_packages "Firefox, for the page's tests" firefox-esr firefox firefox firefox
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/outflank/geckodriver
  PATH=$PATH:$prefix/bin
  has geckodriver || install_from_conda_forge geckodriver "$prefix" geckodriver ||
    cargo install --locked --root "$prefix" geckodriver
}
