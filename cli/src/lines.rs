//! Reads lines in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) struct Lines<'r> {
    reader: BufReader<Box<dyn Read + 'r>>,
    line: Vec<u8>,
    longest: usize,
}

pub(crate) enum Line<'l> {
    Text(&'l [u8]),
    TooLong,
}

impl<'r> Lines<'r> {
    pub(crate) fn new(input: impl Read + 'r, longest: usize) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self {
            reader: BufReader::with_capacity(1 << 16, Box::new(decoded)),
            line: Vec::new(),
            longest,
        }
    }

    /// Whether the next line may have to be waited for.
    pub(crate) fn is_drained(&self) -> bool {
        memchr::memchr(b'\n', self.reader.buffer()).is_none()
    }

    pub(crate) fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        let length =
            (&mut self.reader).take(self.longest as u64).read_until(b'\n', &mut self.line)?;
        if length == self.longest && !self.line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
            return Ok(Some(Line::TooLong));
        }
        // Logs that were joined with `cat` keep the byte order mark of each.
        let text = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        Ok((length > 0).then_some(Line::Text(text.trim_ascii())))
    }
}
