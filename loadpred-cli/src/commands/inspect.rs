use std::path::PathBuf;

use loadpred::{Series, Span, io::Layout};

use crate::{
    options::Source,
    output::{Cell, CsvFile, Format, Table, check_destinations, inert, printable},
    parallel::each_series,
};

/// Says what was read: each table's layout, and each series' step, span and gaps
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  loadpred inspect export.csv --date-order dmy --timezone Europe/Berlin"
)]
pub(crate) struct Arguments {
    /// How to print the summary
    #[arg(long, default_value = "table")]
    format: Format,
    /// Writes every reading as it was understood, as CSV
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    source: Source,
}

impl Arguments {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        check_destinations(&self.source, [], &[&self.output])?;
        let (trace, layouts) = self.source.examine()?;
        if self.output.is_some() {
            let format = |series: &Series| {
                let name = inert(series.name());
                CsvFile::format(
                    series
                        .readings()
                        .map(|reading| (&name, series.grid().time(reading.index), reading.load)),
                )
            };
            CsvFile::to(self.output.as_deref(), "series,timestamp,value", |mut rows| {
                each_series("writing", trace.series(), format, |_, formatted| {
                    rows.write(&formatted?)
                })
            })?;
        }
        let mut table = Table::default();
        trace.series().iter().for_each(|series| table.push(summary(series)));
        if self.format == Format::Table {
            table.notes = describe(&layouts);
        } else {
            describe(&layouts).iter().for_each(|line| eprintln!("{line}"));
        }
        table.print(self.format)
    }
}

/// A few lines for each run of files that have one layout.
fn describe(layouts: &[Layout]) -> Vec<String> {
    let described: Vec<_> =
        layouts.iter().map(|layout| (layout.source(), layout.to_string())).collect();
    let mut lines = Vec::new();
    for run in described.chunk_by(|a, b| a.1 == b.1) {
        let more =
            if run.len() > 1 { format!(" and {} more", run.len() - 1) } else { String::new() };
        lines.push(printable(run[0].0) + &more);
        lines.extend(run[0].1.lines().map(|line| format!("  {}", printable(line))));
    }
    lines
}

fn summary(series: &Series) -> [(&'static str, Cell); 10] {
    let grid = series.grid();
    let (mut count, mut gaps, mut in_gap) = (0_usize, 0_usize, false);
    let (mut lowest, mut sum, mut highest) = (f64::INFINITY, 0.0, f64::NEG_INFINITY);
    for &load in series.loads() {
        if load.is_nan() {
            gaps += usize::from(!in_gap);
        } else {
            // Unlike `min` and `max`, comparisons need not wait on a check for NaN.
            lowest = if load < lowest { load } else { lowest };
            highest = if load > highest { load } else { highest };
            (count, sum) = (count + 1, sum + load);
        }
        in_gap = load.is_nan();
    }
    let figure = |value: f64| (count > 0).then_some(value).into();
    let time = |reading: Option<loadpred::Reading<'_>>| {
        reading.map(|reading| grid.time(reading.index)).into()
    };
    [
        ("series", Cell::text(series.name())),
        ("step", Cell::text(Span::Time(grid.step()))),
        ("first", time(series.readings().next())),
        ("last", time(series.readings().next_back())),
        ("readings", count.into()),
        ("gaps", gaps.into()),
        ("missing", (series.loads().len() - count).into()),
        ("min", figure(lowest)),
        ("mean", figure(sum / count as f64)),
        ("max", figure(highest)),
    ]
}
