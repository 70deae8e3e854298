use std::{ops::Range, time::Duration};

use jiff::{Timestamp, tz::TimeZone};

use crate::{Error, Grid, Horizon, MAX_LOAD, Reading, Result, rolling::SlidingMax};

/// One load over time: a value for each step from its first reading to its last, NaN at a gap.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    grid: Grid,
    start: i64,
    loads: Vec<f64>,
    /// A row of `width` values for each step.
    others: Vec<f64>,
    width: usize,
}

impl Series {
    /// A series whose first value is at step `start` of the grid. Gaps at either end are dropped.
    /// An infinite load, or one past [`MAX_LOAD`], is refused.
    pub fn new(
        name: impl Into<String>,
        grid: Grid,
        start: i64,
        mut loads: Vec<f64>,
    ) -> Result<Self> {
        let name = name.into();
        let start = Error::unless_in("start", start, i64::MIN / 2..=i64::MAX / 2)?;
        if let Some(at) = loads.iter().position(|load| load.abs() > MAX_LOAD) {
            let place = format!("series {name:?} at {}", grid.time(start + at as i64));
            return Err(Error::input(place, format!("{:e} is too large to be a load", loads[at])));
        }
        loads.truncate(loads.iter().rposition(|load| !load.is_nan()).map_or(0, |last| last + 1));
        let leading = loads.iter().take_while(|load| load.is_nan()).count();
        loads.drain(..leading);
        Ok(Self { name, grid, start: start + leading as i64, loads, others: Vec::new(), width: 0 })
    }

    /// A series for loads that have no dates: they start at midnight UTC on 1 January 1970.
    pub fn regular(name: impl Into<String>, step: Duration, loads: Vec<f64>) -> Result<Self> {
        Self::new(name, Grid::new(Timestamp::UNIX_EPOCH, step, TimeZone::UTC)?, 0, loads)
    }

    /// The same series, with the loads of `others` in each [`Reading::others`].
    pub fn joined(&self, others: &[&Self]) -> Result<Self> {
        if let Some(other) = others.iter().find(|other| other.grid != self.grid) {
            let problem = format!("it is not on the same grid as {:?}", self.name);
            return Err(Error::input(format!("series {:?}", other.name), problem));
        }
        let row = |index| others.iter().map(move |other| other.get(index).unwrap_or(f64::NAN));
        let rows = self.indices().flat_map(row).collect();
        Ok(Self { others: rows, width: others.len(), ..self.clone() })
    }

    /// The same series, with the load that `change` gives for each reading, oldest first.
    pub fn with_loads(&self, mut change: impl FnMut(Reading<'_>) -> f64) -> Self {
        let mut changed = self.clone();
        for reading in self.readings() {
            let load = change(reading).clamp(-MAX_LOAD, MAX_LOAD);
            changed.loads[(reading.index - self.start) as usize] =
                if load.is_nan() { reading.load } else { load };
        }
        changed
    }

    /// The readings at these steps.
    pub fn slice(&self, indices: Range<i64>) -> Self {
        let offset =
            |index: i64| (index.clamp(self.start, self.indices().end) - self.start) as usize;
        let mut present =
            (offset(indices.start)..offset(indices.end)).filter(|&at| !self.loads[at].is_nan());
        let (from, to) = match present.next() {
            Some(first) => (first, present.next_back().unwrap_or(first) + 1),
            None => (0, 0),
        };
        Self {
            name: self.name.clone(),
            grid: self.grid.clone(),
            start: self.start + from as i64,
            loads: self.loads[from..to].to_vec(),
            others: self.others[from * self.width..to * self.width].to_vec(),
            width: self.width,
        }
    }

    /// The readings before step `end`.
    pub fn before(&self, end: i64) -> Self {
        self.slice(self.start..end)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The steps from its first reading to its last.
    pub fn indices(&self) -> Range<i64> {
        self.start..self.start + self.loads.len() as i64
    }

    /// A value for each of [`Self::indices`], NaN at a gap.
    pub fn loads(&self) -> &[f64] {
        &self.loads
    }

    /// The load at a step, if there is one.
    pub fn get(&self, index: i64) -> Option<f64> {
        let at = usize::try_from(index.checked_sub(self.start)?).ok()?;
        self.loads.get(at).copied().filter(|load| !load.is_nan())
    }

    /// The [`others`](Reading::others) at a step. Empty outside the series.
    pub fn others(&self, index: i64) -> &[f64] {
        let at = self.indices().contains(&index).then(|| (index - self.start) as usize);
        at.map_or(&[], |at| &self.others[at * self.width..][..self.width])
    }

    /// The number of readings, which leaves out gaps.
    pub fn count(&self) -> usize {
        self.loads.iter().filter(|load| !load.is_nan()).count()
    }

    /// The mean size of the change between neighbouring readings: the series' own unit.
    pub fn mean_step(&self) -> f64 {
        let sizes = self.loads.array_windows().map(|[before, load]| (load - before).abs());
        let (sum, count) = sizes
            .filter(|size| !size.is_nan())
            .fold((0.0, 0), |(sum, count), size| (sum + size, count + 1));
        sum / count.max(1usize) as f64
    }

    /// What followed each step of [`Self::loads`]: NaN where a step that counts is a gap or past
    /// the end. This looks ahead, so it is for training and scoring only.
    pub fn outcomes(&self, horizon: Horizon) -> Vec<f64> {
        let mut outcomes = vec![f64::NAN; self.loads.len()];
        let (mut peak, mut unbroken) = (SlidingMax::new(horizon.width()), 0);
        for (at, &load) in self.loads.iter().enumerate() {
            peak.push(at as i64, load);
            unbroken = if load.is_nan() { 0 } else { unbroken + 1 };
            if unbroken >= horizon.width() && at >= horizon.lead() {
                outcomes[at - horizon.lead()] = peak.max().unwrap_or(f64::NAN);
            }
        }
        outcomes
    }

    /// Its readings, oldest first.
    pub fn readings(&self) -> impl DoubleEndedIterator<Item = Reading<'_>> + Clone {
        self.loads.iter().enumerate().filter(|(_, load)| !load.is_nan()).map(|(at, &load)| {
            Reading {
                others: &self.others[at * self.width..][..self.width],
                ..self.grid.reading(self.start + at as i64, load)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GAP: f64 = f64::NAN;

    fn series(loads: &[f64]) -> Series {
        Series::regular("cpu", Duration::from_secs(60), loads.to_vec()).unwrap()
    }

    #[test]
    fn every_slice_runs_from_its_first_reading_to_its_last() {
        let whole = series(&[GAP, 1.0, GAP, GAP, 4.0, 5.0, GAP]);
        assert_eq!(whole.indices(), 1..6);
        for (from, to) in (-1..8).flat_map(|from| (-1..8).map(move |to| (from, to))) {
            let slice = whole.slice(from..to);
            let expected: Vec<_> =
                whole.readings().filter(|r| (from..to).contains(&r.index)).collect();
            assert_eq!(slice.readings().collect::<Vec<_>>(), expected);
            assert!(
                slice.loads().first().into_iter().chain(slice.loads().last()).all(|l| !l.is_nan())
            );
        }
    }

    #[test]
    fn an_outcome_needs_every_step_that_counts() {
        let outcomes =
            |horizon| format!("{:?}", series(&[1.0, 5.0, 2.0, GAP, 3.0, 4.0]).outcomes(horizon));
        assert_eq!(outcomes(Horizon::At(2)), "[2.0, NaN, 3.0, 4.0, NaN, NaN]");
        assert_eq!(outcomes(Horizon::Within(2)), "[5.0, NaN, NaN, 4.0, NaN, NaN]");
    }

    #[test]
    fn joined_series_line_up_by_time() {
        let joined = series(&[1.0, 2.0]).joined(&[&series(&[GAP, 20.0, 30.0])]).unwrap();
        let others: Vec<_> = joined.readings().map(|reading| reading.others[0]).collect();
        assert!(others[0].is_nan());
        assert_eq!(others[1], 20.0);
    }

    #[test]
    fn an_infinite_load_is_refused_with_its_place() {
        let refusal = Series::regular("cpu", Duration::from_secs(60), vec![1.0, f64::INFINITY]);
        assert!(refusal.unwrap_err().to_string().contains("\"cpu\" at 1970-01-01T00:01:00Z"));
    }
}
