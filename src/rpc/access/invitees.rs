//! The tokens that a coordinator has made for invitations, in a file beside its records.
//!
//! They are secrets, so only the file's owner can read it, and backups and merges leave it behind.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    AccessError, TokenRole,
    keyring::Keyring,
    tokens::{Grant, random_token},
};

const FILE_NAME: &str = "INVITATIONS";

/// Why an invitation was not made or withdrawn. Nothing has then changed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InviteError {
    #[error("{0}")]
    Refused(String),
    #[error("the invitations cannot be saved: {0}")]
    Io(#[from] io::Error),
}

#[derive(Clone, Serialize, Deserialize)]
struct Invitee {
    name: String,
    role: String,
    token: String,
    /// The token is kept, so that the server can prove who it is and say why it refuses.
    withdrawn: bool,
}

impl Invitee {
    fn grant(&self) -> Result<Grant, String> {
        let mut grant = Grant::read(&[&self.role, &self.name, &self.token])?;
        grant.caller.is_invited = true;
        Ok(grant)
    }
}

/// Each change is on disk before the keyring has it.
pub(super) struct Invitees {
    folder: PathBuf,
    all: Vec<Invitee>,
}

impl Invitees {
    /// Reads those of the database in `folder`, and puts them on `keyring`.
    pub fn load(folder: &Path, keyring: &Keyring) -> Result<Self, AccessError> {
        let path = folder.join(FILE_NAME);
        let fault = |cause: &str| AccessError::Setting(format!("{}: {cause}", path.display()));
        let damaged =
            || fault("it is damaged; restore it, or remove it and invite everybody again");
        let all: Vec<Invitee> = match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| damaged())?,
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(fault(&error.to_string())),
        };
        for invitee in &all {
            keyring.set(&invitee.grant().map_err(|_| damaged())?, invitee.withdrawn);
        }
        Ok(Self { folder: folder.to_owned(), all })
    }

    /// The token of `name`, which is new unless it is invited already.
    pub fn invite(
        &mut self,
        name: &str,
        role: TokenRole,
        keyring: &Keyring,
    ) -> Result<String, InviteError> {
        let refuse = |why: &str| Err(InviteError::Refused(format!("{name} {why}")));
        let role = role.name().to_owned();
        match self.latest(name).map(|place| &self.all[place]) {
            Some(Invitee { withdrawn: true, .. }) => {}
            Some(known) if known.role == role => return Ok(known.token.clone()),
            Some(known) => {
                return refuse(&format!("is invited as {}; withdraw that first", known.role));
            }
            None if keyring.is_taken(name) => return refuse("has a token in the token file"),
            None => {}
        }
        let token = random_token();
        let new = Invitee { name: name.to_owned(), role, token: token.clone(), withdrawn: false };
        self.put(self.all.len(), new, keyring).map(|()| token)
    }

    pub fn withdraw(&mut self, name: &str, keyring: &Keyring) -> Result<(), InviteError> {
        let unknown = || InviteError::Refused(format!("{name} has not been invited"));
        let place = self.latest(name).ok_or_else(unknown)?;
        self.put(place, Invitee { withdrawn: true, ..self.all[place].clone() }, keyring)
    }

    fn latest(&self, name: &str) -> Option<usize> {
        self.all.iter().rposition(|invitee| invitee.name == name)
    }

    /// Replaces the one at `place`, or adds one at the end.
    fn put(
        &mut self,
        place: usize,
        invitee: Invitee,
        keyring: &Keyring,
    ) -> Result<(), InviteError> {
        let (grant, mut all) = (invitee.grant().map_err(InviteError::Refused)?, self.all.clone());
        all.splice(place..all.len().min(place + 1), [invitee]);
        self.save(&all)?;
        keyring.set(&grant, all[place].withdrawn);
        self.all = all;
        Ok(())
    }

    fn save(&self, all: &[Invitee]) -> io::Result<()> {
        // tempfile gives it the mode 0600.
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&serde_json::to_vec_pretty(all)?)?;
        draft.as_file().sync_all()?;
        draft.persist(self.folder.join(FILE_NAME))?;
        File::open(&self.folder)?.sync_all()
    }
}
