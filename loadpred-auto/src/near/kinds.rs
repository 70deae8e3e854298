//! The ways of choosing analogues, and the next step's forecast that is made from them.

use arrayvec::ArrayVec;
use fearless_simd::Simd;
use loadpred_core::Horizon;

use super::{
    Expected, Patterns,
    analogues::{Lags, Summary},
    linear::TERMS,
};
use crate::{
    past::{DAY, HOUR, Past, SPAN, WEEK},
    vector::LANES,
};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Latest,
    Hourly,
    Daily,
    Weekly,
    Periodic,
    Similar,
}

pub(super) const KINDS: [Kind; 6] =
    [Kind::Latest, Kind::Hourly, Kind::Daily, Kind::Weekly, Kind::Periodic, Kind::Similar];

impl Patterns {
    #[inline(always)]
    pub(super) fn forecast_next_step<S: Simd>(&mut self, simd: S, past: &Past) {
        let (loads, unit) = (past.recent.loads.by_age(), self.now.unit() as f32);
        let seasons = self.expect(past, Horizon::At(1));
        let summaries = KINDS.map(
            #[inline(always)]
            |kind| self.summary(simd, past, kind, Horizon::At(1), &seasons),
        );
        let (now, mut terms) = (&mut self.now, ArrayVec::<f32, TERMS>::new());
        for (records, summary) in now.records.iter_mut().zip(&summaries) {
            let forecasts = [summary.level, summary.change, summary.smooth_change];
            records
                .iter_mut()
                .zip(forecasts)
                .for_each(|(record, forecast)| record.forecast = forecast);
            terms.extend(forecasts);
        }
        let [_, _, daily, weekly, periodic, similar] = summaries;
        terms.extend([daily.first - daily.first_now, weekly.before, similar.trusted]);
        terms.extend([periodic.first, periodic.first_now, periodic.trusted]);
        terms.extend([1, 2, 3, 4].map(|age| loads[age] - loads[0]));
        let smooths = now.scales.smooths().skip(2).step_by(3).take(2);
        terms.extend(smooths.map(|smooth| (smooth - now.believed) as f32));
        terms.extend(seasons.iter().map(|expected| expected.change));
        let tamed = |term: f32| if term.is_nan() { 0.0 } else { term.clamp(-1e3, 1e3) };
        now.terms = std::array::from_fn(|n| tamed(terms[n] / unit));
        now.linear_record.forecast = unit * self.linear.forecast(&now.terms);
    }

    /// What followed one kind of analogue.
    #[inline(always)]
    pub(super) fn summary<S: Simd>(
        &self,
        simd: S,
        past: &Past,
        kind: Kind,
        horizon: Horizon,
        [day, week]: &[Expected; 2],
    ) -> Summary {
        let (mut lags, unit) = (self.lags(past, kind, horizon.lead()), self.now.unit() as f32);
        let holes = past.recent.holes.by_age();
        // The readings before a hole still say something of a peak.
        lags.retain(|lag| !(holes[*lag] || (horizon.width() == 1 && holes[*lag - horizon.lead()])));
        if matches!(kind, Kind::Daily | Kind::Periodic) {
            lags.retain(|lag| !self.levels.is_unlike(*lag as f64, past));
        }
        match kind {
            Kind::Daily if lags.is_empty() && past.step <= DAY / 2.0 => {
                Summary::stand_in(day, unit)
            }
            Kind::Weekly if lags.is_empty() => Summary::stand_in(week, unit),
            _ => Summary::of(simd, past.recent.loads.by_age(), &lags, horizon, unit),
        }
    }

    /// How long ago each analogue of a kind was. Its outcome is known, so none is under `lead`.
    #[inline(always)]
    fn lags(&self, past: &Past, kind: Kind, lead: usize) -> Lags {
        let oldest = self.relevant(past).min(SPAN - LANES);
        let period = match kind {
            Kind::Latest => 1.0,
            Kind::Hourly => HOUR / past.step,
            Kind::Daily => DAY / past.step,
            Kind::Weekly => WEEK / past.step,
            Kind::Periodic => {
                let far_enough = |&lag: &u16| match usize::from(lag) {
                    lag if lag < lead => lead.next_multiple_of(lag),
                    lag => lag,
                };
                let lags = self.periods.best.iter().map(far_enough);
                return lags.filter(|&lag| lag < oldest).collect();
            }
            Kind::Similar => {
                let lags = self.now.similar.iter().map(|&lag| lag.into());
                return lags.filter(|lag| (lead..oldest).contains(lag)).collect();
            }
        };
        if period < 2.0 && !matches!(kind, Kind::Latest) {
            return Lags::new();
        }
        let spacing = (lead as f64 / period).ceil() * period;
        (1..=LANES as u32)
            .map(|n| (f64::from(n) * spacing + 0.5) as usize)
            .take_while(|&lag| lag < oldest)
            .collect()
    }
}
