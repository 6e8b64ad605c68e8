//! Generates the gRPC code, names this build of the engine, and lets the binary find a prebuilt
//! RocksDB. Without the `cluster` feature there is nothing to do.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "cluster")]
    {
        cluster::generate_service()?;
        cluster::name_engine()?;
        cluster::find_rocksdb_at_run_time();
    }
    Ok(())
}

#[cfg(feature = "cluster")]
mod cluster {
    use std::{
        env, fs,
        hash::{DefaultHasher, Hasher},
        io,
        path::Path,
    };

    /// The code on which a worker's bounds rest.
    const ENGINE: [&str; 3] = ["src/game", "src/kernel", "src/search"];

    pub fn generate_service() -> Result<(), Box<dyn std::error::Error>> {
        println!("cargo::rerun-if-changed=proto");
        let mut compiler = protox::Compiler::new(["proto"])?;
        compiler.include_source_info(true).open_file("outflank/v1/coordinator.proto")?;
        let for_reflection = Path::new(&env::var("OUT_DIR")?).join("descriptors.bin");
        fs::write(for_reflection, compiler.encode_file_descriptor_set())?;
        Ok(tonic_prost_build::configure().compile_fds(compiler.file_descriptor_set())?)
    }

    /// A digest of the engine's source tells builds of one version apart, with or without git.
    pub fn name_engine() -> io::Result<()> {
        let mut digest = DefaultHasher::new();
        for directory in ENGINE {
            println!("cargo::rerun-if-changed={directory}");
            add_files(Path::new(directory), &mut digest)?;
        }
        println!("cargo::rustc-env=OUTFLANK_ENGINE_DIGEST={:08x}", digest.finish() as u32);
        Ok(())
    }

    fn add_files(path: &Path, digest: &mut DefaultHasher) -> io::Result<()> {
        if path.is_dir() {
            let files = fs::read_dir(path)?.map(|file| Ok(file?.path()));
            let mut files = files.collect::<io::Result<Vec<_>>>()?;
            files.sort();
            files.iter().try_for_each(|file| add_files(file, digest))?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            digest.write(&fs::read(path)?);
        }
        Ok(())
    }

    pub fn find_rocksdb_at_run_time() {
        println!("cargo::rerun-if-env-changed=ROCKSDB_LIB_DIR");
        println!("cargo::rerun-if-env-changed=ROCKSDB_STATIC");
        let is_shared = env::var_os("ROCKSDB_STATIC").is_none();
        if let Ok(directory) = env::var("ROCKSDB_LIB_DIR")
            && is_shared
            && env::var_os("CARGO_CFG_UNIX").is_some()
        {
            println!("cargo::rustc-link-arg=-Wl,-rpath,{directory}");
        }
    }
}
