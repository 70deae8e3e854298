//! Reads cells as loads, and learns the file's decimal mark from them.

mod quantity;

use loadpred_core::{Error, MAX_LOAD};

use crate::{DecimalMark, ReadOptions, names, quoted};
pub(crate) use quantity::{Quantity, is_unit};

/// Spellings of "no reading". An infinity is one: it is what a division by zero leaves behind.
const MISSING: &str = "- -- --- – — ? . na n/a n.a. <na> nan -nan null (null) \\n nil none missing \
    undefined inf +inf -inf infinity +infinity -infinity ∞ -∞ #n/a #nv #name?";

pub(crate) fn is_missing(cell: &str, markers: &[String]) -> bool {
    let spreadsheet_error = cell.starts_with('#') && cell.ends_with('!');
    let has_digit = cell.starts_with(|c: char| c.is_ascii_digit());
    cell.is_empty()
        || spreadsheet_error
        || !has_digit && (names::has(MISSING, cell) || cell.eq_ignore_ascii_case("no data"))
        || markers.iter().any(|marker| marker.trim().eq_ignore_ascii_case(cell))
}

/// Reads an amount of load, which may be written as Kubernetes does.
///
/// ```
/// assert_eq!(loadpred_io::parse_amount("250m")?, 0.25);
/// assert_eq!(loadpred_io::parse_amount("64Mi")?, 67_108_864.0);
/// # Ok::<(), loadpred_core::Error>(())
/// ```
pub fn parse_amount(text: &str) -> Result<f64, Error> {
    let written =
        Quantity::parse(text.trim()).filter(|it| matches!(it.unit, "" | "B" | "core" | "cores"));
    let amount =
        text.trim().parse().ok().or_else(|| written?.values[0].filter(|_| !text.contains(',')));
    amount.ok_or_else(|| Error::input(quoted(text), "not an amount such as 500, 250m or 64Mi"))
}

/// The markers of a missing reading that are numbers, so that `-1` covers `-1.0` too.
pub(crate) fn marker_values(markers: &[String]) -> Vec<f64> {
    markers.iter().filter_map(|marker| marker.trim().parse().ok()).collect()
}

/// The reader of one table's loads.
pub(crate) struct Numbers<'a> {
    /// The mark that the user gave or a cell proved.
    pub(crate) mark: Option<DecimalMark>,
    /// Whether `1.234` may be read as a fraction without proof.
    trusts_points: bool,
    markers: &'a [String],
    marker_values: Vec<f64>,
}

impl<'a> Numbers<'a> {
    /// A reader that has looked for proof of the decimal mark in a `preview` of the cells.
    pub(crate) fn new<'c>(
        options: &'a ReadOptions,
        separator: Option<u8>,
        mut preview: impl Iterator<Item = &'c str> + Clone,
    ) -> Self {
        let mut marked = preview.clone().filter(|cell| cell.contains(['.', ','])).peekable();
        let has_marks = marked.peek().is_some();
        let proven = marked.find_map(|cell| proof(Quantity::parse(cell)?.values));
        let mark = options.decimal.or(proven);
        let trusts_points = match (mark, separator) {
            (Some(mark), _) => mark == DecimalMark::Point,
            // Spreadsheets write semicolons where the comma is the decimal mark.
            (None, Some(b';')) => false,
            // A spreadsheet's 998 beside 1.203 suggests thousands; a program would write 998.000.
            (None, Some(b'\t')) => {
                !(has_marks && preview.any(|c| matches!(c.parse(), Ok(100_u16..))))
            }
            (None, _) => true,
        };
        let markers = &options.missing;
        Self { mark, trusts_points, markers, marker_values: marker_values(markers) }
    }

    /// The load in a cell that has a plain number, as most have.
    #[inline]
    pub(crate) fn read_plain(&self, cell: &str) -> Option<f64> {
        let load: f64 = fast_float2::parse(cell).ok()?;
        let is_sure = load.abs() <= MAX_LOAD && (self.trusts_points || !cell.contains('.'));
        (is_sure && self.marker_values.iter().all(|&marker| marker != load)).then_some(load)
    }

    /// The load in any cell, NaN if there is none. `unit` is the one that its column has shown.
    pub(crate) fn read(&mut self, cell: &str, unit: &mut String) -> Result<f64, String> {
        if let Some(load) = self.read_plain(cell) {
            return Ok(load);
        } else if is_missing(cell, self.markers) {
            return Ok(f64::NAN);
        }
        let refuse = |problem: &str| Err(format!("{} {problem}", quoted(cell)));
        let advice = "pass `missing` if it means none, or `value_columns` to leave its column out";
        let quantity = Quantity::parse(cell);
        let Some(quantity) = quantity else { return refuse(&format!("is not a number; {advice}")) };
        if let (None, Some(mark)) = (self.mark, proof(quantity.values)) {
            (self.mark, self.trusts_points) = (Some(mark), mark == DecimalMark::Point);
        }
        let load = match (quantity.values, self.mark) {
            ([Some(a), Some(b)], None) if a != b && (cell.contains(',') || !self.trusts_points) => {
                return refuse(&format!("may be {a} or {b}; pass `decimal` point or comma"));
            }
            ([Some(load), _], None | Some(DecimalMark::Point)) => load,
            ([_, Some(load)], Some(DecimalMark::Comma)) => load,
            _ => return refuse("lacks the others' decimal mark; correct it, or pass `decimal`"),
        };
        if unit.is_empty() {
            unit.push_str(quantity.unit);
        }
        if self.marker_values.contains(&load) {
            Ok(f64::NAN)
        } else if !quantity.unit.is_empty() && !quantity.unit.eq_ignore_ascii_case(unit) {
            refuse(&format!("is not in {} like those above", quoted(unit)))
        } else if load.abs() > MAX_LOAD {
            refuse(&format!("is too large for a load; {advice}"))
        } else {
            Ok(load)
        }
    }
}

/// The mark of a number that can be read with only one.
fn proof(values: [Option<f64>; 2]) -> Option<DecimalMark> {
    values[0].and(Some(DecimalMark::Point)).xor(values[1].and(Some(DecimalMark::Comma)))
}
