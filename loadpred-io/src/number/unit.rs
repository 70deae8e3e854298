//! Units after a number. Dashboards change the prefix from cell to cell, so loads lose theirs.

/// Units that take a prefix. The empty one is for `1.2k`, and for Kubernetes' `250m` and `64Mi`.
const BASES: &str = " B b bit bps Bps W Wh VA Hz s % req ops rps qps iops core cores p $ € £ ¥";

/// The prefixes for each power of 1000 from −3, and for each power of 1024 from 1.
const DECIMAL: [&str; 9] = ["n", "u µ μ", "m", "", "k K", "M Mil", "G Bil", "T Tri", "P"];
const BINARY: [&str; 5] = ["Ki ki", "Mi", "Gi", "Ti", "Pi"];

/// A value in this unit is `value × 10^power × factor` in the base unit.
pub(super) struct Unit<'a> {
    pub(super) base: &'a str,
    pub(super) power: i32,
    pub(super) factor: f64,
}

impl<'a> Unit<'a> {
    /// Reads all that follows a number. An unknown word passes only after a space, as `3 users`
    /// is a quantity but `3a` is a name.
    pub(super) fn parse(suffix: &'a str) -> Option<Self> {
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
