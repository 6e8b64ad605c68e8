//! Claims that are lent to workers with no network. A loan's record stays, so that a file that comes
//! back late or twice is known for what it is.

use prost::Message;

use crate::{
    game::{Goal, Position},
    store::{JobId, StoreError, Transaction, transaction::Table},
    work::{Claim, LoanId, Unit},
};

const LOANS: &[u8] = b"loan/";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Loan {
    pub id: LoanId,
    pub job: JobId,
    /// The end of its reservations, in milliseconds since 1970.
    pub expires: u64,
    pub claims: Vec<LentClaim>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LentClaim {
    pub unit: Unit,
    pub predicted_nodes: u64,
    pub is_returned: bool,
}

#[derive(Message)]
struct Record {
    #[prost(fixed64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    job: u64,
    #[prost(uint64, tag = "3")]
    expires: u64,
    #[prost(message, repeated, tag = "4")]
    claims: Vec<ClaimRecord>,
}

#[derive(Message)]
struct ClaimRecord {
    #[prost(fixed64, tag = "1")]
    id: u64,
    /// As text, in the orientation in which it was lent.
    #[prost(string, tag = "2")]
    position: String,
    #[prost(sint32, tag = "3")]
    alpha: i32,
    #[prost(sint32, tag = "4")]
    beta: i32,
    #[prost(uint64, tag = "5")]
    proof_nodes: u64,
    #[prost(uint64, tag = "6")]
    scout_nodes: u64,
    #[prost(uint64, tag = "7")]
    predicted_nodes: u64,
    #[prost(bool, tag = "8")]
    is_returned: bool,
}

impl Loan {
    /// The positions of the claims that have not been returned.
    pub fn outstanding(&self) -> impl Iterator<Item = &Position> {
        self.claims.iter().filter(|it| !it.is_returned).map(|it| &it.unit.claim.position)
    }

    fn decode(Record { id, job, expires, claims }: Record) -> Option<Self> {
        let claim = |record: ClaimRecord| {
            let ClaimRecord { id, proof_nodes, scout_nodes, predicted_nodes, is_returned, .. } =
                record;
            let claim = Claim {
                position: record.position.parse().ok()?,
                goal: Goal::window(record.alpha, record.beta)?,
            };
            Some(LentClaim {
                unit: Unit { id, claim, proof_nodes, scout_nodes },
                predicted_nodes,
                is_returned,
            })
        };
        Some(Self {
            id,
            job,
            expires,
            claims: claims.into_iter().map(claim).collect::<Option<_>>()?,
        })
    }
}

fn slot(id: LoanId) -> Vec<u8> {
    [LOANS, &id.to_be_bytes()].concat()
}

impl Transaction<'_> {
    pub fn set_loan(&mut self, &Loan { id, job, expires, ref claims }: &Loan) {
        let record = |&LentClaim { unit, predicted_nodes, is_returned }: &LentClaim| ClaimRecord {
            id: unit.id,
            position: unit.claim.position.to_string(),
            alpha: unit.claim.goal.alpha(),
            beta: unit.claim.goal.beta(),
            proof_nodes: unit.proof_nodes,
            scout_nodes: unit.scout_nodes,
            predicted_nodes,
            is_returned,
        };
        let record = Record { id, job, expires, claims: claims.iter().map(record).collect() };
        self.write(Table::Meta, slot(id), record.encode_to_vec());
    }

    pub fn loan(&self, id: LoanId) -> Result<Option<Loan>, StoreError> {
        self.read_message(Table::Meta, slot(id), Loan::decode)
    }

    pub fn loans(&self) -> Result<Vec<Loan>, StoreError> {
        let keys = self.scan(Table::Meta, LOANS)?.into_iter().map(|(key, _)| key);
        keys.filter_map(|key| self.read_message(Table::Meta, key, Loan::decode).transpose())
            .collect()
    }
}
