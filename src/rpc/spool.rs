//! A list of messages that may be too long for memory.

use std::{fs::File, io, io::Write, marker::PhantomData, os::unix::fs::FileExt, sync::Arc};

use prost::{Message, bytes::Bytes};

const PAGE_BYTES: usize = 256 << 10;

/// Messages in order. All but the last page are in a temporary file that has no name.
pub(crate) struct Spool<M> {
    file: Option<Arc<File>>,
    /// The length of each page in the file.
    pages: Vec<usize>,
    tail: Vec<u8>,
    kind: PhantomData<fn() -> M>,
}

impl<M: Message + Default> Spool<M> {
    pub fn new() -> Self {
        Self { file: None, pages: Vec::new(), tail: Vec::new(), kind: PhantomData }
    }

    pub fn push(&mut self, message: &M) -> io::Result<()> {
        message.encode_length_delimited(&mut self.tail)?;
        if self.tail.len() >= PAGE_BYTES {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(Arc::new(tempfile::tempfile().map_err(failure)?)),
            };
            file.write_all(&self.tail).map_err(failure)?;
            self.pages.push(self.tail.len());
            self.tail.clear();
        }
        Ok(())
    }

    /// The messages so far, from the first.
    pub fn read(&self) -> impl Iterator<Item = io::Result<M>> + Send + use<M> {
        let (file, mut pages) = (self.file.clone(), self.pages.clone().into_iter());
        let (mut tail, mut page, mut offset) = (Some(self.tail.clone()), Bytes::new(), 0);
        std::iter::from_fn(move || {
            if page.is_empty() {
                page = Bytes::from(match pages.next().zip(file.as_ref()) {
                    Some((length, file)) => {
                        let mut bytes = vec![0; length];
                        if let Err(cause) = file.read_exact_at(&mut bytes, offset) {
                            return Some(Err(failure(cause)));
                        }
                        offset += length as u64;
                        bytes
                    }
                    None => tail.take().filter(|tail| !tail.is_empty())?,
                });
            }
            Some(M::decode_length_delimited(&mut page).map_err(|cause| failure(cause.into())))
        })
    }
}

fn failure(cause: io::Error) -> io::Error {
    let place = std::env::temp_dir();
    let text = format!("cannot keep a large job in {} (TMPDIR): {cause}", place.display());
    io::Error::new(cause.kind(), text)
}

#[test]
fn it_reads_back_any_number_of_pages_any_number_of_times() {
    let mut spool = Spool::<u64>::new();
    let mut pushed = 0;
    for count in [0, 1, 200_000] {
        (pushed..count).for_each(|number| spool.push(&number).unwrap());
        pushed = count;
        assert!(spool.read().map(Result::unwrap).eq(0..count));
    }
    assert!(spool.pages.len() > 2 && spool.read().count() == 200_000);
}
