//! Cuts a log into records, in bounded memory. A record is a line, an object that is written over
//! several lines, or an item of an array that stands at the top of the log.
//!
//! Only brackets and quotes are looked at. Whether a record is JSON is for its reader to say.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;

use encoding_rs_io::DecodeReaderBytesBuilder;

const CHUNK: usize = 256 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where a record begins.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) line: usize,
    /// Its number in the array that it is an item of.
    pub(super) item: Option<usize>,
}

pub(super) struct Record<'r> {
    pub(super) place: Place,
    pub(super) text: Result<&'r [u8], Flaw>,
}

#[derive(Clone, Copy)]
pub(super) enum Flaw {
    TooLong,
    UnclosedArray,
}

pub(super) struct Records<'r> {
    input: Box<dyn Read + 'r>,
    longest: usize,
    /// The first `filled` bytes are input, and those before `cursor` have been looked at.
    buffer: Vec<u8>,
    filled: usize,
    cursor: Cursor,
    is_at_end: bool,
    array: Option<Array>,
    open: Option<Open>,
    found: Vec<(Place, Result<Range<usize>, Flaw>)>,
}

#[derive(Clone, Copy)]
struct Cursor {
    at: usize,
    line: usize,
    previous: u8,
}

/// The array whose items are being read.
#[derive(Clone, Copy)]
struct Array {
    line: usize,
    items: usize,
}

/// The record whose end has not been found yet.
#[derive(Clone, Copy)]
struct Open {
    start: Cursor,
    /// Whether its beginning has been dropped.
    is_too_long: bool,
    end: End,
}

/// How to find the end of a record.
#[derive(Clone, Copy)]
enum End {
    /// It ends with its line, unless that only begins an object.
    FirstLine,
    Line,
    /// It is a `[`, and the next character tells an array of records from a line such as `[INFO]`.
    Undecided,
    Brackets(Nesting),
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// Whether an object or an array may come next.
    expects_value: bool,
    /// The last bracket that began a line. If the record turns out to be cut off, the next one
    /// begins there.
    resume: Option<Cursor>,
}

impl<'r> Records<'r> {
    pub(super) fn new(input: impl Read + 'r, longest: usize) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self {
            input: Box::new(decoded),
            longest,
            buffer: Vec::new(),
            filled: 0,
            cursor: Cursor { at: 0, line: 1, previous: b'\n' },
            is_at_end: false,
            array: None,
            open: None,
            found: Vec::new(),
        }
    }

    /// The next record, and those after it that need not be waited for. None at the end.
    pub(super) fn next_batch(&mut self) -> io::Result<Vec<Record<'_>>> {
        self.found.clear();
        while self.found.is_empty() && !self.is_at_end {
            self.refill()?;
            while self.advance() {}
        }
        if let Some(Array { line, .. }) = self.array.take_if(|_| self.is_at_end) {
            self.found.push((Place { line, item: None }, Err(Flaw::UnclosedArray)));
        }
        let record = |(place, range): &(Place, Result<Range<usize>, Flaw>)| Record {
            place: *place,
            text: range.clone().map(|range| self.buffer[range].trim_ascii_end()),
        };
        Ok(self.found.iter().map(record).collect())
    }

    /// Drops what is no longer needed, and reads once.
    fn refill(&mut self) -> io::Result<()> {
        let mut done = self.cursor.at;
        if let Some(open) = &mut self.open {
            open.is_too_long |= self.cursor.at - open.start.at > self.longest;
            done = if open.is_too_long { self.cursor.at } else { open.start.at };
            open.start.at = 0;
            if let End::Brackets(Nesting { resume, .. }) = &mut open.end {
                *resume =
                    resume.and_then(|old| Some(Cursor { at: old.at.checked_sub(done)?, ..old }));
            }
        }
        if done > 0 {
            self.buffer.copy_within(done..self.filled, 0);
            (self.filled, self.cursor.at) = (self.filled - done, self.cursor.at - done);
        }
        self.buffer.resize(self.buffer.len().max(self.filled + CHUNK), 0);
        match self.input.read(&mut self.buffer[self.filled..][..CHUNK]) {
            Ok(count) => (self.filled, self.is_at_end) = (self.filled + count, count == 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Takes one step. Returns false if that needs more input.
    fn advance(&mut self) -> bool {
        let Some(open) = self.open else { return self.begin() };
        match open.end {
            End::FirstLine | End::Line => self.find_line_end(open),
            End::Undecided => self.decide_on_array(open),
            End::Brackets(nesting) => self.find_closing_bracket(open, nesting),
        }
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.cursor.at..self.filled]
    }

    fn pass(&mut self, byte: u8) {
        let Cursor { at, line, previous } = self.cursor;
        let ends_line = byte == b'\r' || byte == b'\n' && previous != b'\r';
        self.cursor = Cursor { at: at + 1, line: line + usize::from(ends_line), previous: byte };
    }

    /// Passes over blanks, and returns the byte after them.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest().first()? {
                blank if blank.is_ascii_whitespace() => self.pass(blank),
                byte => return Some(byte),
            }
        }
    }

    fn begin(&mut self) -> bool {
        let Some(byte) = self.peek() else { return false };
        let start = self.cursor;
        let end = match (byte, self.array) {
            // Logs that were joined with `cat` keep the byte order mark of each.
            (0xEF, _) if self.rest().starts_with(BYTE_ORDER_MARK) => {
                self.cursor.at += BYTE_ORDER_MARK.len();
                return true;
            }
            (0xEF, _) if BYTE_ORDER_MARK.starts_with(self.rest()) && !self.is_at_end => {
                return false;
            }
            (b',' | b']', Some(_)) => {
                self.array.take_if(|_| byte == b']');
                self.pass(byte);
                return true;
            }
            (_, Some(_)) => End::Brackets(Nesting::default()),
            (b'[', None) => {
                self.pass(byte);
                End::Undecided
            }
            (_, None) => End::FirstLine,
        };
        self.open = Some(Open { start, is_too_long: false, end });
        true
    }

    fn decide_on_array(&mut self, open: Open) -> bool {
        let (next, line) = (self.peek(), open.start.line);
        let is_array = match next {
            None if !self.is_at_end => return false,
            None => false,
            // `[]` is an empty log only on the first line.
            Some(b']') if self.cursor.line == line => line == 1,
            Some(byte) => matches!(byte, b'{' | b'[') || self.cursor.line > line,
        };
        self.array = is_array.then_some(Array { line, items: 0 });
        self.open = (!is_array).then_some(Open { end: End::Line, ..open });
        true
    }

    fn find_line_end(&mut self, open: Open) -> bool {
        let length = memchr::memchr2(b'\n', b'\r', self.rest());
        self.cursor.at += length.unwrap_or(self.rest().len());
        self.cursor.previous = 0;
        if length.is_none() && !self.is_at_end {
            return false;
        }
        let line = &self.buffer[open.start.at..self.cursor.at];
        let goes_on = || line.starts_with(b"{") && !line.trim_ascii_end().ends_with(b"}");
        if matches!(open.end, End::FirstLine) && !open.is_too_long && goes_on() {
            self.cursor = open.start;
            self.open = Some(Open { end: End::Brackets(Nesting::default()), ..open });
            return true;
        }
        self.close(open)
    }

    fn find_closing_bracket(&mut self, open: Open, mut nesting: Nesting) -> bool {
        while let Some(&byte) = self.rest().first() {
            let (ends_line, is_outside) = (matches!(byte, b'\n' | b'\r'), !nesting.in_string);
            let opens = is_outside && matches!(byte, b'{' | b'[');
            let begins_line = nesting.depth > 0 && matches!(self.cursor.previous, b'\n' | b'\r');
            if ends_line && nesting.in_string || opens && begins_line && !nesting.expects_value {
                return self.close_cut_off(open, nesting);
            }
            // An item that is neither an object nor an array ends before the next one.
            if is_outside && nesting.depth == 0 && (ends_line || matches!(byte, b',' | b']')) {
                return self.close(open);
            }
            if opens && begins_line {
                nesting.resume = Some(self.cursor);
            }
            self.pass(byte);
            if nesting.closes_with(byte) {
                // Such a line has more after its last bracket, so all of it is one bad record.
                if self.array.is_none() && self.cursor.line == open.start.line {
                    self.open = Some(Open { end: End::Line, ..open });
                    return true;
                }
                return self.close(open);
            }
        }
        self.open = Some(Open { end: End::Brackets(nesting), ..open });
        self.is_at_end && self.close_cut_off(open, nesting)
    }

    fn close_cut_off(&mut self, open: Open, nesting: Nesting) -> bool {
        self.cursor = nesting.resume.unwrap_or(self.cursor);
        self.close(open)
    }

    /// Ends the open record at the cursor.
    fn close(&mut self, open: Open) -> bool {
        let item = self.array.as_mut().map(|array| {
            array.items += 1;
            array.items
        });
        let range = open.start.at..self.cursor.at;
        let is_too_long = open.is_too_long || range.len() > self.longest;
        let text = if is_too_long { Err(Flaw::TooLong) } else { Ok(range) };
        self.found.push((Place { line: open.start.line, item }, text));
        self.open = None;
        true
    }
}

impl Nesting {
    /// Takes in one byte, and returns whether it closes the outermost bracket.
    fn closes_with(&mut self, byte: u8) -> bool {
        if self.in_string {
            self.in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            return false;
        }
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ if byte.is_ascii_whitespace() => return false,
            _ => {}
        }
        self.expects_value = matches!(byte, b'[' | b',' | b':');
        self.depth == 0 && matches!(byte, b'}' | b']')
    }
}
