use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Picks series by name or by label. `*` stands for any text, and the default picks all.
///
/// A series from Prometheus is named as Prometheus shows it, and keeps its [`labels`]. A series from
/// a table has no labels, and is named after its keys, such as `eu-1/checkout`. Any of those stands
/// for a label's value, so the same selector picks it in a table that was exported from Prometheus.
///
/// ```
/// use loadpred_core::Selector;
///
/// let name = r#"requests{service="checkout",zone="eu-1"}"#;
/// for text in ["requests", "req*", r#"{zone="eu-*"}"#, r#"requests{service="checkout"}"#] {
///     assert!(text.parse::<Selector>()?.matches(name));
/// }
/// assert!(r#"{service="checkout"}"#.parse::<Selector>()?.matches("eu-1/checkout"));
/// assert!(!Selector::default().with_label("service", "check").matches(name));
/// # Ok::<(), loadpred_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selector {
    name: String,
    /// The values are escaped, as they are in a name.
    labels: Vec<(String, String)>,
}

impl Selector {
    /// The same, for only the series that have this label.
    #[must_use]
    pub fn with_label(mut self, key: &str, value: &str) -> Self {
        let quoted = format!("{value:?}");
        self.labels.push((key.into(), quoted[1..quoted.len() - 1].into()));
        self
    }

    /// Whether it picks the series of this name.
    pub fn matches(&self, series: &str) -> bool {
        if self.labels.is_empty() && (self.name.is_empty() || fits(&self.name, series)) {
            return true;
        }
        let (metric, own) = labels(series);
        let has = |(key, value): &(String, String)| {
            own.iter().any(|(own_key, own_value)| own_key == key && fits(value, own_value))
                || own.is_empty() && series.split('/').chain([series]).any(|key| fits(value, key))
        };
        (self.name.is_empty() || fits(&self.name, metric)) && self.labels.iter().all(has)
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    let after = |text: Option<_>, part| Some(str::split_once(text?, part)?.1);
    middle.split('*').fold(between, after).is_some()
}

/// Splits a name such as `up{job="web"}` into its metric and its labels, whose values keep their
/// escapes. Any other name has no labels.
pub fn labels(series: &str) -> (&str, Vec<(&str, &str)>) {
    let split = || {
        let (metric, mut rest) = series.strip_suffix('}')?.split_once('{')?;
        let mut labels = Vec::new();
        while !rest.trim().is_empty() {
            let (key, quoted) = rest.split_once('=')?;
            let (value, mut is_escaped) = (quoted.trim_start().strip_prefix('"')?, false);
            let end = value.find(|letter| {
                let is_end = letter == '"' && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                is_end
            })?;
            (!key.ends_with('!')).then_some(())?;
            labels.push((key.trim(), &value[..end]));
            rest = value[end + 1..].trim_start().trim_start_matches(',');
        }
        Some((metric.trim(), labels))
    };
    split().unwrap_or((series, Vec::new()))
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, labels) = labels(text.trim());
        if name.contains('{') && name.contains('=') {
            let problem = r#"not a name or labels such as {service="web-*"}"#;
            return Err(Error::input(format!("{text:?}"), problem));
        }
        let labels = labels.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        Ok(Self { name: name.into(), labels })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels: Vec<_> =
            self.labels.iter().map(|(key, is)| format!("{key}=\"{is}\"")).collect();
        match &labels[..] {
            [] => f.write_str(&self.name),
            _ => write!(f, "{}{{{}}}", self.name, labels.join(",")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text_and_no_letter_counts_twice() {
        for (pattern, text) in [("*", ""), ("a*a", "aa"), ("*b*d", "abcd"), ("a**c*", "abcd")] {
            assert!(fits(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("a*a", "a"), ("web", "web-1"), ("*c*b*", "abc"), ("*b*b", "ab")] {
            assert!(!fits(pattern, text), "{pattern} {text}");
        }
    }

    #[test]
    fn a_label_may_hold_quotes_and_commas() {
        let value = r#"a",zone="b\"#;
        let name = format!("up{{path={value:?},zone=\"c\"}}");
        assert!(Selector::default().with_label("path", value).matches(&name));
        assert!(!Selector::default().with_label("zone", "b*").matches(&name));
        assert_eq!(name.parse::<Selector>().unwrap().to_string(), name);
    }

    #[test]
    fn a_label_picks_a_tables_series_by_a_whole_key() {
        let web = Selector::default().with_label("service", "web");
        assert_eq!(["web", "eu/web/cpu"].map(|name| web.matches(name)), [true; 2]);
        assert_eq!(
            ["web-2", "eu/cpu", r#"web{zone="web"}"#].map(|name| web.matches(name)),
            [false; 3]
        );
    }

    #[test]
    fn other_comparisons_are_refused() {
        for text in [r#"{a=~"b"}"#, r#"{a!="b"}"#, "{a=b}"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
