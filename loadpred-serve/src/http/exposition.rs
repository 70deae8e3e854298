//! Prometheus's text format.
//!
//! A client library keeps a registry, whose series stay until they are removed. These are written
//! from the boards at each scrape, so that a stale one can't linger.

use std::fmt::Write;

use loadpred::parts::labels;

/// The labels that the service adds.
const RESERVED: [&str; 3] = ["load", "series", "cause"];

#[derive(Debug, Default)]
pub(super) struct Exposition(pub(super) String);

impl Exposition {
    /// Writes a counter if its name ends in `_total`, and otherwise a gauge.
    pub(super) fn family(
        &mut self,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(self.0, "# HELP loadpred_{name} {help}\n# TYPE loadpred_{name} {kind}");
        for (labels, value) in samples {
            let _ = match labels.as_ref() {
                "" => writeln!(self.0, "loadpred_{name} {value}"),
                labels => writeln!(self.0, "loadpred_{name}{{{labels}}} {value}"),
            };
        }
    }
}

pub(super) fn label(name: &str, value: &str) -> String {
    let escaped = value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("{name}=\"{escaped}\"")
}

/// A series' own labels and its load. Where those don't say all that its name does, the whole name
/// is a label too, so no two series have the same ones.
pub(super) fn series_labels(load: &str, series: &str) -> String {
    let (metric, own) = labels(series);
    let (mut text, mut is_whole) = (label("load", load), metric.is_empty());
    for (name, value) in own {
        if is_free(name) {
            let _ = write!(text, ",{}", label(name, &unescaped(value)));
        } else {
            is_whole = false;
        }
    }
    if is_whole { text } else { format!("{text},{}", label("series", series)) }
}

/// Whether every version of Prometheus takes this name, and the service doesn't need it.
fn is_free(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !name.starts_with("__")
        && !RESERVED.contains(&name)
}

/// In a series' name, a label's value has Rust's escapes.
fn unescaped(mut value: &str) -> String {
    let mut plain = String::new();
    while let Some((before, escape)) = value.split_once('\\') {
        plain += before;
        let mut letters = escape.chars();
        let letter = letters.next();
        value = letters.as_str();
        plain.extend(match letter {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('0') => Some('\0'),
            Some('u') => {
                let digits;
                (digits, value) =
                    value.trim_start_matches('{').split_once('}').unwrap_or(("", value));
                u32::from_str_radix(digits, 16).ok().and_then(char::from_u32)
            }
            other => other,
        });
    }
    plain + value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_comes_back_as_prometheus_had_it() {
        let value = "a\"} 9\n\\n\t\u{200b}é";
        assert_eq!(
            series_labels("cpu", &format!("{{path={value:?}}}")),
            "load=\"cpu\",path=\"a\\\"} 9\\n\\\\n\t\u{200b}é\""
        );
    }

    #[test]
    fn a_name_that_labels_cannot_carry_is_a_label_itself() {
        assert_eq!(series_labels("cpu", "{}"), r#"load="cpu""#);
        assert_eq!(series_labels("cpu", "web"), r#"load="cpu",series="web""#);
        assert_eq!(
            series_labels("cpu", r#"{a="1",b.c="2",load="3"}"#),
            r#"load="cpu",a="1",series="{a=\"1\",b.c=\"2\",load=\"3\"}""#
        );
    }
}
