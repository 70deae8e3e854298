use std::{
    fmt::Write,
    net::TcpListener,
    process::{Child, Command, Stdio},
    time::Duration,
};

use loadpred_core::Timestamp;
use loadpred_io::{Aggregate, Prometheus};
use tempfile::TempDir;

use crate::{
    prometheus::mock,
    reading::{assert_says, read, save, show},
};

/// Prometheus repeats a sample for five minutes, so only a longer step shows a gap exactly.
const STEP: i64 = 360;
const POINTS: i64 = 30_000;
const END: i64 = 1_750_000_000 / 3600 * 3600;
const GAP: std::ops::Range<i64> = 10_900..11_100;

struct Running {
    server: Child,
    _folder: TempDir,
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

/// A server that has these `metrics` and settings, and a query for `load` up to [`END`].
fn serve(metrics: String, config: &str, web: &str) -> (Running, Prometheus) {
    let (folder, _) = save(&[
        ("metrics.txt", &(metrics + "# EOF\n")),
        ("prometheus.yml", config),
        ("web.yml", web),
    ]);

    let backfill = Command::new("promtool")
        .args(["tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=1000h"])
        .args(["metrics.txt", "data"])
        .current_dir(&folder)
        .output()
        .expect("promtool on the PATH");
    assert!(backfill.status.success(), "{}", String::from_utf8_lossy(&backfill.stderr));
    let address =
        TcpListener::bind("127.0.0.1:0").and_then(|port| port.local_addr()).expect("a port");
    let server = Command::new("prometheus")
        .args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"])
        .arg("--web.config.file=web.yml")
        .args(["--storage.tsdb.retention.time=100y", &format!("--web.listen-address={address}")])
        .current_dir(&folder)
        .stderr(Stdio::null())
        .spawn()
        .expect("prometheus on the PATH");

    // The retries wait for the server to start.
    let (until, retries) = (Timestamp::from_second(END).ok(), 8);
    let query =
        Prometheus { until, retries, ..Prometheus::new(format!("http://{address}"), "load") };
    (Running { server, _folder: folder }, query)
}

#[test]
#[ignore = "needs prometheus and promtool on the PATH"]
fn a_real_server_gives_the_same_trace_as_a_file() {
    let steps = POINTS + GAP.end - GAP.start;
    let (mut metrics, mut table) = (String::new(), "time,load\n".to_owned());
    for index in (0..steps).filter(|index| !GAP.contains(index)) {
        let (time, load) = (END - (steps - 1 - index) * STEP, 50.0 + (index as f64 / 7.0).sin());
        writeln!(metrics, "load {load} {time}").unwrap();
        writeln!(table, "{time},{load}").unwrap();
    }
    let (server, query) = serve(metrics, "", "");
    let query = Prometheus {
        since: Duration::from_secs((steps * STEP) as u64),
        step: Duration::from_secs(STEP as u64),
        ..query
    };
    let trace = query.fetch().unwrap();
    assert_eq!(trace.series()[0].count() as i64, POINTS);
    assert!(show(Ok(trace)) == read(table, ""), "the traces differ");

    let ask =
        |text: &str| show(Prometheus { query: text.into(), retries: 1, ..query.clone() }.fetch());
    assert_says(&ask("rate(load"), &["bad_data", "parse error"]);
    assert_says(&ask("no_such_metric"), &["no readings"]);
    drop(server);
    assert_says(&ask("load"), &["can't reach the server", &query.url]);
}

/// Three days of a sample each 15 seconds, by its seconds before [`END`].
fn samples(load: impl Fn(i64) -> Option<f64>) -> String {
    let ages = (0..3 * 5760).rev().map(|index| 15 * index);
    ages.filter_map(|age| Some(format!("load {} {}\n", load(age)?, END - age))).collect()
}

#[test]
#[ignore = "needs prometheus and promtool on the PATH"]
fn peaks_between_steps_are_kept_across_pages_and_markers_are_gaps() {
    let load = |age| match age % 300 {
        0 if age == 300 => -1.0,
        135 => 30.0,
        _ => 10.0,
    };
    let (_server, query) = serve(samples(|age| Some(load(age))), "", "");
    let loads = |aggregate| {
        let (since, missing) = (Duration::from_hours(48), vec!["-1".into()]);
        let trace = Prometheus { since, aggregate, missing, ..query.clone() }.fetch()?;
        assert_eq!(trace.grid().time(trace.now()).as_second(), END);
        loadpred_core::Result::Ok(trace.series()[0].loads().to_vec())
    };
    assert_eq!(format!("{:?}", &loads(None).unwrap()[574..]), "[10.0, NaN, 10.0]");
    assert_eq!(loads(Some(Aggregate::Max)).unwrap(), [30.0; 577]);
    let means = loads(Some(Aggregate::Mean)).unwrap();
    assert_eq!((&means[..575], &means[575..]), (&[11.0; 575][..], &[210.0 / 19.0, 11.0][..]));
    let refusal: loadpred_core::Error = loads(Some(Aggregate::Sum)).unwrap_err();
    assert_says(&refusal.to_string(), &["aggregate", "increase"]);
}

#[test]
#[ignore = "needs prometheus and promtool on the PATH"]
fn data_that_ended_before_the_range_did_is_not_the_present() {
    let (_server, query) = serve(samples(|age| (age > 7200).then_some(1.0)), "", "");
    let trace = query.fetch().unwrap();
    // The last sample serves for the step that follows it.
    assert_eq!(trace.now() - (trace.indices().end - 1), 24);
}

#[test]
#[ignore = "needs prometheus and promtool on the PATH"]
fn basic_authentication_works_by_address_and_by_header() {
    let web =
        "basic_auth_users:\n  me: $2b$04$kx99TXINPQezVxanMTsEP.KRQfdePs5B1txXZuuQpgt6gw6deaABy\n";
    let (_server, query) = serve(samples(|_| Some(1.0)), "", web);
    assert_says(&show(query.fetch()), &["401"]);
    let url = query.url.replace("//", "//me:s3cret@") + "/?timeout=30s";
    assert!(Prometheus { url, ..query.clone() }.fetch().is_ok());
    let headers = vec!["Authorization: Basic bWU6czNjcmV0".parse().unwrap()];
    assert!(Prometheus { headers, ..query }.fetch().is_ok());
}

#[test]
#[ignore = "needs prometheus and promtool on the PATH"]
fn a_reply_that_lacks_a_remote_store_is_refused() {
    let (store, _asked) = mock(&[(500, "down"); 20]);
    let config = format!("remote_read: [{{url: '{}', read_recent: true}}]", store.url);
    let (_server, query) = serve(samples(|_| Some(1.0)), &config, "");
    assert!(Prometheus { allow_partial: true, ..query.clone() }.fetch().is_ok());
    assert_says(&show(Prometheus { retries: 0, ..query }.fetch()), &["partial", "remote_read"]);
}
