use std::{env, path::PathBuf, time::Duration};

use anyhow::Context;
use loadpred::{
    Series, Span, TimeZone, Trace,
    io::{
        Aggregate, Column, DateOrder, DecimalMark, Encoding, Prometheus, ReadOptions, Separator,
        TimeUnit, parse_time,
    },
    parts::parse_duration,
    time_zone,
};

use crate::output::printable;

/// It is no option, since other users of a machine can see a command's options.
const TOKEN_VARIABLE: &str = "LOADPRED_TOKEN";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Source")]
pub(crate) struct Source {
    /// Tables or JSON replies, perhaps gzipped; `-` is standard input
    #[arg(
        value_name = "FILE",
        required_unless_present = "prometheus",
        conflicts_with = "prometheus"
    )]
    pub(crate) files: Vec<PathBuf>,
    /// The local clock, for seasons and for times without an offset [default: UTC]
    #[arg(long, value_name = "NAME", value_parser = time_zone)]
    pub(crate) timezone: Option<TimeZone>,
    /// The time between readings, such as 5m [default: as in the files]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub(crate) step: Option<Duration>,
    /// The time of the first row if rows have no times, or of zero if times are counted
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// How to read a date such as 03/04/2026: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The encoding of files with no byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// What stands between cells
    #[arg(long, value_name = "CHARACTER")]
    separator: Option<Separator>,
    /// What stands before a number's fraction: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// Whether a row names the columns
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    header: Option<bool>,
    /// The column of times, by name or by position from 1
    #[arg(long, value_name = "COLUMN")]
    time_column: Option<Column>,
    /// A column that says which series a row belongs to; it can repeat
    #[arg(long, value_name = "COLUMN")]
    key_column: Vec<Column>,
    /// A column of loads; it can repeat
    #[arg(long, value_name = "COLUMN")]
    value_column: Vec<Column>,
    /// What times that are plain numbers count, such as s or us
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// A cell that stands for no reading, such as -1; it can repeat
    #[arg(long, value_name = "MARKER", allow_negative_numbers = true)]
    missing: Vec<String>,
    /// How several readings in a step become one: max, mean or sum
    #[arg(long, value_name = "HOW")]
    aggregate: Option<Aggregate>,
    /// Each file has series of its own, named after it
    #[arg(long)]
    per_file: bool,

    /// A Prometheus server to ask. A bearer token comes from --token-file or `LOADPRED_TOKEN`
    #[arg(long, value_name = "URL", requires = "query", help_heading = "Prometheus")]
    prometheus: Option<String>,
    /// The query, whose result is the total load of each service
    #[arg(long, requires = "prometheus", help_heading = "Prometheus")]
    query: Option<String>,
    /// How far back to ask
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "30d")]
    #[arg(help_heading = "Prometheus")]
    since: Duration,
    /// The end of the range [default: now]
    #[arg(long, value_name = "TIME", requires = "prometheus", help_heading = "Prometheus")]
    until: Option<String>,
    /// A file that holds a bearer token
    #[arg(long, value_name = "FILE", requires = "prometheus", help_heading = "Prometheus")]
    token_file: Option<PathBuf>,
    /// How long to wait for each reply
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[arg(requires = "prometheus", help_heading = "Prometheus")]
    timeout: Option<Duration>,
}

impl Source {
    pub(crate) fn read(&self) -> anyhow::Result<Trace> {
        let trace = self.fetch()?;
        if let Some(sparse) = trace.series().iter().find(|series| is_sparse(series)) {
            let step = Span::Time(trace.grid().step());
            eprintln!(
                "warning: series {:?} seldom has readings {step} apart, so its bound can't be \
                 checked; give a longer --step",
                sparse.name()
            );
        }
        if let Some(counter) = trace.series().iter().find(|series| is_counter(series)) {
            eprintln!(
                "warning: series {:?} only rises; if it is a counter, forecast its rate instead",
                counter.name()
            );
        }
        Ok(trace)
    }

    fn fetch(&self) -> anyhow::Result<Trace> {
        let options = self.options()?;
        let Some((url, query)) = self.prometheus.as_ref().zip(self.query.as_ref()) else {
            return Ok(options.read(&self.files)?);
        };
        let mut request = Prometheus::new(url, query);
        request.since = self.since;
        request.step = self.step.unwrap_or(request.step);
        request.timeout = self.timeout.unwrap_or(request.timeout);
        request.until = self
            .until
            .as_ref()
            .map(|time| parse_time(time, &options.zone))
            .transpose()
            .context("--until")?;
        request.zone = options.zone;
        request.token = match &self.token_file {
            Some(path) => Some(loadpred::io::Token::from_file(path)?),
            None => env::var(TOKEN_VARIABLE)
                .ok()
                .filter(|token| !token.is_empty())
                .map(|token| token.parse())
                .transpose()?,
        };
        Ok(request.fetch_with(|warning| eprintln!("warning: {}", printable(warning)))?)
    }

    pub(crate) fn options(&self) -> anyhow::Result<ReadOptions> {
        let zone = self.timezone.clone().unwrap_or(TimeZone::UTC);
        Ok(ReadOptions {
            start: self
                .start
                .as_ref()
                .map(|time| parse_time(time, &zone))
                .transpose()
                .context("--start")?,
            zone,
            step: self.step,
            date_order: self.date_order,
            encoding: self.encoding,
            separator: self.separator,
            decimal: self.decimal,
            header: self.header,
            time_column: self.time_column.clone(),
            key_columns: self.key_column.clone(),
            value_columns: self.value_column.clone(),
            time_unit: self.time_unit,
            missing: self.missing.clone(),
            aggregate: self.aggregate,
            per_file: self.per_file,
        })
    }

    /// What was read, for a report's title. A server's address may hold a password, so it is left
    /// out.
    pub(crate) fn title(&self) -> String {
        let name =
            |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match (&self.query, &self.files[..]) {
            (Some(query), _) => query.clone(),
            (_, [first, _, ..]) => format!("{} and {} more", name(first), self.files.len() - 1),
            (_, files) => files.iter().map(name).collect(),
        }
    }
}

pub(crate) fn is_sparse(series: &Series) -> bool {
    let neighbours =
        series.loads().array_windows().filter(|[before, load]| !(before + load).is_nan());
    series.count() > 20 && 10 * neighbours.count() < series.count()
}

/// It rises at nearly every step, and falls only when it starts again from near zero.
fn is_counter(series: &Series) -> bool {
    let steps = || series.loads().array_windows();
    let only_resets = steps().all(|[before, load]| !(before / 10.0..*before).contains(load));
    only_resets
        && series.count() > 100
        && 100 * steps().filter(|[before, load]| load > before).count() > 99 * series.count() - 300
}
