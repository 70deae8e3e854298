//! Options that choose one of a few things, and their spellings.

use std::str::FromStr;

use loadpred_core::{Error, Result};

/// Defines an enum whose variants are read from their spellings, in any letter case.
macro_rules! choice {
    ($(#[$about:meta])* $name:ident, $option:literal:
     $($(#[$more:meta])* $variant:ident = $spelling:literal $(| $other:literal)?),+) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $(#[doc = concat!("`", $spelling, "`")] $(#[$more])* $variant),+
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match text.trim().to_lowercase().as_str() {
                    $($spelling $(| $other)? => Ok(Self::$variant),)+
                    _ => Err(unknown($option, text, &[$($spelling),+].join(", "))),
                }
            }
        }
    };
}

choice! {
    /// The order of day, month and year in a date.
    DateOrder, "date_order": Dmy = "dmy", Mdy = "mdy", Ymd = "ymd"
}

choice! {
    /// How several readings in one step become one.
    Aggregate, "aggregate": Max = "max", Mean = "mean", Sum = "sum"
}

choice! {
    /// What a time that is a plain number counts.
    TimeUnit, "time_unit": Nanosecond = "ns", Microsecond = "us", Millisecond = "ms", Second = "s",
    Minute = "m", Hour = "h", Day = "d",
    /// is a spreadsheet's serial date: local days since 30 December 1899.
    Excel = "excel"
}

choice! {
    /// What stands before the fraction of a number. The other mark may then group thousands.
    DecimalMark, "decimal": Point = "point" | ".", Comma = "comma" | ","
}

/// What stands between cells: `tab`, `space` for any run of blanks, or one punctuation mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Separator(pub(crate) u8);

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self(match text.to_lowercase().as_bytes() {
            b"comma" => b',',
            b"semicolon" => b';',
            b"tab" | b"\t" | b"\\t" => b'\t',
            b"space" | b" " => b' ',
            &[mark] if mark.is_ascii_punctuation() && mark != b'"' => mark,
            _ => return Err(unknown("separator", text, "comma, semicolon, tab, space")),
        }))
    }
}

/// A text encoding, by a label such as `windows-1252`, `gbk` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = encoding_rs::Encoding::for_label_no_replacement(text.as_bytes());
        known.map(Self).ok_or_else(|| unknown("encoding", text, "windows-1252, gbk and the like"))
    }
}

fn unknown(option: &'static str, text: &str, choices: &str) -> Error {
    Error::setting(option, format!("{text:?} is unknown; give one of {choices}"))
}
