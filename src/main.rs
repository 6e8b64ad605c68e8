//! The `outflank` command.

fn main() -> std::process::ExitCode {
    outflank::run_command_line()
}
