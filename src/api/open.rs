//! Opening what a reader names as its database: a database, or a certificate.

use std::path::Path;

use super::import::{Caveat, ImportEvent, import_files};
use crate::{
    certificate::is_certificate,
    formats::Layout,
    store::{Store, StoreError},
};

/// As [`Store::open_to_read`]. A certificate is checked and imported into a temporary database, so
/// that it is answered by the same rules, and all that rests on it is marked as imported.
pub(crate) fn to_read(path: &Path) -> Result<Store, StoreError> {
    if !is_certificate(path) {
        return Store::open_to_read(path);
    }
    Store::temporary(path, |store| {
        let (mut fault, mut caveat) = (None, None::<Caveat>);
        import_files(store, &[path.into()], None, Layout::default(), |event| match event {
            ImportEvent::Certificate(checked) => caveat = Some(checked),
            ImportEvent::Bad(bad) => _ = fault.get_or_insert(bad.cause()),
            ImportEvent::Contradicted(_, error) => {
                let at =
                    error.disputed_position().map(|it| format!(" at {it}")).unwrap_or_default();
                fault.get_or_insert(format!("its leaves contradict each other{at}"));
            }
            ImportEvent::Read(_) | ImportEvent::Storing(_) => {}
        })?;
        if let Some(cause) = fault {
            return Err(StoreError::Certificate { path: path.into(), cause });
        }
        caveat.inspect(|caveat| tracing::warn!("{caveat}"));
        Ok(())
    })
}
