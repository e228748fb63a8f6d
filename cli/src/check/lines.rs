//! Reads lines in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

const BUFFER: usize = 256 << 10;

pub(super) struct Lines<'r> {
    reader: BufReader<Box<dyn Read + 'r>>,
    batch: Vec<u8>,
    longest: usize,
    count: usize,
}

pub(super) struct Line<'l> {
    pub(super) number: usize,
    /// `None` if it is too long.
    pub(super) text: Option<&'l [u8]>,
}

impl<'r> Lines<'r> {
    pub(super) fn new(input: impl Read + 'r, longest: usize) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let reader = BufReader::with_capacity(BUFFER.min(longest), Box::new(decoded) as _);
        Self { reader, batch: Vec::new(), longest, count: 0 }
    }

    /// The next line, and those after it that need not be waited for. None at the end.
    pub(super) fn next_batch(&mut self) -> io::Result<Vec<Line<'_>>> {
        self.batch.clear();
        let length =
            (&mut self.reader).take(self.longest as u64).read_until(b'\n', &mut self.batch)?;
        if length == self.longest && !self.batch.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
            self.count += 1;
            return Ok(vec![Line { number: self.count, text: None }]);
        }
        let whole = memchr::memrchr(b'\n', self.reader.buffer()).map_or(0, |at| at + 1);
        self.batch.extend_from_slice(&self.reader.buffer()[..whole]);
        self.reader.consume(whole);

        let (mut rest, mut lines) = (&self.batch[..], Vec::new());
        while !rest.is_empty() {
            let line;
            (line, rest) =
                rest.split_at(memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1));
            // Logs that were joined with `cat` keep the byte order mark of each.
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
            self.count += 1;
            lines.push(Line { number: self.count, text: Some(text) });
        }
        Ok(lines)
    }
}
