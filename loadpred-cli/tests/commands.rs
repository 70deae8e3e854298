//! The command as users run it, on the sample trace and on files that the tests write.

mod harness;

use std::{fs, io::Read, process::Stdio};

use harness::{Folder, SAMPLE, column, trace};

#[test]
fn a_forecast_has_a_bound_and_whole_units_for_each_series() {
    let csv =
        Folder::new().succeeds(&format!("forecast {SAMPLE} --lead 30m --unit 50 --format csv"));
    assert_eq!(column::<String>(&csv, "series"), ["web-requests", "db-cpu", "cache-memory"]);
    let [point, upper, units] = ["point", "upper", "units"].map(|name| column::<f64>(&csv, name));
    assert!((0..3).all(|n| point[n] < upper[n] && units[n] == (upper[n] / 50.0).ceil()));
}

#[test]
fn a_horizon_adds_a_row_for_each_step() {
    let csv = Folder::new()
        .succeeds(&format!("forecast {SAMPLE} --value-column db-cpu --horizon 1d --format csv"));
    assert_eq!(column::<String>(&csv, "timestamp")[288], "2026-03-16T23:55:00Z");
    // The nightly backup runs from 02:00.
    let points = column::<f64>(&csv, "point");
    assert!(points[26] > points[22] + 30.0, "{points:?}");
}

#[test]
fn paths_in_json_are_one_list() {
    let json = Folder::new().succeeds(&format!("forecast {SAMPLE} --horizon 5 --format json"));
    let rows: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    assert_eq!((rows.len(), &rows[6]["kind"]), (3 * 6, &"peak".into()));
}

#[test]
fn backtest_rows_follow_the_contract_on_any_number_of_threads() {
    let folder = Folder::new();
    let rows = |threads: u32| {
        folder.succeeds(&format!(
            "backtest {SAMPLE} --strategy dlstm --history 0.2 --threads {threads} --output rows.csv"
        ));
        folder.read("rows.csv")
    };
    let one = rows(1);
    assert!(one.starts_with(
        "series,timestamp,point,lower,upper,allocation\nweb-requests,2026-03-04T19:10:00Z,"
    ));
    assert!(one == rows(2));
}

#[test]
fn all_strategies_are_ranked_on_the_same_steps() {
    let folder = Folder::new();
    let csv = folder.succeeds(&format!(
        "backtest {SAMPLE} --lead 6 --risk 5% --strategy all --format csv --scores scores.csv"
    ));
    // The sample is so regular that a network of its own can do better.
    let ranked = column::<String>(&csv, "strategy");
    assert_eq!(ranked.iter().find(|name| !name.starts_with("dlstm")), Some(&"auto".into()));
    assert!(column::<f64>(&csv, "cost").is_sorted());
    assert_eq!(column::<u32>(&folder.read("scores.csv"), "steps"), [1204; 3 * 19]);
}

#[test]
fn at_equal_violations_auto_leaves_less_slack_than_hpa() {
    let csv = Folder::new().succeeds(&format!(
        "backtest {SAMPLE} --strategy auto,hpa --equal-violations --format csv"
    ));
    let slack = column::<f64>(&csv, "equal_slack");
    assert!(slack[0] < 0.6 * slack[1], "{slack:?}");
}

#[test]
fn one_short_series_is_reported_and_the_others_carry_on() {
    let folder = Folder::new();
    folder.write(
        "two.csv",
        &trace("long,short", 0..300, |step| if step < 290 { "5,".into() } else { "5,7".into() }),
    );
    let output = folder.command("forecast two.csv --strategy dlstm --format csv").output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr)
                .contains("\"short\", dlstm: the history has 10 readings")
    );
    assert_eq!(column::<f64>(&String::from_utf8_lossy(&output.stdout), "upper"), [5.0]);
    assert!(folder.succeeds("backtest two.csv --strategy dlstm").contains("1 left out"));
}

#[test]
fn bad_input_names_its_cause_and_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    folder.write("good.csv", &trace("cpu", 0..30, |step| step.to_string()));
    folder.write(
        "bad.csv",
        &trace("cpu", 0..30, |step| if step == 4 { "1..2".into() } else { "1".into() }),
    );
    folder.write("typo.toml", "[hpa]\nutilization = 0.5");
    folder.write("zero.toml", "correction.ranges = [{ window = 0 }]");
    folder.write("out.csv", "old");
    for (arguments, cause) in [
        ("good.csv --risk 5", "write 0.01 or 1%"),
        ("good.csv --lead 0", "lead: it is zero"),
        ("good.csv --min 5 --max 2", "min: 5 is above max"),
        ("good.csv --strategy dlstn", "did you mean dlstm?"),
        ("good.csv --strategy dlstm", "needs 49"),
        ("good.csv --config typo.toml", "unknown field `utilization`"),
        ("good.csv --strategy last+corrected --config zero.toml", "window: it is zero"),
        ("bad.csv", "line 6"),
        ("absent.csv", "absent.csv"),
    ] {
        for command in ["forecast", "backtest"] {
            let message = folder.fails(&format!("{command} {arguments} --output out.csv"));
            assert!(message.contains(cause), "{message}");
        }
    }
    assert_eq!(folder.read("out.csv"), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
}

#[test]
fn a_series_that_has_ended_is_marked_stale_and_an_input_is_never_replaced() {
    let folder = Folder::new();
    folder.write(
        "two.csv",
        &trace("live,ended", 0..50, |step| if step < 30 { "5,7".into() } else { "5,".into() }),
    );
    assert_eq!(
        column::<String>(&folder.succeeds("forecast two.csv --format csv"), "set_by"),
        ["bound", "stale"]
    );
    assert!(folder.fails("forecast two.csv --output ./two.csv").contains("also an input"));
}

#[test]
fn a_trained_model_forecasts_as_a_fresh_fit_does() {
    let folder = Folder::new();
    let printed =
        folder.succeeds(&format!("train {SAMPLE} --strategy cloud-markov --lead 3 --output model"));
    assert!(printed.contains("Clouds of the load's changes"));
    let forecast =
        |options: &str| folder.succeeds(&format!("forecast {SAMPLE} --lead 3 {options}"));
    assert_eq!(forecast("--model model"), forecast("--strategy cloud-markov"));
    assert!(
        folder
            .fails(&format!("forecast {SAMPLE} --lead 4 --model model"))
            .contains("fitted for 3 steps")
    );
}

#[test]
fn a_backtest_says_when_its_figures_may_mislead() {
    let folder = Folder::new();
    let backtest = |options: &str| folder.succeeds(&format!("backtest {options} --strategy last"));
    let train = format!("train {SAMPLE} --strategy cloud-markov --output");
    folder.succeeds(&format!("{train} seen"));
    folder.succeeds(&format!("{train} unseen --history 2026-03-10"));
    assert!(backtest(&format!("{SAMPLE} --model seen")).contains("may have seen the steps"));
    assert!(!backtest(&format!("{SAMPLE} --model unseen --history 2026-03-10")).contains("Beware"));

    let cells =
        |step: u32| if step.is_multiple_of(10) { String::new() } else { (step % 7).to_string() };
    folder.write("holes.csv", &trace("web", 0..1000, cells));
    let printed = backtest("holes.csv --lead 8");
    assert!(printed.contains("only 30 of 270 steps") && printed.contains("too few"), "{printed}");
}

#[test]
fn adapted_weights_serve_another_lead() {
    let folder = Folder::new();
    folder.succeeds(&format!("train {SAMPLE} --examples 409600 --output model"));
    let csv = folder.succeeds(&format!(
        "backtest {SAMPLE} --lead 6 --model model --strategy auto --format csv"
    ));
    // The rows are in order of cost, so only the names can say which did better.
    assert_eq!(column::<String>(&csv, "strategy"), ["trained auto", "auto"], "{csv}");
    let costs = column::<f64>(&csv, "cost");
    assert!(costs[0] != costs[1] && costs[1] < 2.0 * costs[0], "{costs:?}");
}

#[test]
fn each_command_gives_on_another_device_what_it_gives_on_a_cpu() {
    let folder = Folder::new();
    let cells = |step: u32| {
        let late = if step < 380 { String::new() } else { "5".into() };
        format!("{},{},{late}", 100 + step % 7 * 10 + step * step % 3, 50 + step % 5 * 20)
    };
    folder.write("few.csv", &trace("a,b,late", 0..400, cells));
    folder.write("brief.toml", "dlstm = { window = 3, training.epochs = 2 }");
    let day = |day: u32| {
        let row = move |site: u32| {
            format!("{},s{site},{}\n", 1_800_057_600 + 86_400 * day, 90 + (day * day + site) % 11)
        };
        (0..9).map(row).collect::<String>()
    };
    folder.write(
        "sites.csv",
        &("time,site,load\n".to_owned() + &(0..90).map(day).collect::<String>()),
    );
    folder.write("sites.toml", "examples = 600\ntraining = { epochs = 1, batch = 512 }");
    let dlstm = "few.csv --strategy dlstm --config brief.toml";
    let device = if cfg!(feature = "cuda") { "cuda" } else { "candle-cpu" };
    let results = ["cpu", device].map(|device| {
        let run = |command: String, name| {
            column::<f64>(
                &folder.succeeds(&format!("{command} --format csv --device {device}")),
                name,
            )
        };
        folder.succeeds(&format!("train {dlstm} --output model --device {device}"));
        [
            run(format!("forecast {dlstm}"), "upper"),
            run("forecast few.csv --model model".into(), "upper"),
            run(format!("backtest {dlstm}"), "cost"),
            run("sites sites.csv --config sites.toml".into(), "bound"),
        ]
    });
    for (cpu, other) in results[0].iter().zip(&results[1]) {
        assert_eq!(cpu.len(), other.len());
        assert!(
            cpu.iter().zip(other).all(|(a, b)| (a / b - 1.0).abs() < 1e-3),
            "{cpu:?} {other:?}"
        );
    }
    assert!(folder.fails("train few.csv --output model --device cuda:200").contains("or use cpu"));
}

#[test]
fn sites_get_tiers_and_power() {
    let folder = Folder::new();
    let day = |day: u32| format!("2026-03-{day:02},big,900,1350\n2026-03-{day:02},small,40,80\n");
    folder.write(
        "sites.csv",
        &("day,site,load,total\n".to_owned() + &(1..=20).map(day).collect::<String>()),
    );
    let csv = folder.succeeds("sites sites.csv --days 2 --format csv");
    assert_eq!(column::<String>(&csv, "tier"), ["high", "low", "high", "low"]);
    assert_eq!(column::<f64>(&csv, "power")[..2], [1350.0, 80.0]);
    folder.succeeds("sites sites.csv --backtest --output rows.csv");
    assert!(
        folder.read("rows.csv").starts_with("site,day,forecast,tier\nbig,2026-03-15,900.0,high\n")
    );
}

#[test]
fn a_series_name_stays_text_in_a_terminal_and_a_spreadsheet() {
    let folder = Folder::new();
    folder.write("names.csv", &trace("=1+1,a\u{1b}[2Jb", 0..20, |_| "1,2".into()));
    assert!(!folder.succeeds("forecast names.csv").contains('\u{1b}'));
    assert_eq!(
        column::<String>(&folder.succeeds("forecast names.csv --format csv"), "series")[0],
        "'=1+1"
    );
    assert!(folder.succeeds("forecast names.csv --format json").contains(r#""series": "=1+1""#));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let folder = Folder::new();
    let mut command = folder.command(&format!("inspect {SAMPLE} --output /dev/stdout"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
