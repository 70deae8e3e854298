use std::collections::BTreeMap;

use loadpred_cluster::{Demand, DemandConfig, Plan, Site};
use loadpred_core::{Horizon, Prediction, Result, Series, Shared, Target};
use loadpred_events::{Agenda, Calendar, Effects, Outlook};

/// Plans sites' days around a calendar. The network learns from their loads with the events taken
/// out, and the events are put back into its plans.
#[derive(Clone, Debug)]
pub struct SitePlanner {
    demand: Demand,
    usual: Vec<Site>,
    /// By the site, the last day that is known, and the day to plan.
    outlooks: BTreeMap<(usize, i64, i64), Outlook>,
}

impl SitePlanner {
    /// Fits to the days before `end`.
    pub fn fit(
        config: &DemandConfig,
        sites: &[Site],
        end: i64,
        calendar: &Calendar,
    ) -> Result<Self> {
        let borrowed = Shared::new(Effects::of(calendar, sites.iter().map(Site::series), end)?);
        let last = sites.iter().map(|site| site.series().indices().end).max().unwrap_or(0);
        let mut outlooks = BTreeMap::new();
        let mut without_events = |(place, site): (usize, &Site)| {
            let (series, grid) = (site.series(), site.series().grid());
            let at = |days: i64| Target::new(grid.step(), Horizon::At(days as usize), config.risk);
            let mut agenda =
                Agenda::new(calendar.clone(), series.name(), grid.zone().clone(), at(1)?);
            agenda.fall_back_on(borrowed.clone());
            let loads = agenda.take_out_all(series, |agenda, today| {
                // Until its next reading, this is all that is known of the site.
                let next = (today + 1..last).find(|&day| series.get(day).is_some()).unwrap_or(last);
                for day in (today + 1).max(end)..next + config.days as i64 {
                    let outlook = at(day - today).ok().and_then(|target| agenda.outlook(target));
                    outlooks.extend(outlook.map(|outlook| ((place, today, day), outlook)));
                }
            });
            Site::new(with_the_same_pue(series, &loads)?)
        };
        let usual = match calendar.is_empty() {
            true => sites.to_vec(),
            false => sites.iter().enumerate().map(&mut without_events).collect::<Result<_>>()?,
        };
        Ok(Self { demand: config.fit(&usual, end)?, usual, outlooks })
    }

    /// Like [`Demand::plan`], for a day that was not fitted to.
    pub fn plan(&self, today: i64, ahead: usize) -> Result<Vec<Plan>> {
        self.demand.plan_with(&self.usual, today, ahead, |plan| {
            let series = self.usual[plan.site].series();
            let known = (series.indices().start..=today).rfind(|&day| series.get(day).is_some());
            if let Some(outlook) =
                known.and_then(|known| self.outlooks.get(&(plan.site, known, plan.day)))
            {
                let next =
                    outlook.put_back(Prediction::between(plan.forecast, plan.forecast, plan.bound));
                (plan.forecast, plan.bound) = (next.point, next.upper());
            }
        })
    }
}

/// The usual loads, with each day's total consumption in the same ratio to its load as it was.
fn with_the_same_pue(recorded: &Series, usual: &Series) -> Result<Series> {
    let total = |day| Some(recorded.others(day).first()? / recorded.get(day)? * usual.get(day)?);
    let totals =
        recorded.indices().map(|day| total(day).filter(|it| it.is_finite()).unwrap_or(f64::NAN));
    usual.joined(&[&Series::new(
        "",
        usual.grid().clone(),
        recorded.indices().start,
        totals.collect(),
    )?])
}
