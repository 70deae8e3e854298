//! Tells a site's load from its total consumption, and pairs them by day.

use std::{mem::take, path::Path};

use loadpred_core::{Result, Series, check_total};

use crate::names::{LOAD, PUE, SUMMARY, TOTAL, Words};
use crate::{Batch, Findings, Frame, Origin, ReadOptions};

impl ReadOptions {
    /// Reads tables of sites into a daily series for each site, as
    /// [`build_sites`](crate::TraceBuilder::build_sites) lays them out.
    pub fn read_sites(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Series>> {
        Ok(self.examine_sites(paths)?.trace.into_series())
    }

    /// Like [`read_sites`](Self::read_sites), with each table's layout and any warnings.
    pub fn examine_sites(&self, paths: &[impl AsRef<Path>]) -> Result<Findings> {
        let (mut loads, mut totals) = (self.open(paths)?, Vec::new());
        for (origin, batch) in &mut loads {
            totals.push((origin.clone(), self.take_totals(origin, batch)?));
        }
        self.gather(loads)?.build_sites(Some(self.gather(totals)?))
    }

    /// Leaves only the sites' loads in `batch`.
    fn take_totals(&self, origin: &Origin, batch: &mut Batch) -> Result<Batch> {
        let Batch { columns, frames, .. } = batch;
        let (width, chosen) = (columns.len(), !self.value_columns.is_empty());
        let find = |words: Words| columns.iter().position(|name| words.name(name));
        let total = columns.iter().rposition(|name| TOTAL.name(name) && !LOAD.name(name));
        let total = total.or(find(PUE));
        let is_wide = frames.iter().all(|frame| frame.key.is_empty());
        let is_one_site = total.is_some() && (width == 2 || find(PUE).is_some());
        if width < 2 || is_wide && !is_one_site {
            // Each column is a site, except for one that adds up the others.
            if let Some(sum) = find(SUMMARY).filter(|_| width > 2 && !chosen) {
                columns.remove(sum);
                frames.iter_mut().for_each(|frame| drop(frame.columns.remove(sum)));
            }
            return Ok(Batch::default());
        }
        let (load, total) = match (width, total) {
            (2, _) if chosen => (Some(0), Some(1)),
            (2, Some(total)) => (Some(1 - total), Some(total)),
            _ => (find(LOAD).filter(|&at| Some(at) != total), total),
        };
        let advice = "give `value_columns` for the load and then the total";
        let refuse = |line, problem: &str| origin.error(line, format!("{problem}; {advice}"));
        let load = load.ok_or_else(|| refuse(0, "no column is clearly the load"))?;
        let is_ratio = total.is_some_and(|at| PUE.name(&columns[at]));
        *columns = vec![take(&mut columns[load])];
        let mut taken = Batch { columns: columns.clone(), ..Batch::default() };
        for frame in frames {
            let mut all = take(&mut frame.columns);
            let loads = take(&mut all[load]);
            if let Some(mut totals) = total.map(|at| take(&mut all[at])) {
                for (row, (total, &load)) in totals.iter_mut().zip(&loads).enumerate() {
                    *total *= if is_ratio { load } else { 1.0 };
                    check_total(load, *total).map_err(|fault| refuse(frame.line(row), &fault))?;
                }
                taken.frames.push(Frame { columns: vec![totals], ..frame.clone() });
            }
            frame.columns = vec![loads];
        }
        Ok(taken)
    }
}
