//! Each series' own settings, bills, events and right-sizing, as the command gives them.

mod harness;

use harness::{Folder, column, trace};

const SETTINGS: &str = r#"
events = "plan.csv"

[hpa]
utilisation = 0.5

[[load]]
name = "cpu"
start_up = "10m"
unit = "500m"
price = 0.5
present = { replicas = 10 }

[[load.series]]
match = "d*"
unit = 2
max = 4
risk = "5%"
present = { hpa = { utilisation = 0.1 } }
"#;

/// The trace starts on 15 January 2027 at 08:00.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", &trace("web,db", 0..241, |_| "1.2,3".into()));
    folder.write("site/loadpred.toml", SETTINGS);
    folder.write(
        "site/plan.csv",
        "name,start,end,series,floor\n<drill>,2027-01-16 04:05,2027-01-17,web,7\n",
    );
    folder
}

#[test]
fn one_file_gives_each_series_its_settings_and_events() {
    let folder = folder();
    let forecast = |more| {
        folder.succeeds(&format!("forecast t.csv --config site/loadpred.toml --format csv{more}"))
    };
    let table = forecast("");
    assert_eq!(column::<u64>(&table, "units"), [14, 2]);
    assert_eq!(column::<String>(&table, "set_by"), ["event <drill>", "bound"]);
    // An option goes before the load's settings, and after a series' own.
    assert_eq!(column::<u64>(&forecast(" --unit 7000m"), "units"), [1, 2]);
    assert_eq!(column::<String>(&forecast(" --strategy hpa"), "set_by")[1], "max");

    forecast(" --state state");
    folder.write("site/loadpred.toml", &SETTINGS.replace("unit = 2", "unit = 1"));
    assert_eq!(column::<u64>(&forecast(" --state state"), "units")[1], 3);
}

#[test]
fn a_bill_is_set_against_the_present_settings_and_foresight() {
    let folder = folder();
    folder.write("site/plan.csv", "name,start,end\n<drill>,2027-01-16 01:00,2027-01-16 02:00\n");
    let options = "--config site/loadpred.toml --history 0 --strategy last,hpa --tune --format csv";
    let table = folder
        .succeeds(&format!("backtest t.csv {options} --scores s.csv --report r.html --title <Q1>"));
    let (names, money) = (column::<String>(&table, "strategy"), column::<f64>(&table, "money"));
    let money = |name| money[names.iter().position(|it| it == name).unwrap()].round();
    // 20 hours at 0.5. Web needs 3 replicas and has 10, and db needs 2 and can have no more.
    assert_eq!([money("foresight"), money("present")], [50.0, 120.0]);
    assert!(names.contains(&"tuned hpa".into()) && folder.read("s.csv").contains("utilisation = "));

    let page = folder.read("r.html");
    assert!(page.contains("<h1>&lt;Q1&gt;</h1>") && page.contains("the present settings cost 120"));
    assert!(page.contains("Over the 0.8 days from 2027-01-15T08:00:00Z"));
    assert!(page.contains("<title>&lt;drill&gt;</title></rect>"));
}

#[test]
fn a_rule_is_tuned_to_each_series_history() {
    let folder = Folder::new();
    let cells = |step: u32| {
        format!("{},{}", 100 + step % 2, if step.is_multiple_of(40) { 300 } else { 100 })
    };
    folder.write("t.csv", &trace("calm,spiky", 0..1200, cells));
    let printed = folder.succeeds("backtest t.csv --strategy hpa --equal-violations");
    let setting = |series: &str, key: &str| -> f64 {
        let line =
            printed.lines().find(|line| line.starts_with(&format!("hpa for {series}:"))).unwrap();
        line.split(key).nth(1).and_then(|rest| rest.split(',').next()?.parse().ok()).unwrap()
    };
    assert!(setting("calm", "utilisation = ") > 0.95, "{printed}");
    assert!(
        setting("spiky", "stabilisation = ") > 40.0 || setting("spiky", "utilisation = ") < 0.34,
        "{printed}"
    );
}

#[test]
fn memory_gets_its_own_rule_by_name_or_by_option() {
    let folder = Folder::new();
    let load = |step| if step == 5 { 200 } else { 100 };
    folder.write(
        "t.csv",
        &trace("web_cpu,web_memory", 0..100, |step| format!("{0},{0}", load(step))),
    );
    let allocations = |more| {
        let table =
            folder.succeeds(&format!("forecast t.csv --strategy percentile --format csv{more}"));
        column::<f64>(&table, "allocation").iter().map(|it| it.round()).collect::<Vec<_>>()
    };
    assert_eq!(allocations(""), [100.0, 230.0]);
    assert_eq!(allocations(" --resource cpu"), [100.0, 100.0]);
}

#[test]
fn right_sizing_covers_the_peak_of_memory_and_most_of_the_time_of_cpu() {
    let folder = Folder::new();
    let load = |step: u32| 1000 + step * step % 41 + if step % 288 < 3 { 2000 } else { 0 };
    folder.write("t.csv", &trace("cpu,memory", 0..2600, |step| format!("{0},{0}", load(step))));
    folder.write("s.toml", "[[load]]\nlead = 1\nmin = 9000\npresent = { request = \"2k\" }");
    let table = folder.succeeds("right-size t.csv --lead 2d --config s.toml --format csv");
    let [cpu, memory] = column::<f64>(&table, "recommended")[..] else { panic!("{table}") };
    assert!((1030.0..1150.0).contains(&cpu) && (3020.0..3500.0).contains(&memory), "{table}");
    let exceeded = column::<f64>(&table, "present_exceeded");
    assert!((exceeded[0] - 3.0 / 288.0).abs() < 1e-9 && exceeded[1] == 1.0, "{table}");

    folder.write("e.csv", "name,start,end,floor\ndrill,2027-01-25,2027-01-26,8000\n");
    let table = folder.succeeds("right-size t.csv --lead 2d --events e.csv --format csv");
    assert_eq!(column::<f64>(&table, "recommended"), [8000.0; 2]);
}

#[test]
fn faults_in_the_settings_name_their_place() {
    let folder = folder();
    for (settings, cause) in [
        ("[[load]]\nunit = 1\n\n[[load.series]]\nmatch = 'db'\nunits = 2", "unknown field `units`"),
        ("[[load]]\nunit = 1\n\n[hpa]\nutilization = 1", "line 5"),
        ("[[load]]\nunit = 'two'", "\"two\": not an amount"),
        ("[[load]]\nname = 'a'\n[[load]]\nname = 'b'", "[\"a\", \"b\"]"),
        ("[[load]]\n[[load.series]]\nmatch = 'db'\nmin = 5\nmax = 1", "for series \"db\""),
    ] {
        folder.write("bad.toml", settings);
        for command in ["forecast", "backtest"] {
            let refusal = folder.fails(&format!("{command} t.csv --config bad.toml"));
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
    assert!(folder.fails("backtest t.csv --price 2").contains("--start-up"));

    folder.write("e.csv", "name,start,end,series\nsale,2027-01-01,2027-01-02,wbe\n");
    let warning = folder.command("forecast t.csv --events e.csv").output().unwrap().stderr;
    assert!(
        String::from_utf8_lossy(&warning).contains("\"sale\" is for wbe, which matches no series")
    );
}

#[test]
fn no_output_replaces_the_settings_or_a_file_that_they_name() {
    let folder = folder();
    for command in ["forecast", "backtest", "right-size", "train"] {
        for file in ["site/loadpred.toml", "site/plan.csv"] {
            let arguments = format!("{command} t.csv --config site/loadpred.toml --output {file}");
            assert!(folder.fails(&arguments).contains("also an input"), "{arguments}");
        }
    }
    for command in ["sites", "right-size"] {
        let arguments = format!("{command} t.csv --events site/plan.csv --output site/plan.csv");
        assert!(folder.fails(&arguments).contains("also an input"), "{arguments}");
    }
}

#[test]
fn a_saved_hpa_counts_in_a_new_unit() {
    let folder = Folder::new();
    let units = |steps, unit| {
        folder.write("t.csv", &trace("web", steps, |_| "100".into()));
        let options = format!("--strategy hpa --state state --format csv --unit {unit}");
        column::<u64>(&folder.succeeds(&format!("forecast t.csv {options}")), "units")
    };
    // At 80%, a load of 100 needs 125.
    assert_eq!([units(0..10, 100), units(10..20, 10)], [[2], [13]]);
}

#[test]
fn a_fixed_present_size_does_not_grow_when_it_is_full() {
    let folder = Folder::new();
    folder.write("t.csv", &trace("web", 0..241, |_| "40".into()));
    let terms = "unit = 10\nstart_up = '10m'\ncapped = true\npresent = { replicas = 3 }";
    folder.write("s.toml", &format!("[[load]]\n{terms}"));
    let table =
        folder.succeeds("backtest t.csv --config s.toml --history 0 --strategy last --format csv");
    let row = column::<String>(&table, "strategy").iter().position(|it| it == "present").unwrap();
    let figure = |name| column::<f64>(&table, name)[row];
    // Three replicas for 20 hours serve three quarters of the load.
    assert_eq!(figure("replica_hours").round(), 60.0);
    assert!((figure("unserved") - 0.25).abs() < 0.01, "{table}");
}

#[test]
fn a_label_picks_a_long_tables_series_and_odd_terms_get_a_warning() {
    let folder = Folder::new();
    folder.write("t.csv", "time,service,rps\n0,web,900\n0,db,9\n300,web,900\n300,db,9\n");
    let terms = "match = { service = 'web' }\nunit = 200\nmin = 2\nstart_up = '30s'";
    folder.write("s.toml", &format!("[[load]]\n[[load.series]]\n{terms}"));
    let command = "forecast t.csv --time-column 1 --time-unit s --config s.toml --format csv";
    let output = folder.command(command).output().unwrap();
    let [table, warnings] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(column::<f64>(&table, "allocation"), [1200.0, 11.25]);
    assert!(warnings.contains("min is less than one unit"), "{warnings}");
    assert!(warnings.contains("start-up is under half a step"), "{warnings}");
}
