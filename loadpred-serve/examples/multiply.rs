//! Fills a state file with copies of its series, so that `benches/under_load.py` need not read a long
//! history for each: `multiply FILE COUNT`.

use std::{env, error::Error};

use loadpred::{Fleet, Persist};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, count] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("give a state file and a count".into());
    };
    let mut fleet = Fleet::<String>::load(path)?;
    let originals: Vec<_> = fleet.iter().map(|(_, forecaster)| forecaster.clone()).collect();
    for (number, copy) in (originals.len()..count.parse()?).zip(originals.iter().cycle()) {
        fleet.insert(format!("{{namespace=\"shop\",service=\"{number}\"}}"), copy.clone());
    }
    Ok(fleet.save(path)?)
}
