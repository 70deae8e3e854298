use std::fmt::Write;

use crate::reading::{assert_says, options, read};

const TWO: &str = "2026-05-20T08:00:00Z 1h | api: 1.5 2 | db: 30 40";

/// `A` and `B` stand for the two times.
fn dated(table: &str) -> String {
    table.replace('A', "2026-05-20 08:00").replace('B', "2026-05-20 09:00")
}

#[test]
fn a_wide_table_reads_the_same_however_it_was_saved() {
    for table in [
        "time,api,db\nA,1.5,30\nB,2,40\n",
        "time,api,db\r\nB,2,40\r\nA,1.5,30",
        "time,api,db\rA,1.5,30\r\r  \r,,\rB,2,40\r",
        "\u{feff}sep=;\ntime;api;db;\nA;1,5;30;\nB;2;40;\n;;;\n",
        "when\tapi\tdb\nA\t1.5\t30\nB\t2\t40\n",
        "time   api  db\nA  1.5  30\nB    2  40\n",
        "| time | api | db |\n|---|---|---|\n| A | 1.5 | 30 |\n| B | 2 | 40 |\n",
        "\"time\", \"api\", \"db\"\n\"A\", \"1.5\", \"30\"\n\"B\", \"2\", \"40\"\n",
        "Load, by hour\nExported,2026-06-01\nRows,2\n\ntime,api,db\nA,1.5,30\nB,2,40\nTotal,3.5,70\n",
        ",front,back\ntime,api,db\n,%,MiB\nA,1.5,30\nB,2,40\n(2 rows)\n",
        "time,api,db\nA,1.5,30\n# restarted at 8\ntime,api,db\nA,1.5,30\nB,2,40\n",
        ",time,api,db\n0,A,1.5,30\n1,B,2,40\n",
        "api,db,time,checked by\n1.5,30,A,me\n2,40,B,you\n",
        "date,time,api,db\n2026-05-20,08:00,1.5,30\n2026-05-20,09:00,2,40\n",
        "date,hour,api,db\n2026-05-20,8,1.5,30\n2026-05-20,9,2,40\n",
        "Load, by hour, for May, in all\ntime,api,db\nA,1.5,30\nB,2,40\n",
        "at,api,db\n1779264000,1.5,30\n1779267600,2,40\n",
    ] {
        assert_eq!(read(dated(table), ""), TWO, "{table}");
    }
}

#[test]
fn a_long_table_reads_the_same_in_any_order() {
    for table in [
        "time,host,cpu\nA,api,1.5\nA,db,30\nB,api,2\nB,db,40\n",
        "cpu,what,time\n1.5,api,A\n2,api,B\n30,db,A\n40,db,B\n",
        "api,A,1.5\ndb,A,30\napi,B,2\ndb,B,40\n",
        "time,host,cpu,note\nA,api,1.5,\nA,db,30,slow\nB,api,2,\nB,db,40,\n",
        "time,host,cpu\nA,api,1.5\nA,db,30\nB, ａｐｉ.,2\nB,Db,40\n",
    ] {
        assert_eq!(read(dated(table), ""), TWO, "{table}");
    }
}

#[test]
fn keys_that_differ_in_case_stay_apart_if_they_share_a_time() {
    let table = dated("time,host,cpu\nA,x,1\nA,X,2\nB,x,3\n");
    assert_says(&read(table, ""), &["| x: 1 3 | X: 2"]);
}

#[test]
fn each_key_has_a_series_for_each_column_of_loads() {
    let table = dated("time,rack,host,cpu,mem\nA,1,x,1,2\nA,2,x,3,4\nB,1,x,5,6\n");
    assert_says(&read(&table, ""), &["| 1/x/cpu: 1 5 | 1/x/mem: 2 6 | 2/x/cpu: 3 | 2/x/mem: 4"]);
    assert_says(&read(&table, "key=RACK value=5"), &["| 1: 2 6 | 2: 4"]);
}

#[test]
fn a_column_of_whole_numbers_is_a_key_only_where_times_repeat() {
    assert_says(
        &read(dated("time,pool,n\nA,7,1\nA,8,2\nB,7,3\nB,8,4\n"), ""),
        &["| 7: 1 3 | 8: 2 4"],
    );
    assert_says(&read(dated("time,node,n\nA,7,1\nB,7,3\n"), ""), &["| node: 7 7 | n: 1 3"]);
}

#[test]
fn series_may_be_numbered_zero_empty_or_named_twice() {
    let table = dated("timestamp,0,1,2,2\nA,0,,5,7\nB,0,,6,8\n");
    assert_says(&read(table, ""), &["| 0: 0 0 | 1: | 2: 5 6 | 2 (column 5): 7 8"]);
}

#[test]
fn a_key_that_first_changes_far_down_still_splits_the_table() {
    for (header, keys) in [("what", ["x", "y"]), ("vm_id", ["1", "2"])] {
        let mut table = format!("ts,{header},cpu\n");
        for (key, row) in keys.into_iter().flat_map(|key| (0..3000).map(move |row| (key, row))) {
            writeln!(table, "{},{key},{row}", 1_779_264_000 + 60 * row).unwrap();
        }
        let trace = options("").read_from("t.csv", table.as_bytes()).unwrap();
        let series: Vec<_> = trace.series().iter().map(|s| (s.name(), s.count())).collect();
        assert_eq!(series, keys.map(|key| (key, 3000)));
    }
}

#[test]
fn rows_without_times_are_counted_from_the_start() {
    let start = "start=2026-05-20T08:00Z step=1h";
    assert_eq!(read("api,db\n1.5,30\n2,40\n", start), TWO);
    assert_says(&read("1\nNaN\n\"\"\n4\n\n", start), &["08:00:00Z 1h | column 1: 1 _ _ 4"]);
    assert_says(&read("7\n1\n2\n", &format!("{start} header=yes")), &["| 7: 1 2"]);
    assert_says(&read("1\n2\n", ""), &["line 1", "`start` and `step`"]);
}

#[test]
fn a_lone_column_with_commas_may_be_two() {
    let start = "start=2026-05-20T08:00Z step=1h";
    assert_says(&read("1,5\n2,25\n", start), &["line 1", "`decimal` comma"]);
    assert_says(&read("1,5\n2,25\n", &format!("{start} decimal=comma")), &["| column 1: 1.5 2.25"]);
    assert_says(&read("1,5\n2,25\n", &format!("{start} separator=comma")), &["| column 2: 5 25"]);
}

#[test]
fn a_broken_row_is_refused_with_its_line() {
    for (table, parts) in [
        ("time,api\r\n\r\nA,1\r\nB,2,5\r\n", ["line 4", "3 cells"]),
        ("time,api,db\nA,1,2\nB,2", ["line 3", "cut short"]),
        ("time,api\nA,1\nB;2\nB,2\n", ["line 3", "not a date"]),
        ("time,api\nsoon,1\nA,2\nB,3\n", ["line 2", "\"soon\" is not a date"]),
        ("2026-13-01,1\nA,2\nB,3\n", ["line 1", "not a date"]),
        ("time,api\nA,1\n,2\nB,3\n", ["line 3", "time is missing"]),
        ("time,\"a\nb\"\nA,1\nB,\"2\n", ["line 4", "never closed"]),
        ("time,host,cpu\nA,x,1\nA,,2\nB,x,3\n", ["line 3", "\"host\" is empty"]),
        ("time,api\nA,1\nB,2\nA,3\n", ["line 4", "`aggregate`"]),
        ("site,A,B,A,B,A\nx,1,2,3,4,5\n", ["line 1", "transpose"]),
        ("time,host,cpu\nA,x,1\nB,x\0,2\n", ["line 3", "not text"]),
        ("time,api\n", ["t.csv", "no readings"]),
    ] {
        assert_says(&read(dated(table), ""), &parts);
    }
}

#[test]
fn an_unknown_column_is_refused_with_those_that_exist() {
    assert_says(
        &read(dated("time,api\nA,1\n"), "value=cpu"),
        &["value_columns: ", "\"time\", \"api\""],
    );
}
