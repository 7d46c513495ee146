//! What the stand-in `gh` does: it passes one request to the fake, and prints the response.

use std::env;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

/// Names the fake's socket. Without it, the stand-in is logged out.
pub const SOCKET_VARIABLE: &str = "FAKE_GITHUB_SOCKET";

pub fn run() -> io::Result<ExitCode> {
    let args: Vec<_> = env::args().collect();
    if args.iter().any(|arg| arg == "--version") {
        writeln!(io::stdout(), "gh version 2.40.0 (stand-in)")?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.iter().any(|arg| arg == "auth") {
        writeln!(io::stdout(), "github.com\n  Logged in as mona")?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.iter().any(|arg| arg == "--help") {
        return Ok(ExitCode::SUCCESS);
    }
    let Some(socket) = env::var_os(SOCKET_VARIABLE) else { return Ok(ExitCode::from(4)) };
    let host = args.iter().skip_while(|arg| *arg != "--hostname").nth(1);
    let host = host.map_or("github.com", String::as_str);
    let path = &args[2];
    let body = io::read_to_string(io::stdin())?;

    let mut stream = UnixStream::connect(socket)?;
    let length = body.len();
    let head = format!("POST /{path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n");
    stream.write_all((head + &body).as_bytes())?;
    if path != "graphql" {
        return print_body(stream);
    }
    let response = io::read_to_string(stream)?;
    io::stdout().write_all(response.replacen("\r\n", "\n", 1).as_bytes())?;
    let has_failed = !response.starts_with("HTTP/1.1 200") || response.contains(r#""errors":["#);
    Ok(ExitCode::from(u8::from(has_failed)))
}

/// A log may be huge, so it is passed on as it comes.
fn print_body(stream: UnixStream) -> io::Result<ExitCode> {
    let mut response = BufReader::new(stream);
    let head: Vec<_> = response
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    io::copy(&mut response, &mut io::stdout())?;
    Ok(ExitCode::from(u8::from(!head[0].contains("200"))))
}
