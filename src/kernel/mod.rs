//! The search's inner operations, once for each kind of CPU.

mod choice;

pub use choice::{KernelChoice, UnknownKernel};
