//! The files that training makes, and the copies of them that are built into the binary.
//!
//! A file is its model's [magic text](Model::MAGIC), a byte with the board's width, and one zstd
//! frame of the model's bytes.

use std::{
    io::{self, Write},
    mem::offset_of,
    sync::OnceLock,
};

use bytemuck::Pod;

use super::{CostModel, ErrorModel, OrderingTerms, Weights};
use crate::{game::Size, kernel::Pages};

const _: () = assert!(cfg!(target_endian = "little"), "weights files are little-endian");

/// Something learned for one size of board, which has a file of its own.
pub(crate) trait Model: Pod {
    /// The start of its file. The last character numbers the layout.
    const MAGIC: &[u8];

    /// The start and the length of the body of an earlier layout, which this one only adds to.
    const EARLIER: Option<(&[u8], usize)> = None;

    /// The model before any training, which 4x4 uses.
    fn untrained() -> io::Result<Pages<Self>>;

    /// The model in the binary, unpacked on first use.
    fn built_in(size: Size) -> &'static Self;

    /// Reads its file for a board of `size`.
    fn read(file: &[u8], size: Size) -> io::Result<Pages<Self>> {
        let invalid = || {
            let kind = String::from_utf8_lossy(Self::MAGIC);
            io::Error::new(io::ErrorKind::InvalidData, format!("not an `{kind}` file for {size}"))
        };
        let mut layouts = [(Self::MAGIC, size_of::<Self>())].into_iter().chain(Self::EARLIER);
        let body =
            |(magic, len)| Some((file.strip_prefix(magic)?.strip_prefix(&[size.width()])?, len));
        let (body, len) = layouts.find_map(body).ok_or_else(invalid)?;
        let mut pages = Pages::<Self>::new(1)?;
        // zstd uses whatever room it is given beyond the body for its own work.
        let bytes = &mut bytemuck::bytes_of_mut(&mut pages[0])[..len];
        if zstd::bulk::decompress_to_buffer(body, bytes)? != len {
            return Err(invalid());
        }
        Ok(pages)
    }

    /// Writes its file at a zstd `level`.
    fn write(&self, mut out: impl Write, size: Size, level: i32) -> io::Result<()> {
        out.write_all(Self::MAGIC)?;
        out.write_all(&[size.width()])?;
        let mut encoder = zstd::Encoder::new(out, level)?;
        encoder.include_checksum(true)?;
        encoder.write_all(bytemuck::bytes_of(self))?;
        encoder.finish().map(drop)
    }
}

/// The model for `size`, from the `files` for 8x8 and 6x6, by way of the cache `unpacked`.
fn unpack<M: Model>(
    unpacked: &'static [OnceLock<Pages<M>>; 3],
    files: [&[u8]; 2],
    size: Size,
) -> &'static M {
    let place = usize::from(size.margin());
    &unpacked[place].get_or_init(|| {
        let model = files.get(place).map_or_else(M::untrained, |file| M::read(file, size));
        model.expect("the built-in weights fit in memory")
    })[0]
}

impl Model for Weights {
    const MAGIC: &[u8] = b"outflank weights 1";

    /// Weights that know only that mobility is good.
    fn untrained() -> io::Result<Pages<Self>> {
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

    fn built_in(size: Size) -> &'static Self {
        static UNPACKED: [OnceLock<Pages<Weights>>; 3] = [const { OnceLock::new() }; 3];
        let eight = include_bytes!("../../weights/8x8.bin");
        unpack(&UNPACKED, [eight, include_bytes!("../../weights/6x6.bin")], size)
    }
}

impl Model for CostModel {
    const MAGIC: &[u8] = b"outflank costs 2";
    const EARLIER: Option<(&[u8], usize)> = Some((b"outflank costs 1", offset_of!(Self, quick)));

    fn untrained() -> io::Result<Pages<Self>> {
        Pages::new(1)
    }

    fn built_in(size: Size) -> &'static Self {
        static UNPACKED: [OnceLock<Pages<CostModel>>; 3] = [const { OnceLock::new() }; 3];
        let eight = include_bytes!("../../weights/8x8-costs.bin");
        unpack(&UNPACKED, [eight, include_bytes!("../../weights/6x6-costs.bin")], size)
    }
}

#[test]
fn a_cost_file_of_the_first_layout_keeps_its_networks() {
    let mut model = CostModel::untrained().unwrap();
    let wide = bytemuck::bytes_of_mut(&mut model[0].wide);
    wide.iter_mut().enumerate().for_each(|(i, byte)| *byte = (i % 251) as u8);
    // The length of the body of release c6ea823's files.
    assert_eq!(wide.len(), 4_325_376);
    let body = zstd::bulk::compress(wide, 1).unwrap();
    let read =
        CostModel::read(&[b"outflank costs 1\x08", &body[..]].concat(), Size::Eight).unwrap();
    assert!(bytemuck::bytes_of(&read[0]) == bytemuck::bytes_of(&model[0]));
    assert!(CostModel::read(&[b"outflank costs 2\x08", &body[..]].concat(), Size::Eight).is_err());
}
