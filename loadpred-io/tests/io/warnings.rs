//! Readings that are left out or look wrong, and what is said about them.

use std::time::Duration;

use loadpred_core::Series;
use loadpred_io::{is_counter, is_sparse};

use crate::reading::{assert_says, options, read, save, show};

/// The trace, and then each warning.
fn examine(files: &[(&str, &str)], spelled: &str) -> String {
    let (_folder, paths) = save(files);
    let findings = options(spelled).examine(&paths).expect("sound files");
    findings.warnings.iter().fold(show(Ok(findings.trace)), |all, next| format!("{all} ! {next}"))
}

/// A reading of 100 every ten seconds.
fn tens(seconds: std::ops::Range<u32>) -> String {
    seconds.step_by(10).map(|second| format!("{second},100\n")).collect()
}

const SUM: &str = "unit=s step=5m aggregate=sum";

#[test]
fn an_unfinished_last_step_is_left_out() {
    for end in [610, 630, 890] {
        let shown = examine(&[("t.csv", &tens(0..end))], SUM);
        assert_says(&shown, &[": 3000 3000 ! the step at 1970-01-01T00:10:00Z is left out"]);
    }
    assert!(examine(&[("t.csv", &tens(0..900))], SUM).ends_with(": 3000 3000 3000"));
    for aggregate in ["max", "mean"] {
        assert!(read(tens(0..630), &SUM.replace("sum", aggregate)).ends_with(": 100 100"));
    }
}

#[test]
fn the_first_step_is_whole_wherever_a_file_starts() {
    assert_eq!(read(tens(270..900), SUM), "1970-01-01T00:04:30Z 5m | column 2: 3000 3000");
    let (early, late) = (tens(0..900), tens(270..900));
    let shown = examine(&[("a.csv", &early), ("b.csv", &late)], &format!("{SUM} per-file=yes"));
    assert_says(&shown, &["| a: 3000 3000 3000 | b: _ 3000 3000 !"]);
}

#[test]
fn a_file_with_no_whole_step_is_refused() {
    for end in [10, 30, 290] {
        assert_says(&read(tens(0..end), SUM), &["no step is whole"]);
    }
    assert!(read("0,1\n0,2\n", SUM).ends_with(": 3"));
}

#[test]
fn a_sum_over_rows_is_left_out_where_the_file_is_cut_between_them() {
    let table: String = (1..17).map(|row| format!("{},100\n", row / 3 * 300)).collect();
    assert!(read(table, "unit=s aggregate=sum").ends_with(": _ 300 300 300 300"));
}

#[test]
fn a_series_may_end_in_a_step_that_its_file_covers() {
    let table = tens(0..600).replace(',', ",a,") + &tens(0..330).replace(',', ",b,");
    assert!(read(table, SUM).ends_with("| a: 3000 3000 | b: 3000 300"));
}

#[test]
fn a_row_with_a_mistyped_date_is_left_out_and_named() {
    let row = |hour| format!("2026-05-20 {hour:02}:00,1,2\n");
    let table = |at: usize, date: &str| {
        let mut rows: Vec<_> = (0..9).map(row).collect();
        rows[at] = rows[at].replace("2026-05-20", date);
        "time,a,b\n".to_owned() + &rows.concat()
    };
    for (at, date) in [(8, "2027-05-20"), (4, "2062-05-20"), (0, "2016-05-20"), (4, "2026-08-20")] {
        let shown = examine(&[("t.csv", &table(at, date))], "");
        let line = format!("t.csv, line {}: left out, as {date}T", at + 2);
        assert_says(&shown, &[&line]);
        assert!(shown.starts_with("2026-05-20T") && shown.matches('_').count() <= 2, "{shown}");
    }
    let after_a_pause = options("").read_from("t.csv", table(8, "2026-08-20").as_bytes()).unwrap();
    assert_eq!(after_a_pause.series()[0].count(), 9);

    let snapshot = "time,host,cpu\n2026-05-20,a,1\n2062-05-20,b,2\n2026-05-20,c,3\n";
    assert_eq!(read(snapshot, "step=5m"), "2026-05-20T00:00:00Z 5m | a: 1 | b: | c: 3");
}

fn series(name: &str, steps: u32, load: impl Fn(u32) -> f64) -> Series {
    Series::regular(name, Duration::from_mins(1), (0..steps).map(load).collect()).expect("loads")
}

#[test]
fn a_counter_is_known_however_slow_or_short() {
    assert!(is_counter(&series("slow", 2000, |step| f64::from(step / 200))));
    assert!(is_counter(&series("short", 8, |step| f64::from(900 + step))));
    assert!(is_counter(&series("restarted", 60, |step| f64::from(step % 40))));
    assert!(is_counter(&series("errors_total{job=\"a\"}", 3, |step| f64::from(step / 2))));

    assert!(!is_counter(&series("switched", 2000, |step| f64::from(step / 20 % 2))));
    assert!(!is_counter(&series("scaled up", 2000, |step| f64::from(step / 1000))));
    assert!(!is_counter(&series("growing", 2000, |step| f64::from(100 + step + step % 2 * 3))));
}

#[test]
fn series_that_look_wrong_are_named() {
    let table: String = (0..30).map(|row| format!("{},{row},{row}\n", 120 * row)).collect();
    let shown = examine(&[("t.csv", &table)], "unit=s step=1m");
    assert_says(&shown, &["\"column 2\" (and 1 more) seldom has", "(and 1 more) only rises"]);
    assert!(!is_sparse(&series("dense", 30, f64::from)));
}
