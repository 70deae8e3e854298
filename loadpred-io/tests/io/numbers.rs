use loadpred_io::ReadOptions;
use proptest::proptest;

use crate::reading::{assert_says, read};

fn table(separator: char, cells: &[&str]) -> String {
    let row = |(cell, day)| format!("2026-05-{day}{separator}\"{cell}\"\n");
    format!("day{separator}x\n{}", cells.iter().zip(10..).map(row).collect::<String>())
}

fn loads(separator: char, cells: &[&str], options: &str) -> String {
    read(table(separator, cells), options).replace("2026-05-10T00:00:00Z 1d | x: ", "")
}

#[test]
fn digits_may_be_grouped_in_any_locale() {
    let points = ["1,203", "1,203.5", "12,34,567", "1'203.5", "−4", "+1e3"];
    assert_eq!(loads(',', &points, ""), "1203 1203.5 1234567 1203.5 -4 1000");
    let commas = ["1.203", "1.203,5", "1\u{202f}203,5", "1,5E+03", ",5"];
    assert_eq!(loads(';', &commas, ""), "1203 1203.5 1203.5 1500 0.5");
}

#[test]
fn a_mark_that_may_group_thousands_needs_proof_or_the_option() {
    assert_says(&loads(';', &["998", "1.203"], ""), &["line 3", "1.203 or 1203", "`decimal`"]);
    assert_says(&loads('\t', &["998", "1.203"], ""), &["line 3", "`decimal`"]);
    assert_says(&loads(',', &["998", "1,203"], ""), &["line 3", "1203 or 1.203", "`decimal`"]);
    assert_eq!(loads(';', &["998", "1.203"], "decimal=comma"), "998 1203");
    assert_eq!(loads(',', &["998", "1.203"], ""), "998 1.203");
}

#[test]
fn two_decimal_marks_in_one_file_are_refused() {
    assert_says(&loads(';', &["1,5", "2.5"], ""), &["line 3", "decimal mark"]);
}

#[test]
fn prefixes_of_units_are_multiplied_out() {
    assert_eq!(loads(',', &["1.5 KiB", "2MB", "512 B", "1Gi"], ""), "1536 2000000 512 1073741824");
    assert_eq!(loads(',', &["1.5 Mi", "2.5 T"], ""), "1572864 2500000000000");
    assert_eq!(loads(',', &["1.1k", "250m", "2 Mil"], ""), "1100 0.25 2000000");
    assert_eq!(loads(',', &["900 ms", "1.5 s", "2 min"], ""), "0.9 1.5 120");
    assert_eq!(loads(',', &["900 req/s", "1.2K req/s"], ""), "900 1200");
    assert_eq!(loads(';', &["12,5 %", "13%"], ""), "12.5 13");
}

#[test]
fn a_column_keeps_to_one_unit() {
    assert_says(&loads(',', &["1 kW", "5 %"], ""), &["line 3", "not in \"W\""]);
}

#[test]
fn the_spellings_of_a_missing_value_are_gaps() {
    let cells = ["1", "", "NULL", "n/a", "#DIV/0!", "-", "+Inf", "-1.0", "off", "0"];
    assert_eq!(loads(',', &cells, "missing=-1 missing=OFF"), "1 _ _ _ _ _ _ _ _ 0");
}

#[test]
fn what_is_no_load_is_refused_with_its_line_and_column() {
    for cell in ["2..5", "1,2,3", "about 3", "3x", "1e999", "\u{1b}[2J"] {
        let refusal = loads(',', &["1", cell], "");
        assert_says(&refusal, &["line 3", "in \"x\"", "`missing`"]);
        assert!(!refusal.contains('\u{1b}'));
    }
}

proptest! {
    #[test]
    fn a_number_reads_back_to_the_same_bits(digits in -10.0..10.0_f64, power in -300..12) {
        let load = digits * 10_f64.powi(power);
        let (plain, short) = (load.to_string(), format!("{load:e}"));
        let commas = [&plain, &short].map(|cell| cell.replace('.', ","));
        for file in [table(',', &[&plain, &short]), table(';', &[&commas[0], &commas[1]])] {
            let trace = ReadOptions::default().read_from("t.csv", file.as_bytes()).unwrap();
            assert_eq!(trace.series()[0].loads(), [load, load]);
        }
    }
}
