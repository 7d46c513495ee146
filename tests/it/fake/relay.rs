//! What the stand-in `gh` does: it passes one request to the fake, and prints the response.

use std::env;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::ExitCode;

/// Names the fake's address. Without it, the stand-in is logged out.
pub const ADDRESS_VARIABLE: &str = "FAKE_GITHUB_ADDRESS";

pub fn run() -> io::Result<ExitCode> {
    let args: Vec<_> = env::args().collect();
    // The tests also use this program as a `notify_command` that works on every platform.
    if let [_, verb, file] = &args[..]
        && verb == "save"
    {
        io::copy(&mut io::stdin(), &mut File::create(file)?)?;
        return Ok(ExitCode::SUCCESS);
    }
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
    let Ok(address) = env::var(ADDRESS_VARIABLE) else { return Ok(ExitCode::from(4)) };
    let host = args.iter().skip_while(|arg| *arg != "--hostname").nth(1);
    let host = host.map_or("github.com", String::as_str);
    let path = &args[2];
    let body = io::read_to_string(io::stdin())?;

    let mut stream = TcpStream::connect(address)?;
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
fn print_body(stream: TcpStream) -> io::Result<ExitCode> {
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
