//! The messages by which a database is counted, copied, merged and cleaned.

use super::{Invalid, list, present, required, to_wire, wire};
use crate::{
    store::{
        Chunk, Contribution, FORMAT, Intake, Kinds, Layer, Merged, Parcel, Revocation, Revoked,
        Stats, Suspect, Table,
    },
    system::terminal::printable,
};

/// The most positions that one request withdraws.
pub(crate) const MAX_REVOKED: usize = 10_000;

/// Conversions both ways between two types with the same plain fields.
macro_rules! alike {
    ($ours:ident, $theirs:ident: $($field:ident),*) => {
        impl From<$ours> for wire::$theirs {
            fn from($ours { $($field),* }: $ours) -> Self {
                Self { $($field),* }
            }
        }

        impl TryFrom<wire::$theirs> for $ours {
            type Error = Invalid;

            fn try_from(wire::$theirs { $($field),* }: wire::$theirs) -> Result<Self, Invalid> {
                Ok(Self { $($field),* })
            }
        }
    };
}

alike!(Kinds, Kinds: positions, exact, lower_only, upper_only, both, disputed, imported);
alike!(Contribution, Contribution: name, build, imported, barred, bounds, units, nodes);
alike!(Revoked, RevokeResponse: positions, jobs);

impl From<Layer> for wire::Layer {
    fn from(Layer { size, empties, kinds }: Layer) -> Self {
        Self { width: size, empties, kinds: Some(kinds.into()) }
    }
}

impl TryFrom<wire::Layer> for Layer {
    type Error = Invalid;

    fn try_from(wire::Layer { width, empties, kinds }: wire::Layer) -> Result<Self, Invalid> {
        Ok(Self { size: width, empties, kinds: required(kinds, "kinds")? })
    }
}

impl From<Stats> for wire::GetStatsResponse {
    fn from(Stats { all, bytes, layers, sources }: Stats) -> Self {
        Self { all: Some(all.into()), bytes, layers: to_wire(layers), sources: to_wire(sources) }
    }
}

impl TryFrom<wire::GetStatsResponse> for Stats {
    type Error = Invalid;

    fn try_from(stats: wire::GetStatsResponse) -> Result<Self, Invalid> {
        Ok(Self {
            all: required(stats.all, "all")?,
            bytes: stats.bytes,
            layers: list(stats.layers, usize::MAX, "layers")?,
            sources: list(stats.sources, usize::MAX, "sources")?,
        })
    }
}

/// `None` is the end of the copy.
impl From<Option<Chunk>> for wire::BackUpResponse {
    fn from(chunk: Option<Chunk>) -> Self {
        let Some(Chunk { table, records }) = chunk else {
            return Self { format: FORMAT, done: true, ..Self::default() };
        };
        let (keys, values) = records.into_iter().map(|(k, v)| (k.into_vec(), v.into_vec())).unzip();
        Self { format: FORMAT, table: table.name().to_owned(), keys, values, done: false }
    }
}

impl TryFrom<wire::BackUpResponse> for Option<Chunk> {
    type Error = Invalid;

    fn try_from(part: wire::BackUpResponse) -> Result<Self, Invalid> {
        let wire::BackUpResponse { format, table, keys, values, done } = part;
        if format > FORMAT {
            return Err(Invalid(format!("its database has format {format}; upgrade Outflank")));
        }
        if done {
            return Ok(None);
        }
        let table = Table::ALL.into_iter().find(|known| known.name() == table);
        let table = table.filter(|_| keys.len() == values.len());
        let records = keys.into_iter().zip(values).map(|(k, v)| (k.into(), v.into())).collect();
        let table = table.ok_or_else(|| Invalid("the records fit no table".to_owned()))?;
        Ok(Some(Chunk { table, records }))
    }
}

impl From<&Suspect> for wire::Suspect {
    fn from(suspect: &Suspect) -> Self {
        let name = match suspect.clone() {
            Suspect::Worker(name) => wire::suspect::Name::Worker(name),
            Suspect::Build(name) => wire::suspect::Name::Build(name),
            Suspect::Import(name) => wire::suspect::Name::Import(name),
        };
        Self { name: Some(name) }
    }
}

impl From<&Revocation> for wire::RevokeRequest {
    fn from(revocation: &Revocation) -> Self {
        match revocation {
            Revocation::Source(suspect) => {
                Self { suspect: Some(suspect.into()), positions: Vec::new() }
            }
            Revocation::Positions(all) => {
                Self { suspect: None, positions: to_wire(all.iter().copied()) }
            }
        }
    }
}

impl TryFrom<wire::RevokeRequest> for Revocation {
    type Error = Invalid;

    fn try_from(request: wire::RevokeRequest) -> Result<Self, Invalid> {
        match request.suspect {
            named if request.positions.is_empty() => suspect(named).map(Self::Source),
            None => list(request.positions, MAX_REVOKED, "positions").map(Self::Positions),
            Some(_) => Err(Invalid("give `suspect` or `positions`, not both".to_owned())),
        }
    }
}

/// The suspect that a request names.
pub(crate) fn suspect(suspect: Option<wire::Suspect>) -> Result<Suspect, Invalid> {
    Ok(match present(suspect.and_then(|suspect| suspect.name), "suspect")? {
        wire::suspect::Name::Worker(name) => Suspect::Worker(name),
        wire::suspect::Name::Build(name) => Suspect::Build(name),
        wire::suspect::Name::Import(name) => Suspect::Import(name),
    })
}

impl From<Parcel> for wire::MergeRequest {
    fn from(parcel: Parcel) -> Self {
        Self { format: FORMAT, parcel: prost::Message::encode_to_vec(&parcel), trust: false }
    }
}

impl TryFrom<wire::MergeRequest> for Parcel {
    type Error = Invalid;

    fn try_from(
        wire::MergeRequest { format, parcel, .. }: wire::MergeRequest,
    ) -> Result<Self, Invalid> {
        if format > FORMAT {
            return Err(Invalid(format!(
                "the records have format {format}; upgrade the coordinator"
            )));
        }
        Self::parse(&parcel).ok_or_else(|| Invalid("the records are malformed".to_owned()))
    }
}

impl From<Merged> for wire::MergeResponse {
    fn from(Merged { intake, contradictions }: Merged) -> Self {
        let Intake { added, known, revoked, audited, revocations, .. } = intake;
        Self { added, known, contradictions, revoked, audited, revocations }
    }
}

impl From<wire::MergeResponse> for Merged {
    fn from(reply: wire::MergeResponse) -> Self {
        let wire::MergeResponse { added, known, revoked, audited, revocations, .. } = reply;
        let contradictions = reply.contradictions.len() as u64;
        Self {
            intake: Intake { added, known, contradictions, revoked, audited, revocations },
            contradictions: reply.contradictions.iter().map(|text| printable(text)).collect(),
        }
    }
}
