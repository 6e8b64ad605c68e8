//! RocksDB's options. `docs/storage.md` has the measurements behind them.

use std::path::Path;

use bytesize::ByteSize;
use rocksdb::{
    BlockBasedIndexType, BlockBasedOptions, Cache, ColumnFamilyDescriptor, DBCompressionType,
    DBRecoveryMode, Options,
};

use super::{directory, files};
use crate::store::{Share, StoreError, transaction::Table};

/// A lookup unpacks one block, so small ones are quicker; they cost 8% more space than 16 KiB.
const BLOCK_BYTES: usize = 4 << 10;
/// The keys that are stored as differences from one that is stored whole.
const RESTART_KEYS: i32 = 64;
const CACHE_BYTES: usize = 256 << 20;
const CACHE_VARIABLE: &str = "OUTFLANK_CACHE";
/// The levels of zstd for files that will soon be rewritten, and for the bulk of the data. From
/// level 12 it uses matches of three bytes, which short records are full of.
const QUICK_LEVEL: i32 = 1;
const LASTING_LEVEL: i32 = 13;
/// RocksDB's default, which means nothing to zstd.
const WINDOW_BITS: i32 = -14;
/// Bounds the log that is replayed on opening, and so the time that opening takes.
const LOG_BYTES: u64 = 32 << 20;
/// The table files that are worth a thread to open them. RocksDB would start 16 for each table.
const FILES_PER_THREAD: usize = 64;

/// The size of RocksDB's cache, and as much again for the layers that are kept whole.
pub(super) fn cache_bytes() -> Result<usize, StoreError> {
    let Some(text) = std::env::var_os(CACHE_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(CACHE_BYTES);
    };
    let size = text.to_str().and_then(|text| text.parse::<ByteSize>().ok());
    let size = size.filter(|size| (ByteSize::mib(1)..=ByteSize::gib(100)).contains(size));
    size.map(|size| size.as_u64() as usize).ok_or(StoreError::CacheSize)
}

pub(in crate::store) fn database_options() -> Options {
    let mut options = Options::default();
    // A torn last record was never acknowledged. The default would also drop, in silence,
    // everything after damage in the middle of the log.
    options.set_wal_recovery_mode(DBRecoveryMode::TolerateCorruptedTailRecords);
    options.set_max_total_wal_size(LOG_BYTES);
    options.set_max_subcompactions(2);
    options.set_keep_log_file_num(4);
    options.set_max_file_opening_threads(1);
    let files = Share::TableFiles.limit();
    options.set_max_open_files(files as i32);
    // Each shard of the cache of open files rounds its part of the limit up.
    options.set_table_cache_num_shard_bits((files / 32).clamp(1, 64).ilog2() as i32);
    options
}

/// The options for reading the database at `path`. A reader keeps every table file open if it may,
/// because it can then go on reading those that a writer deletes.
pub(in crate::store) fn reading_options(path: &Path) -> Result<Options, StoreError> {
    let mut options = database_options();
    let files = files::tables(path).map_err(directory::failure(path))?.len();
    if files <= Share::TableFiles.limit() {
        options.set_max_open_files(-1);
    }
    options.set_max_file_opening_threads(files.div_ceil(FILES_PER_THREAD).clamp(1, 16) as i32);
    Ok(options)
}

/// The options of a table file that is written outside a database.
pub(in crate::store) fn table_options(table: Table) -> Options {
    options_with(table, &new_cache())
}

/// Unlike an LRU cache, it has no list to update on a hit. Given no size of entry, it grows its table
/// as it fills, so that opening a database does not pay for all of it.
fn new_cache() -> Cache {
    Cache::new_hyper_clock_cache(cache_bytes().unwrap_or(CACHE_BYTES), 0)
}

fn options_with(table: Table, cache: &Cache) -> Options {
    // A unit reads only one new record of costs, so for them space matters more than speed.
    let is_seldom_read = table == Table::Costs;
    let mut blocks = BlockBasedOptions::default();
    blocks.set_block_size(if is_seldom_read { 4 * BLOCK_BYTES } else { BLOCK_BYTES });
    blocks.set_block_restart_interval(RESTART_KEYS);
    blocks.set_block_cache(cache);
    // Most lookups of a growing proof miss.
    blocks.set_hybrid_ribbon_filter(10.0, 1);
    // Indexes and filters are read in parts and on demand, so that neither memory nor the time to
    // open grows with the database.
    blocks.set_index_type(BlockBasedIndexType::TwoLevelIndexSearch);
    blocks.set_partition_filters(true);
    blocks.set_cache_index_and_filter_blocks(true);
    blocks.set_cache_index_and_filter_blocks_with_high_priority(true);
    blocks.set_pin_top_level_index_and_filter(true);

    let mut options = Options::default();
    options.set_block_based_table_factory(&blocks);
    options.set_optimize_filters_for_hits(is_seldom_read);
    options.set_compression_type(DBCompressionType::Zstd);
    options.set_compression_options(WINDOW_BITS, QUICK_LEVEL, 0, 0);
    options.set_bottommost_compression_type(DBCompressionType::Zstd);
    // Loose facts last only until they are packed, and zstd finds little to save in a pack.
    let level = if table == Table::Facts { QUICK_LEVEL } else { LASTING_LEVEL };
    options.set_bottommost_compression_options(WINDOW_BITS, level, 0, 0, true);
    options
}

/// The `tables` of one database, which share a cache.
pub(in crate::store) fn families(tables: &[Table]) -> Vec<ColumnFamilyDescriptor> {
    let cache = new_cache();
    let family =
        |&table: &Table| ColumnFamilyDescriptor::new(table.name(), options_with(table, &cache));
    tables.iter().map(family).collect()
}
