use loadpred_backtest::{Bill, Ranking, Scores, Sweep};
use loadpred_core::{Result, Risk, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Account, Failure, Tuned, Warning};

/// With fewer expected violations, their rate is mostly chance.
const FEWEST_VIOLATIONS: f64 = 3.0;

/// How each contender did on one series. It is small, and can be sent between processes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeriesScores {
    /// The series' name.
    pub series: String,
    /// One for each contender. `None` is one that failed, or gave no forecast.
    pub scores: Vec<Option<Scores>>,
    /// In a closed loop, the bills of the contenders that could be fitted, and of those beside them.
    pub accounts: Vec<Account>,
    pub(super) failures: Vec<Failure>,
    /// The readings after the history.
    pub(super) replayed: usize,
    /// The end of a model's training, if that is after the first of those.
    pub(super) seen_until: Option<Timestamp>,
}

impl SeriesScores {
    /// The bill of the account of this name.
    pub fn bill(&self, name: &str) -> Option<Bill> {
        self.accounts.iter().find(|account| account.name == name).map(|account| account.bill)
    }
}

/// The outcome of a [`Comparison`](super::Comparison).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Results {
    /// The contenders, in the order that the ranking and the scores refer to.
    pub names: Vec<String>,
    /// Each series' scores, in the trace's order.
    pub series: Vec<SeriesScores>,
    /// It has no standings if nothing could be scored.
    pub ranking: Ranking,
    /// In a closed loop, the bills of all the series together, cheapest first.
    pub accounts: Vec<Account>,
    /// One for each standing, after [`Comparison::equal_violations`](super::Comparison).
    pub sweeps: Vec<Option<Sweep>>,
    /// The settings that rules were tuned to.
    pub tuned: Vec<Tuned>,
    /// The series that failed, and why the figures may mislead.
    pub warnings: Vec<Warning>,
}

impl Results {
    /// Ranks scores, which may come from several parts of a trace. `seed` decides the bootstrap.
    /// It is an error if no contender could be fitted to any series.
    pub fn new(
        names: Vec<String>,
        series: Vec<SeriesScores>,
        risk: Risk,
        seed: u64,
    ) -> Result<Self> {
        let failures = series.iter().flat_map(|one| one.failures.iter().cloned()).collect();
        let mut warnings = Failure::into_warnings(failures, series.len() * names.len())?;
        warnings.extend(Warning::about_risk(risk));
        let table: Vec<_> = series.iter().map(|one| one.scores.clone()).collect();
        let ranking = Ranking::new(&table, seed);

        let ranked = || ranking.ranked.iter().map(|&at| &series[at]);
        let (scored, replayed) = (ranking.steps, ranked().map(|one| one.replayed).sum());
        warnings
            .extend(ranked().filter_map(|one| one.seen_until).max().map(Warning::ModelSawTheTest));
        if 2 * scored < replayed {
            warnings.push(Warning::FewWholeLeads { scored, replayed });
        }
        if ranking.standings.is_empty() {
            warnings.push(Warning::NothingToScore);
        } else if (scored as f64) * risk.get() < FEWEST_VIOLATIONS {
            warnings.push(Warning::TooFewSteps { scored, risk });
        }
        let (accounts, sweeps, tuned) = (Account::totals(&series), Vec::new(), Vec::new());
        Ok(Self { names, series, ranking, accounts, sweeps, tuned, warnings })
    }
}
