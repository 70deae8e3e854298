use std::{fmt, str::FromStr};

use loadpred_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// What a load is a measure of. `vpa` and `percentile` have a rule of their own for memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resource {
    /// CPU, requests, or any other load that only slows down when it is short.
    #[default]
    Cpu,
    /// Memory, a shortage of which kills.
    Memory,
}

impl Resource {
    /// Memory, if a name or a query has one of the words memory, mem, ram or rss.
    pub fn named_in(text: &str) -> Option<Self> {
        let is_memory = |word: &str| {
            ["memory", "mem", "ram", "rss"].iter().any(|it| word.eq_ignore_ascii_case(it))
        };
        text.split(|letter: char| !letter.is_alphabetic()).any(is_memory).then_some(Self::Memory)
    }
}

impl FromStr for Resource {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = [Self::Cpu, Self::Memory].into_iter();
        let mut named = known.filter(|resource| resource.to_string().eq_ignore_ascii_case(text));
        named
            .next()
            .ok_or_else(|| Error::setting("resource", format!("{text:?} is not cpu or memory")))
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "cpu",
            Self::Memory => "memory",
        })
    }
}
