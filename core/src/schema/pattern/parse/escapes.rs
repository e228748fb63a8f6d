//! What follows a backslash.

use super::super::Fault;
use super::super::sets::{self, HIGH_SURROGATES, LOW_SURROGATES, Member, Span};
use super::super::tree::Node;
use super::Parser;

impl Parser<'_> {
    /// An escape outside a class.
    pub(super) fn escape_or_backreference(&mut self) -> Result<Node, Fault> {
        if self.eat("k<") {
            return self.named_backreference(">", false);
        }
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 && !self.rest.starts_with('0') {
            // A number is a backreference if there are that many groups, and octal if not.
            let number = self.rest[..digits].parse().unwrap_or(usize::MAX);
            if self.whole.is_none_or(|whole| number <= whole.group_names.len()) {
                self.rest = &self.rest[digits..];
                return Ok(self.backreference(number - 1, false));
            }
            if digits == 1 {
                return Err(Fault::Malformed("a backreference names no group"));
            }
        }
        let member = self.escape(false)?;
        Ok(self.one_of(member))
    }

    /// An escape that stands for a character or for a set of them.
    pub(super) fn escape(&mut self, in_class: bool) -> Result<Member, Fault> {
        let (start, from_letter) = (self.offset() - 1, self.rest);
        let letter = self.next()?;
        let code = match letter {
            'd' | 'D' => return Ok(Member::Listed(sets::DIGIT, letter == 'D')),
            's' | 'S' => return Ok(Member::Listed(sets::SPACE, letter == 'S')),
            'w' | 'W' => return Ok(Member::Listed(sets::WORD, letter == 'W')),
            'p' | 'P' => return self.property(start, letter == 'P', in_class),
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            'c' if self.rest.starts_with(|next: char| next.is_ascii_alphabetic()) => {
                u32::from(self.next()?) % 32
            }
            '0' if !self.rest.starts_with(|next: char| next.is_ascii_digit()) => 0,
            '0'..='7' => {
                self.rest = from_letter;
                let code = self.octal()?;
                self.respelled(start, code)
            }
            'u' if self.eat("{") => self.braced_hex()?,
            'u' => self.utf16()?,
            'x' if self.eat("{") => {
                let code = self.braced_hex()?;
                self.respelled(start, code)
            }
            'x' => self.hex(2)?,
            'U' => {
                let code = self.hex(8)?;
                self.respelled(start, code)
            }
            '<' | '>' => {
                self.respell(start, letter);
                letter.into()
            }
            _ if letter.is_ascii_alphanumeric() => return Err(Fault::UnknownEscape(letter)),
            _ => letter.into(),
        };
        Ok(Member::Range(code, code))
    }

    /// The characters between `\Q` and `\E`, which stand for themselves.
    pub(super) fn quotation(&mut self, in_class: bool) -> Option<Vec<Member>> {
        let start = self.offset();
        self.eat_any(&[r"\Q"])?;
        let text = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
        let codes = text.chars().map(u32::from);
        let plain: String = codes.clone().map(spelled).collect();
        self.respell(start, if plain.is_empty() && !in_class { "(?:)".into() } else { plain });
        Some(codes.map(|code| Member::Range(code, code)).collect())
    }

    fn property(
        &mut self,
        start: usize,
        is_negated: bool,
        in_class: bool,
    ) -> Result<Member, Fault> {
        let is_braced = self.eat("{");
        let name = if is_braced { self.until("}") } else { self.take(1) };
        let is_legal = |next: char| next.is_ascii_alphanumeric() || "_-= ".contains(next);
        let name = name.filter(|name| name.chars().all(is_legal)).ok_or(Fault::UnknownProperty)?;
        let posix = sets::POSIX.iter().find(|(java_name, _)| *java_name == name && name != "Word");
        // These names are ECMA-262's too, where the first three reach beyond ASCII.
        let is_shared = matches!(name, "Alpha" | "Lower" | "Upper" | "ASCII");
        if posix.is_some() && !is_shared {
            (self.facts.is_java, self.needs_second_pass) = (true, true);
        }
        if let Some((_, list)) = posix.filter(|_| self.whole.is_some_and(|whole| whole.is_java)) {
            return Ok(self.respelled_list(start, list, is_negated, in_class));
        }
        if !is_braced {
            self.respell(start, format!("{}{{{name}}}", &self.source[start..start + 2]));
        }
        Ok(Member::Property(name.into(), is_negated))
    }

    /// A class of another dialect, which ECMA-262 spells as its ranges.
    pub(super) fn respelled_list(
        &mut self,
        start: usize,
        list: &'static str,
        is_negated: bool,
        in_class: bool,
    ) -> Member {
        let spell = |(first, last): Span| format!("{}-{}", spelled(first), spelled(last));
        let ranges: String = sets::listed(list).map(spell).collect();
        match (in_class, is_negated) {
            (true, false) => self.respell(start, ranges),
            (false, false) => self.respell(start, format!("[{ranges}]")),
            (false, true) => self.respell(start, format!("[^{ranges}]")),
            // ECMA-262 cannot negate a part of a class, so this stays as it is written.
            (true, true) => {}
        }
        Member::Listed(list, is_negated)
    }

    fn respelled(&mut self, start: usize, code: u32) -> u32 {
        self.respell(start, hex_escape(code));
        code
    }

    fn octal(&mut self) -> Result<u32, Fault> {
        let length =
            self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        let code = self.take(length).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        code.map(u32::from).ok_or(Fault::Unclear(r"an octal escape above \377"))
    }

    /// Four hex digits, and the second half of a surrogate pair if that follows.
    fn utf16(&mut self) -> Result<u32, Fault> {
        let (high, after_high) = (self.hex(4)?, self.rest);
        if HIGH_SURROGATES.contains(&high)
            && self.eat(r"\u")
            && let Ok(low) = self.hex(4)
            && LOW_SURROGATES.contains(&low)
        {
            return Ok(sets::joined(high, low));
        }
        self.rest = after_high;
        Ok(high)
    }

    fn hex(&mut self, length: usize) -> Result<u32, Fault> {
        code_point(self.take(length))
    }

    fn braced_hex(&mut self) -> Result<u32, Fault> {
        code_point(self.until("}"))
    }
}

fn code_point(digits: Option<&str>) -> Result<u32, Fault> {
    let digits = digits.filter(|digits| !digits.starts_with('+'));
    let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    code.filter(|&code| code <= char::MAX.into())
        .ok_or(Fault::Malformed(r"`\x` or `\u` is not followed by a code point in hex"))
}

/// A character as ECMA-262 writes it, both inside a class and outside.
pub(in crate::schema::pattern) fn spelled(code: u32) -> String {
    match char::from_u32(code) {
        Some(plain) if plain.is_alphanumeric() || "_!\"%';@`~".contains(plain) => plain.into(),
        Some(sign) if r"^$\.*+?()[]{}|/".contains(sign) => format!(r"\{sign}"),
        _ => hex_escape(code),
    }
}

fn hex_escape(code: u32) -> String {
    if code <= 0xff { format!(r"\x{code:02x}") } else { format!(r"\u{{{code:x}}}") }
}
