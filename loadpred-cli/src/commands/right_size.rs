use std::{path::PathBuf, time::Duration};

use loadpred::{
    Risk, Span,
    parts::Rounded,
    run::{Request, RightSizing, SettingsFile, Size, Terms},
    strategies::Resource,
};

use crate::{
    options::{Known, Source},
    output::{Cell, Format, Table, check_destinations, printable, warn},
    parallel::workers,
};

/// A pod's name without what its controller adds. Their random parts have
/// no vowels.
const WORKLOAD: &str =
    "(.+?)(?:(?:-[b-df-hj-np-tv-xz24-9]{6,10})?-[b-df-hj-np-tv-xz24-9]{5}|-[0-9]+)?";
const DEFAULT_STEP: Duration = Duration::from_mins(5);

/// Recommends CPU and memory requests, beside the present ones and KRR's
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  \
    loadpred right-size --prometheus http://localhost:9090 --namespace shop\n  \
    loadpred right-size memory.csv --lead 7d --risk 1%")]
pub(crate) struct Arguments {
    /// How long a request must last
    #[arg(long, value_name = "SPAN", default_value = "7d")]
    lead: Span,
    /// The chance that memory's peak exceeds it, and the share of the time that CPU may
    #[arg(long, default_value = "5%")]
    risk: Risk,
    /// cpu or memory [default: as the names say, or both for a whole cluster]
    #[arg(long)]
    resource: Option<Resource>,
    /// With no query, only the containers of this namespace
    #[arg(long, conflicts_with_all = ["query", "files"])]
    namespace: Option<String>,
    /// A query for the present requests, whose series have the same labels as the --query's
    #[arg(long, value_name = "QUERY", conflicts_with = "files")]
    requests: Option<String>,
    /// How to print the result
    #[arg(long, default_value = "table")]
    format: Format,
    /// Writes the result to a file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A TOML file of each series' settings
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    config: Option<PathBuf>,
    #[command(flatten)]
    known: Known,
    #[command(flatten)]
    source: Source,
}

impl Arguments {
    pub(crate) fn run(mut self) -> anyhow::Result<()> {
        let file = self.config.as_ref().map(SettingsFile::open).transpose()?.unwrap_or_default();
        check_destinations(&self.source, file.paths().chain(&self.known.events), &[&self.output])?;
        let mut given = Terms::default();
        given.resource = self.resource;
        let services = self.known.services(given, &file, &mut self.source)?;

        let mut table = Table { notes: notes(self.lead, self.risk), ..Table::default() };
        for (resource, source, requests) in self.sources(services.common.resource) {
            let (trace, mut services) = (source.read()?, services.clone());
            warn(&services.warnings(&trace));
            services.common.resource = resource;
            let requests = requests.and_then(|query| {
                let found = source.asking(query, Some(3 * trace.grid().step())).read();
                // A cluster need not run kube-state-metrics.
                let warn = |cause: anyhow::Error| {
                    eprintln!("warning: no present requests: {}", printable(&cause.to_string()));
                };
                found.map_err(warn).ok()
            });
            let run = RightSizing::new(services, self.lead, self.risk, workers());
            let sizes = requests.iter().fold(run, RightSizing::with_requests).run(&trace)?;
            if requests.is_some() && sizes.iter().all(|size| size.present.is_none()) {
                eprintln!(
                    "warning: no series of the requests has the same labels as one of the usage"
                );
            }
            sizes.iter().for_each(|size| table.push(row(size, self.format, self.output.is_some())));
        }
        table.deliver(self.output.as_deref(), self.format)
    }

    /// Each resource's usage, and the query for its requests. A server that is given no query is
    /// asked for the metrics of cAdvisor and kube-state-metrics.
    fn sources(
        &self,
        resource: Option<Resource>,
    ) -> Vec<(Option<Resource>, Source, Option<String>)> {
        if !self.source.files.is_empty() || self.source.query.is_some() {
            return vec![(resource, self.source.clone(), self.requests.clone())];
        }
        let namespace = self.namespace.as_ref().map(|name| format!(",namespace={name:?}"));
        let picked = format!(r#"container!="",container!="POD"{}"#, namespace.unwrap_or_default());
        let window = self.source.step.unwrap_or(DEFAULT_STEP).as_secs().max(120);
        let by_workload = |of_pods: String| {
            format!(
                r#"max by (namespace, workload, container) (label_replace({of_pods}, "workload", "$1", "pod", "{WORKLOAD}"))"#
            )
        };
        let source = |resource| {
            let usage = by_workload(match resource {
                Resource::Cpu => {
                    format!("rate(container_cpu_usage_seconds_total{{{picked}}}[{window}s])")
                }
                Resource::Memory => format!(
                    "max_over_time(container_memory_working_set_bytes{{{picked}}}[{window}s])"
                ),
            });
            let requests = format!(
                r#"kube_pod_container_resource_requests{{{picked},resource="{resource}"}}"#
            );
            let requests = self.requests.clone().unwrap_or_else(|| by_workload(requests));
            (Some(resource), self.source.asking(usage, self.source.since), Some(requests))
        };
        resource
            .map_or(vec![Resource::Cpu, Resource::Memory], |one| vec![one])
            .into_iter()
            .map(source)
            .collect()
    }
}

fn row(size: &Size, format: Format, is_saved: bool) -> Vec<(String, Cell)> {
    let amount = |amount: Option<f64>| match amount {
        Some(amount) if format == Format::Table && !is_saved => {
            Cell::text(quantity(amount, size.resource))
        }
        amount => amount.into(),
    };
    let all = [("present", size.present), ("recommended", size.recommended), ("krr", size.krr)];
    let trial = |request: Option<Request>| request.and_then(|it| it.trial);
    let mut row = vec![
        ("series".into(), Cell::text(&size.series)),
        ("resource".into(), Cell::text(size.resource)),
    ];
    row.extend(all.map(|(name, request)| (name.into(), amount(request.map(|it| it.amount)))));
    row.extend(all.map(|(name, it)| {
        (format!("{name}_exceeded"), trial(it).map_or(Cell::Empty, |it| Cell::Share(it.exceeded)))
    }));
    row.extend(
        all[1..]
            .iter()
            .map(|(name, it)| (format!("{name}_mean"), amount(trial(*it).map(|it| it.amount)))),
    );
    row
}

/// As a manifest has it, where the amount looks like bytes or cores. It is rounded up.
fn quantity(amount: f64, resource: Resource) -> String {
    const MEBIBYTE: f64 = 1_048_576.0;
    match resource {
        Resource::Memory if amount >= MEBIBYTE => format!("{}Mi", (amount / MEBIBYTE).ceil()),
        Resource::Cpu if amount < 100.0 => format!("{}m", (1000.0 * amount - 1e-6).ceil().max(0.0)),
        _ => Rounded(amount).to_string(),
    }
}

fn notes(lead: Span, risk: Risk) -> Vec<String> {
    let steps = if matches!(lead, Span::Steps(_)) { " steps" } else { "" };
    let notes = [
        &format!("recommended is to last for {lead}{steps}, at a risk of {risk}."),
        "krr is the 95th percentile of 14 days for CPU, and their maximum plus 15% for memory.",
        "The last five columns are a backtest: a request was chosen each day of the second half, \
         and kept for the lead. They are empty if that half is shorter than the lead.",
        "exceeded: for memory, how often the peak passed the request. For CPU, the share of the time.",
    ];
    notes.map(String::from).into()
}
