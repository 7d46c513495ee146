//! One line on a terminal that says what long work is doing.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::output;
use crate::progress::{Progress, Stage};
use crate::render::{self, Screen};

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(250);
const FRAME: Duration = Duration::from_millis(100);
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const ERASE_LINE: &str = "\r\x1b[2K";

static IS_DRAWN: AtomicBool = AtomicBool::new(false);

/// The default shows nothing. Dropping the line erases it.
#[derive(Default)]
pub struct ProgressLine(Option<(Sender<Stage>, JoinHandle<()>)>);

impl ProgressLine {
    /// Draws on standard error, if that is a terminal.
    pub fn on_terminal() -> Self {
        let screen = output::error_screen();
        if !screen.has_escapes() || super::verbose::is_on() {
            return Self::default();
        }
        let (sender, stages) = mpsc::channel();
        Self(Some((sender, thread::spawn(move || paint(&stages, screen)))))
    }
}

impl Progress for ProgressLine {
    fn report(&self, stage: Stage) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(stage);
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.0.take() {
            drop(sender);
            let _ = painter.join();
            drop(erase());
        }
    }
}

/// Erases the line if it is drawn. It is not drawn again while the returned guard lives.
pub fn erase() -> impl Sized {
    if !IS_DRAWN.load(SeqCst) {
        return None;
    }
    let mut stderr = io::stderr().lock();
    IS_DRAWN.store(false, SeqCst);
    let _ = stderr.write_all(ERASE_LINE.as_bytes());
    Some(stderr)
}

fn paint(stages: &Receiver<Stage>, screen: Screen) {
    let start = Instant::now();
    let mut message = String::new();
    for frame in SPINNER.iter().cycle() {
        match stages.recv_timeout(FRAME) {
            Ok(stage) => message = render::progress::text(&stage),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if start.elapsed() >= DELAY {
            // The margin keeps the terminal's echo of Ctrl-C on the line that gets erased.
            let line = screen.fit(&format!("{frame} {message}"), 3);
            let mut stderr = io::stderr().lock();
            IS_DRAWN.store(true, SeqCst);
            // Progress that cannot be drawn is no reason to stop the work.
            let _ = stderr.write_all(format!("{ERASE_LINE}{line}").as_bytes());
        }
    }
}
