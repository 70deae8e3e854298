use std::{collections::BTreeMap, time::Duration};

use loadpred_core::{Error, Grid, MAX_LOAD, Result, Series, Timestamp};
use loadpred_io::Readings;

use super::{Failure, Logbook, Services, Warning, Workers};
use crate::{AnyStrategy, Fleet, Forecaster, Settings, Taken};

/// At the limit, a series that has been absent for this long makes way for a new one.
const MAKES_WAY_AFTER: Duration = Duration::from_hours(1);

/// A fleet that is given its readings as they come, each series on its own terms.
///
/// ```
/// use loadpred::run::{Following, Services, Terms, Workers};
/// use loadpred::{Builtin, Grid, TimeZone, Timestamp};
/// use std::time::Duration;
///
/// let grid = Grid::new(Timestamp::UNIX_EPOCH, Duration::from_mins(1), TimeZone::UTC)?;
/// let mut terms = Terms::default();
/// terms.unit = Some(500.0);
/// let mut shop = Following::new(Builtin::default().into(), Services::new(terms), grid.clone())?;
///
/// let readings = [("web".into(), vec![(grid.time(1), 4120.0)])].into();
/// assert!(shop.take(&readings, Workers::default())?.is_empty());
/// let decision = shop.fleet().get("web").and_then(|web| web.last_decision());
/// assert_eq!(decision.map(|it| it.units), Some(11));
/// # Ok::<(), loadpred::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Following {
    /// The most series that it follows. By default there is no limit.
    pub max_series: usize,
    /// Readings before this time are history, which enters no totals. Those that are too old for
    /// the [`Logbook`] are [backfilled](Forecaster::backfill), and make no decision.
    pub counts_from: Timestamp,
    strategy: AnyStrategy,
    services: Services,
    grid: Grid,
    fleet: Fleet<String>,
    /// It has the fleet's keys, and so its order.
    logbooks: BTreeMap<String, Logbook>,
}

impl Following {
    /// Starts with no series. It refuses terms that can't work, and a strategy that must be fitted
    /// to a history.
    pub fn new(strategy: AnyStrategy, services: Services, grid: Grid) -> Result<Self> {
        let mut fleet = Fleet::for_inserting(&Settings::on(&grid))?;
        fleet.set_calendar(&services.calendar);
        let (max_series, counts_from, logbooks) = (usize::MAX, Timestamp::MIN, BTreeMap::new());
        let new = Self { max_series, counts_from, strategy, services, grid, fleet, logbooks };
        new.check(&new.services)?;
        Ok(new)
    }

    /// Refuses terms that can't work, as they are written or for a series that it follows.
    pub fn check(&self, services: &Services) -> Result<()> {
        let written = services.series.iter().map(|(_, own)| own.or(services.common));
        for terms in written.chain([services.common]) {
            let settings = terms.applied_to(Settings::on(&self.grid));
            settings.build_with(&terms.suited(&self.strategy))?;
            Logbook::new(terms, &settings)?;
        }
        self.logbooks.keys().try_for_each(|name| {
            let blame = |error| Error::input(format!("series {name:?}"), error);
            logbook(services, &self.grid, name).map(drop).map_err(blame)
        })
    }

    /// Gives every series new terms and events. Each keeps what it has learned, unless its
    /// predictor can't take them up: then it starts afresh with its next reading.
    pub fn change(&mut self, services: Services) -> Vec<Failure> {
        self.fleet.set_calendar(&services.calendar);
        let mut failures = Vec::new();
        for (name, forecaster) in self.fleet.iter_mut() {
            let changed = logbook(&services, &self.grid, name).and_then(|fresh| {
                fresh.terms().impose(forecaster, &self.strategy, Settings::on(&self.grid))?;
                Ok(fresh)
            });
            match (changed, self.logbooks.get_mut(name)) {
                (Ok(fresh), Some(logbook)) => logbook.continue_as(fresh),
                (Ok(fresh), None) => drop(self.logbooks.insert(name.clone(), fresh)),
                (Err(error), _) => failures.push(failure(&self.strategy, name, &error)),
            }
        }
        failures.iter().for_each(|failure| self.remove(&failure.series));
        self.services = services;
        failures
    }

    /// Carries on from a saved [fleet](Self::fleet) of the same strategy, on the present terms.
    pub fn resume(&mut self, fleet: Fleet<String>) -> Vec<Failure> {
        (self.fleet, self.logbooks) = (fleet, BTreeMap::new());
        self.change(self.services.clone())
    }

    /// Takes each series' readings, oldest first, and skips those that it has seen. A series joins
    /// with its first load. NaN is a gap, and a load that is negative or infinite is a gap and a
    /// failure.
    pub fn take(&mut self, readings: &Readings, workers: Workers<'_>) -> Result<Vec<Failure>> {
        let mut failures = self.admit(readings);
        for (name, readings) in readings {
            if let Some((time, load)) = readings.iter().find(|it| !it.1.is_nan() && !is_load(it.1))
            {
                let error =
                    Error::input(format!("the reading at {time}"), format!("{load} is not a load"));
                failures.push(failure(&self.strategy, name, &error));
            }
        }
        let members = self.fleet.iter_mut().zip(self.logbooks.values_mut());
        let jobs: Vec<_> = members
            .filter_map(|((name, forecaster), logbook)| {
                Some((name, forecaster, logbook, readings.get(name)?))
            })
            .collect();
        workers.each(
            "following",
            jobs,
            1,
            |(name, forecaster, logbook, readings)| {
                let followed = follow(forecaster, logbook, readings, &self.grid, self.counts_from);
                followed.err().map(|error| failure(&self.strategy, name, &error))
            },
            |failure| -> Result<()> {
                failures.extend(failure);
                Ok(())
            },
        )?;
        if !self.services.calendar.is_empty() {
            self.fleet.share_effects();
        }
        Ok(failures)
    }

    fn admit(&mut self, readings: &Readings) -> Vec<Failure> {
        let new: Vec<_> = readings
            .iter()
            .filter(|(name, _)| !self.logbooks.contains_key(*name))
            .filter_map(|(name, readings)| {
                Some((name, readings.iter().find(|it| is_load(it.1))?.0))
            })
            .collect();
        let excess = (self.logbooks.len() + new.len()).saturating_sub(self.max_series);
        if let Some(now) = new.iter().map(|&(_, first)| first).max().filter(|_| excess > 0) {
            let mut absent = self.absent(now, MAKES_WAY_AFTER);
            absent.retain(|name| !readings.contains_key(name));
            absent.iter().take(excess).for_each(|name| self.remove(name));
        }
        let refusal = |(name, _): (&String, _)| {
            self.join(name).err().map(|error| failure(&self.strategy, name, &error))
        };
        new.into_iter().filter_map(refusal).collect()
    }

    fn join(&mut self, name: &str) -> Result<()> {
        if self.logbooks.len() >= self.max_series {
            let problem = format!("there are more series than the limit of {}", self.max_series);
            return Err(Error::setting("max_series", problem));
        }
        let logbook = logbook(&self.services, &self.grid, name)?;
        let no_history = Series::new(name, self.grid.clone(), 0, Vec::new())?;
        self.fleet.insert(name.into(), self.services.forecaster(&self.strategy, &no_history)?);
        self.logbooks.insert(name.into(), logbook);
        Ok(())
    }

    /// Drops the series whose last reading is more than `idle` before `now`.
    pub fn drop_idle(&mut self, now: Timestamp, idle: Duration) {
        self.absent(now, idle).iter().for_each(|name| self.remove(name));
    }

    /// The series that have been absent for more than `idle`, from the longest absence on.
    fn absent(&self, now: Timestamp, idle: Duration) -> Vec<String> {
        let cutoff = now.checked_sub(idle).unwrap_or(Timestamp::MIN);
        let all = self.fleet.iter().map(|(name, forecaster)| (newest(forecaster), name));
        let mut absent: Vec<_> = all.filter(|&(newest, _)| newest < Some(cutoff)).collect();
        absent.sort_unstable();
        absent.into_iter().map(|(_, name)| name.clone()).collect()
    }

    fn remove(&mut self, name: &str) {
        self.fleet.remove(name);
        self.logbooks.remove(name);
    }

    /// The time of the newest reading of any series.
    pub fn newest(&self) -> Option<Timestamp> {
        self.fleet.iter().filter_map(|(_, forecaster)| newest(forecaster)).max()
    }

    /// Its forecasters, which are all that needs saving.
    pub fn fleet(&self) -> &Fleet<String> {
        &self.fleet
    }

    /// A series' logbook.
    pub fn logbook(&self, series: &str) -> Option<&Logbook> {
        self.logbooks.get(series)
    }

    /// Warnings about its terms and events, such as one that matches none of its series.
    pub fn warnings(&self) -> Vec<Warning> {
        let names: Vec<_> = self.logbooks.keys().map(String::as_str).collect();
        self.services.warnings_about(&names, self.grid.step())
    }
}

fn follow(
    forecaster: &mut Forecaster,
    logbook: &mut Logbook,
    readings: &[(Timestamp, f64)],
    grid: &Grid,
    counts_from: Timestamp,
) -> Result<()> {
    let (seen, first_noted) = (newest(forecaster), grid.index(counts_from) - Logbook::STEPS as i64);
    for &(time, load) in readings.iter().filter(|&&(time, load)| Some(time) > seen && is_load(load))
    {
        let measured = time.try_into().map_err(|cause| Error::input(time, cause))?;
        if let Ok(to_come @ 1..) = usize::try_from(first_noted - grid.index(time)) {
            forecaster.take_earlier((measured, load).into(), to_come)?;
        } else if forecaster.observe(measured, load)? == Taken::NewStep
            && let Some(decision) = forecaster.last_decision()
        {
            logbook.note(grid.reading(grid.index(time), load), &decision, time >= counts_from);
        }
    }
    Ok(())
}

/// A marker such as -1 would scale a service to zero.
fn is_load(value: f64) -> bool {
    (0.0..=MAX_LOAD).contains(&value)
}

fn newest(forecaster: &Forecaster) -> Option<Timestamp> {
    forecaster.newest_step()?.try_into().ok()
}

fn logbook(services: &Services, grid: &Grid, series: &str) -> Result<Logbook> {
    let terms = services.terms(series);
    Logbook::new(terms, &terms.applied_to(Settings::on(grid)))
}

fn failure(strategy: &AnyStrategy, series: &str, error: &Error) -> Failure {
    Failure { series: series.into(), strategy: strategy.name().into(), cause: error.to_string() }
}
