//! A stand-in for `gh` that the tests put on the PATH. It is an example because `cargo test`
//! builds those and `cargo install` does not install them.

#[cfg(unix)]
#[path = "../tests/it/fake/relay.rs"]
mod relay;

#[cfg(unix)]
fn main() -> std::io::Result<std::process::ExitCode> {
    relay::run()
}

#[cfg(not(unix))]
fn main() -> Result<(), &'static str> {
    Err("the fake GitHub needs a Unix socket")
}
