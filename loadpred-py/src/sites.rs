use loadpred::{
    Result, Series, SitePlanner,
    cluster::{DemandConfig, Plan, Site},
};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::{
    data::{Readings, warned},
    interrupt::interruptible,
    options::{Events, from_json},
};

/// The plans, as JSON rows.
#[pyfunction]
pub(crate) fn sites(
    py: Python<'_>,
    loads: &mut Readings,
    totals: Option<&mut Readings>,
    config: &str,
    events: &str,
) -> PyResult<String> {
    let (config, loads, totals): (DemandConfig, _, _) =
        (from_json(config)?, loads.take()?, totals.map(Readings::take).transpose()?);
    let loads = warned(py, py.detach(|| loads.build_sites(totals)))?;
    let events: Option<Events> = from_json(events)?;
    interruptible(py, Some(1), |workers| {
        let sites: Vec<_> = loads.series().iter().cloned().map(Site::new).collect::<Result<_>>()?;
        let (end, mut rows) = (loads.indices().end, Vec::<Value>::new());
        let calendar = events.map(|events| events.read(loads.grid().zone())).transpose()?;
        let demand = SitePlanner::fit(&config, &sites, end, &calendar.unwrap_or_default())?;
        for ahead in 1..=config.days {
            workers.check()?;
            rows.extend(
                demand
                    .plan(end - 1, ahead)?
                    .iter()
                    .map(|plan| row(plan, sites[plan.site].series())),
            );
        }
        Ok(Value::from(rows).to_string())
    })
}

fn row(plan: &Plan, site: &Series) -> Value {
    let [deviation, skewness, kurtosis, trend] = plan.fluctuation.to_array();
    json!({
        "site": site.name(), "day": site.grid().time(plan.day).as_second(),
        "forecast": plan.forecast, "bound": plan.bound, "tier": plan.tier.to_string(),
        "plain": plan.is_plain, "pue": plan.pue, "power": plan.power(),
        "deviation": deviation, "skewness": skewness, "kurtosis": kurtosis, "trend": trend,
    })
}
