# shellcheck shell=bash disable=SC2154,SC2034
# The network and the faults of scripts/soak, whose variables and functions it uses. A freeze or a
# network fault lasts until it is healed, so faults overlap.

address=127.0.0.1:0
has_network=
declare -A frozen=() cut=()

# Gives each host a namespace on one bridge, if this is the sandbox and the kernel has the parts.
build_network() {
  [[ -n ${SANDBOXED:-} ]] && mount -t tmpfs none /run && ip link add name switch type bridge &&
    ip link set switch up || return 1
  local host number=0
  for host in "${hosts[@]}"; do
    number=$((number + 1))
    ip netns add "$host" && ip link add "$host" type veth peer name eth0 netns "$host" &&
      ip link set "$host" master switch up && ip -n "$host" link set eth0 up &&
      ip -n "$host" address add "10.0.0.$number/24" dev eth0 && ip -n "$host" link set lo up &&
      filter "$host" "numgen random mod 2 < 0 drop" "" || return 1
  done
  has_network=1 address=10.0.0.1:7464
}

# on HOST COMMAND…: becomes the command, so call it in a subshell.
on() {
  if [[ -n $has_network ]]; then exec ip netns exec "$@"; else exec "${@:2}"; fi
}

# filter HOST IN OUT: replaces its rules for the packets that it receives and sends.
filter() {
  ip netns exec "$1" nft "flush ruleset; table inet soak {
    chain in { type filter hook input priority 0; $2
    }; chain out { type filter hook output priority 0; $3
    }
  }"
}

heal_network() {
  local host
  for host in "$@"; do
    [[ -z ${cut[$host]:-} ]] || filter "$host" "" ""
    unset "cut[$host]"
  done
}

thaw() {
  local host
  for host in "$@"; do
    [[ -z ${frozen[$host]:-} ]] || kill -CONT "${pid[$host]}"
    unset "frozen[$host]"
  done
}

heal_some() {
  local host
  for host in "${hosts[@]}"; do
    ((RANDOM % 4)) || heal_network "$host"
    ((RANDOM % 6)) || thaw "$host"
  done
}

heal_all() {
  heal_network "${hosts[@]}"
  thaw "${hosts[@]}"
}

pick_worker() { victim=${workers[RANDOM % ${#workers[@]}]}; }
has_ended() { ! kill -0 "$1" 2>/dev/null; }

kill_worker() {
  pick_worker
  thaw "$victim"
  end_process "${pid[$victim]}"
  start_worker "$victim"
}

stop_worker() {
  pick_worker
  thaw "$victim"
  kill -TERM "${pid[$victim]}"
  eventually "$victim to stop" has_ended "${pid[$victim]}"
  start_worker "$victim"
}

kill_submitter() {
  end_process "${pid[submitter]}"
  start_submitter
}

freeze_worker() {
  pick_worker
  frozen[$victim]=1
  kill -STOP "${pid[$victim]}"
}

# For up to longer than the lease, so that it wakes to find every worker overdue.
freeze_coordinator() {
  kill -STOP "${pid[coordinator]}"
  sleep $((1 + RANDOM % 4))
  kill -CONT "${pid[coordinator]}"
}

disturb() {
  victim=${hosts[RANDOM % ${#hosts[@]}]}
  cut[$victim]=1
  filter "$victim" "$1" "$2"
}

partition() { disturb drop drop; }
# Its calls arrive and its replies do not, or the other way round.
deafen() { disturb drop ""; }
lose_packets() { disturb "numgen random mod 100 < 30 drop" "numgen random mod 100 < 30 drop"; }

# Lets at least one worker reach the coordinator, and waits until results flow.
await_writes() {
  pick_worker
  heal_network coordinator submitter "$victim"
  thaw "$victim"
  await_progress
}

revive_coordinator() {
  end_process "${pid[coordinator]}"
  deaths=$((deaths + 1))
  check_acknowledged
  start_coordinator
}

kill_coordinator() {
  await_writes
  revive_coordinator
}

can_trace() {
  sleep 1 &
  strace --quiet=all --output /dev/null --attach $! 2>/dev/null
}

# sabotage CALL EFFECT STATUS: tampers with the coordinator's next such call on RocksDB's log.
sabotage() {
  await_writes
  local logs=("$PWD"/outflank.db/[0-9]*.log) deadline=$((SECONDS + 300))
  strace --quiet=all --follow-forks --output trace.log --trace-path "${logs[-1]}" --trace "$1" \
    --inject "$1:$2" --attach "${pid[coordinator]}" 2>>strace.log &
  until has_ended "${pid[coordinator]}"; do
    ((SECONDS < deadline)) || die "the coordinator outlived $1:$2"
    keep_busy
    sleep 0.1
  done 2>>faults.log
  wait "${pid[coordinator]}" || (($? == $3)) || die "$1:$2 ended the coordinator in the wrong way"
  revive_coordinator
}

kill_before_write() { sabotage write signal=KILL 137; }
kill_before_sync() { sabotage fdatasync signal=KILL 137; }
fail_sync() { sabotage fdatasync error=EIO 1; }
