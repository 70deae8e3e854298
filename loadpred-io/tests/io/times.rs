use loadpred_core::TimeZone;
use loadpred_io::parse_time;

use crate::reading::{assert_says, read};

/// A series that counts from 1 at these times.
fn at(times: &[&str], options: &str) -> String {
    let rows: String =
        times.iter().zip(1..).map(|(time, load)| format!("{time};{load}\n")).collect();
    read(format!("time;x\n{rows}"), options)
}

#[test]
fn every_spelling_of_a_time_gives_the_same_instant() {
    for text in [
        "2026-05-20T14:30:00Z",
        "2026-05-20 14:30",
        "2026-05-20 20:00:00.000+0530",
        "2026-05-20 14:30:00 +0000 UTC",
        "2026-05-20 16:30 CEST",
        "20260520T143000Z",
        "202605201430",
        "2026/5/20 14:30",
        "2026年5月20日 下午2:30",
        "20.05.2026 14:30:00,000",
        "5/20/26 2:30 PM",
        "5/20/2026, 2:30:00\u{202f}p.m.",
        "20-MAY-26 14:30",
        "20. Mai 2026 um 14:30 Uhr",
        "May 20th, 2026 at 2:30pm",
        "Wed, 20 May 2026 10:30:00 -0400",
        "Wed May 20 14:30:00 UTC 2026",
        "Wed May 20 2026 16:30:00 GMT+0200 (Central European Summer Time)",
        "20/May/2026:14:30:00 +0000",
        "1779287400",
        "1779287400000",
        "1779287400000000000",
        "1.7792874e9",
    ] {
        let time = parse_time(text, &TimeZone::UTC).map(|time| time.to_string());
        assert_eq!(time.ok().as_deref(), Some("2026-05-20T14:30:00Z"), "{text}");
    }
}

#[test]
fn what_is_no_certain_time_is_refused() {
    for text in
        ["", "vm-1-2-26", "03/04/2026", "2026-02-30", "2026-05-20 25:00", "2026-05-20 1:00 CST"]
    {
        assert!(parse_time(text, &TimeZone::UTC).is_err(), "{text}");
    }
}

#[test]
fn a_later_date_proves_the_order_of_earlier_ones() {
    assert_eq!(at(&["12/05/2026", "13/05/2026"], ""), "2026-05-12T00:00:00Z 1d | x: 1 2");
    assert_eq!(at(&["05/12/2026", "05/13/2026"], ""), "2026-05-12T00:00:00Z 1d | x: 1 2");
    assert_eq!(at(&["12.05.26", "13.05.26"], ""), "2026-05-12T00:00:00Z 1d | x: 1 2");
}

#[test]
fn an_order_that_nothing_proves_needs_the_option() {
    let dates = ["05/11/2026", "05/12/2026"];
    assert_says(&at(&dates, ""), &["line 2", "5 November 2026 or 11 May 2026", "`date_order`"]);
    assert_eq!(at(&dates, "order=mdy"), "2026-05-11T00:00:00Z 1d | x: 1 2");
    assert_says(&at(&["26-05-20", "26-05-21"], ""), &["`date_order` dmy or ymd"]);
    assert_says(&at(&["13/05/2026", "05/14/2026"], ""), &["line 3", "`date_order`"]);
}

#[test]
fn the_order_of_rows_tells_apart_the_passes_of_a_repeated_hour() {
    let night = |times: &[&str]| {
        let times: Vec<_> = times.iter().map(|time| format!("2026-11-01 {time}")).collect();
        at(&times.iter().map(String::as_str).collect::<Vec<_>>(), "zone=America/New_York")
    };
    let start = "2026-11-01T04:00:00Z";
    assert_eq!(night(&["0:00", "1:00", "1:00", "2:00"]), format!("{start} 1h | x: 1 2 3 4"));
    let newest_first = ["2:00", "1:30", "1:00", "1:30", "1:00", "0:00"];
    assert_eq!(night(&newest_first), format!("{start} 30m | x: 6 _ 5 4 3 2 1"));
}

#[test]
fn a_time_that_the_clocks_skipped_is_refused() {
    let refusal = at(&["2026-03-29 01:30", "2026-03-29 02:30"], "zone=Europe/Berlin");
    assert_says(&refusal, &["line 3", "`zone`"]);
}

#[test]
fn counted_times_need_their_unit() {
    assert_says(&at(&["0", "5"], ""), &["line 2", "`time_unit`"]);
    assert_eq!(at(&["0", "5"], "unit=m start=2026-05-20"), "2026-05-20T00:00:00Z 5m | x: 1 2");
    let serials = ["46162,5", "46162,50347222"];
    assert_eq!(at(&serials, "unit=excel zone=Asia/Tokyo"), "2026-05-20T03:00:00Z 5m | x: 1 2");
}

#[test]
fn unix_times_that_a_spreadsheet_rounded_are_refused() {
    assert_says(&at(&["1.77928E+12", "1.77929E+12"], ""), &["line 2", "lost its last digits"]);
}

#[test]
fn rows_that_start_in_the_second_pass_of_a_repeated_hour_stay_in_it() {
    let times = ["2026-10-25 02:30", "2026-10-25 02:45", "2026-10-25 03:00"];
    assert_eq!(at(&times, "zone=Europe/Berlin"), "2026-10-25T01:30:00Z 15m | x: 1 2 3");
}

#[test]
fn times_with_no_year_take_it_from_the_start() {
    for times in [
        ["31-12 23:50:00", "31-12 23:55:00", "01-01 00:05:00"],
        ["12/31 23:50", "12/31 23:55", "1/1 0:05"],
        ["Dec 31 23:50:00", "Dec 31 23:55:00", "Jan  1 00:05:00"],
        ["11:50:00 PM", "11:55:00 PM", "12:05:00 AM"],
    ] {
        let rows: String =
            times.iter().zip(1..).map(|(time, n)| format!("{time},134000000{n}\n")).collect();
        for table in [format!("time,buff\n{rows}"), format!("system,buff\n{rows}"), rows] {
            assert_says(&read(&table, ""), &["has no year", "`start`"]);
            let loads = ": 1340000001 1340000002 _ 1340000003";
            assert_says(&read(&table, "start=2026-12-31"), &["2026-12-31T23:50:00Z 5m", loads]);
        }
    }
    let syslog = "time cpu\nMar  3 23:55:00 1.5\nMar  4 00:00:00 2\n";
    assert_eq!(read(syslog, "start=2026-03-03"), "2026-03-03T23:55:00Z 5m | cpu: 1.5 2");
    assert_eq!(
        at(&["03-04 10:00", "03-04 10:05"], "start=2026-04-03"),
        "2026-04-03T10:00:00Z 5m | x: 1 2"
    );
}

#[test]
fn a_column_with_another_name_is_not_taken_for_unix_times() {
    let table = "usr,buff\n1.5,1340000000\n2,1340065536\n3,1340131072\n";
    assert_says(&read(table, ""), &["no column has times", "`start`", "`time_column`"]);
    assert_says(&read(table, "start=2026-05-20 step=5m"), &["| buff: 1340000000 "]);
    let labelled = "time,buff\nfirst,1340000000\nsecond,1340065536\n";
    assert_says(&read(labelled, "start=2026-05-20 step=5m"), &["5m | buff: 1340000000 1340065536"]);
}

#[test]
fn months_are_no_step() {
    for times in [
        ["2026-01-01", "2026-02-01", "2026-03-01"],
        ["2026-06-30", "2026-07-31", "2026-09-30"],
        ["2026-01-01", "2026-04-01", "2026-07-01"],
        ["2026-01-01", "2026-01-15", "2026-02-01"],
        ["2026-01", "2026-02", "2026-03"],
        ["Jan 2026", "Feb 2026", "Mar 2026"],
    ] {
        assert_says(&at(&times, ""), &["months", "`step` 1d"]);
    }
    let daily = at(&["2026-02-01", "2026-03-01"], "step=1d");
    assert_eq!(daily, format!("2026-02-01T00:00:00Z 1d | x: 1{} 2", " _".repeat(27)));
    let four_weeks = at(&["2026-03-01", "2026-03-29", "2026-04-26"], "");
    assert_eq!(four_weeks, "2026-03-01T00:00:00Z 28d | x: 1 2 3");
}
