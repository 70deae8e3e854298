use std::io::{self, Read};

use loadpred_io::limits::MAX_SERIES;

use crate::{
    files::gzip,
    reading::{assert_says, options, read, show},
};

#[test]
fn a_line_that_never_ends_is_refused() {
    let endless = b"time,x\n".chain(io::repeat(b'1'));
    assert_says(&show(options("").read_from("t.csv", endless)), &["line 2", "limit of 16 MiB"]);
}

#[test]
fn too_many_columns_or_keys_are_refused() {
    assert_says(&read("x,".repeat(MAX_SERIES + 1), ""), &["line 1", "limit of 500000"]);
    let long: String = (0..=MAX_SERIES).map(|key| format!("2026-05-20,k{key},1\n")).collect();
    assert_says(&read(long, ""), &["line 500001", "limit of 500000"]);
}

#[test]
fn gzip_that_unpacks_without_end_is_refused() {
    let bomb = gzip(&vec![b'\n'; 1 << 20]).repeat(1000);
    assert_says(&read(bomb, ""), &["limit of 200 times its size"]);
}

#[test]
fn readings_a_century_apart_fill_no_memory() {
    let table = "time,x\n1926-05-20,1\n2026-05-20,2\n";
    assert_says(&read(table, ""), &["36525d apart"]);
    assert_says(&read(table, "step=1s"), &["1926-05-20", "limit of 100000000 steps", "`step`"]);
    assert_says(&read(table, "step=1m"), &["limit of 30000000 empty steps"]);
}
