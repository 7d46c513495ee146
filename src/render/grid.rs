//! A table of names and figures, aligned for a screen or as Markdown.

use unicode_width::UnicodeWidthStr;

use super::screen::clip_start;
use super::{Screen, Tone, escape, plain};

const GAP: &str = "  ";
/// A pipe has no width, and its table is laid out for this width.
const USUAL_WIDTH: usize = 80;
const MAX_BAR: usize = 12;
/// Shorter bars than this tell nothing, and are left out.
const MIN_BAR: usize = 3;
const MIN_NAME: usize = 12;

pub(super) struct Grid {
    pub header: Vec<&'static str>,
    /// The first so many columns hold names. The others hold figures.
    pub names: usize,
    pub rows: Vec<GridRow>,
}

pub(super) struct GridRow {
    pub cells: Vec<String>,
    /// The row's first figure, which a bar beside it shows.
    pub weight: usize,
}

impl Grid {
    pub fn text(&self, screen: Screen) -> String {
        let widths = self.widths(screen);
        let room = screen.width().unwrap_or(USUAL_WIDTH).saturating_sub(total(&widths) + GAP.len());
        let longest_bar = if room >= MIN_BAR { room.min(MAX_BAR) } else { 0 };
        let heaviest = self.rows.iter().map(|row| row.weight).fold(1, usize::max);
        let line = |mut cells: Vec<String>, weight: usize| {
            if longest_bar > 0 {
                let bar = "▇".repeat((weight * longest_bar).div_ceil(heaviest));
                cells[self.names] += &format!(" {bar:longest_bar$}");
            }
            cells.join(GAP).trim_end().to_owned()
        };
        let mut text = screen.heading(&line(self.padded(&self.header, &widths), 0), Tone::Faint);
        for row in &self.rows {
            text += &(screen.fit(&line(self.padded(&row.cells, &widths), row.weight), 0) + "\n");
        }
        text
    }

    pub fn markdown(&self) -> String {
        let alignment = |column| if column < self.names { "---" } else { "---:" };
        let rule: Vec<_> = (0..self.header.len()).map(alignment).collect();
        let mut lines = vec![self.header.join(" | "), rule.join(" | ")];
        for row in &self.rows {
            let cells: Vec<_> = row.cells.iter().map(|cell| escape::markdown(cell)).collect();
            lines.push(cells.join(" | "));
        }
        lines.iter().map(|line| format!("| {line} |\n")).collect()
    }

    /// Returns the width of each column, with the names narrowed to fit a terminal.
    fn widths(&self, screen: Screen) -> Vec<usize> {
        let mut widths: Vec<_> = self.header.iter().map(|title| title.width()).collect();
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(&row.cells) {
                *width = plain(cell).width().max(*width);
            }
        }
        while screen.width().is_some_and(|limit| total(&widths) > limit) {
            match widths[..self.names].iter_mut().filter(|width| **width > MIN_NAME).max() {
                Some(widest) => *widest -= 1,
                None => break,
            }
        }
        widths
    }

    fn padded(&self, cells: &[impl AsRef<str>], widths: &[usize]) -> Vec<String> {
        let mut padded = Vec::new();
        for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
            let cell = clip_start(&plain(cell.as_ref()), *width).into_owned();
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            padded.push(if column < self.names { cell + &padding } else { padding + &cell });
        }
        padded
    }
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1)
}
