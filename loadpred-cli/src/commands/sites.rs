use std::path::PathBuf;

use loadpred::{
    Grid, Risk, SitePlanner,
    backtest::History,
    cluster::{DemandConfig, Plan, Site},
    run::Services,
};
use rayon::prelude::*;

use crate::{
    options::{Source, Tuning},
    output::{Cell, CsvFile, Format, Table, check_destinations, inert, warn},
    parallel::progress,
    report,
};

/// The days whose plans wait to be written.
const DAYS_IN_FLIGHT: usize = 16;

/// Gives each data-centre site's coming demand, power and tier
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  loadpred sites sites.csv --days 7 --report week.html\n  \
    loadpred sites sites.csv --backtest")]
pub(crate) struct Arguments {
    /// The days ahead to forecast [default: 1]
    #[arg(long, value_name = "N", conflicts_with = "backtest")]
    days: Option<usize>,
    /// The chance that a day's load exceeds its bound [default: 1%]
    #[arg(long)]
    risk: Option<Risk>,
    /// The number of tiers [default: 3]
    #[arg(long, value_name = "K")]
    tiers: Option<usize>,
    /// Fits on the first 70% of the days, and forecasts each later one from those before it
    #[arg(long)]
    backtest: bool,
    /// How to print the result
    #[arg(long, default_value = "table")]
    format: Format,
    /// Writes the forecasts to a file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Writes a page that shows the sites by tier
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The page's heading [default: the files' names, or the query]
    #[arg(long, requires = "report")]
    title: Option<String>,
    /// Holidays and other known events, as CSV or iCalendar
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    source: Source,
}

impl Arguments {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let inputs = self.tuning.config.iter().chain(&self.events);
        check_destinations(&self.source, inputs, &[&self.output, &self.report])?;
        let config = self.config()?;
        let trace = self.source.read_sites()?;
        let (grid, days) = (trace.grid().clone(), trace.indices());
        let mut services = Services::default();
        if let Some(path) = &self.events {
            // Days are dates, whatever the clock that they were counted on.
            services.calendar = self.source.read_events(path, Some(grid.zone().clone()))?;
        }
        warn(&services.warnings(&trace));
        let end = if self.backtest {
            History::default().end(&trace, &trace.series()[0])?
        } else {
            days.end
        };
        let sites: Vec<_> =
            trace.into_series().into_iter().map(Site::new).collect::<Result<_, _>>()?;
        let demand = SitePlanner::fit(&config, &sites, end, &services.calendar)?;

        let errors = self
            .backtest
            .then(|| self.replay(&demand, &sites, &grid, end..days.end))
            .transpose()?;
        let plans = (1..=config.days).map(|ahead| demand.plan(days.end - 1, ahead));
        let plans: Vec<Vec<Plan>> = plans.collect::<Result<_, _>>()?;
        let table = table(&plans, &sites, &grid, config.risk);
        if let Some(path) = &self.report {
            report::sites(&self.source.title(), errors.as_ref(), &table, &plans[0], &sites)
                .titled(self.title.as_deref())
                .save(path)?;
        }
        match errors {
            Some(errors) => errors.print(self.format),
            None => table.deliver(self.output.as_deref(), self.format),
        }
    }

    fn config(&self) -> anyhow::Result<DemandConfig> {
        let mut config = self.tuning.sites()?;
        config.days = self.days.unwrap_or(config.days);
        config.risk = self.risk.unwrap_or(config.risk);
        config.tiers.k = self.tiers.unwrap_or(config.tiers.k);
        Ok(config)
    }

    /// Writes each day's forecasts, and returns their errors beside the naive forecasts'.
    fn replay(
        &self,
        demand: &SitePlanner,
        sites: &[Site],
        grid: &Grid,
        days: std::ops::Range<i64>,
    ) -> anyhow::Result<Table> {
        let days: Vec<i64> = days.collect();
        let (mut errors, mut is_all_plain) = (loadpred::cluster::SiteScores::default(), true);
        CsvFile::to(self.output.as_deref(), "site,day,forecast,tier", |mut file| {
            let batches = days.chunks(DAYS_IN_FLIGHT);
            for batch in progress("replaying", batches.len()).wrap_iter(batches) {
                let plans: loadpred::Result<Vec<_>> =
                    batch.par_iter().map(|day| demand.plan(day - 1, 1)).collect();
                for plans in plans? {
                    plans.iter().for_each(|plan| errors.add(plan, &sites[plan.site]));
                    is_all_plain &= plans.iter().all(|plan| plan.is_plain);
                    let row = |plan: &Plan| {
                        (
                            inert(sites[plan.site].series().name()),
                            date(grid, plan.day),
                            plan.forecast,
                            plan.tier.to_string(),
                        )
                    };
                    file.write(&CsvFile::format(
                        plans.iter().filter(|_| self.output.is_some()).map(row),
                    )?)?;
                }
            }
            Ok(())
        })?;
        let mut table = Table::default();
        let [forecast, last_week, yesterday] = errors.shares();
        for (name, error, violations) in [
            ("loadpred", forecast, errors.violations()),
            ("same day last week", last_week, None),
            ("yesterday", yesterday, None),
        ] {
            let share = |share: Option<f64>| share.map_or(Cell::Empty, Cell::Share);
            table.push([
                ("forecast", Cell::text(name)),
                ("error", share(error)),
                ("violations", share(violations)),
            ]);
        }
        table.notes.push(
            "error: the next day's absolute error as a share of the load, over all sites and the \
             last 30% of the days."
                .into(),
        );
        if is_all_plain {
            table.notes.push(
                "There are too few days to train on, so every forecast is a plain one.".into(),
            );
        }
        Ok(table)
    }
}

fn date(grid: &Grid, day: i64) -> String {
    grid.time(day).strftime("%F").to_string()
}

fn table(plans: &[Vec<Plan>], sites: &[Site], grid: &Grid, risk: Risk) -> Table {
    let mut table = Table::default();
    let metered = plans.iter().flatten().any(|plan| plan.pue.is_some());
    for plan in plans.iter().flatten() {
        let forecast = [
            ("site", Cell::text(sites[plan.site].series().name())),
            ("day", Cell::text(date(grid, plan.day))),
            ("forecast", plan.forecast.into()),
            ("bound", plan.bound.into()),
            ("tier", Cell::text(plan.tier)),
            ("method", Cell::text(if plan.is_plain { "plain" } else { "network" })),
        ];
        let power = [("pue", plan.pue.into()), ("power", plan.power().into())]
            .into_iter()
            .filter(|_| metered);
        let features = ["deviation", "skewness", "kurtosis", "trend"]
            .into_iter()
            .zip(plan.fluctuation.to_array().map(Cell::from));
        table.push(forecast.into_iter().chain(power).chain(features));
    }
    table.notes.push(format!(
        "A day's load exceeds its bound with a chance of {risk}. A plain forecast is the latest \
         load on that weekday, for a new or idle site, or with too few days to train on."
    ));
    let ended = sites.len() - plans[0].len();
    if ended > 0 {
        eprintln!(
            "warning: {ended} of {} sites have no recent reading, and get no forecast",
            sites.len()
        );
    }
    table
}
