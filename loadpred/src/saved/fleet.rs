//! A fleet as a record for each series, between two copies of a head that names them all.

use std::{collections::HashMap, path::Path};

use loadpred_core::Result;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    frames::role,
    records::{DAMAGED, Opened, Reader, Writer},
};
use crate::{AnyPredictor, Fleet, Forecaster, Persist};

/// What could be read of a fleet's file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Salvaged<K, P = AnyPredictor> {
    /// The series whose records were whole.
    pub fleet: Fleet<K, P>,
    /// The keys of the others. Each starts afresh with its next reading.
    pub lost: Vec<K>,
}

impl<K: Ord + Serialize + DeserializeOwned, P: Persist> Persist for Fleet<K, P> {
    fn kind() -> String {
        format!("fleet of {}", P::kind())
    }

    fn write_records(&self, file: &mut Writer<'_>) -> Result<()> {
        write(file, &(), self)
    }

    fn read_records(file: &mut Reader<'_>) -> Result<Self> {
        let ((), Salvaged { fleet, lost }) = read(file)?;
        if !file.is_damaged() {
            return Ok(fleet);
        }
        let (whole, all) = (fleet.iter().len(), fleet.iter().len() + lost.len());
        let advice =
            format!("`Fleet::salvage` opens the {whole} of its {all} series that are whole");
        Err(file.refusal(format!("{DAMAGED}; {advice}")))
    }
}

impl<K: Ord + Serialize + DeserializeOwned, P: Persist> Fleet<K, P> {
    /// Like [`Persist::load`], but a damaged or missing record costs only its own series.
    pub fn salvage(path: impl AsRef<Path>) -> Result<Salvaged<K, P>> {
        read_labelled(path.as_ref(), Self::kind()).map(|((), salvaged)| salvaged)
    }
}

/// Writes a fleet with a label of the caller's, as a file of another kind.
#[cfg(feature = "run")]
pub(crate) fn write_labelled(
    out: &mut dyn std::io::Write,
    path: &Path,
    kind: String,
    label: &impl Serialize,
    fleet: &Fleet<String>,
) -> Result<()> {
    Writer::write_file(out, kind, &path.display(), |file| write(file, label, fleet))
}

pub(crate) fn read_labelled<
    L: DeserializeOwned,
    K: Ord + Serialize + DeserializeOwned,
    P: Persist,
>(
    path: &Path,
    kind: String,
) -> Result<(L, Salvaged<K, P>)> {
    match Reader::open(&mut super::open(path)?, kind, &path.display())? {
        Opened::Whole((label, fleet)) => Ok((label, Salvaged { fleet, lost: Vec::new() })),
        Opened::Records(mut file) => read(&mut file),
    }
}

fn write<K: Ord + Serialize, P: Persist>(
    file: &mut Writer<'_>,
    label: &impl Serialize,
    fleet: &Fleet<K, P>,
) -> Result<()> {
    let keys: Vec<&K> = fleet.iter().map(|(key, _)| key).collect();
    let head = (label, fleet.template(), keys);
    file.head(&head)?;
    for (number, (_, member)) in fleet.iter().enumerate() {
        file.record(role::MEMBER, number, member)?;
    }
    file.head(&head)
}

fn read<L: DeserializeOwned, K: Ord + Serialize + DeserializeOwned, P: Persist>(
    file: &mut Reader<'_>,
) -> Result<(L, Salvaged<K, P>)> {
    let mut head: Option<(L, Forecaster<P>, Vec<K>)> = None;
    let mut members: HashMap<usize, Box<Forecaster<P>>> = HashMap::new();
    while let Some(frame) = file.next()? {
        match frame.role {
            role::HEAD if head.is_none() => head = Some(file.head(&frame)?),
            role::MEMBER => match file.decode(&frame.bytes) {
                Ok(member) => drop(members.insert(frame.number, member)),
                // Its weights may have been in the damaged part.
                Err(_) if file.is_damaged() => {}
                Err(error) => return Err(error),
            },
            _ => {}
        }
    }
    let (label, template, keys) = head.ok_or_else(|| file.refusal(DAMAGED))?;
    let (mut fleet, mut lost) = (Fleet::restored(template), Vec::new());
    for (number, key) in keys.into_iter().enumerate() {
        match members.remove(&number) {
            Some(member) => fleet.insert_boxed(key, member),
            None => lost.push(key),
        }
    }
    Ok((label, Salvaged { fleet, lost }))
}
