//! A backtest's results as tables.

use loadpred::{
    Span, Target,
    backtest::{Estimate, Figures, Ranking, Sweep},
    run::Results,
};

use crate::output::{Cell, Format, Table};

pub(crate) struct Standings {
    pub(crate) target: Target,
    pub(crate) results: Results,
    /// One for each standing, or none at all.
    pub(crate) sweeps: Vec<Sweep>,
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

impl Standings {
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
            if let Some(sweep) = self.sweeps.get(at) {
                row.push(("equal_slack".into(), sweep.slack.map_or(Cell::Empty, Cell::Share)));
            }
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
        if !self.sweeps.is_empty() {
            notes.push(format!(
                "equal_slack: the slack with the strategy's own knob set for shortages of {risk}; \
                 empty if no setting gets there."
            ));
        }
        notes.push(Ranking::WEIGHTING.into());
        let warnings = self.results.warnings.iter().filter(|it| it.is_about_the_figures());
        notes.extend(warnings.map(|warning| format!("Beware: {warning}.")));
        notes
    }

    /// A row for each series and strategy that was scored.
    pub(crate) fn scores(&self) -> anyhow::Result<Table> {
        let mut table = Table::default();
        for one in &self.results.series {
            for (name, scores) in self.results.names.iter().zip(&one.scores) {
                let Some(scores) = scores.filter(|scores| scores.steps > 0) else { continue };
                let figures: serde_json::Map<_, _> =
                    serde_json::from_value(serde_json::to_value(scores)?)?;
                let cell = |value: serde_json::Value| {
                    value.as_u64().map_or(value.as_f64().into(), Cell::Count)
                };
                let labels = [
                    ("series".to_owned(), Cell::text(&one.series)),
                    ("strategy".to_owned(), Cell::text(name)),
                ];
                table.push(
                    labels
                        .into_iter()
                        .chain(figures.into_iter().map(|(figure, value)| (figure, cell(value)))),
                );
            }
        }
        Ok(table)
    }
}
