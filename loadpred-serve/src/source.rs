//! Where a load's readings come from.

use std::{fmt::Debug, ops::RangeInclusive, path::PathBuf};

use loadpred::{
    Grid, Result, Series, Trace,
    io::{Prometheus, Readings, Token},
};

pub(crate) trait Source: Debug + Send + Sync {
    /// Each series' readings at these steps of the grid.
    fn read(&self, grid: &Grid, steps: RangeInclusive<i64>) -> Result<Readings>;
}

#[derive(Debug)]
pub(crate) struct Query {
    pub(crate) request: Prometheus,
    pub(crate) token_file: Option<PathBuf>,
}

impl Query {
    /// Kubernetes renews a token in its file, so each request reads it again.
    pub(crate) fn authorised(&self) -> Result<Prometheus> {
        let token = self.token_file.as_ref().map(Token::from_file).transpose()?;
        Ok(Prometheus { token, ..self.request.clone() })
    }
}

impl Source for Query {
    fn read(&self, grid: &Grid, steps: RangeInclusive<i64>) -> Result<Readings> {
        self.authorised()?.fetch_range(grid.time(*steps.start())..=grid.time(*steps.end()))
    }
}

/// A trace that repeats for ever. One of whole weeks keeps its weekdays and its hours.
#[derive(Debug)]
pub(crate) struct Replay(pub(crate) Trace);

impl Source for Replay {
    fn read(&self, grid: &Grid, steps: RangeInclusive<i64>) -> Result<Readings> {
        let (own_grid, own_steps) = (self.0.grid(), self.0.indices());
        let reading = |series: &Series, step| {
            let into = own_grid.index(grid.time(step)) - own_steps.start;
            let own_step = own_steps.start + into.rem_euclid(own_steps.end - own_steps.start);
            Some((grid.time(step), series.get(own_step)?))
        };
        let readings = |series: &Series| {
            (series.name().into(), steps.clone().filter_map(|at| reading(series, at)).collect())
        };
        Ok(self.0.series().iter().map(readings).collect())
    }
}
