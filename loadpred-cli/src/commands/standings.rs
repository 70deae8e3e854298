//! A backtest's results as tables.

use std::collections::HashMap;

use loadpred::{
    Span, Target,
    backtest::{Estimate, Figures, Ranking},
    run::{Results, SeriesScores, Services, Tuned},
    strategies::Resource,
};
use serde::Serialize;

use crate::output::{Cell, Format, Table, printable};

/// The tuned settings that are printed under a ranking.
const SETTINGS_SHOWN: usize = 16;

pub(crate) struct Standings<'a> {
    pub(crate) target: Target,
    pub(crate) results: Results,
    pub(crate) services: &'a Services,
}

/// A column: its name, its figure, whether that is a share, and the decimals that people see.
fn columns(figures: &Figures<Estimate>) -> [(&'static str, Estimate, bool, i32); 8] {
    [
        ("cost", figures.cost, false, 3),
        ("error", figures.error, false, 3),
        ("violations", figures.violations, true, 4),
        ("shortages", figures.shortages, true, 4),
        ("unserved", figures.unserved, true, 4),
        ("slack", figures.slack, true, 4),
        ("resizes_per_day", figures.resizes_per_day, false, 1),
        ("step_micros", figures.step_micros, false, 2),
    ]
}

impl Standings<'_> {
    /// The ranking. People see the cost's interval, and programs get every figure's.
    pub(crate) fn table(&self, format: Format) -> Table {
        let mut table = Table::default();
        for (at, standing) in self.results.ranking.standings.iter().enumerate() {
            let mut row =
                vec![("strategy".to_owned(), Cell::text(&self.results.names[standing.strategy]))];
            for (name, Estimate { value, interval }, is_share, decimals) in
                columns(&standing.figures)
            {
                let cell = |value: f64| match format {
                    _ if is_share => Cell::Share(value),
                    Format::Table => {
                        Cell::Number((value * 10f64.powi(decimals)).round() / 10f64.powi(decimals))
                    }
                    _ => Cell::Number(value),
                };
                row.push((name.into(), cell(value)));
                let [low, high] =
                    interval.map_or([Cell::Empty, Cell::Empty], |ends| ends.map(cell));
                if format != Format::Table {
                    row.extend([(format!("{name}_low"), low), (format!("{name}_high"), high)]);
                } else if name == "cost" && interval.is_some() {
                    row.push(("interval".into(), Cell::text(format!("{low} to {high}"))));
                }
            }
            row.extend(self.equal_slack(at).map(|cell| ("equal_slack".into(), cell)));
            if format != Format::Table {
                row.extend([
                    ("series".into(), self.results.ranking.ranked.len().into()),
                    ("steps".into(), self.results.ranking.steps.into()),
                    ("left_out".into(), self.results.ranking.left_out.into()),
                ]);
            }
            table.push(row);
        }
        table.notes = self.notes();
        table
    }

    /// That of the standing at this place, if any strategy has one.
    pub(super) fn equal_slack(&self, at: usize) -> Option<Cell> {
        let slack = self.results.sweeps.get(at).and_then(|sweep| sweep.as_ref()?.slack);
        (!self.results.sweeps.is_empty()).then(|| slack.map_or(Cell::Empty, Cell::Share))
    }

    /// The first of the settings that rules were tuned to.
    pub(super) fn some_settings(&self) -> Vec<String> {
        let line = |Tuned { series, strategy, settings, .. }: &Tuned| {
            printable(&format!("{strategy} for {series}: {settings}"))
        };
        let more = self.results.tuned.len().checked_sub(SETTINGS_SHOWN + 1);
        let more = more.map(|more| format!("and {} more, which --scores writes", more + 1));
        self.results.tuned.iter().take(SETTINGS_SHOWN).map(line).chain(more).collect()
    }

    /// What the figures rest on, and why they may mislead.
    pub(super) fn caveats(&self) -> Vec<String> {
        let is_memory = |one: &&SeriesScores| {
            self.services.terms(&one.series).resource == Some(Resource::Memory)
        };
        let of_memory = self.results.series.iter().filter(is_memory).count();
        let mut notes = Vec::new();
        if of_memory > 0 {
            notes.push(format!("vpa and percentile use their rules for memory on {of_memory} series; --resource changes that."));
        }
        if self.services.has_own_questions() {
            notes.push("Some series have a lead or a risk of their own.".into());
        }
        if !self.results.sweeps.is_empty() {
            notes.push(format!(
                "equal_slack: the slack with the strategy's own knob set for shortages of {}; empty \
                 if no setting gets there. Rules are first tuned to each series' history.",
                self.target.risk()
            ));
        }
        let warnings = self.results.warnings.iter().filter(|it| it.is_about_the_figures());
        notes.extend(warnings.map(|warning| format!("Beware: {warning}.")));
        notes
    }

    fn notes(&self) -> Vec<String> {
        let (Ranking { ranked, steps, left_out, .. }, risk) =
            (&self.results.ranking, self.target.risk());
        let lead = Span::Time(self.target.step() * self.target.lead() as u32);
        let mut notes = vec![
            format!(
                "The peak within {lead}, at a stated risk of {risk}. {} series ranked on the same \
                 steps, {steps} in all; {left_out} left out as too short or constant.",
                ranked.len()
            ),
            "cost: the bound's pinball loss, which sets the order. error: the point's, as a share \
             of the last value's."
                .into(),
            "violations and shortages: how often the peak exceeded the bound and the allocation."
                .into(),
            "unserved: the share of the load above the allocation. slack: the share of the \
             allocation unused."
                .into(),
        ];
        notes.push(Ranking::WEIGHTING.into());
        notes.extend(self.caveats());
        notes
    }

    /// A row for each series and strategy that was scored, and for each other account.
    pub(crate) fn scores(&self) -> anyhow::Result<Table> {
        let Results { names, series, accounts, tuned, .. } = &self.results;
        let others = accounts.iter().map(|it| &it.name).filter(|name| !names.contains(name));
        let settings: HashMap<_, _> = tuned
            .iter()
            .map(|it| ((it.series.as_str(), it.strategy.clone()), &it.settings))
            .collect();
        let mut table = Table::default();
        for one in series {
            let scored =
                names.iter().zip(&one.scores).filter(|(_, it)| it.is_some_and(|it| it.steps > 0));
            for (name, scores) in scored.chain(others.clone().map(|name| (name, &None))) {
                let mut row = vec![
                    ("series".to_owned(), Cell::text(&one.series)),
                    ("strategy".to_owned(), Cell::text(name)),
                ];
                row.extend(fields(*scores)?);
                if !accounts.is_empty() {
                    row.extend(fields(one.bill(name))?);
                }
                if !tuned.is_empty() {
                    let own = settings.get(&(one.series.as_str(), name.clone()));
                    row.push(("settings".into(), own.map_or(Cell::Empty, Cell::text)));
                }
                table.push(row);
            }
        }
        Ok(table)
    }
}

/// A cell for each field, which is empty if there is no value.
fn fields<T: Default + Serialize>(value: Option<T>) -> anyhow::Result<Vec<(String, Cell)>> {
    let is_known = value.is_some();
    let fields: serde_json::Map<_, _> =
        serde_json::from_value(serde_json::to_value(value.unwrap_or_default())?)?;
    let cell = |value: serde_json::Value| match is_known {
        true => value.as_u64().map_or(value.as_f64().into(), Cell::Count),
        false => Cell::Empty,
    };
    Ok(fields.into_iter().map(|(name, value)| (name, cell(value))).collect())
}
