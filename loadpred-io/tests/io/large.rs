use std::io::Read;

use proptest::{collection, proptest};

use crate::reading::{options, read, show};

proptest! {
    #[test]
    fn a_fault_is_on_its_line_however_lines_end_and_the_text_arrives(
        ends in collection::vec("\n|\r\n|\r", 1..30),
        cut in 0..200_usize,
    ) {
        // It fills the part that is read ahead.
        let lead = "time,x\n".to_owned() + &"1779264000,1.5\n".repeat(20_000);
        let rows: String = ends.iter().map(|end| format!("1779264000,1.5{end}")).collect();
        let (early, late) = rows.as_bytes().split_at(cut.min(rows.len()));
        let text = lead.as_bytes().chain(early).chain(late).chain(&b"soon,1"[..]);
        let refusal = show(options("").read_from("t.csv", text));
        assert!(refusal.starts_with(&format!("t.csv, line {}:", 20_002 + ends.len())), "{refusal}");
    }
}

#[test]
fn first_rows_that_leave_the_layout_open_are_not_trusted() {
    let time = |row: u32| format!("2026-05-20T{:02}:{:02}:00Z", row / 60, row % 60);
    let sorted_by_a_number =
        (0..200).map(|row| format!("{},{},0.5\n", time(row % 100), row / 100 + 7));
    let trace = read("time,n,cpu\n".to_owned() + &sorted_by_a_number.collect::<String>(), "");
    assert!(trace.contains("| 7: 0.5") && trace.contains("| 8: 0.5"), "{trace}");

    let load = |row| if row < 99 { "1.500" } else { "\"2,5\"" };
    let late_comma = (0..100).map(|row| format!("{},{}\n", time(row), load(row)));
    assert!(
        read("time,cpu\n".to_owned() + &late_comma.collect::<String>(), "").ends_with("1500 2.5")
    );
}

#[test]
fn every_cell_of_a_large_wide_table_lands_in_its_place() {
    let row = |row| format!("{},{row}.5,,-{row}\r\n", 1_779_264_000 + 60 * row);
    let table = "time,a,b,c\r\n".to_owned() + &(1..=30_001).map(row).collect::<String>();
    let [a, c] = [("", ".5"), ("-", "")].map(|(sign, fraction)| {
        (1..=30_001).map(|row| format!(" {sign}{row}{fraction}")).collect::<String>()
    });
    assert!(read(&table, "") == format!("2026-05-20T08:01:00Z 1m | a:{a} | b: | c:{c}"));
    assert!(read(table + "oops,1,2,3", "").starts_with("t.csv, line 30003:"));
}

proptest! {
    #[test]
    fn any_gaps_between_times_are_kept(gaps in collection::vec(0..4_u32, 1..50)) {
        let seconds = gaps.iter().scan(0, |second, gap| {
            *second += [1, 1, 2, 1000][*gap as usize];
            Some(*second)
        });
        let table: String = seconds.clone().map(|second| format!("{second},{second}\n")).collect();
        let trace = options("unit=s step=1s").read_from("t.csv", table.as_bytes()).unwrap();
        let read = trace.series()[0].readings().map(|r| (r.local_seconds, r.load as i64));
        assert!(read.eq(seconds.map(|second| (second, second))));
    }
}
