//! Lets the module find a prebuilt RocksDB, as the crate's own build script does for the binary.
//! When a wheel is made, maturin follows this path to bundle the library.

use std::env::{var, var_os};

fn main() {
    println!("cargo::rerun-if-env-changed=ROCKSDB_LIB_DIR");
    println!("cargo::rerun-if-env-changed=ROCKSDB_STATIC");
    let is_shared = cfg!(feature = "full") && var_os("ROCKSDB_STATIC").is_none();
    if let Some(directory) = var("ROCKSDB_LIB_DIR").ok().filter(|_| is_shared) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{directory}");
    }
}
