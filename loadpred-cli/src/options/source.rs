use std::{
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use loadpred::{
    Calendar, Error, TimeZone, Trace,
    io::{
        Aggregate, Column, DateOrder, DecimalMark, Encoding, Layout, Prometheus, ReadOptions,
        Separator, TimeUnit, Token, Warning, parse_time,
    },
    parts::parse_duration,
    run::{Load, SettingsFile},
    time_zone,
};

use crate::output::printable;

/// It is no option, since other users of a machine can see a command's options.
const TOKEN_VARIABLE: &str = "LOADPRED_TOKEN";

/// The options that say nothing about a server's reply.
const FOR_FILES: [&str; 12] = [
    "files",
    "start",
    "date_order",
    "encoding",
    "separator",
    "decimal",
    "header",
    "time_column",
    "key_column",
    "value_column",
    "time_unit",
    "per_file",
];

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Source")]
pub(crate) struct Source {
    /// Tables or JSON replies, perhaps gzipped; `-` is standard input
    #[arg(value_name = "FILE")]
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
    #[arg(long, value_name = "URL", help_heading = "Prometheus")]
    #[arg(conflicts_with_all = FOR_FILES)]
    prometheus: Option<String>,
    /// The query, whose result is the total load of each service
    #[arg(long, conflicts_with = "files", help_heading = "Prometheus")]
    pub(crate) query: Option<String>,
    /// How far back to ask [default: 30d]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Prometheus")]
    pub(crate) since: Option<Duration>,
    /// The end of the range [default: now]
    #[arg(long, value_name = "TIME", conflicts_with = "files", help_heading = "Prometheus")]
    until: Option<String>,
    /// A file that holds a bearer token
    #[arg(long, value_name = "FILE", conflicts_with = "files", help_heading = "Prometheus")]
    token_file: Option<PathBuf>,
    /// A header to send, such as 'X-Scope-OrgID: shop', or @FILE for a file of them; it can repeat
    #[arg(long, value_name = "HEADER", conflicts_with = "files", help_heading = "Prometheus")]
    http_header: Vec<String>,
    /// The most time between the values that --aggregate sees [default: 15s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[arg(requires = "aggregate", conflicts_with = "files", help_heading = "Prometheus")]
    resolution: Option<Duration>,
    /// Uses a reply even if it says that it is partial
    #[arg(long, conflicts_with = "files", help_heading = "Prometheus")]
    allow_partial: bool,
    /// How long to wait for each reply
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[arg(conflicts_with = "files", help_heading = "Prometheus")]
    timeout: Option<Duration>,
}

impl Source {
    /// The files that it reads.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        let headers = self.http_header.iter().filter_map(|it| it.strip_prefix('@').map(Path::new));
        self.files.iter().chain(&self.token_file).map(PathBuf::as_path).chain(headers)
    }

    /// Takes what the options leave open from a file of settings. Files go before its server.
    pub(crate) fn complete(&mut self, file: &SettingsFile, load: &Load) -> anyhow::Result<()> {
        let zone = file.zone()?;
        (self.timezone, self.step) = (self.timezone.take().or(zone), self.step.or(load.step));
        if self.files.is_empty() {
            (self.query, self.since) =
                (self.query.take().or(load.query.clone()), self.since.or(load.since));
            // The file's token is for the file's server alone.
            if let (None, Some(server)) = (&self.prometheus, &file.prometheus) {
                self.prometheus = Some(server.url.clone());
                self.token_file = self.token_file.take().or(server.token_file.clone());
            }
        }
        Ok(())
    }

    /// Dates and times with no offset are on the clock of `zone`.
    pub(crate) fn read_events(
        &self,
        path: &Path,
        zone: Option<TimeZone>,
    ) -> anyhow::Result<Calendar> {
        let options = ReadOptions { zone: zone.unwrap_or(TimeZone::UTC), ..self.options()? };
        options.read_events(path).map_err(refusal)
    }

    pub(crate) fn read(&self) -> anyhow::Result<Trace> {
        Ok(self.examine()?.0)
    }

    /// The same server with another query.
    pub(crate) fn asking(&self, query: String, since: Option<Duration>) -> Self {
        Self { query: Some(query), since, ..self.clone() }
    }

    /// The trace, and how each table was read. Warnings are printed.
    pub(crate) fn examine(&self) -> anyhow::Result<(Trace, Vec<Layout>)> {
        let Some((url, query)) = self.prometheus.as_ref().zip(self.query.as_ref()) else {
            ensure!(
                !self.files.is_empty(),
                "name a FILE to read, or give --prometheus and --query"
            );
            let findings = self.options()?.examine(&self.files).map_err(refusal)?;
            findings.warnings.iter().for_each(warn);
            return Ok((findings.trace, findings.layouts));
        };
        let request = self.request(url, query)?;
        let trace =
            request.fetch_with(|text| warn(&Warning::Server(text.into()))).map_err(refusal)?;
        Warning::about(&trace).iter().for_each(warn);
        Ok((trace, Vec::new()))
    }

    /// A daily series for each site. Warnings are printed.
    pub(crate) fn read_sites(&self) -> anyhow::Result<Trace> {
        ensure!(!self.files.is_empty(), "name a FILE to read; sites reads files, not Prometheus");
        let findings = self.options()?.examine_sites(&self.files).map_err(refusal)?;
        findings.warnings.iter().for_each(warn);
        Ok(findings.trace)
    }

    fn request(&self, url: &str, query: &str) -> anyhow::Result<Prometheus> {
        let options = self.options()?;
        let mut request = Prometheus::new(url, query);
        request.since = self.since.unwrap_or(request.since);
        request.step = self.step.unwrap_or(request.step);
        request.timeout = self.timeout.unwrap_or(request.timeout);
        request.until = self
            .until
            .as_ref()
            .map(|time| parse_time(time, &options.zone))
            .transpose()
            .context("--until")?;
        request.zone = options.zone;
        (request.aggregate, request.missing) = (options.aggregate, options.missing);
        request.resolution = self.resolution.unwrap_or(request.resolution);
        request.allow_partial = self.allow_partial;
        for given in &self.http_header {
            let lines = match given.strip_prefix('@') {
                Some(path) => fs::read_to_string(path).with_context(|| path.to_owned())?,
                None => given.clone(),
            };
            ensure!(
                !given.trim().to_lowercase().starts_with("authorization"),
                "--http-header: other users can see an option, so give this one as @FILE"
            );
            for line in lines.lines().filter(|line| !line.trim().is_empty()) {
                request.headers.push(line.parse().map_err(refusal)?);
            }
        }
        request.token = match &self.token_file {
            Some(path) => Some(Token::from_file(path)?),
            None => env::var(TOKEN_VARIABLE)
                .ok()
                .filter(|token| !token.is_empty())
                .map(|token| token.parse())
                .transpose()?,
        };
        Ok(request)
    }

    fn options(&self) -> anyhow::Result<ReadOptions> {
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

fn warn(warning: &Warning) {
    eprintln!("warning: {}", printable(&with_flags(&warning.to_string())));
}

pub(crate) fn refusal(error: Error) -> anyhow::Error {
    anyhow!(with_flags(&match error {
        Error::Setting { name, problem } => format!("`{name}`: {problem}"),
        error => error.to_string(),
    }))
}

/// Spells the options that the library names, such as `` `date_order` ``, as flags.
fn with_flags(message: &str) -> String {
    let command = <Source as clap::Args>::augment_args(clap::Command::new(""));
    let alike =
        command.get_arguments().filter_map(|arg| Some((arg.get_id().as_str(), arg.get_long()?)));
    let renamed = [
        ("zone", "timezone"),
        ("key_columns", "key-column"),
        ("value_columns", "value-column"),
        ("state", "state"),
        ("skip_damaged", "skip-damaged"),
        ("url", "prometheus"),
        ("headers", "http-header"),
    ];
    alike.chain(renamed).fold(message.to_owned(), |message, (option, flag)| {
        message.replace(&format!("`{option}`"), &format!("--{flag}"))
    })
}
