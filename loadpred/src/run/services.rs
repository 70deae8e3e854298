use std::time::Duration;

use loadpred_backtest::Backtest;
use loadpred_core::{Error, Result, Selector, Series, Span, Strategy, Trace};
use loadpred_events::{Calendar, Schedule};

use super::{Terms, Warning};
use crate::{AnyStrategy, Forecaster, Settings, strategies::Resource};

/// The settings of each series of a trace, which are called its [`Terms`], and the known events.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Services {
    /// The terms of every series.
    pub common: Terms,
    /// Terms for the series that a selector picks. They go before the common ones, and a later
    /// entry before an earlier one.
    pub series: Vec<(Selector, Terms)>,
    /// The known events.
    pub calendar: Calendar,
}

impl Services {
    /// The same terms for every series, and no events.
    pub fn new(common: Terms) -> Self {
        Self { common, ..Self::default() }
    }

    /// The terms of the series of this name. If they don't say which resource the load measures, it
    /// is guessed from the name.
    pub fn terms(&self, series: &str) -> Terms {
        let own = self.series.iter().filter(|(selector, _)| selector.matches(series));
        let mut terms = own.fold(self.common, |terms, (_, own)| own.or(terms));
        terms.resource = terms.resource.or_else(|| Resource::named_in(series));
        terms
    }

    /// A forecaster on the terms and with the events of a history's series, which has learned from
    /// that history and has observed it.
    pub fn forecaster(&self, strategy: &AnyStrategy, history: &Series) -> Result<Forecaster> {
        let terms = self.terms(history.name());
        let schedule = Schedule::new(terms.suited(strategy), self.calendar.clone());
        let settings = terms.applied_to(Settings::on(history.grid()));
        let mut forecaster = Forecaster::new(&settings, |target| schedule.fit(target, history))?;
        forecaster.backfill_series(history)?;
        Ok(forecaster)
    }

    /// A backtest on one series' terms. Bills can be added up only if every series has one, so where
    /// others have a start-up, one without is billed as if its replicas served at once.
    pub(super) fn backtest(&self, terms: &Terms, base: &Backtest) -> Result<Backtest> {
        terms.backtest(base, self.any(|it| it.start_up.is_some()))
    }

    /// Whether the terms of any series meet a condition.
    pub fn any(&self, condition: impl Fn(&Terms) -> bool) -> bool {
        self.series.iter().map(|(_, terms)| terms).chain([&self.common]).any(condition)
    }

    /// Whether some series have a lead or a risk of their own.
    pub fn has_own_questions(&self) -> bool {
        self.series.iter().any(|(_, it)| it.lead.or(it.start_up).is_some() || it.risk.is_some())
    }

    /// Names the series in a refusal of its own terms.
    pub(super) fn blame(&self, series: &Series, error: Error) -> Error {
        match error {
            Error::Setting { name, problem } if !self.series.is_empty() => {
                Error::setting(name, format!("for series {:?}, {problem}", series.name()))
            }
            error => error,
        }
    }

    /// Warns of entries and events that match none of a trace's series, and of terms that were
    /// probably not meant as they are written.
    pub fn warnings(&self, trace: &Trace) -> Vec<Warning> {
        let names: Vec<_> = trace.series().iter().map(Series::name).collect();
        self.warnings_about(&names, trace.grid().step())
    }

    pub(super) fn warnings_about(&self, names: &[&str], step: Duration) -> Vec<Warning> {
        let names = names.iter().copied();
        let entries = self.series.iter().map(|(selector, _)| selector);
        let unused = entries.filter(|selector| !names.clone().any(|name| selector.matches(name)));
        let unused = unused.map(|selector| Warning::UnusedTerms(selector.clone()));
        let events = self.calendar.unmatched(names.clone()).into_iter();
        let events =
            events.map(|event| Warning::UnusedEvent(event.name.clone(), event.series.clone()));
        let first = |is_odd: &dyn Fn(Terms) -> Option<bool>| {
            names.clone().find(|name| is_odd(self.terms(name)) == Some(true)).map(String::from)
        };
        let late = first(&|it| Some(it.lead?.steps(step) <= it.start_up?.steps(step)));
        let quick = first(&|it| match it.start_up? {
            Span::Time(time) => Some(!time.is_zero() && time < step / 2),
            Span::Steps(_) => None,
        });
        let small = first(&|it| Some(it.min? > 1.0 && it.min? < it.unit?));
        let odd = [
            late.map(Warning::LeadWithinStartUp),
            quick.map(Warning::StartUpWithinStep),
            small.map(Warning::MinBelowUnit),
        ];
        unused.chain(events).chain(odd.into_iter().flatten()).collect()
    }
}

#[cfg(test)]
mod tests {
    use loadpred_backtest::History;
    use loadpred_core::{Policy, Target};

    use super::*;

    #[test]
    fn one_series_start_up_gives_the_others_a_bill_and_leaves_their_lead() -> Result<()> {
        let slow = Terms { start_up: Some(9.into()), ..Terms::default() };
        let services = Services { series: vec![("db".parse()?, slow)], ..Services::default() };
        assert_eq!(services.terms("web"), Terms::default());

        let web = Series::regular("web", Duration::from_mins(1), vec![1.0; 50])?;
        let (trace, target) =
            (Trace::new(vec![web.clone()])?, Target::peak(web.grid().step(), 6, 0.1)?);
        let base = Backtest::new(&trace, target, History::default(), Policy::default())?;
        let backtest = services.backtest(&services.terms("web"), &base)?;
        assert!(backtest.target() == target && backtest.foresight(&web).is_some());
        Ok(())
    }
}
