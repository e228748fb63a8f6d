//! Numbers: integers exact at any size, fractions as doubles.

use std::cmp::Ordering;
use std::fmt;

use super::decimal::Decimal;
use super::{Fault, Foreign, Scanner, Source};

/// A JSON number.
#[derive(Debug, Clone, PartialEq)]
pub enum Number {
    /// An integer.
    Int(i64),
    /// An integer outside the range of `i64`, as its decimal digits and sign.
    Big(Box<str>),
    /// A finite number that was written with a fraction or an exponent.
    Float(f64),
    /// As `Float`, but with digits that a double would lose, such as `12345678901234567.5`. It
    /// holds the numeral as it was written.
    Precise(Box<str>),
}

/// A double keeps every numeral that has no more digits than this.
const ALWAYS_KEPT_DIGITS: usize = 15;
/// A double holds every integer below this.
const ALL_EXACT_BELOW: f64 = (1u64 << 53) as f64;

impl Number {
    /// The most digits an integer may have. Python draws the same line.
    pub(crate) const MAX_DIGITS: usize = 4300;

    /// The number that a JSON numeral stands for.
    pub fn parse(numeral: &str) -> Result<Self, Fault> {
        if numeral.bytes().any(|b| matches!(b, b'.' | b'e' | b'E')) {
            let value = numeral.parse().ok().filter(|value: &f64| value.is_finite());
            let value = value.ok_or(Fault::HugeNumber)?;
            // Only rounding to a whole number can change a verdict, so others are spared the cost.
            Ok(match value.fract() == 0.0 {
                true => Self::Float(value).with_all_digits(numeral.as_bytes()),
                false => Self::Float(value),
            })
        } else if let Ok(value) = numeral.parse() {
            Ok(Self::Int(value))
        } else if numeral.trim_start_matches('-').len() <= Self::MAX_DIGITS {
            Ok(Self::Big(numeral.into()))
        } else {
            Err(Fault::HugeNumber)
        }
    }

    /// The same number, but `Precise` if it is a double that has lost digits of its `numeral`.
    #[inline]
    pub(super) fn with_all_digits(self, numeral: &[u8]) -> Self {
        match self {
            Self::Float(value)
                if (numeral.len() > ALWAYS_KEPT_DIGITS + 1 || !value.is_normal())
                    && Decimal::parse(numeral) != Decimal::shortest(value) =>
            {
                Self::Precise(String::from_utf8_lossy(numeral).into())
            }
            number => number,
        }
    }

    /// The number that `text` spells, if it is a JSON numeral and nothing else.
    pub(crate) fn from_numeral(text: &str) -> Option<Self> {
        let mut scanner = Scanner::new(text.as_bytes());
        scanner.keep_number().ok().filter(|_| scanner.mark() == text.len())
    }

    /// A host's double, unless it is NaN or infinite.
    #[inline]
    pub fn from_f64(value: f64) -> Result<Self, Fault> {
        let finite = value.is_finite().then_some(Self::Float(value));
        finite.ok_or(Fault::Foreign(Foreign::NotFinite))
    }

    /// How much the number adds to a text beyond the few bytes that any number may take.
    #[inline]
    pub(crate) fn extra_bytes(&self) -> usize {
        match self {
            Self::Big(numeral) | Self::Precise(numeral) => numeral.len(),
            Self::Int(_) | Self::Float(_) => 0,
        }
    }

    /// The nearest finite double.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Int(value) => *value as f64,
            Self::Big(numeral) | Self::Precise(numeral) => {
                numeral.parse().unwrap_or(0f64).clamp(f64::MIN, f64::MAX)
            }
            Self::Float(value) => *value,
        }
    }

    /// Whether the number has no fraction, however it is written: `5`, `5.0` and `5e0` have none.
    #[inline]
    pub(crate) fn is_whole(&self) -> bool {
        match self {
            Self::Int(_) | Self::Big(_) => true,
            Self::Float(value) => value.fract() == 0.0,
            Self::Precise(_) => self.to_decimal().is_whole(),
        }
    }

    /// Whether the nearest double is a whole number that this one is not.
    pub(crate) fn rounds_to_another_integer(&self) -> bool {
        matches!(self, Self::Precise(_)) && self.to_f64().fract() == 0.0
    }

    /// The same number as an integer, if it is whole: `5` for `5.0`.
    pub(crate) fn to_integer(&self) -> Option<Self> {
        match *self {
            Self::Float(value) if value.abs() < ALL_EXACT_BELOW && self.is_whole() => {
                Some(Self::Int(value as i64))
            }
            _ => Self::parse(&self.to_decimal().to_integer()?).ok(),
        }
    }

    fn to_decimal(&self) -> Decimal {
        Decimal::parse(self.to_string().as_bytes())
    }

    /// The number as serde_json holds it, unless that would round it to another integer.
    pub(crate) fn to_exact_serde(&self) -> Option<serde_json::Number> {
        match self {
            Self::Int(value) => Some((*value).into()),
            Self::Big(digits) => digits.parse::<u64>().ok().map(Into::into),
            _ if self.rounds_to_another_integer() => self.to_integer()?.to_exact_serde(),
            _ => serde_json::Number::from_f64(self.to_f64()),
        }
    }

    pub(crate) fn to_serde(&self) -> serde_json::Number {
        let rounded = || serde_json::Number::from_f64(self.to_f64());
        (self.to_exact_serde().or_else(rounded)).expect("numbers are finite")
    }

    /// Orders by exact value, so that `1` equals `1.0`.
    #[inline]
    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => left.cmp(right),
            _ => self.compare_mixed(other),
        }
    }

    #[cfg_attr(built_for_size, inline)]
    fn compare_mixed(&self, other: &Self) -> Ordering {
        let (left, right) = (self.to_f64(), other.to_f64());
        // Rounding keeps order, so only a tie needs the digits, and only if one side is rounded.
        let is_rounded = left.abs() >= ALL_EXACT_BELOW
            || self.rounds_to_another_integer()
            || other.rounds_to_another_integer();
        if left != right || !is_rounded {
            return left.partial_cmp(&right).unwrap_or(Ordering::Equal);
        }
        let exact = |number: &Self| match number {
            Self::Float(_) => Decimal::parse(number.canonical().as_bytes()),
            _ => number.to_decimal(),
        };
        exact(self).compare(&exact(other))
    }

    /// One spelling for each double or integer: a whole number is written as an integer.
    pub(crate) fn canonical(&self) -> String {
        match self {
            Self::Precise(_) => Self::Float(self.to_f64()).canonical(),
            Self::Float(value) if value.fract() == 0.0 => format!("{:.0}", value + 0.0),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => out.write_str(itoa::Buffer::new().format(*value)),
            Self::Big(numeral) | Self::Precise(numeral) => out.write_str(numeral),
            Self::Float(value) => write!(out, "{value:?}"),
        }
    }
}
