//! One message to a line, of at most 1 MiB.

use std::io::{self, BufRead, Read};

const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Frame {
    Line(Vec<u8>),
    TooLarge,
}

pub(super) struct Frames<R> {
    input: R,
    /// A long line is refused as soon as it passes the limit, and its rest is skipped afterwards.
    is_mid_line: bool,
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Self {
        Self { input, is_mid_line: false }
    }

    /// The next line that is not blank, or `None` at the end of the input.
    pub fn next(&mut self) -> io::Result<Option<Frame>> {
        loop {
            if self.is_mid_line {
                self.input.skip_until(b'\n')?;
            }
            let (mut line, limit) = (Vec::new(), (MAX_BYTES + "\r\n".len()) as u64);
            if self.input.by_ref().take(limit).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            self.is_mid_line = line.pop_if(|byte| *byte == b'\n').is_none();
            line.pop_if(|byte| *byte == b'\r');
            if line.len() > MAX_BYTES {
                return Ok(Some(Frame::TooLarge));
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(Frame::Line(line)));
            }
        }
    }
}
