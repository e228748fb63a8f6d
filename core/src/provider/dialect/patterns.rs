//! Finds the features of a regular expression that some provider cannot compile.

/// A count above this, as in `a{300}`, makes a large grammar.
const LARGEST_SMALL_COUNT: u64 = 99;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feature {
    /// ECMA-262 that Python's `re` does not compile, such as `\p{L}` or `(?<name>a)`.
    BeyondPython,
    Lookaround,
    Backreference,
    WordBoundary,
    LargeCount,
}

impl Feature {
    /// The features of a valid ECMA-262 pattern, once for each use.
    pub(super) fn all_in(pattern: &str) -> impl Iterator<Item = Self> {
        let (bytes, mut at, mut is_in_class) = (pattern.as_bytes(), 0, false);
        let features = std::iter::from_fn(move || {
            let rest = bytes.get(at..).filter(|rest| !rest.is_empty())?;
            at += if rest[0] == b'\\' { 2 } else { 1 };
            let feature =
                if is_in_class { Self::in_class(rest) } else { Self::outside_class(rest) };
            is_in_class = if is_in_class { rest[0] != b']' } else { rest[0] == b'[' };
            Some(feature)
        });
        features.flatten().copied()
    }

    /// The features that `rest` begins with, inside brackets.
    fn in_class(rest: &[u8]) -> &'static [Self] {
        match rest {
            // To Python, `[\w-.]` is a range that has no start.
            [b'\\', b'w' | b'W' | b'd' | b'D' | b's' | b'S', b'-', end, ..] if *end != b']' => {
                &[Self::BeyondPython]
            }
            [b'\\', b'p' | b'P' | b'c' | b'k', ..] | [b'\\', b'u', b'{', ..] => {
                &[Self::BeyondPython]
            }
            _ => &[],
        }
    }

    fn outside_class(rest: &[u8]) -> &'static [Self] {
        match rest {
            [b'\\', b'b' | b'B', ..] => &[Self::WordBoundary],
            [b'\\', b'1'..=b'9', ..] => &[Self::Backreference],
            [b'\\', b'p' | b'P' | b'c' | b'k', ..] | [b'\\', b'u', b'{', ..] => {
                &[Self::BeyondPython]
            }
            [b'(', b'?', b'=' | b'!', ..] => &[Self::Lookaround],
            // Python takes a lookbehind only if its width is fixed.
            [b'(', b'?', b'<', b'=' | b'!', ..] => &[Self::Lookaround, Self::BeyondPython],
            [b'(', b'?', b'<', ..] | [b'[', b']', ..] | [b'[', b'^', b']', ..] => {
                &[Self::BeyondPython]
            }
            [b'{', counts @ ..] if has_large_count(counts) => &[Self::LargeCount],
            _ => &[],
        }
    }
}

fn has_large_count(counts: &[u8]) -> bool {
    let length = counts.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b',')).count();
    let mut counts = str::from_utf8(&counts[..length]).unwrap_or_default().split(',');
    counts.any(|count| {
        count.parse().map_or(!count.is_empty(), |count: u64| count > LARGEST_SMALL_COUNT)
    })
}
