//! The ways of choosing analogues, and the next step's forecast that is made from them.

use fearless_simd::Simd;
use loadpred_core::Horizon;

use super::{Expected, Patterns, analogues::Summary, linear::TERMS};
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
        let seasons = self.expect(simd, past, Horizon::At(1));
        let (mut summaries, mut terms) = ([Summary::UNKNOWN; KINDS.len()], [0.0; TERMS]);
        let (of_each_kind, others) = terms.split_at_mut(3 * KINDS.len());
        for (kind, forecasts) in KINDS.into_iter().zip(of_each_kind.as_chunks_mut().0) {
            let summary = self.summary(simd, past, kind, Horizon::At(1), &seasons);
            *forecasts = [summary.level, summary.change, summary.smooth_change];
            for (record, &forecast) in self.now.records[kind as usize].iter_mut().zip(&*forecasts) {
                record.forecast = forecast;
            }
            summaries[kind as usize] = summary;
        }
        let (now, [_, _, daily, weekly, periodic, similar]) = (&mut self.now, &summaries);
        let smooth = |level| now.scales.smooths().nth(level).unwrap_or(f64::NAN) - now.believed;
        others.copy_from_slice(&[
            daily.first - daily.first_now,
            weekly.before,
            similar.trusted,
            periodic.first,
            periodic.first_now,
            periodic.trusted,
            loads[1] - loads[0],
            loads[2] - loads[0],
            loads[3] - loads[0],
            loads[4] - loads[0],
            smooth(2) as f32,
            smooth(5) as f32,
            seasons[0].change,
            seasons[1].change,
        ]);
        for (tamed, term) in now.terms.iter_mut().zip(terms) {
            *tamed = if (term / unit).is_nan() { 0.0 } else { (term / unit).clamp(-1e3, 1e3) };
        }
        now.linear_record.forecast = unit * self.linear.forecast(simd, &now.terms);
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
        let (holes, oldest) = (past.recent.holes.by_age(), self.relevant(past).min(SPAN - LANES));
        // The readings before a hole still say something of a peak.
        let outcome = if horizon.width() == 1 { horizon.lead() } else { 0 };
        let may_be_unlike = matches!(kind, Kind::Daily | Kind::Periodic)
            && self.levels.is_unlike_today.contains(&true);
        let mut count = 0;
        for at in 0..LANES {
            let lag = lags[at];
            if (horizon.lead()..oldest).contains(&lag)
                && !(holes[lag] || holes[lag - outcome])
                && !(may_be_unlike && self.levels.is_unlike(lag as f64, past))
            {
                lags[count] = lag;
                count += 1;
            }
        }
        match (kind, count) {
            (Kind::Daily, 0) if past.step <= DAY / 2.0 => Summary::stand_in(day, unit),
            (Kind::Weekly, 0) => Summary::stand_in(week, unit),
            _ => Summary::of(simd, past.recent.loads.by_age(), &lags[..count], horizon, unit),
        }
    }

    /// How long ago each analogue of a kind was. One that is under `lead` has no outcome yet.
    #[inline(always)]
    fn lags(&self, past: &Past, kind: Kind, lead: usize) -> [usize; LANES] {
        let mut lags = [0; LANES];
        let period = match kind {
            Kind::Latest => 1.0,
            Kind::Hourly => HOUR / past.step,
            Kind::Daily => DAY / past.step,
            Kind::Weekly => WEEK / past.step,
            Kind::Periodic => {
                for (lag, period) in lags.iter_mut().zip(self.periods.best.map(usize::from)) {
                    *lag = if period < lead { lead.next_multiple_of(period) } else { period };
                }
                return lags;
            }
            Kind::Similar => return self.now.similar.map(usize::from),
        };
        if period >= 2.0 || matches!(kind, Kind::Latest) {
            // In fixed point, since rounding sixteen floats takes several times as long.
            let spacing = (lead as f64 / period).ceil() * period;
            let spacing = (spacing.min(SPAN as f64) * f64::from(1 << 16)).ceil() as usize;
            (1..).zip(&mut lags).for_each(|(n, lag)| *lag = (n * spacing + (1 << 15)) >> 16);
        }
        lags
    }
}
