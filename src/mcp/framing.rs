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

    /// Returns the next line that is not blank, or `None` at the end of the input.
    pub fn next(&mut self) -> io::Result<Option<Frame>> {
        loop {
            if self.is_mid_line {
                self.input.skip_until(b'\n')?;
            }
            let mut line = Vec::new();
            let limit = (MAX_BYTES + "\r\n".len()) as u64;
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

#[cfg(test)]
mod tests {
    use std::io::BufReader;
    use std::iter;

    use crate::mcp::message::{Incoming, Message};
    use crate::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    fn frames(input: &[u8], chunk: usize) -> Vec<Frame> {
        let mut frames = Frames::new(BufReader::with_capacity(chunk, input));
        iter::from_fn(|| frames.next().unwrap()).collect()
    }

    #[test]
    fn the_limit_is_exact_and_the_next_line_is_intact() {
        for (extra, ending) in [(0, "\n"), (0, "\r\n"), (1, "\n"), (1, "\r\n"), (9000, "\n")] {
            let line = "x".repeat(MAX_BYTES + extra);
            let input = format!("{line}{ending}next");
            let first = if extra == 0 { Frame::Line(line.into()) } else { Frame::TooLarge };
            assert!(frames(input.as_bytes(), 8192) == [first, Frame::Line("next".into())]);
        }
    }

    #[test]
    fn an_endless_line_is_refused_without_waiting_for_its_end() {
        let mut frames = Frames::new(BufReader::new(io::repeat(b'x')));
        assert_eq!(frames.next().unwrap(), Some(Frame::TooLarge));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn lines_come_out_whole_however_they_arrive(
            lines in prop::collection::vec(("[!-~é]{1,20}", "\r?\n( *\r?\n)?"), 0..8),
            chunk in 1..32usize,
        ) {
            let input: String = lines.iter().map(|(line, end)| format!("{line}{end}")).collect();
            let expected: Vec<_> =
                lines.into_iter().map(|(line, _)| Frame::Line(line.into())).collect();
            prop_assert_eq!(frames(input.as_bytes(), chunk), expected);
        }

        #[test]
        fn a_cut_request_is_an_error_and_never_another_request(length in 0..46usize) {
            let whole = br#"{"jsonrpc":"2.0","id":12,"method":"tools/list"}"#;
            let messages = Incoming::parse(&Frame::Line(whole[..length].into())).messages;
            prop_assert!(matches!(messages[..], [Message::Invalid(None, _)]), "{messages:?}");
        }
    }
}
