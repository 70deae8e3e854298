//! Replicas that take time to start, and what they cost.

use std::{iter::Sum, time::Duration};

use loadpred_core::{Error, MAX_LOAD, Reading, Result, Series, Span, Target, rolling::SlidingMax};
use serde::{Deserialize, Serialize};

use crate::Row;

/// The terms of a backtest in which a replica is paid for from its order, and serves only after it
/// has started. A replica is the policy's unit, or else 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosedLoop {
    /// How long a new replica takes to serve.
    pub start_up: Span,
    /// Whether strategies see only the load that was served, as they do with CPU.
    pub is_capped: bool,
    /// The price of a replica-hour. The default is 1.
    pub price: f64,
    /// What a start costs on top of its time. The default is the price of that time again.
    pub start_price: Option<f64>,
    /// What unserved load costs, as a multiple of the price of serving it. The default is the lead
    /// in steps over the risk, which is about the penalty that makes that risk the best choice.
    pub penalty: Option<f64>,
}

impl ClosedLoop {
    /// A loop with the default prices, in which strategies see the whole demand.
    pub fn new(start_up: impl Into<Span>) -> Self {
        let start_up = start_up.into();
        Self { start_up, is_capped: false, price: 1.0, start_price: None, penalty: None }
    }

    /// The default [`penalty`](Self::penalty).
    pub fn penalty_for(target: Target) -> f64 {
        target.lead() as f64 / target.risk().get()
    }
}

/// What an autoscaler paid. Bills add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bill {
    /// The replica-hours that were paid for.
    pub replica_hours: f64,
    /// The replicas that were started.
    pub starts: f64,
    /// The price of both.
    pub money: f64,
    /// The load, in the replica-hours that would just serve it.
    pub demand_hours: f64,
    /// The part of it that was not served.
    pub unserved_hours: f64,
    /// The money, plus the penalty on unserved load.
    pub total: f64,
}

impl Bill {
    /// The share of the load that was not served.
    pub fn unserved(&self) -> f64 {
        if self.demand_hours > 0.0 { self.unserved_hours / self.demand_hours } else { 0.0 }
    }
}

impl Sum for Bill {
    fn sum<I: Iterator<Item = Self>>(bills: I) -> Self {
        bills.fold(Self::default(), |sum, bill| Self {
            replica_hours: sum.replica_hours + bill.replica_hours,
            starts: sum.starts + bill.starts,
            money: sum.money + bill.money,
            demand_hours: sum.demand_hours + bill.demand_hours,
            unserved_hours: sum.unserved_hours + bill.unserved_hours,
            total: sum.total + bill.total,
        })
    }
}

/// A [`ClosedLoop`] that has been checked, on one grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Market {
    start_up: usize,
    is_capped: bool,
    step: Duration,
    price: f64,
    start_price: f64,
    penalty: f64,
}

fn hours(time: Duration) -> f64 {
    time.as_secs_f64() / 3600.0
}

impl Market {
    pub(crate) fn new(terms: ClosedLoop, target: Target) -> Result<Self> {
        let (step, amounts) = (target.step(), 0.0..=MAX_LOAD);
        let (start_up, is_capped) = (terms.start_up.steps(step), terms.is_capped);
        let price = Error::unless_in("price", terms.price, 1e-30..=MAX_LOAD)?;
        let start_price = terms.start_price.unwrap_or(price * start_up as f64 * hours(step));
        let start_price = Error::unless_in("start_price", start_price, amounts.clone())?;
        let penalty = terms.penalty.unwrap_or(ClosedLoop::penalty_for(target));
        let penalty = Error::unless_in("penalty", penalty, amounts)?;
        Ok(Self { start_up, is_capped, step, price, start_price, penalty })
    }

    pub(crate) fn replicas(&self) -> Replicas {
        Replicas {
            least: SlidingMax::new(self.start_up + 1),
            latest: None,
            is_capped: self.is_capped,
        }
    }

    /// An order stands until the next one. Nothing is demanded in a gap.
    pub(crate) fn bill(&self, series: &Series, rows: &[Row], unit: f64) -> Bill {
        let (mut replicas, mut sums) = (self.replicas(), Bill::default());
        for [before, row] in rows.array_windows() {
            replicas.order(before.index, before.ordered);
            let demand = series.get(row.index).unwrap_or(0.0).max(0.0);
            sums.replica_hours += before.ordered.max(0.0) * (row.index - before.index) as f64;
            sums.starts += (row.ordered - before.ordered).max(0.0) / unit;
            sums.demand_hours += demand;
            sums.unserved_hours += (demand - replicas.serving(row.index).max(0.0)).max(0.0);
        }
        let [replica_hours, demand_hours, unserved_hours] =
            [sums.replica_hours, sums.demand_hours, sums.unserved_hours]
                .map(|sum| sum / unit * hours(self.step));
        let money = self.price * replica_hours + self.start_price * sums.starts;
        let total = money + self.penalty * self.price * unserved_hours;
        Bill { replica_hours, starts: sums.starts, money, demand_hours, unserved_hours, total }
    }

    /// For each step of a series, the least order that serves all later load in time, and that
    /// keeps a replica wherever that is cheaper than starting it again.
    pub(crate) fn foresight(&self, series: &Series) -> Vec<f64> {
        let loads = series.loads();
        let worth = (self.start_price / (self.price * hours(self.step)) + 1e-9) as usize;
        let lull = worth.min(loads.len());
        let mut coming = SlidingMax::new(self.start_up + lull + 1);
        let mut highest: Vec<f64> = (0..)
            .zip(loads.iter().rev())
            .map(|(at, load)| {
                let later = coming.max().unwrap_or(0.0);
                coming.push(at, load.max(0.0));
                later
            })
            .collect();
        highest.reverse();
        let mut least = SlidingMax::new(lull + 1);
        for (at, order) in (0..).zip(&mut highest) {
            least.push(at, -*order);
            *order = -least.max().unwrap_or(0.0);
        }
        highest
    }
}

/// One series' replicas. One serves only if it has been wanted throughout its start-up.
#[derive(Debug)]
pub(crate) struct Replicas {
    /// The orders with their signs turned, so that its highest is their lowest.
    least: SlidingMax,
    latest: Option<f64>,
    is_capped: bool,
}

impl Replicas {
    pub(crate) fn order(&mut self, index: i64, amount: f64) {
        self.least.push(index, -*self.latest.insert(amount));
    }

    /// The load that can be served in a step. Before any order it has no limit.
    fn serving(&mut self, index: i64) -> f64 {
        let Some(latest) = self.latest else { return f64::INFINITY };
        self.order(index - 1, latest);
        -self.least.max().unwrap_or(-latest)
    }

    /// What a strategy sees of a step's demand.
    pub(crate) fn seen<'a>(&mut self, demand: Reading<'a>) -> Reading<'a> {
        let capacity =
            if self.is_capped { self.serving(demand.index).max(0.0) } else { f64::INFINITY };
        Reading { load: demand.load.min(capacity), saturated: demand.load > capacity, ..demand }
    }
}
