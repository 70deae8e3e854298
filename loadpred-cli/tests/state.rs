//! `forecast --state` as a cron job runs it: in parts, overlapping, killed, and on a damaged file.

mod harness;

use std::{
    fs,
    io::Write,
    process::{Child, Stdio},
    thread,
    time::Duration,
};

use harness::{Folder, column, trace};

fn files(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path()).expect("the folder").flatten();
    let mut names: Vec<String> =
        entries.map(|it| it.file_name().to_string_lossy().into()).collect();
    names.sort();
    names
}

/// The size of the file that a run writes before it replaces the state.
fn draft(folder: &Folder) -> Option<u64> {
    fs::metadata(folder.path().join(".state.draft")).ok().map(|draft| draft.len())
}

fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(&format!("forecast {arguments} --state state --format csv"));
    command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().expect("the command")
}

fn load(step: u32) -> String {
    (100 + step * step % 13).to_string()
}

#[test]
fn state_carries_on_as_if_the_files_were_one() {
    let folder = Folder::new();
    for (name, steps) in [
        ("first.csv", 0..200),
        ("overlap.csv", 150..299),
        ("one.csv", 299..300),
        ("whole.csv", 0..300),
    ] {
        folder.write(name, &trace("cpu", steps, load));
    }
    let run = |file: &str| {
        folder.succeeds(&format!("forecast {file} --hold 1h --horizon 2h --format csv"))
    };
    let parts = ["first.csv", "overlap.csv", "one.csv", "first.csv"]
        .map(|file| run(&format!("{file} --state state")));
    assert_eq!(parts[2..], [run("whole.csv"), run("whole.csv")]);
    assert!(folder.fails("forecast one.csv --state state --strategy hpa").contains("holds auto"));
}

#[test]
fn state_recovers_from_future_dates_and_refuses_other_settings() {
    let folder = Folder::new();
    folder.write("first.csv", &trace("cpu", 0..100, |_| "100".into()));
    folder.write("future.csv", &trace("cpu", 100_000..100_003, |_| "100".into()));
    folder.write("true.csv", &trace("cpu", 100..200, |_| "500".into()));
    folder.write("half.toml", "hpa.utilisation = 0.5");
    let run = |file| {
        folder.succeeds(&format!("forecast {file}.csv --strategy hpa --state state --format csv"))
    };
    assert_eq!(column::<f64>(&["first", "future", "true"].map(run)[2], "allocation"), [625.0]);
    assert!(
        folder
            .fails("forecast true.csv --strategy hpa --state state --config half.toml")
            .contains("another --state")
    );
}

#[test]
fn a_state_of_format_1_carries_on() {
    let folder = Folder::new();
    fs::write(folder.path().join("state"), include_bytes!("stored/state.1")).unwrap();
    folder.write("next.csv", &trace("cpu", 3..4, |_| "8".into()));
    let csv = folder.succeeds("forecast next.csv --strategy percentile --state state --format csv");
    // The stored readings are 1, 2 and 4.
    assert!((column::<f64>(&csv, "upper")[0] - 7.4).abs() < 1e-9);
}

#[test]
fn two_runs_that_overlap_both_keep_their_readings() {
    let folder = Folder::new();
    folder.write("second.csv", &trace("db", 0..60, load));
    folder.write("next.csv", &trace("web,db", 60..61, |_| "100,100".into()));
    // The first has opened the state, and waits for its input while the second starts.
    let mut first = start(&folder, "-");
    while draft(&folder).is_none() {
        assert!(first.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(2));
    }
    let mut second = start(&folder, "second.csv");
    thread::sleep(Duration::from_millis(500));
    assert!(second.try_wait().unwrap().is_none(), "the second did not wait for its turn");
    first.stdin.take().unwrap().write_all(trace("web", 0..60, load).as_bytes()).unwrap();
    assert!(first.wait().unwrap().success() && second.wait().unwrap().success());

    let csv = folder.succeeds("forecast next.csv --state state --format csv");
    assert_eq!(column::<String>(&csv, "set_by"), ["bound", "bound"]);
    assert_eq!(files(&folder), ["next.csv", "second.csv", "state"]);
}

#[test]
fn a_kill_at_any_point_of_a_save_loses_nothing_and_the_next_run_clears_up() {
    let folder = Folder::new();
    let names: Vec<_> = (0..1500).map(|n| format!("pod-{n}")).collect();
    let part = |steps| trace(&names.join(","), steps, |step| vec![load(step); 1500].join(","));
    folder.write("first.csv", &part(0..50));
    folder.write("next.csv", &part(50..52));
    let run = |file: &str| folder.succeeds(&format!("forecast {file} --state state --format csv"));
    let state = folder.path().join("state");
    run("first.csv");
    let old = fs::read(&state).unwrap();
    let (expected, new) = (run("next.csv"), fs::read(&state).unwrap());

    let mut cut_short = 0;
    for twelfths in 0..=12 {
        fs::write(&state, &old).unwrap();
        let (mut saver, size) = (start(&folder, "next.csv"), new.len() as u64 * twelfths / 12);
        while draft(&folder).is_none_or(|now| now < size) && saver.try_wait().unwrap().is_none() {}
        saver.kill().and(saver.wait()).unwrap();
        cut_short += u32::from(draft(&folder).is_some_and(|size| size > 0));

        let left = fs::read(&state).unwrap();
        assert!(left == old || left == new, "killed at {twelfths} twelfths");
        assert!(run("next.csv") == expected);
        assert_eq!(files(&folder), ["first.csv", "next.csv", "state"]);
    }
    assert!(cut_short >= 3, "only {cut_short} kills came in mid-save");
}

#[test]
fn a_damaged_series_is_named_and_can_be_skipped() {
    let folder = Folder::new();
    let part = |steps| trace("a,b,c", steps, |step| vec![load(step); 3].join(","));
    folder.write("first.csv", &part(0..200));
    folder.write("next.csv", &part(200..201));
    folder.succeeds("forecast first.csv --state state");
    let mut bytes = fs::read(folder.path().join("state")).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(folder.path().join("state"), &bytes).unwrap();

    let refusal = folder.fails("forecast next.csv --state state");
    assert!(refusal.contains("\"b\"") && refusal.contains("--skip-damaged"), "{refusal}");
    assert!(fs::read(folder.path().join("state")).unwrap() == bytes);
    let csv = folder.succeeds("forecast next.csv --state state --skip-damaged --format csv");
    assert_eq!(column::<String>(&csv, "set_by"), ["bound", "warm-up", "bound"]);
}
