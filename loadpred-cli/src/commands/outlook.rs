//! A forecast's results as a table.

use loadpred::{
    Decision, Prediction, Series, Span, StrategyName, Target, Timestamp, run::Outlook,
    strategies::Bounding,
};

use crate::output::{Cell, Table};

pub(crate) struct OutlookTable {
    pub(crate) strategy: StrategyName,
    pub(crate) target: Target,
    pub(crate) has_own_questions: bool,
    pub(crate) has_units: bool,
}

/// A row for a peak, or for one step of a path.
struct Row<'a> {
    series: &'a Series,
    kind: &'static str,
    time: Timestamp,
    prediction: Option<Prediction>,
    /// Only a fresh peak has one.
    decision: Option<&'a Decision>,
    set_by: Cell,
}

impl<'a> Row<'a> {
    fn peak(Outlook { series, decision, is_stale, .. }: &'a Outlook<'a>) -> Self {
        Self {
            series,
            kind: "peak",
            time: decision.time.try_into().unwrap_or_default(),
            prediction: decision.prediction,
            decision: (!is_stale).then_some(decision),
            set_by: if *is_stale { Cell::text("stale") } else { Cell::text(decision.set_by()) },
        }
    }
}

impl OutlookTable {
    /// A row for each series' peak, and a note on what it means.
    pub(crate) fn peaks(&self, outlooks: &[Outlook<'_>]) -> Table {
        let mut table = Table { notes: vec![self.note()], ..Table::default() };
        outlooks.iter().for_each(|outlook| table.push(self.cells(Row::peak(outlook), false)));
        table
    }

    /// One series' peak, and a row for each step of its path.
    pub(crate) fn with_path(&self, outlook: &Outlook<'_>) -> Table {
        let (series, mut table) = (outlook.series, Table::default());
        let path = outlook.times().skip(1).zip(&outlook.path).map(|(time, &prediction)| Row {
            series,
            kind: "path",
            time,
            prediction,
            decision: None,
            set_by: Cell::Empty,
        });
        [Row::peak(outlook)]
            .into_iter()
            .chain(path)
            .for_each(|row| table.push(self.cells(row, true)));
        table
    }

    fn cells(&self, row: Row<'_>, with_paths: bool) -> impl Iterator<Item = (&'static str, Cell)> {
        let Row { series, kind, time, prediction, decision, set_by } = row;
        let units = decision.map_or(Cell::Empty, |decision| Cell::Count(decision.units));
        let cells = [
            Some(("series", Cell::text(series.name()))),
            with_paths.then(|| ("kind", Cell::text(kind))),
            Some(("timestamp", time.into())),
            Some(("load", decision.map(|decision| decision.load).into())),
            Some(("point", prediction.map(|prediction| prediction.point).into())),
            Some(("lower", prediction.map(|prediction| prediction.lower()).into())),
            Some(("upper", prediction.map(|prediction| prediction.upper()).into())),
            Some(("allocation", decision.map(|decision| decision.allocation).into())),
            self.has_units.then_some(("units", units)),
            Some(("set_by", set_by)),
        ];
        cells.into_iter().flatten()
    }

    fn note(&self) -> String {
        let Self { strategy, target, .. } = self;
        let (lead, risk) = (Span::Time(target.step() * target.lead() as u32), target.risk());
        match strategy {
            StrategyName::Predicted(_, Bounding::Calibrated) => format!(
                "{strategy}: `point` is the median of the peak within {lead}, which exceeds \
                 `upper` with a chance of {risk}{}.",
                if self.has_own_questions {
                    ", unless a series' settings say otherwise"
                } else {
                    ""
                }
            ),
            _ => format!(
                "{strategy} does not aim at the risk; `loadpred backtest` shows how often it is \
                 exceeded."
            ),
        }
    }
}
