//! Commands under a low limit on open files.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use super::*;

/// Starts `command` with a soft and hard limit of 128 open files.
fn limited(site: &Site, command: &str) -> Process {
    let logs = tempfile::tempdir().unwrap();
    let log = |name| File::create(logs.path().join(name)).unwrap();
    let mut shell = Command::new("sh");
    let script = format!("ulimit -n 128; exec \"$0\" {command}");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_outflank")]).current_dir(site.path(""));
    shell.env("OUTFLANK_HASH", "32MiB").env("OUTFLANK_THREADS", "1");
    Process { child: shell.stdout(log("out")).stderr(log("err")).spawn().unwrap(), logs }
}

fn table_files(site: &Site) -> Vec<PathBuf> {
    let files = fs::read_dir(site.path("outflank.db")).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "sst")).collect()
}

#[test]
fn small_imports_do_not_pile_up_files() {
    let site = Site::new();
    for empties in 20..60 {
        let rows = format!("position,lower,upper\n{},-2,2\n", game(empties));
        fs::write(site.path("rows"), rows).unwrap();
        limited(&site, &format!("db import rows --name {empties}")).ends_with(0);
        // Each of the three tables in use may have eight files, and the newest.
        assert!(table_files(&site).len() <= 27);
    }
    assert_eq!(site.record("db stats")["positions"], 40);
}

#[test]
fn a_database_with_more_files_than_may_be_open_is_read_checked_and_compacted() {
    let site = site_with("format-2");
    let (path, options) = (site.path("outflank.db"), rocksdb::Options::default());
    let tables = rocksdb::DB::list_cf(&options, &path).unwrap();
    let db = rocksdb::DB::open_cf(&options, &path, tables).unwrap();
    for number in 0..200_u32 {
        let mut file = rocksdb::SstFileWriter::create(&options);
        file.open(site.path("table")).unwrap();
        // It overlaps no other file, so RocksDB leaves it alone.
        file.put(format!("unused/{number}"), [8, 1]).and_then(|()| file.finish()).unwrap();
        db.ingest_external_file(vec![site.path("table")]).unwrap();
    }
    drop(db);
    let files = table_files(&site);
    assert!(files.len() > 200);
    let positions = |command| limited(&site, command).ends_with(0).records()[0]["positions"].take();
    assert_eq!([positions("db check --json"), positions("db backup copy --json")], [9, 9]);

    // It is too new to be among the few files that are opened at once.
    let newest = files.iter().max().unwrap();
    let whole = fs::read(newest).unwrap();
    fs::write(newest, vec![0; whole.len()]).unwrap();
    assert!(limited(&site, "db check").ends_with(1).messages().contains("is corrupt"));
    fs::write(newest, whole).unwrap();

    limited(&site, "db compact").ends_with(0);
    assert!(table_files(&site).len() <= 6);
    assert_eq!(positions("db check --json"), 9);
}

fn address_after(server: &Process, words: &str) -> String {
    eventually("a port", || {
        Some(server.messages().split_once(words)?.1.split_once('\n')?.0.replace('/', ""))
    })
}

fn is_healthy(address: &str) -> bool {
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    let asked = stream.write_all(b"GET /healthz HTTP/1.0\r\n\r\n");
    asked.and_then(|()| stream.read_to_string(&mut reply)).is_ok() && reply.ends_with("ok\n")
}

/// More connections to `address` than the server has descriptors, each of which sends `words`.
fn crowd(address: &str, words: &str) -> Vec<TcpStream> {
    let connect = |_| {
        let mut stream = TcpStream::connect(address).unwrap();
        // It may have been turned away already.
        let _ = stream.write_all(words.as_bytes());
        stream
    };
    (0..150).map(connect).collect()
}

#[test]
fn idle_connections_keep_out_neither_clients_nor_the_database() {
    let site = Site::new();
    let coordinator = limited(&site, "coordinator --listen 127.0.0.1:0 --http 127.0.0.1:0");
    let (grpc, http) = (coordinator.address(), address_after(&coordinator, "is at http://"));
    let _idle = [crowd(&grpc, ""), crowd(&http, "")];
    assert!(is_healthy(&http));
    let _stalled = crowd(&http, "GET / HT");
    let _worker = site.start(&format!("worker --coordinator {grpc}"));
    let result = site.record(&format!("submit {} --wait --coordinator {grpc}", game(12)));
    assert_eq!(result["value"], 0);
    // Closing the database takes new files.
    let messages = coordinator.signal("TERM").ends_with(130).messages();
    assert!(!messages.contains("open files") && !table_files(&site).is_empty(), "{messages}");
}

#[test]
fn the_explorer_closes_connections_that_stall_in_a_request() {
    let site = site_with("format-2");
    let explorer = limited(&site, "explore --http 127.0.0.1:0");
    let http = address_after(&explorer, "is at http://");
    let mut stalled = crowd(&http, "GET / HT");
    assert_eq!(site.record("db check")["valid"], true);
    for stream in &mut stalled {
        assert!(stream.read(&mut [0]).map_or(true, |bytes| bytes == 0));
    }
    eventually("an answer", || is_healthy(&http).then_some(()));
}
