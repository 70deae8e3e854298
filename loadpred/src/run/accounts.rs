//! What each way of allocating would have cost.

use loadpred_backtest::{Bill, Replay};
use loadpred_core::{Result, Series};
use serde::{Deserialize, Serialize};

use super::{Comparison, Present, SeriesScores, comparison::Job};

/// The bill of one way of allocating, for one series or for all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Account {
    /// The name of a contender or of a tuned rule, or else [`Self::PRESENT`] or
    /// [`Self::FORESIGHT`].
    pub name: String,
    /// What it cost.
    pub bill: Bill,
}

impl Account {
    /// The name of each series' [`Present`] settings. A series with none counts as a default `hpa`.
    pub const PRESENT: &str = "present";
    /// The name of perfect foresight, which no strategy that serves all the load can beat.
    pub const FORESIGHT: &str = "foresight";

    /// The sums over the series that have every account, cheapest first.
    pub(super) fn totals(series: &[SeriesScores]) -> Vec<Self> {
        let Some(fullest) = series.iter().max_by_key(|one| one.accounts.len()) else {
            return Vec::new();
        };
        let total = |Self { name, .. }: &Self| {
            let complete = series.iter().filter(|one| one.accounts.len() == fullest.accounts.len());
            Self { name: name.clone(), bill: complete.filter_map(|one| one.bill(name)).sum() }
        };
        let mut totals: Vec<_> = fullest.accounts.iter().map(total).collect();
        totals.sort_by(|a, b| a.bill.total.total_cmp(&b.bill.total));
        totals
    }
}

impl Comparison<'_> {
    /// A series' allocations under its [`Present`] settings.
    pub fn present(&self, series: &Series) -> Result<Replay> {
        let Job { terms, backtest } = self.job(series)?;
        let (present, unit) = (terms.present.unwrap_or_default(), backtest.policy().unit);
        // A fixed size doesn't grow when its replicas are full.
        let is_fixed = !matches!(present, Present::Hpa(_));
        let backtest = if is_fixed { backtest.in_open_loop() } else { backtest };
        backtest.replay(&|target, _: &Series| present.rule(unit, target), series)
    }

    /// There are none unless the loop is closed.
    pub(super) fn accounts(
        &self,
        series: &Series,
        job: &Job,
        replays: &[Option<&Replay>],
    ) -> Result<Vec<Account>> {
        let Some(foresight) = job.backtest.foresight(series) else { return Ok(Vec::new()) };
        let present = self.present(series)?;
        let contenders = self.names().iter().map(String::as_str).zip(replays.iter().copied());
        let all = contenders
            .chain([(Account::PRESENT, Some(&present)), (Account::FORESIGHT, Some(&foresight))]);
        let account = |(name, replay): (&str, Option<&Replay>)| {
            Some(Account { name: name.into(), bill: job.backtest.bill(series, replay?)? })
        };
        Ok(all.filter_map(account).collect())
    }
}
