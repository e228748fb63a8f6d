//! Reads a pipe line by line, in bounded memory.

use std::io::{BufRead, BufReader, Read};

use super::protocol::{Line, Outline};

const BUFFER: usize = 64 << 10;

/// The lines of `pipe`, of which none is kept beyond `limit` bytes. An error ends them too.
pub(crate) fn lines(pipe: impl Read, limit: usize) -> impl Iterator<Item = Line> {
    let mut pipe = BufReader::with_capacity(BUFFER, pipe);
    // Reads up to the line's end, but at most `most` bytes. Only then may the line go on.
    let mut read = move |most: usize| {
        let mut part = Vec::new();
        (&mut pipe).take(most as u64).read_until(b'\n', &mut part).ok()?;
        let goes_on = part.len() == most && !part.ends_with(b"\n");
        Some((part, goes_on))
    };
    std::iter::from_fn(move || {
        let (mut part, mut goes_on) = read(limit.saturating_add(1))?;
        if !goes_on {
            // Without its line feed, a last line would run into whatever is written after it.
            if *part.last()? != b'\n' {
                part.push(b'\n');
            }
            return Some(Line::Whole(part));
        }
        let mut outline = Outline::of(&part);
        while goes_on {
            (part, goes_on) = read(BUFFER)?;
            outline.extend(&part);
        }
        Some(Line::TooLong { limit, outline })
    })
}
