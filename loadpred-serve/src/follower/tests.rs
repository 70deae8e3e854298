//! A follower on a made-up source and a made-up clock.

use std::{fs, ops::RangeInclusive, sync::Mutex};

use loadpred::{
    Decision, Error, Grid, Policy, Series, Target, Trace,
    backtest::{Backtest, History},
    run::SettingsFile,
};

use super::*;
use crate::{board::Refusal, source::Source};

/// The step at which the tests start, at five minutes a step.
const START: i64 = 6_000_000;
const DAY: i64 = 288;
const WEB: &str = r#"{service="web",zone="a"}"#;

type Loads = Box<dyn Fn(i64) -> Option<Vec<(String, f64)>> + Send + Sync>;

/// A request fails if any of its steps gives `None`.
struct MadeUp {
    loads: Loads,
    requests: Mutex<Vec<RangeInclusive<i64>>>,
}

impl std::fmt::Debug for MadeUp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("MadeUp")
    }
}

impl Source for MadeUp {
    fn read(&self, grid: &Grid, steps: RangeInclusive<i64>) -> Result<Readings> {
        self.requests.lock().unwrap().push(steps.clone());
        let mut page = Readings::new();
        for step in steps {
            for (name, load) in (self.loads)(step).ok_or(Error::input("the source", "it failed"))? {
                page.entry(name).or_default().push((grid.time(step), load));
            }
        }
        Ok(page)
    }
}

fn daily(step: i64) -> f64 {
    (1000 + 5 * (step % DAY - DAY / 2).abs() + step * step % 61) as f64
}

fn web(step: i64) -> Option<Vec<(String, f64)>> {
    Some(vec![(WEB.into(), daily(step))])
}

fn plan(terms: &str, options: &Options) -> Result<Plan> {
    let text =
        format!("[prometheus]\nurl = 'http://unused.invalid'\n[[load]]\nquery = 'q'\n{terms}");
    Ok(Plan::all(&SettingsFile::parse(&text, "test")?, options)?.remove(0))
}

struct Run {
    follower: Follower,
    pager: Pager,
    source: Arc<MadeUp>,
    now: Timestamp,
}

impl Run {
    fn new(
        terms: &str,
        options: &Options,
        step: i64,
        loads: impl Fn(i64) -> Option<Vec<(String, f64)>> + Send + Sync + 'static,
    ) -> Self {
        let source = Arc::new(MadeUp { loads: Box::new(loads), requests: Mutex::default() });
        let plan = Plan { source: source.clone(), ..plan(terms, options).unwrap() };
        let now = plan.due(step);
        let follower = Follower::new(plan, options, now).unwrap();
        let follower = Follower { workers: Workers::default, ..follower };
        let mut run = Self { pager: follower.restore(), follower, source, now };
        run.until(step);
        run
    }

    /// Runs until a while after this step is due.
    fn until(&mut self, step: i64) {
        let end = self.follower.plan.get().due(step) + Duration::from_mins(1);
        while self.now <= end {
            self.now = self.now.max(self.follower.poll(&mut self.pager, self.now));
        }
    }

    fn decision(&self, series: &str, step: i64) -> Result<Decision, Refusal> {
        let now = self.follower.plan.get().due(step).try_into().unwrap();
        self.follower.decision(series, now).map(|row| row.decision)
    }

    fn requests(&self) -> Vec<RangeInclusive<i64>> {
        std::mem::take(&mut self.source.requests.lock().unwrap())
    }
}

fn options() -> Options {
    Options::new("test")
}

const TERMS: &str = "since = '3d'\nunit = 50\nstart_up = '10m'\nhold = '15m'";

#[test]
fn it_decides_as_a_backtest_of_the_same_readings_does() {
    let mut run = Run::new(TERMS, &options(), START, web);
    let (plan, first, end) = (run.follower.plan.get(), START - 3 * DAY, START + DAY);
    let series = Series::new(WEB, plan.grid.clone(), first, (first..=end).map(daily).collect());
    let trace = Trace::new(vec![series.unwrap()]).unwrap();
    let target = Target::peak(plan.grid.step(), 3, 0.01).unwrap();
    let policy = Policy { unit: Some(50.0), hold: Some(3.into()), ..Policy::default() };
    let backtest = Backtest::new(&trace, target, History::default(), policy).unwrap();
    let backtest = backtest.in_closed_loop(loadpred::backtest::ClosedLoop::new(2)).unwrap();
    let replay = backtest.replay(&plan.strategy, &trace.series()[0]).unwrap();

    let live: Vec<_> = replay.rows.iter().filter(|row| row.index >= START).collect();
    assert_eq!(live.len(), DAY as usize + 1);
    for row in live {
        run.until(row.index);
        assert_eq!(run.decision(WEB, row.index).unwrap().allocation, row.ordered);
    }
}

#[test]
fn a_start_that_skims_its_history_is_within_a_unit_of_one_that_was_there() {
    let terms = TERMS.replace("3d", "20d");
    let mut early = Run::new(&TERMS.replace("3d", "1d"), &options(), START - 19 * DAY, web);
    early.until(START);
    let mut late = Run::new(&terms, &options(), START, web);
    for step in START..START + DAY {
        let [early, late] = [&mut early, &mut late].map(|run| {
            run.until(step);
            run.decision(WEB, step).unwrap().units
        });
        assert!(early.abs_diff(late) <= 1, "{early} and {late} at {step}");
    }
}

#[test]
fn a_series_that_is_absent_at_the_start_returns_without_its_old_peak() {
    let loads = |step| match START - step {
        ago if (0..2500).contains(&ago) => Some(Vec::new()),
        ago if ago == 15 * DAY => Some(vec![(WEB.into(), 9000.0)]),
        _ => web(step),
    };
    let options = Options { forget_after: Duration::from_hours(24 * 30), ..options() };
    let mut run = Run::new("since = '20d'\nhold = '1h'", &options, START, loads);
    run.until(START + 3);
    let decision = run.decision(WEB, START + 3).unwrap();
    assert!(decision.allocation < 2.0 * daily(START), "{decision}");
}

#[test]
fn it_decides_once_a_clock_that_was_ahead_at_the_start_is_set_right() {
    let loads = |step| if step <= START - DAY / 2 { web(step) } else { Some(Vec::new()) };
    let mut run = Run::new(&TERMS.replace("3d", "7d"), &options(), START + 4 * DAY, loads);
    let source = Arc::new(MadeUp { loads: Box::new(web), requests: Mutex::default() });
    run.follower.change(Plan { source, ..plan(TERMS, &options()).unwrap() });
    run.now = run.follower.plan.get().due(START);
    run.until(START + 2);
    assert!(run.decision(WEB, START + 2).is_ok());
}

#[test]
fn after_the_history_it_asks_once_a_step_for_that_step() {
    let mut run = Run::new(TERMS, &options(), START, web);
    assert_eq!(run.requests(), [START..=START, START - 3 * DAY..=START]);
    run.until(START + 3);
    assert_eq!(run.requests(), [1, 2, 3].map(|ahead| START + ahead..=START + ahead));
}

#[test]
fn a_history_of_many_series_comes_in_pages_that_leave_no_step_out() {
    let many = |_| Some((0..5000).map(|n| (n.to_string(), f64::NAN)).collect());
    let run = Run::new("since = '10h'", &options(), START, many);
    let pages = [START - 120..=START - 71, START - 70..=START - 21, START - 20..=START];
    assert_eq!(run.requests()[1..], pages);
}

#[test]
fn an_outage_is_an_error_after_one_missing_step_and_leaves_no_trace() {
    let is_down = Arc::new(Mutex::new(false));
    let switch = is_down.clone();
    let flaky = move |step| web(step).filter(|_| !*is_down.lock().unwrap());
    let mut run = Run::new("lead = '2h'\nsince = '2d'", &options(), START, flaky);
    let mut steady = Run::new("lead = '2h'\nsince = '2d'", &options(), START, web);
    run.requests();

    *switch.lock().unwrap() = true;
    run.until(START + 12);
    assert!(run.decision(WEB, START + 1).is_ok());
    let refusal = run.decision(WEB, START + 3).unwrap_err();
    assert!(matches!(&refusal, Refusal::Stale(why) if why.ends_with("it failed")), "{refusal}");
    assert!(run.requests().len() < 130, "it should ask twice a minute");

    *switch.lock().unwrap() = false;
    run.until(START + 13);
    steady.until(START + 13);
    assert_eq!(run.decision(WEB, START + 13).unwrap(), steady.decision(WEB, START + 13).unwrap());
}

#[test]
fn past_steps_at_which_the_query_fails_become_a_gap() {
    let broken = START - 400..START - 370;
    let run =
        Run::new(TERMS, &options(), START, move |at| web(at).filter(|_| !broken.contains(&at)));
    assert!(run.decision(WEB, START).is_ok());
    let (following, grid) = (run.follower.following.read(), &run.follower.plan.get().grid);
    let [loads, ..] = following.logbook(WEB).unwrap().trail(WEB, grid).unwrap();
    let gaps = loads.loads().len() - loads.count();
    assert!((30..60).contains(&gaps) && loads.get(START - 401).is_some(), "{gaps}");
    assert!(run.requests().len() < 100);
}

#[test]
fn a_bad_or_missing_reading_is_no_zero_and_stops_no_other_series() {
    let odd = |step| {
        let then = |name: &str, load| (name.into(), if step <= START { 700.0 } else { load });
        let ends = (step <= START).then(|| then("ends", 0.0));
        let all = [then("nan", f64::NAN), then("huge", f64::INFINITY), then("marker", -1.0)];
        Some(all.into_iter().chain(ends).chain(web(step)?).collect())
    };
    let mut run = Run::new(TERMS, &options(), START, odd);
    run.until(START + 3);
    for series in ["nan", "huge", "marker", "ends"] {
        assert!(matches!(run.decision(series, START + 3), Err(Refusal::Stale(_))), "{series}");
    }
    assert!(run.decision(WEB, START + 3).is_ok());
    assert_eq!(run.follower.health.read().refused_series, 2);
}

#[test]
fn labels_must_pick_one_fresh_series() {
    let moving = |step| {
        let old = (step <= START).then(|| (r#"{service="web",zone="b"}"#.into(), 5.0));
        Some(web(step)?.into_iter().chain(old).collect())
    };
    let mut run = Run::new(TERMS, &options(), START, moving);
    assert!(matches!(run.decision(r#"{service="web"}"#, START), Err(Refusal::Invalid(_))));
    assert_eq!(run.decision(r#"{ zone="b", service="web" }"#, START).unwrap().load, 5.0);
    assert!(matches!(run.decision(r#"{service="we"}"#, START), Err(Refusal::Unknown(_))));
    assert!(matches!(run.decision(r#"{zone=~"a"}"#, START), Err(Refusal::Invalid(_))));
    run.until(START + 3);
    for wanted in [r#"{service="web"}"#, ""] {
        assert_eq!(run.decision(wanted, START + 3).unwrap().load, daily(START + 3));
    }
}

#[test]
fn labels_that_share_a_value_or_stand_for_a_tables_key_pick_their_series_once() {
    let names = [r#"{app="web",service="web"}"#, "eu/db"];
    let loads = move |_| Some(vec![(names[0].into(), 10.0), (names[1].into(), 20.0)]);
    let run = Run::new("since = '1h'", &options(), START, loads);
    let load = |series| run.decision(series, START).map(|it| it.load);
    assert_eq!([r#"{service="web"}"#, r#"{service="db"}"#].map(load), [Ok(10.0), Ok(20.0)]);
}

#[test]
fn a_restart_reads_only_the_steps_since_the_save_and_decides_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options { state: Some(folder.path().into()), ..options() };
    let mut steady = Run::new(TERMS, &options, START, web);
    steady.follower.save().unwrap();
    steady.until(START + 40);

    let mut restarted = Run::new(TERMS, &options, START + 40, web);
    assert_eq!(restarted.requests()[1..], [START + 1..=START + 40]);
    for step in START + 40..START + 80 {
        steady.until(step);
        restarted.until(step);
        assert_eq!(restarted.decision(WEB, step).unwrap(), steady.decision(WEB, step).unwrap());
    }
}

#[test]
fn damaged_state_is_made_good_from_the_history() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options { state: Some(folder.path().into()), ..options() };
    let steady = Run::new(TERMS, &options, START, web);
    steady.follower.save().unwrap();
    let path = steady.follower.plan.get().state_file(&options).unwrap();
    let mut flipped = fs::read(&path).unwrap();
    let middle = flipped.len() / 2;
    flipped[middle] ^= 1;

    for bytes in [&flipped[..], b"something else"] {
        fs::write(&path, bytes).unwrap();
        let restarted = Run::new(TERMS, &options, START, web);
        assert_eq!(restarted.decision(WEB, START).unwrap(), steady.decision(WEB, START).unwrap());
    }
    assert_eq!(fs::read(path.with_extension("unread")).unwrap(), b"something else");
}

#[test]
fn new_terms_apply_at_once_and_those_that_clash_for_a_series_are_refused() {
    let run = Run::new(TERMS, &options(), START, web);
    let before = run.decision(WEB, START).unwrap();
    run.follower.change(plan(&format!("{TERMS}\nmin = 9000"), &options()).unwrap());
    let after = run.decision(WEB, START).unwrap();
    assert_eq!((after.units, after.prediction), (180, before.prediction));

    let entries = "[[load.series]]\nmatch = { zone = 'a' }\nmin = 900\n\
                   [[load.series]]\nmatch = { service = 'web' }\nmax = 100";
    let clash = plan(&format!("{TERMS}\n{entries}"), &options()).unwrap();
    let refusal = run.follower.following.read().check(&clash.services).unwrap_err();
    assert!(refusal.to_string().ends_with("min: 900 is above max, 100"), "{refusal}");
}

#[test]
fn a_syntax_error_does_not_show_a_password() {
    let text = "[prometheus]\nurl = \"http://me:hunter2@unused.invalid";
    let refusal = SettingsFile::parse(text, "test").unwrap_err().to_string();
    assert!(refusal.contains("line 2") && !refusal.contains("hunter2"), "{refusal}");
}

#[test]
fn the_totals_leave_the_history_out() {
    let terms = "since = '1d'\nunit = 10\nmin = 150\npresent = { hpa = { utilisation = 0.5 } }";
    let jump = |step| Some(vec![(WEB.into(), if step < START + 10 { 100.0 } else { 500.0 })]);
    let mut run = Run::new(terms, &options(), START, jump);
    let totals = |run: &Run| run.follower.board.get().rows()[0].totals;
    run.until(START + 9);
    let steady = totals(&run);
    assert_eq!((steady.bounds, steady.violations), (9, 0));
    assert_eq!(steady.replica_seconds, 10.0 * 300.0 * 15.0);
    assert_eq!(steady.present_replica_seconds, 10.0 * 300.0 * 20.0);
    run.until(START + 10);
    assert_eq!((totals(&run).bounds, totals(&run).violations), (10, 1));
}

#[test]
fn at_the_limit_only_a_series_that_is_long_absent_makes_way() {
    let churn = |step| Some(vec![(if step <= START { "old" } else { "new" }.into(), 5.0)]);
    let mut run = Run::new(TERMS, &Options { max_series: 1, ..options() }, START, churn);
    run.until(START + 12);
    assert!(matches!(run.decision("new", START + 12), Err(Refusal::Unknown(_))));
    assert_eq!(run.follower.health.read().refused_series, 1);
    run.until(START + 13);
    assert!(run.decision("new", START + 13).is_ok());
    assert_eq!(run.follower.board.get().rows().len(), 1);
}

#[test]
fn memory_is_flat_over_a_month_of_pods_that_last_a_day() {
    let pods = |step: i64| {
        let pod = |n: i64| (format!("{{pod=\"{n}-{}\"}}", (step + 70 * n) / DAY), daily(step));
        Some((0..4).map(pod).collect())
    };
    let mut run = Run::new("since = '5m'", &options(), START, pods);
    let mut growth = |days: i64| {
        let step = |step| {
            run.until(step);
            run.requests();
        };
        let steps = START + (days - 10) * DAY + 1..=START + days * DAY;
        allocation_counter::measure(|| steps.for_each(step)).bytes_current
    };
    let (filling, later) = (growth(10), growth(20) + growth(30));
    assert!(filling > 30 * 20_000, "the count misses the forecasters: {filling}");
    assert!(later.abs() < filling / 100, "{later} after {filling}");
}
