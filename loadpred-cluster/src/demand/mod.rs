mod config;
mod fit;
mod view;

pub use config::{DemandConfig, SiteInputs};
use loadpred_core::{Classifier, Error, Result, saved::tagged};
use loadpred_nn::Mlp;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use view::View;

use crate::{Fluctuation, Site, Tier};

/// Forecasts every site's daily load with one network. [`DemandConfig::fit`] trains it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Demand {
    config: DemandConfig,
    network: Option<Mlp>,
    /// The distance from a forecast to its bound, in the site's own spreads.
    margin: f64,
    largest: f64,
    /// The published network of a format 1 file gives a share of `largest`, for any site.
    #[serde(deserialize_with = "tagged::added")]
    is_in_each_sites_unit: bool,
}

/// What to expect of one site on one day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// The site's position among those that were given.
    pub site: usize,
    /// The day.
    pub day: i64,
    /// Its load.
    pub forecast: f64,
    /// The load exceeds this at the configured risk.
    pub bound: f64,
    /// Whether the forecast is the latest load on that weekday, since the site is new or idle, or
    /// all the sites have too few days to train a network.
    pub is_plain: bool,
    /// Its class among the day's forecasts.
    pub tier: Tier,
    /// How its load moved within the window.
    pub fluctuation: Fluctuation,
    /// The window's mean PUE, if the records have a total consumption.
    pub pue: Option<f64>,
}

impl Plan {
    /// The power to plan for: the forecast times the PUE.
    pub fn power(&self) -> Option<f64> {
        self.pue.map(|pue| pue * self.forecast)
    }
}

impl Demand {
    /// Plans the day that is `ahead` days after `today`, from the days up to `today` only. A site
    /// with no reading in the window has ended or not begun, and gets no plan.
    pub fn plan(&self, sites: &[Site], today: i64, ahead: usize) -> Result<Vec<Plan>> {
        self.plan_with(sites, today, ahead, |_| ())
    }

    /// Like [`Self::plan`], where `adjust` may change each plan before the sites get their tiers.
    pub fn plan_with(
        &self,
        sites: &[Site],
        today: i64,
        ahead: usize,
        adjust: impl FnMut(&mut Plan),
    ) -> Result<Vec<Plan>> {
        let ahead = Error::unless_in("days", ahead, 1..=self.config.days)? as i64;
        let today = Error::unless_in("today", today, i64::MIN / 2..=i64::MAX / 2)?;
        let window = self.config.window;
        let view = |(site, records)| Some((site, View::new(records, today, window)?));
        let views: Vec<(usize, View)> = sites.iter().enumerate().filter_map(view).collect();
        let forecasts = self.forecasts(views.iter().map(|(_, view)| (view, ahead)))?;
        let mut plans = Vec::new();
        for ((site, view), (forecast, is_plain)) in views.into_iter().zip(forecasts) {
            let forecast = if view.lowest() < 0.0 { forecast } else { forecast.max(0.0) };
            plans.push(Plan {
                site,
                day: today + ahead,
                forecast,
                bound: forecast + self.margin.max(0.0) * view.spread(ahead),
                is_plain,
                tier: Tier { rank: 0, of: 1 },
                fluctuation: view.fluctuation,
                pue: sites[site].pue(today + 1 - window as i64..today + 1),
            });
        }
        plans.iter_mut().for_each(adjust);
        if !plans.is_empty() {
            let tiers = self
                .config
                .tiers
                .fit(&Array2::from_shape_fn((plans.len(), 1), |(at, _)| plans[at].forecast))?;
            for plan in &mut plans {
                plan.tier =
                    Tier { rank: tiers.classify(&[plan.forecast])?.0, of: tiers.centres().nrows() };
            }
        }
        Ok(plans)
    }

    /// For each view and its days ahead, the load and whether it is a plain forecast.
    fn forecasts<'a>(
        &self,
        questions: impl Iterator<Item = (&'a View, i64)> + Clone,
    ) -> Result<Vec<(f64, bool)>> {
        let (kind, largest) = (self.config.inputs, self.largest);
        let is_plain = |view: &View| self.network.is_none() || !view.suits_the_network();
        let suited = questions.clone().filter(|(view, _)| !is_plain(view));
        let mut outputs = vec![0.0; suited.clone().count()];
        if let Some(network) = &self.network {
            let inputs: Vec<f32> =
                suited.flat_map(|(view, ahead)| view.inputs(kind, ahead, largest)).collect();
            self.config.training.device.predict(network, &inputs, &mut outputs)?;
        }
        let mut outputs = outputs.into_iter();
        let forecast = |(view, ahead): (&View, i64)| {
            let output = if is_plain(view) { None } else { outputs.next() };
            let Some(output) = output else { return (view.plain(ahead), true) };
            let (anchor, unit) = match (kind, self.is_in_each_sites_unit) {
                (SiteInputs::Features, false) => (0.0, largest),
                _ => view.frame(kind),
            };
            (anchor + unit * f64::from(output), false)
        };
        Ok(questions.map(forecast).collect())
    }
}
