//! Reading numbers.

use super::Scanner;
use super::vectors::{BLOCK, commas_after_numerals, non_digits};
use crate::json::{Fault, Number, Syntax};

/// Up to this many digits fit an `i64`, and up to `EXACT_DIGITS` the mantissa of a double.
const SMALL_DIGITS: usize = 18;
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];

impl Scanner<'_> {
    #[inline(always)]
    pub(super) fn numeral(&mut self) -> Result<Number, Fault> {
        let first = self.at;
        // In a list of measurements the sign cannot be predicted, so nothing branches on it.
        let negative = self.bytes.get(first) == Some(&b'-');
        self.at += usize::from(negative);
        let start = self.at;
        let mut digits = self.digits(0)?;
        let whole = self.at - start;
        if whole > 1 && self.bytes[start] == b'0' {
            return Err(Fault::Syntax(Syntax::Number));
        }
        let has_fraction = self.eat(b'.');
        if has_fraction {
            digits = self.digits(digits)?;
        }
        let length = self.at - start;
        if self.eat(b'e') || self.eat(b'E') {
            let _signed = self.eat(b'-') || self.eat(b'+');
            self.digits(0)?;
        } else if !has_fraction && length <= SMALL_DIGITS {
            return Ok(Number::Int(digits as i64 * (1 - 2 * i64::from(negative))));
        } else if has_fraction && length <= EXACT_DIGITS + 1 {
            // Both operands are exact, so the one rounding is the right one.
            let magnitude = digits as i64 as f64 / POWERS_OF_TEN[length - whole - 1];
            return Ok(Number::Float(f64::from_bits(
                magnitude.to_bits() | u64::from(negative) << 63,
            )));
        }
        Number::parse(std::str::from_utf8(&self.bytes[first..self.at]).expect("a numeral is ASCII"))
    }

    /// Reads one or more digits onto the end of `value`, which wraps if there are too many.
    #[inline(always)]
    fn digits(&mut self, mut value: u64) -> Result<u64, Fault> {
        let mut at = self.at;
        while let Some(digit @ b'0'..=b'9') = self.bytes.get(at) {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
            at += 1;
        }
        if at == self.at {
            return Err(self.unexpected(Syntax::Number));
        }
        self.at = at;
        Ok(value)
    }

    /// Moves past a short numeral without an exponent, with no branch on its sign or its length.
    #[inline(always)]
    pub(super) fn pass_numeral(&mut self, fractions: bool) -> bool {
        let byte = |at: usize| self.bytes.get(at).copied().unwrap_or(b' ');
        // One load serves the sign and both runs of digits: each further one would wait for it.
        let (sign, others) = (usize::from(byte(self.at) == b'-'), non_digits(self.bytes, self.at));
        let (start, whole) = (self.at + sign, (others >> sign).trailing_zeros() as usize);
        let mut is_plain = (whole == 1) | (whole > 1) & (byte(start) != b'0');
        let mut end = start + whole;
        if byte(end) == b'.' {
            let point = end;
            end = self.at
                + (others & !(sign as u64) & !(1 << (sign + whole))).trailing_zeros() as usize;
            // A double that is written in full is longer than the window.
            while byte(end).is_ascii_digit() {
                end += non_digits(self.bytes, end).trailing_zeros() as usize;
            }
            is_plain &= fractions & (end > point + 1);
        }
        is_plain &= !matches!(byte(end), b'0'..=b'9' | b'e' | b'E');
        if is_plain {
            self.at = end;
        }
        is_plain
    }

    /// Moves past plain numerals and the comma after each, a block at a time, and counts them.
    #[cfg_attr(not(built_for_size), inline(never))]
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn pass_numerals(&mut self, fractions: bool) -> usize {
        let mut count = 0;
        while let Some(block) = self.bytes[self.at..].first_chunk()
            && let commas @ 1.. = commas_after_numerals(block, fractions)
        {
            count += commas.count_ones() as usize;
            self.at += BLOCK - commas.leading_zeros() as usize;
        }
        count
    }
}
