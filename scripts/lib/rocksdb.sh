# shellcheck shell=bash
# Supplies a RocksDB library from a cache that every checkout and profile shares, so that Cargo
# need not compile it. Needs packages.sh, and the project's directory in $root.

# The RocksDB release that the bindings in Cargo.lock were made for.
rocksdb_version() {
  sed -n '/^name = "librocksdb-sys"$/{n;s/.*+\(.*\)"/\1/p;}' "${root:?}/Cargo.lock"
}

# Has Cargo compile the crate's bundled source, and keeps only the archive in $1. A run that is
# interrupted leaves its build directory for the next.
compile_rocksdb() {
  say "compiling RocksDB $(rocksdb_version) once, into $1"
  say "this takes about 45 CPU-minutes; with micromamba or conda installed it takes seconds"
  CARGO_PROFILE_RELEASE_DEBUG=false cargo build --manifest-path "$root/Cargo.toml" --locked \
    --release --package librocksdb-sys --target-dir "$1/build" </dev/null >&2
  mkdir -p "$1/lib"
  find "$1/build" -name librocksdb.a -exec mv {} "$1/lib/" \;
  [[ -f $1/lib/librocksdb.a ]] || die "the build left no librocksdb.a in $1/build"
  touch "$1/complete"
  rm -rf "$1/build"
}

# Exports the variables by which the rocksdb crate finds the library, unless the user has.
need_rocksdb() {
  [[ -z ${ROCKSDB_LIB_DIR:-} ]] || return 0
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/outflank
  local prebuilt compiled
  prebuilt=$cache/rocksdb-$(rocksdb_version)
  compiled=$prebuilt-static
  mkdir -p "$cache"
  {
    if has flock; then flock 9; fi
    if [[ ! -f $prebuilt/complete && ! -f $compiled/complete ]]; then
      install_from_conda_forge "RocksDB $(rocksdb_version)" "$prebuilt" "rocksdb=$(rocksdb_version)" ||
        compile_rocksdb "$compiled"
    fi
  } 9>"$cache/lock"
  if [[ -f $prebuilt/complete ]]; then
    export ROCKSDB_LIB_DIR=$prebuilt/lib
  else
    export ROCKSDB_LIB_DIR=$compiled/lib ROCKSDB_STATIC=1
  fi
}
