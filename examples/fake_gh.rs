//! A stand-in for `gh` that the tests put on the PATH. It is an example because `cargo test`
//! builds those and `cargo install` does not install them.

#[path = "../tests/it/fake/relay.rs"]
mod relay;

fn main() -> std::io::Result<std::process::ExitCode> {
    relay::run()
}
