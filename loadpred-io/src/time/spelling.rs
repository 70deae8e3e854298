//! Reads dates as programs, spreadsheets, logs and people write them.

use jiff::fmt::temporal::Pieces;

use super::words::{FILLERS, HALVES, MONTHS, WEEKDAYS, ZONES};
use super::written::{Day, Written, days};
use crate::names;

pub(super) fn parse_iso(cell: &str) -> Option<Written> {
    if !matches!(cell.as_bytes(), [_, _, _, _, b'-', ..] | [_, _, _, _, _, _, _, _, b'T', ..]) {
        return None;
    }
    let pieces = Pieces::parse(cell).ok()?;
    let time = pieces.time().unwrap_or_default();
    let seconds = (time.hour() as u32 * 60 + time.minute() as u32) * 60 + time.second() as u32;
    let offset = pieces.to_numeric_offset().map(|offset| offset.seconds());
    let millis = seconds * 1000 + time.millisecond() as u32;
    Some(Written { day: Day::Known(days(pieces.date())), millis, offset })
}

/// A time of day is known by its colon. What remains must be a date and words that go with one.
pub(crate) fn parse(cell: &str) -> Option<Written> {
    parse_iso(cell).or_else(|| {
        let parts = Parts::scan(cell)?;
        Some(Written { day: parts.day()?, millis: parts.millis()?, offset: parts.offset })
    })
}

#[derive(Default)]
struct Parts {
    /// The date's numbers, and the digits in each.
    numbers: Vec<(i16, usize)>,
    month: Option<i16>,
    /// The hour, and the milliseconds past it.
    clock: Option<(u32, u32)>,
    afternoon: Option<bool>,
    offset: Option<i32>,
}

impl Parts {
    fn scan(mut rest: &str) -> Option<Self> {
        let mut parts = Self::default();
        while let Some(next) = rest.chars().next() {
            let is_complete = parts.clock.is_some() && !parts.numbers.is_empty();
            match next {
                '0'..='9' => parts.number(&mut rest)?,
                '+' | '-' if is_complete => parts.offset(&mut rest)?,
                // JavaScript names the zone after its offset.
                '(' if parts.offset.is_some() => break,
                ' ' | '\u{a0}' | '\u{202f}' | '/' | '-' | '.' | ',' | ':' | '_' | '@' => {
                    rest = &rest[next.len_utf8()..];
                }
                _ => parts.word(&mut rest)?,
            }
        }
        Some(parts)
    }

    fn number(&mut self, rest: &mut &str) -> Option<()> {
        let digits = take_digits(rest);
        if digits.len() > 2 || !rest.starts_with(':') {
            self.numbers.push((digits.parse().ok()?, digits.len()));
            return Some(());
        }
        let minutes = take_sixtieths(rest)?;
        let seconds = if rest.starts_with(':') { take_sixtieths(rest)? } else { 0 };
        let mut millis = (minutes * 60 + seconds) * 1000;
        if let Some(fraction) = rest.strip_prefix(['.', ',']) {
            *rest = fraction;
            let digits = take_digits(rest).bytes().map(|digit| u32::from(digit - b'0'));
            millis += digits.zip([100, 10, 1]).map(|(digit, worth)| digit * worth).sum::<u32>();
        }
        self.clock.replace((digits.parse().ok()?, millis)).is_none().then_some(())
    }

    fn offset(&mut self, rest: &mut &str) -> Option<()> {
        let sign = if rest.starts_with('-') { -1 } else { 1 };
        *rest = &rest[1..];
        let digits = take_digits(rest);
        let number: u32 = digits.parse().ok()?;
        let (hours, minutes) = match digits.len() {
            4 => (number / 100, number % 100),
            _ if rest.starts_with(':') => (number, take_sixtieths(rest)?),
            _ => (number, 0),
        };
        let seconds = (hours < 24 && minutes < 60).then(|| hours * 3600 + minutes * 60)?;
        self.offset = Some(sign * seconds as i32);
        Some(())
    }

    fn word(&mut self, rest: &mut &str) -> Option<()> {
        let dotted = |text: &&str| names::has("a.m p.m", text);
        let letters = rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len());
        let word = rest.get(..3).filter(dotted).unwrap_or(&rest[..letters]);
        *rest = &rest[word.len()..];
        let word = Some(word.to_lowercase()).filter(|word| !word.is_empty())?;
        let begins = |names: &str| names.split(' ').any(|name| name.starts_with(&word));
        if let Some(half) = HALVES.iter().position(|half| names::has(half, &word)) {
            self.afternoon = Some(half == 1);
        } else if let Some((hours, _)) = ZONES.iter().find(|(_, zones)| names::has(zones, &word)) {
            self.offset = self.offset.or(Some(hours * 3600));
        } else if !names::has(FILLERS, &word) {
            let month = MONTHS.into_iter().zip(1..).find(|(m, _)| word.len() > 2 && begins(m));
            // The later one wins, since "mar" is also Tuesday in Romance languages.
            self.month = month.map(|(_, month)| month).or(self.month);
            return (month.is_some() || word.len() > 1 && begins(WEEKDAYS)).then_some(());
        }
        Some(())
    }

    fn day(&self) -> Option<Day> {
        match (self.month, &self.numbers[..]) {
            (Some(month), &[(year, 4), (day, 1..=2)] | &[(day, 1..=2), (year, 2 | 4)])
            | (None, &[(year, 4), (month, 1..=2), (day, 1..=2)]) => Day::of(year, month, day),
            (None, &[(a, 1..=2), (b, 1..=2), (c, 2 | 4)]) => Some(Day::Numbers([a, b, c])),
            (Some(m), &[(year, 4)]) | (None, &[(year, 4), (m, 2)]) => Day::of(year, m, 1),
            (None, &[(month, 1..=2), (year, 4)]) => Day::of(year, month, 1),
            (Some(month), &[(day, 1..=2)]) => Some(Day::NamedMonth(month, day)),
            (None, &[(a @ 1..=31, 1..=2), (b @ 1..=31, 1..=2)]) => Some(Day::NoYear(a, b)),
            (None, []) => self.clock.map(|_| Day::Absent),
            _ => None,
        }
    }

    fn millis(&self) -> Option<u32> {
        let (hour, past) = self.clock.unwrap_or_default();
        let hour = match (self.afternoon, hour, past) {
            (Some(afternoon), 1..=12, _) => hour % 12 + if afternoon { 12 } else { 0 },
            (None, 0..24, _) | (None, 24, 0) => hour,
            _ => return None,
        };
        Some(hour * 3_600_000 + past)
    }
}

fn take_digits<'a>(rest: &mut &'a str) -> &'a str {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    digits
}

/// Takes a colon and the minutes or seconds after it.
fn take_sixtieths(rest: &mut &str) -> Option<u32> {
    *rest = rest.strip_prefix(':')?;
    take_digits(rest).parse().ok().filter(|&number| number < 60)
}
