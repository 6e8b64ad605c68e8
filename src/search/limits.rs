//! Where the layers of the search meet, in empty squares. Each affects speed alone.

/// The most empties that are searched without sorting or remembering moves. `last` has a function
/// for each number up to this.
pub const UNSORTED_MAX: u32 = 5;

/// The fewest empties whose bounds go to the shared table, not to a thread's own cache.
pub const TABLE_MIN: u32 = 11;

/// The fewest empties at which moves are ordered by the full evaluation, and at which a search
/// can be stopped. Below it a subtree takes microseconds.
pub const DEEP_MIN: u32 = 14;

/// The same two limits where one side has a wide lead.
pub const TABLE_MIN_IF_LOPSIDED: u32 = 14;
pub const DEEP_MIN_IF_LOPSIDED: u32 = 15;

/// The most empties that the `near` layer is given.
pub const NEAR_MAX: u32 = DEEP_MIN_IF_LOPSIDED - 1;

/// The fewest empties at which a selective search is selective. Below it, it asks for a proof.
pub const SELECTIVE_MIN: u32 = 12;

/// The fewest empties at which other threads may take some of a node's moves.
pub const SPLIT_MIN: u32 = 16;

/// The fewest empties at which the cost model may order the moves of a mover with no wide lead.
pub const CLOSE_PLANNED_MIN: u32 = 22;

/// The most empties that the root solves by one principal-variation search, with no guess first.
pub const PRINCIPAL_MAX: u32 = 12;

// The `near` layer lists at most 16 moves, and its ordering terms go no further.
const _: () = assert!(NEAR_MAX <= 16 && PRINCIPAL_MAX < DEEP_MIN && SELECTIVE_MIN <= DEEP_MIN);
