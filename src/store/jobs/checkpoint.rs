//! Each worker's latest checkpoint. Its proofs are no facts, and most never become any: the record
//! is deleted when its unit is reported.

use prost::Message;

use crate::{
    game::{Bounds, Goal, Move, Position, Score},
    store::{Source, StoreError, Transaction, facts::key::Key, transaction::Table},
    work::{Checkpoint, Claim, Proof, SessionId},
};

const CHECKPOINTS: &[u8] = b"checkpoint/";

/// A checkpoint, and who gave it.
pub(crate) struct KeptCheckpoint {
    pub checkpoint: Checkpoint,
    pub source: Source,
    /// The share of that worker's proofs that were being audited.
    pub audit_share: f64,
}

#[derive(Message)]
struct Record {
    #[prost(uint64, tag = "1")]
    source: u64,
    #[prost(double, tag = "2")]
    audit_share: f64,
    #[prost(uint64, tag = "3")]
    nodes: u64,
    /// The claim, with its window in place of bounds.
    #[prost(message, required, tag = "4")]
    claim: Row,
    #[prost(message, repeated, tag = "5")]
    proofs: Vec<Row>,
    #[prost(message, repeated, tag = "6")]
    trail: Vec<Row>,
}

/// A position, two scores and a move.
#[derive(Message)]
struct Row {
    #[prost(bytes = "vec", tag = "1")]
    key: Vec<u8>,
    #[prost(sint32, tag = "2")]
    lower: i32,
    #[prost(sint32, tag = "3")]
    upper: i32,
    #[prost(uint32, tag = "4")]
    turn: u32,
}

impl Row {
    fn new(position: &Position, (lower, upper): (i32, i32), turn: Option<Move>) -> Self {
        let key = Key::of(position);
        Self { turn: key.encode_move(turn).into(), key: key.bytes, lower, upper }
    }

    fn of_claim(Claim { position, goal }: Claim) -> Self {
        Self::new(&position, (goal.alpha(), goal.beta()), None)
    }

    fn of_proof(proof: &Proof) -> Self {
        let bounds = (proof.bounds().lower().discs(), proof.bounds().upper().discs());
        Self::new(proof.position(), bounds, proof.best())
    }

    /// The canonical position, and the move.
    fn attempt(&self) -> Option<(Position, Option<Move>)> {
        let key = Key::decode(&self.key)?;
        Some((*key.position(), key.decode_move(self.turn.try_into().ok()?)?))
    }

    fn claim(&self) -> Option<Claim> {
        Some(Claim { position: self.attempt()?.0, goal: Goal::window(self.lower, self.upper)? })
    }

    fn proof(&self) -> Option<Proof> {
        let (position, best) = self.attempt()?;
        let bounds = Bounds::new(Score::new(self.lower)?, Score::new(self.upper)?)?;
        Proof::new(position, bounds, best).ok()
    }
}

fn slot(session: SessionId) -> Vec<u8> {
    [CHECKPOINTS, &session.to_be_bytes()].concat()
}

impl Transaction<'_> {
    /// Keeps `kept` in place of any earlier checkpoint of `session`.
    pub fn keep_checkpoint(
        &mut self,
        session: SessionId,
        kept: &KeptCheckpoint,
    ) -> Result<(), StoreError> {
        let Checkpoint { claim, nodes, proofs, trail } = &kept.checkpoint;
        let record = Record {
            source: self.source_id(&kept.source)?.number,
            audit_share: kept.audit_share,
            nodes: *nodes,
            claim: Row::of_claim(*claim),
            proofs: proofs.iter().map(Row::of_proof).collect(),
            trail: trail.iter().map(|(position, turn)| Row::new(position, (0, 0), *turn)).collect(),
        };
        self.write(Table::Meta, slot(session), record.encode_to_vec());
        Ok(())
    }

    pub fn discard_checkpoint(&mut self, session: SessionId) {
        self.delete(Table::Meta, slot(session));
    }

    /// The sessions that have a checkpoint.
    pub fn checkpointed(&self) -> Result<Vec<SessionId>, StoreError> {
        let session = |key: &[u8]| key[CHECKPOINTS.len()..].try_into().map(u64::from_be_bytes).ok();
        Ok(self.scan(Table::Meta, CHECKPOINTS)?.iter().filter_map(|row| session(&row.0)).collect())
    }

    /// Deletes the checkpoint of `session`, and gives it unless its worker has been revoked since.
    pub fn take_checkpoint(
        &mut self,
        session: SessionId,
    ) -> Result<Option<KeptCheckpoint>, StoreError> {
        let decode = |record: Record| {
            let checkpoint = Checkpoint {
                claim: record.claim.claim()?,
                nodes: record.nodes,
                proofs: record.proofs.iter().map(Row::proof).collect::<Option<_>>()?,
                trail: record.trail.iter().map(Row::attempt).collect::<Option<_>>()?,
            };
            (0.0..=1.0).contains(&record.audit_share).then_some((checkpoint, record))
        };
        let Some((checkpoint, record)) = self.read_message(Table::Meta, slot(session), decode)?
        else {
            return Ok(None);
        };
        self.discard_checkpoint(session);
        // A revocation gives a name a new number.
        let source = self.source(record.source)?;
        let is_valid = self.source_id(&source)?.number == record.source;
        Ok(is_valid.then_some(KeptCheckpoint {
            checkpoint,
            source,
            audit_share: record.audit_share,
        }))
    }
}
