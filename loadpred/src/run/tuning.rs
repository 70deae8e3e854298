//! A fair opponent: each rule with the window and the knob that suit each series' own history.

use loadpred_backtest::{Backtest, Figures, Scores, Sweep};
use loadpred_core::{Result, Series};
use serde::Serialize;

use super::{Account, Comparison, Results, comparison::Job, prepared::Prepared};
use crate::{AnyStrategy, Builtin};

/// The halvings of a knob's range for one series.
const HALVINGS: usize = 10;

/// The settings that a rule got for one series.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tuned {
    /// The series' name.
    pub series: String,
    /// The rule's name, or for a bill that of its account, such as `tuned hpa`.
    pub strategy: String,
    /// Its knob and its window, which is in steps.
    pub settings: String,
}

/// A rule with one window, and how far its knob is from bold.
#[derive(Clone)]
struct Setting {
    rule: Builtin,
    caution: f64,
}

impl Setting {
    fn strategy(&self, backtest: &Backtest, more_caution: f64) -> Result<Builtin> {
        Ok(self.rule.with_caution(self.caution + more_caution, backtest.target())?.0)
    }

    fn scores(&self, backtest: &Backtest, series: &Series, more_caution: f64) -> Result<Scores> {
        let replay = backtest.replay(&self.strategy(backtest, more_caution)?, series)?;
        Ok(backtest.score(series, &[&replay])[0])
    }
}

/// Tries each window on the history. `search` gives its best caution, and a cost to compare by.
fn best_setting(
    rule: &AnyStrategy,
    Job { terms, backtest }: &Job,
    series: &Series,
    search: fn(&Builtin, &Backtest, &Series) -> Result<(f64, f64)>,
) -> Result<Setting> {
    let ((rehearsal, history), rule) = (backtest.rehearsal(series), terms.suited(rule));
    let rule = rule.as_builtin().cloned().unwrap_or_default();
    let mut best = (f64::INFINITY, Setting { rule: rule.clone(), caution: 0.1 });
    // A series that began after the history keeps its window, and gets a middling knob.
    for rule in rule.with_each_window().into_iter().filter(|_| history.count() > 1) {
        let (caution, cost) = search(&rule, &rehearsal, &history)?;
        if cost < best.0 {
            best = (cost, Setting { rule, caution });
        }
    }
    Ok(best.1)
}

/// The boldest setting that falls short no more often than the risk, and its slack.
fn holding_the_risk(rule: &Builtin, backtest: &Backtest, history: &Series) -> Result<(f64, f64)> {
    let (mut bold, mut cautious, mut slack) = (0.0_f64, 1.0, f64::MAX);
    for _ in 0..HALVINGS {
        let caution = bold.midpoint(cautious);
        let scores = Setting { rule: rule.clone(), caution }.scores(backtest, history, 0.0)?;
        if scores.shortages > backtest.target().risk().get() {
            bold = caution;
        } else {
            (cautious, slack) = (caution, scores.slack);
        }
    }
    Ok((cautious, slack))
}

/// The setting with the lowest bill, and that bill. It looks closest among the bold settings, where
/// a small change costs most.
fn cheapest(rule: &Builtin, backtest: &Backtest, history: &Series) -> Result<(f64, f64)> {
    let mut best = (0.0_f64, f64::INFINITY);
    let mut roots: Vec<f64> = (1..8).map(|eighths| f64::from(eighths) / 8.0).collect();
    for spacing in [16.0, 32.0, 64.0, 128.0].map(f64::recip) {
        for root in roots {
            let replay =
                backtest.replay(&rule.with_caution(root * root, backtest.target())?.0, history)?;
            let total = backtest.bill(history, &replay).unwrap_or_default().total;
            best = if total < best.1 { (root, total) } else { best };
        }
        roots = vec![best.0 - spacing, best.0 + spacing];
    }
    Ok((best.0 * best.0, best.1))
}

fn is_rule(strategy: &AnyStrategy) -> bool {
    strategy.as_builtin().is_some_and(|builtin| builtin.name.is_rule())
}

impl Comparison<'_> {
    /// Adds an account for each rule with the settings that gave each series the lowest bill on
    /// its history. It does nothing unless the loop is closed.
    pub fn tune_the_rules(&self, results: &mut Results) -> Result<()> {
        for rule in self.strategies().filter(|it| is_rule(it) && !results.accounts.is_empty()) {
            let tune = |series: &Series| {
                let job = self.job(series)?;
                let tuned =
                    best_setting(rule, &job, series, cheapest)?.strategy(&job.backtest, 0.0)?;
                let bill = job.backtest.bill(series, &job.backtest.replay(&tuned, series)?);
                Ok((tuned.knobs(), bill.unwrap_or_default()))
            };
            let tuned = self.for_each("tuning", self.trace.series(), tune)?;
            for (one, (settings, bill)) in results.series.iter_mut().zip(tuned) {
                let (series, strategy) = (one.series.clone(), format!("tuned {}", rule.name()));
                one.accounts.push(Account { name: strategy.clone(), bill });
                results.tuned.push(Tuned { series, strategy, settings });
            }
        }
        results.accounts = Account::totals(&results.series);
        Ok(())
    }

    /// Adds each standing's slack when it falls short as often as the risk allows.
    ///
    /// A predictor's own knob is set for all series at once. A rule first gets a window and a knob
    /// for each series, from its history alone, and then all those knobs are turned together. A
    /// table of forecasts has no knob.
    pub fn equal_violations(&self, results: &mut Results) -> Result<()> {
        let all = self.trace.series();
        let ranked: Vec<_> = results.ranking.ranked.iter().filter_map(|&at| all.get(at)).collect();
        let sweep = |standing: &loadpred_backtest::Standing| match self.strategy(standing.strategy)
        {
            Some(rule) if is_rule(rule) => {
                self.sweep_a_rule(rule, &ranked, &mut results.tuned).map(Some)
            }
            Some(strategy) => self.sweep_a_predictor(strategy, &ranked).map(Some),
            None => Ok(None),
        };
        results.sweeps = results.ranking.standings.iter().map(sweep).collect::<Result<_>>()?;
        Ok(())
    }

    fn sweep_a_rule(
        &self,
        rule: &AnyStrategy,
        ranked: &[&Series],
        tuned: &mut Vec<Tuned>,
    ) -> Result<Sweep> {
        let settings = self.for_each("tuning", ranked, |&series| {
            let job = self.job(series)?;
            Ok((series, best_setting(rule, &job, series, holding_the_risk)?, job.backtest))
        })?;
        for (series, setting, backtest) in &settings {
            let (series, strategy) = (series.name().into(), rule.name().into());
            let settings = setting.strategy(backtest, 0.0)?.knobs();
            tuned.push(Tuned { series, strategy, settings });
        }
        Sweep::run(self.backtest().target().risk().get(), |caution| {
            // The turn is small in the middle of the sweep, and whole at its ends.
            let turn = (2.0 * caution - 1.0).powi(3);
            let score = |(series, setting, backtest): &(&Series, Setting, Backtest)| {
                setting.scores(backtest, series, turn)
            };
            Ok(Figures::of(&self.for_each("sweeping", &settings, score)?))
        })
    }

    fn sweep_a_predictor(&self, strategy: &AnyStrategy, ranked: &[&Series]) -> Result<Sweep> {
        Sweep::run(self.backtest().target().risk().get(), |caution| {
            let (turned, target) = strategy.with_caution(caution, self.backtest().target())?;
            let histories = ranked.iter().map(|series| self.backtest().history(series));
            let prepared = Prepared::new(turned, target, histories, self.workers)?;
            let score = |series: &&Series| {
                let Job { terms, backtest } = self.job(series)?;
                let backtest =
                    backtest.with_target(strategy.with_caution(caution, backtest.target())?.1);
                let job = Job { terms, backtest };
                Ok(job.backtest.score(series, &[&self.replay_on(&job, &prepared, series)?])[0])
            };
            Ok(Figures::of(&self.for_each("sweeping", ranked, score)?))
        })
    }

    fn for_each<'i, I: Sync, T: Send>(
        &self,
        task: &'static str,
        items: &'i [I],
        work: impl Fn(&'i I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.workers.each(task, items, 1, work, |one: Result<T>| one.map(|one| all.push(one)))?;
        Ok(all)
    }
}
