//! One side's clock under GTP's time rules: main time, then periods of so many moves each.

use std::time::Duration;

/// What is kept back for the controller's delays.
const MARGIN: Duration = Duration::from_millis(50);

/// The last empties take no time worth planning for.
const FREE_EMPTIES: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Clock {
    left: Duration,
    /// The moves to make within `left`, or 0 in main time.
    moves: u32,
    /// The time and the moves of each period after that.
    period: (Duration, u32),
}

impl Clock {
    /// No clock if there is no time at all. A period with time but no moves is GTP's way to say that
    /// there is no limit, so each move has a period without end.
    pub fn new(main: Duration, period: Duration, moves: u32) -> Option<Self> {
        let is_unlimited = !period.is_zero() && moves == 0;
        let period = if is_unlimited { (Duration::MAX, 1) } else { (period, moves) };
        let mut clock = Self { left: main, moves: 0, period };
        clock.renew_if(main.is_zero() || is_unlimited);
        (!clock.left.is_zero()).then_some(clock)
    }

    /// `clock` after the controller has said what is left.
    pub fn corrected(clock: Option<Self>, left: Duration, moves: u32) -> Self {
        let mut clock =
            Self { left, moves, period: clock.map_or((Duration::ZERO, 0), |c| c.period) };
        clock.renew_if(left.is_zero() && moves == 0);
        clock
    }

    /// The time for an ordinary move with `empties` left, and the most for any move.
    pub fn allowance(&self, empties: u32) -> (Duration, Duration) {
        let usable = self.left.saturating_sub(MARGIN);
        let moves = match self.moves {
            0 => empties.saturating_sub(FREE_EMPTIES) / 2 + 2,
            moves => moves,
        };
        // Main time need not last the game if periods follow, and some controllers report a period
        // as they do main time, with no moves. Neither is overrun at a period's pace.
        let paced = usable.min(self.period.0.saturating_sub(MARGIN)).checked_div(self.period.1);
        let paced = paced.filter(|_| self.moves == 0).unwrap_or_default();
        // A proof that runs out of time is followed by a search of a quarter of the ordinary.
        let ordinary = (usable / moves).max(paced) / 4 * 3;
        (ordinary, ordinary.max(usable / 3))
    }

    /// Takes off the time of one move.
    pub fn spend(&mut self, time: Duration) {
        self.left = self.left.saturating_sub(time);
        let is_over = self.moves == 1 || self.moves == 0 && self.left <= MARGIN;
        self.moves = self.moves.saturating_sub(1);
        self.renew_if(is_over);
    }

    fn renew_if(&mut self, is_due: bool) {
        if is_due && !self.period.0.is_zero() {
            (self.left, self.moves) = self.period;
        }
    }
}

#[test]
fn a_side_that_takes_its_whole_allowance_never_runs_out() {
    let seconds = Duration::from_secs;
    for (main, period, moves) in [(1, 0, 0), (600, 0, 0), (0, 5, 1), (0, 10, 7)] {
        let mut clock = Clock::new(seconds(main), seconds(period), moves).unwrap();
        for empties in (FREE_EMPTIES..=60).rev().step_by(2) {
            let (ordinary, most) = clock.allowance(empties);
            assert!(!ordinary.is_zero() && most + ordinary / 4 < clock.left, "{clock:?}");
            clock.spend(ordinary);
        }
    }
}

#[test]
fn a_period_that_is_reported_with_no_moves_is_not_spread_over_the_game() {
    let seconds = Duration::from_secs;
    let ordinary = |(main, period, moves), left| {
        let rules = Clock::new(seconds(main), seconds(period), moves);
        Clock::corrected(rules, seconds(left), 0).allowance(60).0
    };
    for rules in [(0, 5, 1), (60, 5, 1), (0, 5, 0)] {
        assert!((seconds(3)..seconds(5)).contains(&ordinary(rules, 5)), "{rules:?}");
    }
    assert!(ordinary((60, 0, 0), 5) < seconds(1) && ordinary((0, 1, 0), 0) > seconds(3600));
}
