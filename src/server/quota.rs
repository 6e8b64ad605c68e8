//! What one invitation may ask of a coordinator. Its holder may be a stranger, who must not be able
//! to take all the units or to fill the disk quickly.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use crate::work::SessionId;

/// The workers that may share an invitation, and how long a silent one still counts.
const SESSIONS: usize = 64;
const SESSION_MEMORY: Duration = Duration::from_secs(60);
/// The time that a proof or an opinion uses up, which allows 2,000 a second. A call uses two more.
const FINDING: Duration = Duration::from_micros(500);
/// How far a caller may get ahead of that rate.
const BURST: Duration = Duration::from_secs(30);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum OverQuota {
    #[error(
        "{SESSIONS} workers have used this invitation in the last minute; ask for another, or run one worker a machine"
    )]
    Sessions,
    #[error("this invitation is sending too many results; they will be taken later")]
    Rate,
}

impl From<OverQuota> for tonic::Status {
    fn from(over: OverQuota) -> Self {
        // A worker keeps its results and tries again.
        Self::unavailable(over.to_string())
    }
}

#[derive(Default)]
pub(super) struct Quotas(Mutex<HashMap<Arc<str>, Quota>>);

struct Quota {
    heard: HashMap<SessionId, Instant>,
    /// When all that it has sent would have been sent at the allowed rate.
    used_until: Instant,
}

impl Quotas {
    /// Counts a call of `session` with so many `findings`, unless the holder `name` is over its quota.
    pub fn admit(
        &self,
        name: &Arc<str>,
        session: SessionId,
        findings: usize,
        now: Instant,
    ) -> Result<(), OverQuota> {
        let mut quotas = self.0.lock().expect("nothing panics under this lock");
        let fresh = || Quota { heard: HashMap::new(), used_until: now };
        let Quota { heard, used_until } = quotas.entry(Arc::clone(name)).or_insert_with(fresh);
        heard.retain(|_, &mut last| now < last + SESSION_MEMORY);
        if heard.len() >= SESSIONS && !heard.contains_key(&session) {
            return Err(OverQuota::Sessions);
        } else if *used_until > now + BURST {
            return Err(OverQuota::Rate);
        }
        heard.insert(session, now);
        *used_until = now.max(*used_until) + FINDING * (findings as u32 + 2);
        Ok(())
    }
}

#[test]
fn an_invitation_has_so_many_sessions_and_so_many_findings_a_second() {
    let (quotas, now, [one, other]) =
        (Quotas::default(), Instant::now(), ["a", "b"].map(Arc::from));
    (0..SESSIONS as u64).for_each(|session| quotas.admit(&one, session, 0, now).unwrap());
    assert_eq!(quotas.admit(&one, 99, 0, now), Err(OverQuota::Sessions));
    assert_eq!(quotas.admit(&one, 0, 0, now), Ok(()));
    assert_eq!(quotas.admit(&one, 99, 0, now + SESSION_MEMORY), Ok(()));

    let taken = |now| (0..).take_while(|_| quotas.admit(&other, 1, 998, now).is_ok()).count();
    assert_eq!([now, now, now + Duration::from_secs(10)].map(taken), [61, 0, 20]);
}
