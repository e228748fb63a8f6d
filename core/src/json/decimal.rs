//! The exact value of a numeral, for the few questions that a double cannot answer.

use std::cmp::Ordering;
use std::io::Write;

use smallvec::SmallVec;

/// The number `0.DIGITS` times ten to the power of `point`.
#[derive(PartialEq, Eq)]
pub(super) struct Decimal {
    is_negative: bool,
    /// ASCII digits, with no zero at either end. Zero has none.
    digits: SmallVec<[u8; 32]>,
    point: i64,
}

impl Decimal {
    /// The value of a well-formed JSON numeral.
    pub(super) fn parse(numeral: &[u8]) -> Self {
        let mut parts = numeral.splitn(2, |byte| matches!(byte, b'e' | b'E'));
        let (mantissa, exponent) = (parts.next().unwrap_or_default(), parts.next());
        let all = || mantissa.iter().copied().filter(u8::is_ascii_digit);
        let leading_zeros = all().take_while(|&digit| digit == b'0').count();
        let mut digits: SmallVec<_> = all().skip(leading_zeros).collect();
        digits.truncate(digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
        if digits.is_empty() {
            return Self { is_negative: false, digits, point: 0 };
        }
        let is_negative = mantissa.starts_with(b"-");
        let before_point = mantissa.iter().take_while(|&&byte| byte != b'.').count();
        // The conversion to `i32` saturates, so that an absurd exponent cannot overflow.
        let exponent = exponent.and_then(|text| str::from_utf8(text).ok()?.parse::<f64>().ok());
        let point = before_point as i64 - i64::from(is_negative) - leading_zeros as i64
            + i64::from(exponent.unwrap_or(0.0) as i32);
        Self { is_negative, digits, point }
    }

    /// The value of the shortest numeral that reads as this double, which is how it is written.
    pub(super) fn shortest(value: f64) -> Self {
        let mut buffer = [0; 32];
        let mut room = &mut buffer[..];
        write!(room, "{value:e}").expect("a double takes at most 24 bytes");
        let unused = room.len();
        Self::parse(&buffer[..buffer.len() - unused])
    }

    /// The same number without a point or an exponent, if it is whole.
    pub(super) fn to_integer(&self) -> Option<String> {
        let zeros = usize::try_from(self.point - self.digits.len() as i64).ok()?;
        let digits = str::from_utf8(&self.digits).ok().filter(|digits| !digits.is_empty());
        let sign = if self.is_negative { "-" } else { "" };
        Some([sign, digits.unwrap_or("0"), &"0".repeat(zeros)].concat())
    }

    pub(super) fn is_whole(&self) -> bool {
        self.point >= self.digits.len() as i64
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let size = |number: &Self| (!number.digits.is_empty(), number.point);
        let by_size = (size(self), &self.digits).cmp(&(size(other), &other.digits));
        let by_sign = other.is_negative.cmp(&self.is_negative);
        by_sign.then(if self.is_negative { by_size.reverse() } else { by_size })
    }
}
