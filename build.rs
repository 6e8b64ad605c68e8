//! Generates the gRPC code, names this build of the engine, and lets the binary find a prebuilt
//! RocksDB. Without the `worker` feature there is nothing to do.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "worker")]
    {
        worker::generate_service()?;
        worker::name_engine()?;
        if cfg!(feature = "cluster") {
            worker::find_rocksdb_at_run_time();
        }
    }
    Ok(())
}

#[cfg(feature = "worker")]
mod worker {
    use std::{
        env, fs,
        hash::{DefaultHasher, Hasher},
        io,
        path::Path,
    };

    /// The code on which a worker's bounds rest.
    const ENGINE: [&str; 3] = ["src/game", "src/kernel", "src/search"];

    /// The messages that files of offline work hold as JSON.
    const IN_FILES: [&str; 10] = [
        "LentUnit",
        "OfflineResult",
        "Unit",
        "Report",
        "Proof",
        "Opinion",
        "Prediction",
        "Position",
        "Goal",
        "Bounds",
    ];

    pub fn generate_service() -> Result<(), Box<dyn std::error::Error>> {
        println!("cargo::rerun-if-changed=proto");
        let mut compiler = protox::Compiler::new(["proto"])?;
        compiler.include_source_info(true).open_file("outflank/v1/coordinator.proto")?;
        let for_reflection = Path::new(&env::var("OUT_DIR")?).join("descriptors.bin");
        fs::write(for_reflection, compiler.encode_file_descriptor_set())?;
        let mut generator = tonic_prost_build::configure().build_server(cfg!(feature = "cluster"));
        // The benches are outside the crate, and so cannot use the conversions that files need.
        let plain = Path::new(&env::var("OUT_DIR")?).join("plain");
        fs::create_dir_all(&plain)?;
        generator.clone().out_dir(plain).compile_fds(compiler.file_descriptor_set())?;
        for message in IN_FILES {
            let derive = "#[derive(serde::Serialize, serde::Deserialize)]";
            generator = generator.type_attribute(format!(".outflank.v1.{message}"), derive);
        }
        let as_text = "#[serde(into = \"String\", try_from = \"String\")]";
        let generator = generator.type_attribute(".outflank.v1.Position", as_text);
        Ok(generator.compile_fds(compiler.file_descriptor_set())?)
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
