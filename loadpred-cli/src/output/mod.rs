//! Results as tables, CSV and JSON. A series' name is a user's text, and stays text in each.

mod csv_file;
mod destinations;
mod stream;
mod table;

pub(crate) use csv_file::CsvFile;
pub(crate) use destinations::check_destinations;
use loadpred::run::Warning;
pub(crate) use stream::Stream;
pub(crate) use table::{Cell, Format, Table};

/// Past this many warnings about single series, they are only counted.
const SERIES_WARNED_OF: usize = 10;

pub(crate) fn warn<'a>(warnings: impl IntoIterator<Item = &'a Warning>) {
    let is_of_a_series = |it: &&Warning| matches!(it, Warning::NotFitted(_) | Warning::Lost(_));
    let (of_series, others): (Vec<_>, Vec<_>) = warnings.into_iter().partition(is_of_a_series);
    for warning in others.iter().chain(of_series.iter().take(SERIES_WARNED_OF)) {
        eprintln!("warning: {}", printable(&warning.to_string()));
    }
    if of_series.len() > SERIES_WARNED_OF {
        eprintln!("warning: and {} more", of_series.len() - SERIES_WARNED_OF);
    }
}

/// Text that can't move a terminal's cursor, change its colours or reverse its direction.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().collect() } else { c.to_string() })
        .collect()
}

/// Text that a spreadsheet won't run as a formula, and that is safe to show on a terminal too.
pub(crate) fn inert(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    printable(&if is_formula { format!("'{text}") } else { text.into() })
}
