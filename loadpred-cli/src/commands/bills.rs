//! A closed-loop backtest's bills as tables.

use loadpred::{
    Span, Trace,
    backtest::{Bill, ClosedLoop},
    parts::Rounded,
    run::{Account, Comparison, Results},
};

use super::standings::Standings;
use crate::output::{Cell, Format, Table};

fn cells(bill: Bill) -> [(&'static str, Cell); 5] {
    [
        ("bill", bill.total.into()),
        ("money", bill.money.into()),
        ("replica_hours", bill.replica_hours.into()),
        ("starts", bill.starts.into()),
        ("unserved", Cell::Share(bill.unserved())),
    ]
}

/// The cheapest contender, beside the present settings.
#[derive(Clone, Copy)]
pub(crate) struct Saving<'r> {
    /// Its place among the contenders.
    pub(crate) best: usize,
    pub(crate) ours: &'r Account,
    present: Bill,
}

impl<'r> Saving<'r> {
    /// There is none if the loop is open.
    pub(crate) fn of(results: &'r Results) -> Option<Self> {
        let contender = |it: &Account| results.names.iter().position(|name| *name == it.name);
        let (best, ours) = results.accounts.iter().find_map(|it| Some((contender(it)?, it)))?;
        let present = results.accounts.iter().find(|it| it.name == Account::PRESENT)?.bill;
        Some(Self { best, ours, present })
    }

    pub(crate) fn verdict(self, comparison: &Comparison<'_>, trace: &Trace) -> String {
        let Self { ours: Account { name, bill: ours, .. }, present, .. } = self;
        let (grid, steps) = (trace.grid(), trace.indices());
        let first = trace.series().iter().map(|it| comparison.backtest().first_scored(it)).min();
        let first = first.unwrap_or(steps.start).clamp(steps.start, steps.end);
        let days = (steps.end - first) as f64 * grid.step().as_secs_f64() / 86_400.0;
        let change = 100.0 * (ours.money / present.money - 1.0);
        let change = match change.is_finite() {
            true => format!(
                ", which is {:.0}% {}",
                change.abs(),
                if change <= 0.0 { "less" } else { "more" }
            ),
            false => String::new(),
        };
        format!(
            "Over the {days:.1} days from {}, {name} would have cost {} where the present \
             settings cost {}{change}. It takes {} replica-hours against {}, and {} starts \
             against {}. It leaves {:.2}% of the load unserved, against {:.2}%. With a penalty on \
             that, the bills are {} and {}.",
            grid.time(first),
            Rounded(ours.money),
            Rounded(present.money),
            Rounded(ours.replica_hours),
            Rounded(present.replica_hours),
            Rounded(ours.starts),
            Rounded(present.starts),
            100.0 * ours.unserved(),
            100.0 * present.unserved(),
            Rounded(ours.total),
            Rounded(present.total),
        )
    }
}

/// Every account, cheapest first.
pub(crate) fn ranking(standings: &Standings<'_>, format: Format) -> Table {
    let (results, mut table) = (&standings.results, Table::default());
    for Account { name, bill, .. } in &results.accounts {
        let all = &results.ranking.standings;
        let place = all.iter().position(|standing| results.names[standing.strategy] == *name);
        let figures = place.map(|place| all[place].figures);
        let violations = figures.map_or(Cell::Empty, |it| Cell::Share(it.violations.value));
        let mut row = vec![("strategy", Cell::text(name))];
        row.extend(cells(*bill).into_iter().chain([("violations", violations)]));
        if format != Format::Table {
            row.push(("cost", figures.map(|it| it.cost.value).into()));
        }
        row.extend(
            standings.equal_slack(place.unwrap_or(usize::MAX)).map(|it| ("equal_slack", it)),
        );
        table.push(row);
    }
    let (target, terms) = (standings.target, standings.services.common);
    let lead = Span::Time(target.step() * target.lead() as u32);
    let penalty = terms.penalty.unwrap_or(ClosedLoop::penalty_for(target));
    table.notes = vec![
        format!(
            "Sums over the series, after the history. Replicas are paid for from their order, and \
             serve once they have started. The bound is on the peak within {lead}, at a risk of {}.",
            target.risk()
        ),
        format!(
            "money: the replica-hours and the starts. bill: that, plus unserved load at {} times \
             the price of serving it, which --penalty changes.",
            Cell::from(penalty)
        ),
        "foresight knows the future. present is each series' present setting, or else a default hpa.".into(),
    ];
    if !standings.services.any(|terms| terms.price.is_some()) {
        table.notes.push("No --price was given, so a replica-hour costs 1.".into());
    }
    table.notes.extend(standings.caveats());
    table
}

/// One account beside the present one, in all and for each series, with the largest saving first.
pub(crate) fn savings(standings: &Standings<'_>, name: &str) -> Table {
    let pairs = standings.results.series.iter();
    let pairs = pairs.filter_map(|one| {
        Some((one.series.as_str(), one.bill(name)?, one.bill(Account::PRESENT)?))
    });
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by(|a, b| (a.1.money - a.2.money).total_cmp(&(b.1.money - b.2.money)));
    let total = ("All", pairs.iter().map(|it| it.1).sum(), pairs.iter().map(|it| it.2).sum());
    let mut table = Table::default();
    for (series, ours, present) in [total].into_iter().chain(pairs) {
        let both = cells(present).into_iter().zip(cells(ours)).skip(1);
        let both = both.flat_map(|((figure, present), (_, ours))| {
            [(format!("{figure} now"), present), (format!("with {name}"), ours)]
        });
        let saved = (present.money - ours.money).into();
        table.push(
            [("service".to_owned(), Cell::text(series)), ("saved".to_owned(), saved)]
                .into_iter()
                .chain(both),
        );
    }
    table
}
