//! The `prwatch` executable.

fn main() -> std::process::ExitCode {
    prwatch::cli::main().into()
}
