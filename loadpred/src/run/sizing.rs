//! Right-sizing: one request that is to last for days, beside KRR's and the present one.

use std::{collections::HashMap, time::Duration};

use loadpred_core::{
    Horizon, Predictor, Result, Risk, Series, Shared, Span, Strategy, Target, Trace, labels,
};
use loadpred_events::{Effects, Schedule};
use serde::Serialize;

use super::{Present, Services, Workers, workers::mean_length};
use crate::{
    AnyStrategy, Builtin, StrategyName,
    strategies::{Resource, Rule},
};

const DAY: Span = Span::Time(Duration::from_hours(24));
/// The coming steps whose distributions make up that of the whole lead. It is prime, so that they
/// fall at all times of the day.
const SAMPLED_STEPS: usize = 97;
/// Each of those stands for its step by this many quantiles.
const SAMPLED_LEVELS: usize = 8;

/// Recommends a request for each series.
///
/// For memory it is the bound on the peak within the lead. CPU only slows down when it is short, so
/// there it is the load that is exceeded for a share of the lead, as KRR's percentile is. Of a series'
/// terms only the resource and the present request count, since the others are about replicas.
#[derive(Clone, Debug)]
pub struct RightSizing<'a> {
    services: Services,
    lead: Span,
    risk: Risk,
    requests: HashMap<Vec<(&'a str, &'a str)>, f64>,
    workers: Workers<'a>,
}

/// One series' requests.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Size {
    /// The series' name.
    pub series: String,
    /// What it measures.
    pub resource: Resource,
    /// The request that loadpred recommends. `None` if there are too few readings.
    pub recommended: Option<Request>,
    /// The request that KRR's rule recommends.
    pub krr: Option<Request>,
    /// The present request, if the series' terms give one.
    pub present: Option<Request>,
}

/// A request, and how the same way of choosing one has fared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// What to request now.
    pub amount: f64,
    /// `None` if the second half of the series is shorter than the lead.
    pub trial: Option<Trial>,
}

/// Requests that were chosen once a day through the second half of a series, each from the past alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The mean of those requests.
    pub amount: f64,
    /// For memory, the share of them that the peak exceeded. For CPU, the share of the time.
    pub exceeded: f64,
}

impl<'a> RightSizing<'a> {
    /// A run for requests that are to last for `lead`.
    pub fn new(services: Services, lead: Span, risk: Risk, workers: Workers<'a>) -> Self {
        Self { services, lead, risk, requests: HashMap::new(), workers }
    }

    /// Takes a series' present request from the latest value of the series with the same labels,
    /// unless its terms give one.
    #[must_use]
    pub fn with_requests(self, requests: &'a Trace) -> Self {
        let latest = |series: &'a Series| Some((labels(series.name()).1, *series.loads().last()?));
        Self { requests: requests.series().iter().filter_map(latest).collect(), ..self }
    }

    /// Each series' requests, in the trace's order.
    pub fn run(&self, trace: &Trace) -> Result<Vec<Size>> {
        let half = trace.indices().start.midpoint(trace.indices().end);
        let effects = Shared::new(Effects::of(&self.services.calendar, trace.series(), half)?);
        let ours =
            Schedule::new(Builtin::default(), self.services.calendar.clone()).borrowing(effects);
        let (mut sizes, size) = (Vec::new(), |series| self.size(series, &ours));
        let take = |size: Result<Size>| size.map(|size| sizes.push(size));
        self.workers.each("sizing", trace.series(), mean_length(trace), size, take)?;
        Ok(sizes)
    }

    fn size(&self, series: &Series, ours: &impl Strategy) -> Result<Size> {
        let (terms, step) = (self.services.terms(series.name()), series.grid().step());
        let resource = terms.resource.unwrap_or_default();
        let target = Target::peak(step, self.lead, self.risk.get())?;
        let krr = AnyStrategy::from(Builtin::new(
            StrategyName::Rule(Rule::Percentile),
            Default::default(),
        ));
        // Each reading costs least at a lead of one step, and the answers are the same.
        let next_step = Target::new(step, Horizon::Within(1), target.risk())?;
        let (mut ours, mut krr) =
            (ours.fit(next_step, series)?, terms.suited(&krr).fit(next_step, series)?);
        let present = match terms.present {
            Some(Present::Request(amount)) => Some(amount),
            _ => self.requests.get(&labels(series.name()).1).copied(),
        };

        let (span, lead) = (series.indices(), target.lead() as i64);
        let (mut due, mut trials) = (span.start.midpoint(span.end), [(); 3].map(|()| Vec::new()));
        let mut amounts = [None; 3];
        for reading in series.readings() {
            ours.observe(reading);
            krr.observe(reading);
            let is_trial = reading.index >= due && reading.index + lead < span.end;
            if is_trial || reading.index + 1 == span.end {
                let [now, end] = [0, lead].map(|ahead| series.grid().time(reading.index + ahead));
                let events = self.services.calendar.events().iter();
                let coming = events.filter(|it| {
                    it.start <= end && it.end > now && it.series.matches(series.name())
                });
                let floors = coming.filter_map(|event| event.floor);
                let recommended =
                    recommend(&ours, resource, target)?.map(|amount| floors.fold(amount, f64::max));
                amounts = [recommended, krr.prediction().map(|wish| wish.point), present];
            }
            if is_trial {
                due = reading.index + DAY.steps(step) as i64;
                let later = series.slice(reading.index + 1..reading.index + 1 + lead);
                for (trials, amount) in trials.iter_mut().zip(amounts) {
                    trials.extend(amount.and_then(|amount| Trial::of(amount, &later, resource)));
                }
            }
        }
        let request =
            |at: usize| Some(Request { amount: amounts[at]?, trial: Trial::mean(&trials[at]) });
        let [recommended, krr, present] = [0, 1, 2].map(request);
        Ok(Size { series: series.name().into(), resource, recommended, krr, present })
    }
}

fn recommend(
    predictor: &impl Predictor,
    resource: Resource,
    target: Target,
) -> Result<Option<f64>> {
    if resource == Resource::Memory {
        return Ok(predictor.answer(target)?.map(|peak| peak.upper()));
    }
    // Slices of each sampled step's distribution, finest at the top, each with its share of the time.
    let (risk, mut loads) = (target.risk().get(), Vec::new());
    for sample in 1..=SAMPLED_STEPS {
        let horizon = Horizon::At((sample * target.lead()).div_ceil(SAMPLED_STEPS));
        let edge = |level: usize| (level as f64 / SAMPLED_LEVELS as f64).powi(3);
        for level in 0..SAMPLED_LEVELS {
            let chance = Risk::new(edge(level).midpoint(edge(level + 1)))?;
            let Some(next) = predictor.answer(Target::new(target.step(), horizon, chance)?)? else {
                return Ok(None);
            };
            loads.push((next.upper(), (edge(level + 1) - edge(level)) / SAMPLED_STEPS as f64));
        }
    }
    loads.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut above = 0.0;
    Ok(loads.into_iter().find_map(|(load, share)| {
        above += share;
        (above >= risk).then_some(load)
    }))
}

impl Trial {
    fn of(amount: f64, later: &Series, resource: Resource) -> Option<Self> {
        let above = later.loads().iter().filter(|&&load| load > amount).count();
        let exceeded = match resource {
            Resource::Cpu => above as f64 / later.count() as f64,
            Resource::Memory => f64::from(above > 0),
        };
        (later.count() > 0).then_some(Self { amount, exceeded })
    }

    /// The mean of several, if there are any.
    pub fn mean(trials: &[Self]) -> Option<Self> {
        let mean = |of: fn(&Self) -> f64| trials.iter().map(of).sum::<f64>() / trials.len() as f64;
        (!trials.is_empty())
            .then(|| Self { amount: mean(|it| it.amount), exceeded: mean(|it| it.exceeded) })
    }
}
