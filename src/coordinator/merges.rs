//! Taking in another database, whose proofs face the audit rate as a worker's do.

use rand::Rng;

use super::{
    AuditRate,
    audit::{Audit, Origin},
    auditor::PROBATION,
    dispatch::Dispatcher,
};
use crate::{
    game::Position,
    store::{Auditor, Merged, Parcel, Source, StoreError, Taken, Transaction},
};

impl Dispatcher {
    pub fn merge(
        &mut self,
        txn: &mut Transaction,
        parcel: &Parcel,
        is_trusted: bool,
    ) -> Result<Merged, StoreError> {
        let is_trusted = is_trusted || self.rate == AuditRate::required(0.0);
        let Taken { merged, tightened, drawn, revoked } =
            txn.merge(parcel, if is_trusted { None } else { Some(self) })?;
        revoked.iter().try_for_each(|suspect| self.dismiss(txn, suspect))?;
        tightened.iter().try_for_each(|position| self.scheduler.notice(txn, position))?;
        for pending in drawn {
            if !self.audits.is_auditing(pending.proof.position()) {
                self.open_audit(txn, Audit::new(pending, Origin::Unsolicited))?;
            }
        }
        Ok(merged)
    }
}

impl Auditor for Dispatcher {
    fn checks_all(&self) -> bool {
        self.rate.is_total()
    }

    /// Merged proofs earn no credit, since their source has chosen them. So a newcomer is audited on
    /// its first few, whatever their size.
    fn draws(&mut self, source: &Source, position: &Position) -> bool {
        let share = self.rate.share_for(&source.name, self.scheduler.names());
        let drawn = self.newcomers.entry(source.name.clone()).or_default();
        let is_drawn = share > 0.0
            && (*drawn < PROBATION
                || self.audits.is_auditing(position)
                || self.chance.random_bool(share));
        *drawn += u64::from(is_drawn);
        is_drawn
    }
}
