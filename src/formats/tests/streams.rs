use std::io::Write;

use super::*;

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn zstd_is_unpacked_and_its_damage_is_named() {
    let file = packed(format!("{BOARD}\nf5d6\n").as_bytes());
    assert_eq!(read(&file), [BOARD.to_owned(), after("f5d6")]);
    assert_eq!(read([&file[..], &file[..]].concat()).len(), 4);
    for length in 4..file.len() {
        let found = read(&file[..length]);
        assert!(found.last().unwrap().contains("cut off or damaged"), "{length}: {found:?}");
    }
    assert!(read(packed(&file))[0].contains("compressed twice"));
}

#[test]
fn a_file_that_unpacks_without_end_is_refused() {
    let frame = packed(format!("#{}\n", " ".repeat(1 << 19)).as_bytes());
    let found = read([packed(b"f5\n"), frame.repeat(1000)].concat());
    assert!(found.last().unwrap().contains("1000 times its size"), "{found:?}");
}
