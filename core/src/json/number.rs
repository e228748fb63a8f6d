//! Numbers: integers exact at any size, fractions as doubles.

use std::cmp::Ordering;
use std::fmt;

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
}

impl Number {
    /// The most digits an integer may have. Python draws the same line.
    pub(crate) const MAX_DIGITS: usize = 4300;

    /// The number that a JSON numeral stands for.
    pub fn parse(numeral: &str) -> Result<Self, Fault> {
        if numeral.bytes().any(|b| matches!(b, b'.' | b'e' | b'E')) {
            let value = numeral.parse().ok().filter(|value: &f64| value.is_finite());
            value.map(Self::Float).ok_or(Fault::HugeNumber)
        } else if let Ok(value) = numeral.parse() {
            Ok(Self::Int(value))
        } else if numeral.trim_start_matches('-').len() <= Self::MAX_DIGITS {
            Ok(Self::Big(numeral.into()))
        } else {
            Err(Fault::HugeNumber)
        }
    }

    /// The number that `text` spells, if it is a JSON numeral and nothing else.
    pub(crate) fn from_numeral(text: &str) -> Option<Self> {
        let mut scanner = Scanner::new(text.as_bytes());
        scanner.number().ok().filter(|_| scanner.mark() == text.len())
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
            Self::Big(digits) => digits.len(),
            Self::Int(_) | Self::Float(_) => 0,
        }
    }

    /// The nearest finite double.
    pub(crate) fn to_f64(&self) -> f64 {
        match self {
            Self::Int(value) => *value as f64,
            Self::Big(digits) => digits.parse().unwrap_or(0f64).clamp(f64::MIN, f64::MAX),
            Self::Float(value) => *value,
        }
    }

    /// The number as serde_json holds it, unless that would round an integer.
    pub(crate) fn to_exact_serde(&self) -> Option<serde_json::Number> {
        match self {
            Self::Int(value) => Some((*value).into()),
            Self::Big(digits) => digits.parse::<u64>().ok().map(Into::into),
            Self::Float(value) => serde_json::Number::from_f64(*value),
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

    fn compare_mixed(&self, other: &Self) -> Ordering {
        const ALL_EXACT_BELOW: f64 = (1u64 << 53) as f64;
        let (left, right) = (self.to_f64(), other.to_f64());
        // Rounding keeps order, so only a tie between large numbers needs their digits.
        if left != right || left.abs() < ALL_EXACT_BELOW {
            return left.partial_cmp(&right).unwrap_or(Ordering::Equal);
        }
        let (ours, theirs) = (self.canonical(), other.canonical());
        let by_size = (ours.len(), &ours).cmp(&(theirs.len(), &theirs));
        if left < 0.0 { by_size.reverse() } else { by_size }
    }

    /// One spelling for each value: a whole number is written as an integer.
    pub(crate) fn canonical(&self) -> String {
        match self {
            Self::Float(value) if value.fract() == 0.0 => format!("{:.0}", value + 0.0),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => out.write_str(itoa::Buffer::new().format(*value)),
            Self::Big(digits) => out.write_str(digits),
            Self::Float(value) => write!(out, "{value:?}"),
        }
    }
}
