//! Weights files, and the weights built into the binary.
//!
//! A file is [`MAGIC`], a byte with the board's width, and one zstd frame of the bytes of
//! [`Weights`].

use std::{
    io::{self, Write},
    sync::OnceLock,
};

use super::{ErrorModel, OrderingTerms, Weights};
use crate::{game::Size, kernel::Pages};

const _: () = assert!(cfg!(target_endian = "little"), "weights files are little-endian");

/// Its last character numbers the layout of [`Weights`] and of the patterns.
const MAGIC: &[u8] = b"outflank weights 1";

impl Weights {
    /// Weights that know only that mobility is good.
    pub fn untrained() -> io::Result<Pages<Self>> {
        let mut pages = Pages::<Self>::new(1)?;
        let weights = &mut pages[0];
        for terms in &mut weights.terms {
            terms.own_moves = std::array::from_fn(|moves| 8 * moves as i16);
            terms.other_moves = terms.own_moves.map(|worth| -worth);
        }
        weights.ordering.fill(OrderingTerms::prior());
        weights.midgame_errors = ErrorModel::PRIOR;
        weights.endgame_errors = ErrorModel::PRIOR;
        Ok(pages)
    }

    /// The weights in the binary, unpacked on first use.
    pub fn built_in(size: Size) -> &'static Self {
        static UNPACKED: [OnceLock<Pages<Weights>>; 3] = [const { OnceLock::new() }; 3];
        let unpack = || match size {
            Size::Eight => Self::read(include_bytes!("../../weights/8x8.bin"), size),
            Size::Six => Self::read(include_bytes!("../../weights/6x6.bin"), size),
            Size::Four => Self::untrained(),
        };
        &UNPACKED[usize::from(size.margin())]
            .get_or_init(|| unpack().expect("the built-in weights fit in memory"))[0]
    }

    /// Reads a weights file for a board of `size`.
    pub fn read(mut file: &[u8], size: Size) -> io::Result<Pages<Self>> {
        let invalid = || {
            io::Error::new(
                io::ErrorKind::InvalidData,
                format!("not this release's weights for {size}"),
            )
        };
        file = file
            .strip_prefix(MAGIC)
            .and_then(|rest| rest.strip_prefix(&[size.width()]))
            .ok_or_else(invalid)?;
        let mut pages = Pages::<Self>::new(1)?;
        let bytes = bytemuck::bytes_of_mut(&mut pages[0]);
        if zstd::bulk::decompress_to_buffer(file, bytes)? != size_of::<Self>() {
            return Err(invalid());
        }
        Ok(pages)
    }

    /// Writes a weights file at a zstd `level`.
    pub fn write(&self, mut out: impl Write, size: Size, level: i32) -> io::Result<()> {
        out.write_all(MAGIC)?;
        out.write_all(&[size.width()])?;
        let mut encoder = zstd::Encoder::new(out, level)?;
        encoder.include_checksum(true)?;
        encoder.write_all(bytemuck::bytes_of(self))?;
        encoder.finish().map(drop)
    }
}
