//! What became of the positions of an import or a merge.

use std::ops::AddAssign;

use serde::Serialize;

use crate::store::{StoreError, facts::admit::Admitted};

/// An import or a merge ends after this many contradictions. Its source is then plainly at fault,
/// and each further dispute would withhold more of the database.
const MOST_CONTRADICTIONS: u64 = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Intake {
    /// Those that were new, or had a bound tightened.
    pub added: u64,
    /// Those that said nothing new.
    pub known: u64,
    /// Those that cross what is stored, and are now in dispute.
    pub contradictions: u64,
    /// Those that were left out, because their bounds have been revoked here.
    pub revoked: u64,
    /// Those that wait for an audit.
    pub audited: u64,
    /// The revocations that the other database knew and this one did not.
    pub revocations: u64,
}

impl AddAssign for Intake {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.known += other.known;
        self.contradictions += other.contradictions;
        self.revoked += other.revoked;
        self.audited += other.audited;
        self.revocations += other.revocations;
    }
}

impl Intake {
    pub(super) fn count(&mut self, admitted: Admitted) {
        *match admitted {
            Admitted::Tightened => &mut self.added,
            Admitted::Known => &mut self.known,
            Admitted::Revoked => &mut self.revoked,
        } += 1;
    }

    /// Counts `outcome`, and tells `report` of a contradiction. Passes on any other error.
    pub(super) fn take(
        &mut self,
        outcome: Result<Admitted, StoreError>,
        report: impl FnOnce(StoreError),
    ) -> Result<(), StoreError> {
        match outcome {
            Ok(admitted) => self.count(admitted),
            Err(error) if error.is_contradiction() => {
                self.contradictions += 1;
                report(error);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// An error once there have been too many contradictions.
    pub(super) fn require_room(&self) -> Result<(), StoreError> {
        match self.contradictions {
            ..MOST_CONTRADICTIONS => Ok(()),
            count => Err(StoreError::Overwhelmed(count)),
        }
    }
}

/// What came of a parcel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Merged {
    pub intake: Intake,
    /// Each contradiction, in words.
    pub contradictions: Vec<String>,
}

impl Merged {
    pub(super) fn take(&mut self, outcome: Result<Admitted, StoreError>) -> Result<(), StoreError> {
        self.intake.take(outcome, |error| self.contradictions.push(error.to_string()))
    }
}
