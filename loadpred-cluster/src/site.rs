use std::{ops::Range, time::Duration};

use loadpred_core::{
    Error, Grid, Reading, Result, Series, TimeZone, Timestamp, check_total, daily_means,
};

const DAY: Duration = Duration::from_hours(24);

/// One site's records: a computing load for each day, and perhaps its total consumption.
///
/// Days are the steps of the series' grid, which all the sites of one table share.
#[derive(Clone, Debug)]
pub struct Site(Series);

impl Site {
    /// The total consumption is each reading's first other value, if it has one. Readings finer
    /// than a day are averaged into local days. A total below the load is refused.
    pub fn new(series: Series) -> Result<Self> {
        let place = |index| format!("site {:?} at {}", series.name(), series.grid().time(index));
        for Reading { index, load, others, .. } in series.readings() {
            let total = others.first().copied().unwrap_or(f64::NAN);
            check_total(load, total).map_err(|problem| Error::input(place(index), problem))?;
        }
        match series.grid().step() {
            DAY => Ok(Self(series)),
            step if step < DAY => by_day(&series).map(Self),
            _ => Err(Error::input(
                place(series.indices().start),
                "its readings are more than a day apart",
            )),
        }
    }

    /// Its daily records.
    pub fn series(&self) -> &Series {
        &self.0
    }

    /// The loads of these days, NaN where there is none.
    pub fn loads(&self, days: Range<i64>) -> impl Iterator<Item = f64> {
        days.map(|day| self.0.get(day).unwrap_or(f64::NAN))
    }

    /// Power usage effectiveness: the mean of `total ÷ load` over those of these days that have
    /// both.
    pub fn pue(&self, days: Range<i64>) -> Option<f64> {
        let ratios = days
            .filter_map(|day| Some(self.0.others(day).first()? / self.0.get(day)?))
            .filter(|ratio| ratio.is_finite());
        let (sum, count) =
            ratios.fold((0.0, 0.0), |(sum, count), ratio| (sum + ratio, count + 1.0));
        (count > 0.0).then(|| sum / count)
    }
}

/// The mean load and total of each local date, on a grid that has that date at midnight UTC.
fn by_day(series: &Series) -> Result<Series> {
    let grid = Grid::new(Timestamp::UNIX_EPOCH, DAY, TimeZone::UTC)?;
    let day = |reading: &Reading<'_>| reading.local_seconds.div_euclid(DAY.as_secs() as i64);
    let means = |value: fn(&Reading<'_>) -> Option<f64>| {
        let (first, means) = daily_means(
            series.readings().filter_map(|reading| Some((day(&reading), value(&reading)?))),
        );
        Series::new(series.name(), grid.clone(), first, means)
    };
    let totals = means(|reading| reading.others.first().copied())?;
    means(|reading| Some(reading.load))?.joined(&[&totals])
}
