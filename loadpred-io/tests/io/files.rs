use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::reading::{assert_says, options, read, save, show};

const TABLE: &str = "day,café\n2026-05-20,1\n2026-05-21,2\n";
const TRACE: &str = "2026-05-20T00:00:00Z 1d | café: 1 2";

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory")
}

fn read_files(files: &[(&str, &str)], spelled: &str) -> String {
    let (_folder, paths) = save(files);
    show(options(spelled).read(&paths))
}

#[test]
fn gzip_is_known_by_its_content_and_refused_if_cut_short() {
    let packed = gzip(TABLE.as_bytes());
    assert_eq!(read(&packed, ""), TRACE);
    assert_says(&read(&packed[..packed.len() - 9], ""), &["cut short"]);
}

#[test]
fn a_byte_order_mark_or_the_option_decides_the_encoding() {
    let utf16: Vec<_> =
        format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(read(&utf16, ""), TRACE);
    assert_says(&read(&utf16[2..], ""), &["line 1", "`encoding`"]);
    let latin1: Vec<_> = TABLE.chars().map(|letter| letter as u8).collect();
    assert_says(&read(&latin1, ""), &["line 1", "`encoding`"]);
    assert_eq!(read(&latin1, "encoding=windows-1252"), TRACE);
}

#[test]
fn a_series_may_span_files() {
    let files = [("b.csv", "day,café\n2026-05-21,2\n"), ("a.csv", "day;café\n20.05.2026;1\n")];
    assert_eq!(read_files(&files, ""), TRACE);
}

#[test]
fn files_that_clash_may_each_have_their_own_series() {
    let files = [("a.csv", TABLE), ("b.csv", &TABLE.replace(",2\n", ",3\n"))];
    assert_says(&read_files(&files, ""), &["b.csv, line 3", "a.csv", "`per_file`"]);
    assert_says(&read_files(&files, "per-file=yes"), &["| a: 1 2 | b: 1 3"]);
}

#[test]
fn files_without_times_are_named_after_themselves() {
    let files = [("vm.one.org", "1\n2\n"), ("two.txt", "3\n")];
    assert_says(&read_files(&files, "start=2026-05-20 step=5m"), &["| vm.one.org: 1 2 | two: 3"]);
}

#[test]
fn a_file_that_is_not_there_is_named() {
    assert_says(&show(options("").read(&["no-such.csv"])), &["no-such.csv"]);
}

#[test]
fn azure_readings_have_seconds_from_zero() {
    let files = [("1.csv", "0,7f+/a,1,9.5,4\n0,Qm=,2,8,5\n"), ("2.csv", "300,7f+/a,1,7,3\n")];
    let trace = read_files(&files, "time=1 unit=s key=2 value=4");
    assert_eq!(trace, "1970-01-01T00:00:00Z 5m | 7f+/a: 9.5 7 | Qm=: 8");
}

#[test]
fn alibaba_readings_are_irregular_and_have_markers() {
    let table = "m_1,10,40,92,,,43.0,33.1,5\nm_1,50,44,92,,,43.0,33.1,101\nm_1,320,30,90,,,43.0,33.1,7\n\
         m_1,600,30,90,,,43.0,33.1,7\n";
    let trace =
        read(table, "time=2 unit=s key=1 value=3 value=9 missing=101 step=5m aggregate=mean");
    assert_says(&trace, &["| m_1/column 3: 42 30 | m_1/column 9: 5 7"]);
}

#[test]
fn google_tasks_add_up_to_their_job() {
    let table = "600000000,900000000,34,0,41,0.25,0.06,\n600000000,900000000,34,1,52,0.5,0.07,\n\
                 900000000,1200000000,34,0,41,1.25e-1,0.06,0\n";
    let trace = read(table, "time=1 unit=us key=3 value=6 step=5m aggregate=sum");
    assert_eq!(trace, "1970-01-01T00:10:00Z 5m | 34: 0.75 0.125");
}
