# shellcheck shell=bash
# What the tests with real daemons share: a sandbox, the binary, and waiting. Needs packages.sh, and
# the project's directory in $root.

# Runs this script again, with ARGS, in namespaces of its own: it has no network but its loopback,
# and all that it starts ends with it. Returns 1 if the machine does not allow that.
enter_sandbox() {
  if [[ -n ${SANDBOXED:-} ]]; then
    ip link set lo up
    return
  fi
  has ip || install_packages iproute2 iproute2 iproute iproute2 iproute2
  local unshare=(unshare --net --pid --fork --mount-proc --kill-child)
  [[ $(id -u) == 0 ]] || unshare+=(--map-root-user)
  "${unshare[@]}" ip link set lo up 2>/dev/null || return 1
  SANDBOXED=1 exec "${unshare[@]}" bash "$0" "$@"
}

# Exports OUTFLANK, the binary to test, and builds it unless the user has named one.
need_outflank() {
  has jq || install_packages jq jq jq jq jq
  if [[ -z ${OUTFLANK:-} ]]; then
    OUTFLANK=$("${root:?}/scripts/cargo" build --manifest-path "$root/Cargo.toml" --locked --release \
      --message-format json-render-diagnostics | jq --raw-output '.executable // empty')
  fi
  OUTFLANK=$(realpath "$(command -v "$OUTFLANK")")
  export OUTFLANK
  unset "${!OUTFLANK_@}"
}

# Moves to a new directory. When the script ends, so do its background jobs, and the directory goes
# too unless there was a failure.
enter_scratch() {
  scratch=$(mktemp -d)
  cd "$scratch" || exit
  # The script may end inside a command whose messages are redirected.
  exec 9>&2
  trap 'leave_scratch $? 2>&9' EXIT
  trap 'exit 130' INT TERM
}

leave_scratch() {
  local job
  for job in $(jobs -p); do
    end_process "$job"
  done
  if (($1 == 0)); then rm -rf "$scratch"; else say "the logs are in $scratch"; fi
}

# Kills a background job, and waits for it in silence.
end_process() {
  { kill -KILL "$1" && wait "$1"; } 2>/dev/null || true
}

# eventually WHAT COMMAND…: repeats the command until it succeeds. The limit only prevents a hang.
eventually() {
  local deadline=$((SECONDS + 300))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "waited in vain for $1"
    sleep 0.2
  done
}

# holds FILTER COMMAND…: whether the jq filter is true of the command's output.
holds() {
  local output
  output=$("${@:2}") && [[ -n $output ]] && jq --exit-status "$1" <<<"$output" >/dev/null
}

new_token() {
  od -An -N16 -tx1 /dev/urandom | tr -d ' '
}
