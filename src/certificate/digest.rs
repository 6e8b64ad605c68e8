//! The SHA-256 of a certificate's file, by which a verdict names it.

use std::io::{self, Read};

use ring::digest::{Context, SHA256};

/// Takes the digest of all that is read through it, so that it is that of the bytes checked.
pub(crate) struct DigestingReader<R> {
    input: R,
    digest: Context,
}

impl<R: Read> DigestingReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, digest: Context::new(&SHA256) }
    }

    /// The digest in hexadecimal, as `sha256sum` prints it.
    pub fn finish(self) -> String {
        self.digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl<R: Read> Read for DigestingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&read| self.digest.update(&buffer[..read]))
    }
}
