//! The worlds on a Unix socket, for the stand-in `gh` and for the real one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::World;

pub struct Server {
    worlds: Arc<Vec<Mutex<World>>>,
    silenced: Receiver<UnixStream>,
}

impl Server {
    pub fn start(socket: &Path, worlds: impl IntoIterator<Item = World>) -> Self {
        let worlds = Arc::new(worlds.into_iter().map(Mutex::new).collect::<Vec<_>>());
        let listener = UnixListener::bind(socket).unwrap();
        let (silence, silenced) = mpsc::channel();
        let served = Arc::clone(&worlds);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                // A client that was killed midway is no fault of the fake's.
                let Ok((host, path, body)) = read_request(&stream) else { continue };
                let mut world = find(&served, host.trim_start_matches("api."));
                let response = if path.ends_with("/logs") {
                    Some(world.respond_with_log(&path))
                } else {
                    world.respond(&body)
                };
                drop(world);
                match response {
                    Some(response) => drop(stream.write_all(response.as_bytes())),
                    None => drop(silence.send(stream)),
                }
            }
        });
        Self { worlds, silenced }
    }

    pub fn world(&self, host: &str) -> MutexGuard<'_, World> {
        find(&self.worlds, host)
    }

    /// Waits for a request to meet `Fault::Silence`.
    pub fn silenced_request(&self) -> Silenced {
        Silenced(self.silenced.recv_timeout(Duration::from_secs(60)).unwrap())
    }
}

/// The connection of a `gh` that is waiting for an answer.
pub struct Silenced(UnixStream);

impl Silenced {
    pub fn assert_gh_ends(mut self) {
        self.0.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        assert_eq!(self.0.read(&mut [0]).expect("gh is still running"), 0);
    }
}

fn find<'a>(worlds: &'a [Mutex<World>], host: &str) -> MutexGuard<'a, World> {
    worlds.iter().map(|world| world.lock().unwrap()).find(|world| world.host == host).unwrap()
}

/// Returns the host, the path and the body.
fn read_request(stream: &UnixStream) -> io::Result<(String, String, String)> {
    let mut input = BufReader::new(stream);
    let path =
        read_line(&mut input)?.unwrap_or_default().split(' ').nth(1).unwrap_or_default().to_owned();
    let mut host = String::new();
    let mut length = None;
    while let Some(line) = read_line(&mut input)? {
        match line.to_lowercase().split_once(": ") {
            Some(("host", value)) => host = value.into(),
            Some(("content-length", value)) => length = value.parse().ok(),
            _ => {}
        }
    }
    let mut body = Vec::new();
    match length {
        Some(length) => read_more(&mut input, length, &mut body)?,
        None if path.ends_with("/logs") => {}
        // The real `gh` streams its standard input in chunks.
        None => {
            while let Some(size) = read_line(&mut input)? {
                read_more(&mut input, usize::from_str_radix(&size, 16).unwrap(), &mut body)?;
                read_line(&mut input)?;
                if size == "0" {
                    break;
                }
            }
        }
    }
    Ok((host, path, String::from_utf8(body).unwrap()))
}

/// Returns `None` for an empty line.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let line = input.lines().next().ok_or(io::ErrorKind::UnexpectedEof)??;
    Ok((!line.is_empty()).then_some(line))
}

fn read_more(input: &mut impl Read, length: usize, body: &mut Vec<u8>) -> io::Result<()> {
    let start = body.len();
    body.resize(start + length, 0);
    input.read_exact(&mut body[start..])
}
