//! The worlds on a port of this machine, for the stand-in `gh` and for the real one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::World;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Server {
    pub address: String,
    worlds: Arc<Vec<Mutex<World>>>,
    silence: Sender<Silenced>,
    silenced: Receiver<Silenced>,
}

impl Server {
    pub fn start(worlds: impl IntoIterator<Item = World>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (silence, silenced) = mpsc::channel();
        let server = Self {
            address: listener.local_addr().unwrap().to_string(),
            worlds: Arc::new(worlds.into_iter().map(Mutex::new).collect()),
            silence,
            silenced,
        };
        server.serve(move || {
            let (stream, _) = listener.accept()?;
            stream.set_read_timeout(Some(PATIENCE))?;
            Ok(stream)
        });
        server
    }

    /// The real `gh` can be turned away from the network only to a Unix socket.
    #[cfg(unix)]
    pub fn listen_on(&self, socket: &std::path::Path) {
        let listener = std::os::unix::net::UnixListener::bind(socket).unwrap();
        self.serve(move || Ok(listener.accept()?.0));
    }

    fn serve<S: Read + Write + Send + 'static>(
        &self,
        accept: impl Fn() -> io::Result<S> + Send + 'static,
    ) {
        let (worlds, silence) = (Arc::clone(&self.worlds), self.silence.clone());
        thread::spawn(move || {
            loop {
                // A client that was killed midway is no fault of the fake's.
                let Ok(mut stream) = accept() else { continue };
                let Ok((host, path, body)) = read_request(&mut stream) else { continue };
                let mut world = find(&worlds, host.trim_start_matches("api."));
                let response = if path.ends_with("/logs") {
                    Some(world.respond_with_log(&path))
                } else {
                    world.respond(&body)
                };
                drop(world);
                match response {
                    Some(response) => drop(stream.write_all(response.as_bytes())),
                    None => drop(silence.send(Silenced(Box::new(stream)))),
                }
            }
        });
    }

    pub fn world(&self, host: &str) -> MutexGuard<'_, World> {
        find(&self.worlds, host)
    }

    /// Waits for a request to meet `Fault::Silence`.
    pub fn silenced_request(&self) -> Silenced {
        self.silenced.recv_timeout(PATIENCE).unwrap()
    }
}

/// The connection of a `gh` that is waiting for an answer.
pub struct Silenced(Box<dyn Read + Send>);

impl Silenced {
    pub fn assert_gh_ends(mut self) {
        // Windows resets the connections of a process that is killed.
        let ending = self.0.read(&mut [0]).map_err(|error| error.kind());
        assert!(
            matches!(ending, Ok(0) | Err(io::ErrorKind::ConnectionReset)),
            "gh is still running: {ending:?}"
        );
    }
}

fn find<'a>(worlds: &'a [Mutex<World>], host: &str) -> MutexGuard<'a, World> {
    worlds.iter().map(|world| world.lock().unwrap()).find(|world| world.host == host).unwrap()
}

/// Returns the host, the path and the body.
fn read_request(stream: impl Read) -> io::Result<(String, String, String)> {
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
