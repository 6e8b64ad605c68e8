//! Choosing the engine's moves, for both protocols.

use std::time::Duration;

use super::Settings;
use crate::{
    analysis::{Advice, Advisor, BookError, Limits, Strength},
    game::Position,
};

impl Settings {
    /// The move for the last position of `game`, within `limits` and a clock's `allowance`. Each call
    /// moves the seed on, so that the games of one session differ too.
    pub(super) fn choose(
        &mut self,
        advisor: &mut Advisor,
        game: &[Position],
        limits: Limits,
        allowance: Option<(Duration, Duration)>,
    ) -> Result<Advice, BookError> {
        let (ordinary, most) = allowance.unwrap_or((Duration::MAX, Duration::MAX));
        let limits = Limits { time: self.time.min(ordinary), ..limits };
        let proof_time = self.proof_time.min(most);
        let Some(strength) = &mut self.strength else {
            return advisor.choose(game, limits, proof_time);
        };
        // A step of 1 would give neighbouring seeds the same numbers, a move apart.
        let next = Strength { seed: strength.seed.wrapping_add(1 << 32), ..*strength };
        advisor.play(game, std::mem::replace(strength, next), limits, proof_time)
    }
}
