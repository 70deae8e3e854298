//! A number as people write it: with grouped digits, either decimal mark, and a unit.
//! Dashboards change a unit's prefix from cell to cell, so loads lose theirs.

use std::fmt::Write;

/// What groups thousands, besides the mark that isn't the decimal one.
const GROUPERS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];

pub(crate) struct Quantity<'a> {
    /// Its value if the decimal mark is a point, and if it is a comma. It has at least one.
    pub(super) values: [Option<f64>; 2],
    /// Its unit without any prefix.
    pub(super) unit: &'a str,
}

impl<'a> Quantity<'a> {
    pub(crate) fn parse(cell: &'a str) -> Option<Self> {
        // Spreadsheets put an apostrophe before a number that they hold as text.
        let cell = cell.strip_prefix('\'').unwrap_or(cell);
        let sign = if cell.starts_with(['-', '−']) { "-" } else { "" };
        let priced = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
        let cell = priced.strip_prefix(['$', '€', '£', '¥']).map_or(priced, str::trim_start);
        let currency = priced[..priced.len() - cell.len()].trim_end();
        let in_number = |c: char| matches!(c, '0'..='9' | '.' | ',') || GROUPERS.contains(&c);
        let end = cell.find(|c| !in_number(c)).unwrap_or(cell.len());
        let (digits, rest) = cell.split_at(cell[..end].trim_end().len());
        digits.find(|c: char| c.is_ascii_digit())?;
        let (exponent, rest) = split_exponent(rest).unwrap_or((0, rest));
        let Unit { base, power, factor } = Unit::parse(rest)?;
        let mut plain = String::with_capacity(cell.len() + 8);
        let values = [('.', ','), (',', '.')].map(|(mark, other_mark)| {
            let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
            let groups = whole.split(|c| c == other_mark || GROUPERS.contains(&c));
            let mut sizes = groups.clone().map(str::len);
            if let (Some(first), Some(last)) = (sizes.next(), sizes.next_back()) {
                // Groups before the last have two digits in India.
                let regular =
                    matches!((first, last), (1..=3, 3)) && sizes.all(|n| matches!(n, 2 | 3));
                (regular && !whole.starts_with('0')).then_some(())?;
            }
            plain.clear();
            plain.extend([sign].into_iter().chain(groups).chain([".", fraction]));
            // Scaling the text rounds once: 1.1 k is 1100, which 1.1 × 1000 is not.
            if (exponent, power) != (0, 0) {
                write!(plain, "e{}", exponent.saturating_add(power)).ok()?;
            }
            fast_float2::parse::<f64, _>(&plain).ok().map(|value| value * factor)
        });
        let unit = if base.is_empty() { currency } else { base };
        (values != [None; 2]).then_some(Self { values, unit })
    }
}

fn split_exponent(text: &str) -> Option<(i32, &str)> {
    let text = text.strip_prefix(['e', 'E'])?;
    let end = text.find(|c| !matches!(c, '0'..='9' | '+' | '-')).unwrap_or(text.len());
    Some((text[..end].parse().ok()?, &text[end..]))
}

/// Units that take a prefix. The empty one is for `1.2k`, and for Kubernetes' `250m` and `64Mi`.
const BASES: &str = " B b bit bps Bps W Wh VA Hz s % req ops rps qps iops core cores p $ € £ ¥";

/// The prefixes for each power of 1000 from −3, and for each power of 1024 from 1.
const DECIMAL: [&str; 9] = ["n", "u µ μ", "m", "", "k K", "M Mil", "G Bil", "T Tri", "P"];
const BINARY: [&str; 5] = ["Ki ki", "Mi", "Gi", "Ti", "Pi"];

/// A value in this unit is `value × 10^power × factor` in the base unit.
struct Unit<'a> {
    base: &'a str,
    power: i32,
    factor: f64,
}

impl<'a> Unit<'a> {
    /// Reads all that follows a number. An unknown word passes only after a space, as `3 users`
    /// is a quantity but `3a` is a name.
    fn parse(suffix: &'a str) -> Option<Self> {
        let word = suffix.trim_start();
        Self::known(word).or_else(|| {
            let is_word = word.chars().all(|c| c.is_alphabetic() || matches!(c, '/' | '°'));
            (is_word && word != suffix).then_some(Self { base: word, power: 0, factor: 1.0 })
        })
    }

    fn known(word: &'a str) -> Option<Self> {
        match word {
            "" => return Some(Self { base: word, power: 0, factor: 1.0 }),
            "min" | "mins" => return Some(Self { base: "s", power: 0, factor: 60.0 }),
            "h" | "hour" | "hours" => return Some(Self { base: "s", power: 0, factor: 3600.0 }),
            _ => {}
        }
        let decimal = DECIMAL.into_iter().zip(-3..).map(|(names, n)| (names, 3 * n, 1.0));
        let binary = BINARY.into_iter().zip(1..).map(|(names, n)| (names, 0, 1024_f64.powi(n)));
        decimal.chain(binary).find_map(|(prefixes, power, factor)| {
            let mut bases = prefixes.split(' ').filter_map(|p| Some(word.strip_prefix(p)?.trim()));
            let is_known = |base: &&str| BASES.split(' ').any(|b| b == base.trim_end_matches("/s"));
            bases.find(is_known).map(|base| Self { base, power, factor })
        })
    }
}

/// Whether a cell above the data gives a column's unit, and not its name.
pub(crate) fn is_unit(cell: &str) -> bool {
    cell.starts_with(['[', '(']) || Unit::known(cell).is_some()
}
