//! One line on a terminal that says what long work is doing.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::render::Screen;

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(250);
const FRAME: Duration = Duration::from_millis(100);
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const ERASE_LINE: &str = "\r\x1b[2K";

/// The default shows nothing. Dropping it erases the line.
#[derive(Default)]
pub struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    /// Draws on standard error, if that is a terminal.
    pub fn on_terminal() -> Self {
        let screen = Screen::stderr();
        if !screen.has_escapes() {
            return Self::default();
        }
        let (sender, messages) = mpsc::channel();
        let painter = thread::spawn(move || {
            // Progress that cannot be drawn is no reason to stop the work.
            let _ = paint(&messages, screen);
        });
        Self(Some((sender, painter)))
    }

    pub fn say(&self, message: impl Into<String>) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(message.into());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.0.take() {
            drop(sender);
            let _ = painter.join();
        }
    }
}

fn paint(messages: &Receiver<String>, screen: Screen) -> io::Result<()> {
    let (start, mut frames) = (Instant::now(), SPINNER.iter().cycle());
    let (mut message, mut is_drawn) = (String::new(), false);
    loop {
        match messages.recv_timeout(FRAME) {
            Ok(next) => message = next,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) if is_drawn => {
                return io::stderr().write_all(ERASE_LINE.as_bytes());
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        if let Some(frame) = frames.next().filter(|_| start.elapsed() >= DELAY) {
            // The margin keeps the terminal's echo of Ctrl-C on the line that gets erased.
            let line = screen.fit(&format!("{frame} {message}"), 3);
            io::stderr().write_all(format!("{ERASE_LINE}{line}").as_bytes())?;
            is_drawn = true;
        }
    }
}
