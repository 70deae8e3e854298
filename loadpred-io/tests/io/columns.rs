//! Columns that are neither plainly keys nor plainly loads.

use crate::reading::{assert_says, options, read, save};

/// A table with a row each minute, and then these cells.
fn table(names: &str, rows: u32, cells: impl Fn(u32) -> String) -> String {
    let row = |row| format!("{},{}\n", 1_779_264_000 + 60 * row, cells(row));
    format!("time,{names}\n{}", (0..rows).map(row).collect::<String>())
}

fn counts(table: &str) -> Vec<(String, usize)> {
    let trace = options("").read_from("t.csv", table.as_bytes()).expect("a sound table");
    trace.series().iter().map(|series| (series.name().to_owned(), series.count())).collect()
}

#[test]
fn prices_are_loads() {
    let prices = ["$100", "\"$1,203.50\"", "-$ 2"];
    assert_says(
        &read(table("spend", 3, |row| prices[row as usize].into()), ""),
        &["100 1203.5 -2"],
    );
    assert_says(&read(table("spend", 2, |row| format!("{row} €")), ""), &["| spend: 0 1"]);
}

#[test]
fn amounts_that_cannot_be_read_are_refused_and_not_dropped() {
    for form in ["<#", "1m#s", "~#", "(#)", "#+", "USD #", "R$ #.5", "US$#", "PT#S"] {
        let table =
            table("web,odd", 8, |row| format!("1.5,{}", form.replace('#', &row.to_string())));
        assert_says(&read(&table, ""), &["line 2", "in \"odd\"", "`value_columns`"]);
        assert_says(&read(&table, "value=web"), &["| web: 1.5"]);
    }
    let classes = "time,class,n\n1779264000,2xx,9\n1779264000,5xx,1\n1779264060,2xx,8\n";
    assert_says(&read(classes, ""), &["| 2xx: 9 8 | 5xx: 1"]);
}

#[test]
fn a_label_that_changes_over_time_splits_no_series() {
    for (name, labels) in
        [("version", ["v1.2", "v1.3"]), ("build", ["41", "42"]), ("x", ["a", "b"])]
    {
        for (rows, new) in
            [(40, 30..40), (2100, 2050..2100), (2100, 2099..2100), (2100, 2010..2020)]
        {
            let label = |row| labels[usize::from(new.contains(&row))];
            let table = table(&format!("web,{name}"), rows, |row| format!("{row},{}", label(row)));
            assert_eq!(counts(&table), [("web".into(), rows as usize)], "{name} {new:?}");
        }
    }
}

#[test]
fn nor_does_it_among_uneven_times_or_beside_a_key() {
    let version = |row| if row < 1500 { "old" } else { "new" };
    let jittered =
        |row: u32| format!("{},1.5,{}\n", 1_779_264_000 + 60 * row + row * row % 7, version(row));
    let jittered = "time,web,version\n".to_owned() + &(0..1600).map(jittered).collect::<String>();
    assert_eq!(counts(&jittered), [("web".into(), 1600)]);

    let host = |name| {
        table("host,cpu,version", 1600, |row| format!("{name},1.5,{}", version(row / 4 * 4)))
    };
    let long = host("a").replace("new", "old") + &host("b");
    assert_eq!(counts(&long), [("a".into(), 1600), ("b".into(), 1600)]);
}

#[test]
fn labels_that_run_side_by_side_are_series() {
    let row =
        |row: u32| format!("{},v{},1.5\n", 1_779_264_000 + row / 2 * 60 + row % 2 * 7, row % 2);
    let table = "time,version,cpu\n".to_owned() + &(0..40).map(row).collect::<String>();
    assert_eq!(counts(&table), [("v0".into(), 20), ("v1".into(), 20)]);
}

#[test]
fn the_layout_gives_every_column_its_part() {
    let table = "Load\n;day;host;cpu;note;bought\n0;13.05.2026;a;1,5;slow;2020-01-01\n\
                 1;14.05.2026;a;2;;2020-01-01\n";
    let (_folder, paths) = save(&[("t.csv", table)]);
    assert_eq!(
        options("").examine(&paths).unwrap().layouts[0].to_string(),
        "form: separator ';', decimal comma, date order dmy, header on line 2, readings from line 3\n\
         time: \"day\"\nkeys: \"host\"\nloads: \"cpu\"\n\
         left out: \"column 1\", as it numbers the rows\n\
         left out: \"note\", as it has no loads, and tells no series apart\n\
         left out: \"bought\", as it has other times"
    );
}

#[test]
fn a_service_may_be_called_build_and_a_version_may_look_like_a_date() {
    let table = table("build,version", 40, |row| format!("{},1.2.{}", row + 1, 10 + row / 30));
    assert_eq!(counts(&table), [("build".into(), 40)]);
}
