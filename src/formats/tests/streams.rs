use std::io::{Read, Write};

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

/// What is read from `start` followed by `line` without end.
fn endless(start: &str, line: &'static str) -> Vec<String> {
    struct Repeat(&'static str);
    impl Read for Repeat {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.as_bytes().read(buffer)
        }
    }
    let input = Box::new(Cursor::new(start.to_owned()).chain(Repeat(line)));
    let items =
        recognise(input, Size::Eight.into(), Some("test".into()), Beside::Memory(&[])).unwrap();
    items.filter_map(|(_, item)| Some(item.err()?.to_string())).collect()
}

#[test]
fn input_past_a_limit_ends_the_reading() {
    for (start, line, faults, cause) in [
        ("", "[\n", 1, "nested deeper"),
        ("f5\n", "[ [,\n", 1, "nested deeper"),
        ("{\n", "  \"key\": [1, 2],\n", 1, "1 MiB"),
        ("", "[a \"b\"][a \"b\"]\n", 1001, "200 tags"),
        ("", "some prose\n", 1001, "more bad entries than good"),
        ("position,note\n", "a,\"b\n", 1001, "more bad entries than good"),
    ] {
        let found = endless(start, line);
        assert!(found.len() == faults && found[faults - 1].contains(cause), "{:?}", found.last());
    }
    assert_eq!(read("f5f5\nf5d6\n".repeat(1500)).len(), 3000);
}

/// A Parquet file of `rows` games, which all have Black called `name`.
#[cfg(feature = "parquet")]
fn parquet(name: &str, rows: usize, compression: parquet::basic::Compression) -> Vec<u8> {
    use std::sync::Arc;

    use arrow_array::{ArrayRef, DictionaryArray, Int8Array, RecordBatch, StringArray};
    use parquet::{arrow::ArrowWriter, file::properties::WriterProperties};

    let column = |text: &str| -> ArrayRef {
        let text = Arc::new(StringArray::from(vec![text]));
        Arc::new(DictionaryArray::new(Int8Array::from(vec![0; rows]), text))
    };
    let batch = RecordBatch::try_from_iter([("moves", column("f5d6")), ("black", column(name))]);
    let (batch, mut file) = (batch.unwrap(), Vec::new());
    let settings = WriterProperties::builder().set_compression(compression).build();
    let mut writer = ArrowWriter::try_new(&mut file, batch.schema(), Some(settings)).unwrap();
    writer.write(&batch).and_then(|()| writer.close()).unwrap();
    file
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_has_the_same_limit_on_its_unpacked_size() {
    use parquet::basic::Compression::{SNAPPY, ZSTD};

    let zstd = ZSTD(Default::default());
    assert_eq!(read(parquet("Ann", 70, SNAPPY)), vec![after("f5d6"); 70]);
    let found = read(parquet(&"a".repeat(900_000), 100, zstd));
    assert!(found.len() < 100 && found.last().unwrap().contains("1000 times its size"));
    assert_refused(parquet(&"a".repeat(1 << 20), 2, zstd), "1 MiB");
    assert_refused(packed(&parquet("Ann", 1, zstd)), "compressed twice");

    // The first page's header says that it unpacks to 2 GiB, which the file's summary does not.
    let mut file = parquet("Ann", 1, zstd);
    file[7..12].copy_from_slice(&[0xfe, 0xff, 0xff, 0xff, 0x0f]);
    file[12..17].copy_from_slice(&[0x15, 2, 0x4c, 0x15, 2]);
    assert_refused(file, "1000 times its size");
}
