//! Gemini's `partialArgs`: each piece has a scalar and its JSONPath, as in `$.stops[0].city`. They
//! come in the order in which the model writes them, so they can be written out as JSON text.

use super::{either, will_continue};
use crate::json::{Limits, Raw};

/// One step of a path.
#[derive(PartialEq, Eq)]
enum Step {
    /// A key, as it stands between the quotes in JSON.
    Key(Vec<u8>),
    Index(usize),
}

/// Writes pieces as text. A piece that returns to an object which has ended repeats that object's
/// key, and so the call is refused.
#[derive(Default)]
pub(super) struct PartialArgs {
    /// The path of the last value.
    path: Vec<Step>,
    /// Whether that value is a string whose closing quote has not been written.
    is_in_string: bool,
    /// Whether more of that string was announced.
    will_continue: bool,
    /// Whether some string has lacked its end.
    is_cut_off: bool,
}

impl PartialArgs {
    /// Writes one piece to `out`. `None` if it is malformed or out of order.
    pub(super) fn write(&mut self, piece: Raw<'_>, out: &mut Vec<u8>) -> Option<()> {
        let piece = piece.members()?;
        let get = |camel, snake| either(&piece, camel, snake);
        let path = steps(&get("jsonPath", "json_path")?.string()?)?;
        let will_continue = will_continue(&piece);
        let quoted = get("stringValue", "string_value").map(Raw::json);
        let string = match &quoted {
            Some(string) => Some(string.strip_prefix(b"\"")?.strip_suffix(b"\"")?),
            None => None,
        };
        let other = get("numberValue", "number_value").or_else(|| get("boolValue", "bool_value"));
        let continues_string = self.is_in_string && path == self.path && other.is_none();
        match string {
            _ if continues_string => out.extend_from_slice(string.unwrap_or_default()),
            None if will_continue && other.is_none() => return Some(()),
            Some(string) => {
                self.move_to(path, out)?;
                out.push(b'"');
                out.extend_from_slice(string);
                self.is_in_string = true;
            }
            // On the wire `nullValue` is itself `null`, which the SDKs take for a field that is not set.
            None => {
                self.move_to(path, out)?;
                out.extend_from_slice(&other.unwrap_or(Raw::Json(b"null")).json());
            }
        }
        self.will_continue = will_continue && self.is_in_string;
        Some(())
    }

    /// Ends the text, and returns whether every string in it was whole.
    pub(super) fn finish(mut self, out: &mut Vec<u8>) -> bool {
        self.close_to(0, out);
        !self.is_cut_off
    }

    /// Writes all that stands between the last value and the one at `path`.
    fn move_to(&mut self, path: Vec<Step>, out: &mut Vec<u8>) -> Option<()> {
        let shared = self.path.iter().zip(&path).take_while(|(last, next)| last == next).count();
        let is_first = self.path.is_empty();
        match (self.path.get(shared), path.get(shared)?) {
            (None, _) if is_first => {}
            (Some(Step::Key(_)), Step::Key(_)) => {}
            (Some(Step::Index(last)), Step::Index(next)) if last + 1 == *next => {}
            _ => return None,
        }
        self.close_to(shared + 1, out);
        for (depth, step) in path.iter().enumerate().skip(shared) {
            out.push(match step {
                _ if depth == shared && !is_first => b',',
                Step::Key(_) => b'{',
                Step::Index(0) => b'[',
                Step::Index(_) => return None,
            });
            if let Step::Key(key) = step {
                out.extend([b"\"", &key[..], b"\":"].concat());
            }
        }
        self.path = path;
        Some(())
    }

    /// Ends the last value, and all containers around it but the outermost `depth`.
    fn close_to(&mut self, depth: usize, out: &mut Vec<u8>) {
        self.is_cut_off |= self.will_continue;
        out.extend(std::mem::take(&mut self.is_in_string).then_some(b'"'));
        let closed = self.path.iter().skip(depth).rev();
        out.extend(closed.map(|step| if matches!(step, Step::Key(_)) { b'}' } else { b']' }));
    }
}

/// The steps of a path to one value: `.key`, `['key']`, `["key"]` or `[0]`.
fn steps(path: &[u8]) -> Option<Vec<Step>> {
    let (mut rest, mut steps) = (path.strip_prefix(b"$")?, Vec::new());
    while !rest.is_empty() {
        // Past this depth the call is refused in any case.
        (steps.len() <= Limits::DEEPEST).then_some(())?;
        let step;
        (step, rest) = match rest {
            [b'.', rest @ ..] => {
                let end = memchr::memchr2(b'.', b'[', rest).unwrap_or(rest.len());
                let mut key = String::new();
                crate::json::write_string(&mut key, str::from_utf8(&rest[..end]).ok()?);
                (end > 0).then_some(())?;
                (Step::Key(key[1..key.len() - 1].into()), &rest[end..])
            }
            [b'[', quote @ (b'\'' | b'"'), rest @ ..] => quoted_key(*quote, rest)?,
            [b'[', rest @ ..] => {
                let end = memchr::memchr(b']', rest)?;
                (Step::Index(str::from_utf8(&rest[..end]).ok()?.parse().ok()?), &rest[end + 1..])
            }
            _ => return None,
        };
        steps.push(step);
    }
    Some(steps)
}

/// The key that ends at `quote` and `]`, and what follows. Its escapes are JSON's, but for `\'`.
fn quoted_key(quote: u8, mut rest: &[u8]) -> Option<(Step, &[u8])> {
    let mut key = Vec::new();
    loop {
        let (bytes, length): (&[u8], _) = match rest {
            [first, after @ ..] if *first == quote => {
                return Some((Step::Key(key), after.strip_prefix(b"]")?));
            }
            [b'\\', b'\'', ..] => (b"'", 2),
            [b'\\', _, ..] => (&rest[..2], 2),
            [b'"', ..] => (b"\\\"", 1),
            _ => (rest.get(..1)?, 1),
        };
        key.extend_from_slice(bytes);
        rest = &rest[length..];
    }
}
