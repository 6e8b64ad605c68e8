//! Both sides' clocks, as a GGF record and the times of later moves leave them.

use std::time::Duration;

use super::clock::Clock;
use crate::game::Color;

/// What a side has left and what each move adds to that, in seconds. It is `None` in an untimed game.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GgfClocks([Option<(f64, f64)>; 2]);

impl GgfClocks {
    /// The clocks at the end of `record`. `TI` sets both, and `TB` and `TW` one each.
    pub fn after(record: &str) -> Self {
        let mut clocks = Self::default();
        for (before, value) in record.split(']').filter_map(|property| property.split_once('[')) {
            match before.trim_matches(|c: char| !c.is_ascii_alphabetic()) {
                "TI" => clocks.0 = clocks.0.map(|own| own.or(setting(value))),
                "TB" => clocks.0[Color::Black as usize] = setting(value),
                "TW" => clocks.0[Color::White as usize] = setting(value),
                "B" => clocks.spend(Color::Black, time_of(value).unwrap_or_default()),
                "W" => clocks.spend(Color::White, time_of(value).unwrap_or_default()),
                _ => {}
            }
        }
        clocks
    }

    /// Takes off a move of `seconds`.
    pub fn spend(&mut self, side: Color, seconds: f64) {
        if let Some((left, increment)) = &mut self.0[side as usize] {
            *left += *increment - seconds;
        }
    }

    /// The clock of `side`. The extension is not counted, since a side that needs it cannot win.
    pub fn of(&self, side: Color) -> Option<Clock> {
        let left = Duration::try_from_secs_f64(self.0[side as usize]?.0.max(0.0)).ok()?;
        Some(Clock::corrected(None, left, 0))
    }
}

/// The seconds that the move `F5/eval/time` took.
pub(super) fn time_of(turn: &str) -> Option<f64> {
    seconds(turn.split('/').nth(2)?)
}

/// A clock written `time/increment/extension`. One with no time is no clock.
fn setting(text: &str) -> Option<(f64, f64)> {
    let mut parts = text.split('/').map(|part| seconds(part.split(',').next()?));
    let time = parts.next()?.filter(|&time| time > 0.0)?;
    Some((time, parts.next().flatten().unwrap_or_default()))
}

/// A time written `[[hours:]minutes:]seconds`.
fn seconds(text: &str) -> Option<f64> {
    let add = |sum: f64, part: &str| Some(60.0 * sum + part.trim().parse::<f64>().ok()?);
    text.split(':').try_fold(0.0, add).filter(|sum| (0.0..f64::INFINITY).contains(sum))
}

#[test]
fn a_record_leaves_each_side_its_own_time() {
    let left = |record: &str| GgfClocks::after(record).0.map(|clock| Some(clock?.0));
    let moves = "KB[B3//9]B[f5//1.5]W[d6/2.00/1:00]B[c3];)";
    assert_eq!(left(&format!("(;TI[05:00//02:00]{moves}")), [Some(298.5), Some(240.0)]);
    assert_eq!(left(&format!("(;TB[1:00:00/2]TI[90]{moves}")), [Some(3602.5), Some(30.0)]);
    assert_eq!([left(&format!("(;TI[0//0]{moves}")), left(moves)], [[None; 2]; 2]);
}
