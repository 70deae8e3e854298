use std::sync::Arc;

use parquet::{
    basic::Compression,
    data_type::{ByteArrayType, DataType, DoubleType, Int64Type},
    errors::Result,
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::parser::parse_message_type,
};

use crate::reading::{assert_says, read};

/// A long table whose times are 0 and 60 seconds, in a unit that has `per_second` ticks.
fn file(time: &str, per_second: i64, compression: Compression) -> Result<Vec<u8>> {
    file_of(["a", "b"], time, per_second, compression)
}

fn file_of(
    [a, b]: [&str; 2],
    time: &str,
    per_second: i64,
    compression: Compression,
) -> Result<Vec<u8>> {
    let schema = parse_message_type(&format!(
        "message m {{ optional int64 at ({time}); optional binary host (STRING); optional double cpu; }}"
    ))?;
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
    let mut group = writer.next_row_group()?;
    column::<Int64Type>(&mut group, &[0, 0, 60, 60].map(|second| second * per_second), [1; 4])?;
    column::<ByteArrayType>(&mut group, &[a, b, a, b].map(Into::into), [1; 4])?;
    column::<DoubleType>(&mut group, &[0.1 + 0.2, 1.203, 4.0], [1, 0, 1, 1])?;
    group.close()?;
    writer.into_inner()
}

fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, Vec<u8>>,
    values: &[T::T],
    present: [i16; 4],
) -> Result<()> {
    let mut column = group.next_column()?.expect("a column in the schema");
    column.typed::<T>().write_batch(values, Some(&present), None)?;
    column.close()
}

const SERIES: &str = "1m | a: 0.30000000000000004 1.203 | b: _ 4";

#[test]
fn every_codec_and_unit_of_time_gives_the_exact_loads() {
    for (time, per_second, compression) in [
        ("TIMESTAMP(MILLIS,true)", 1000, Compression::SNAPPY),
        ("TIMESTAMP(MICROS,true)", 1_000_000, Compression::ZSTD(Default::default())),
        ("TIMESTAMP(NANOS,true)", 1_000_000_000, Compression::GZIP(Default::default())),
        ("TIMESTAMP_MILLIS", 1000, Compression::LZ4_RAW),
        ("TIMESTAMP_MICROS", 1_000_000, Compression::BROTLI(Default::default())),
    ] {
        let trace = read(file(time, per_second, compression).unwrap(), "zone=Asia/Tokyo");
        assert_eq!(trace, format!("1970-01-01T00:00:00Z {SERIES}"), "{time}");
    }
}

#[test]
fn times_that_are_not_in_utc_follow_the_zone() {
    let file = file("TIMESTAMP(MILLIS,false)", 1000, Compression::UNCOMPRESSED).unwrap();
    assert_eq!(read(file, "zone=Asia/Tokyo"), format!("1969-12-31T15:00:00Z {SERIES}"));
}

#[test]
fn a_file_that_unpacks_past_the_limit_is_refused() {
    let (name, zstd) = ("x".repeat(30 << 20), Compression::ZSTD(Default::default()));
    let file = file_of([&name, "b"], "TIMESTAMP_MILLIS", 1000, zstd).unwrap();
    assert_says(&read(file, ""), &["limit of 200 times its size"]);
}

#[test]
fn a_damaged_file_never_panics() {
    let sound = file("TIMESTAMP_MILLIS", 1000, Compression::UNCOMPRESSED).unwrap();
    assert_says(&read(&sound[..sound.len() - 1], ""), &["can't read this Parquet file"]);
    for at in 0..sound.len() {
        let mut damaged = sound.clone();
        damaged[at] ^= 0x15;
        read(damaged, "");
    }
}

/// One column with `rows` values that are all missing, which take almost no bytes.
fn empty_rows(rows: usize) -> Result<Vec<u8>> {
    let schema = Arc::new(parse_message_type("message m { optional double cpu; }")?);
    let properties = WriterProperties::builder().set_data_page_row_count_limit(rows).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties))?;
    let mut group = writer.next_row_group()?;
    let mut column = group.next_column()?.expect("a column in the schema");
    column.typed::<DoubleType>().write_batch(&[], Some(&vec![0; rows]), None)?;
    column.close()?;
    group.close()?;
    writer.into_inner()
}

#[test]
fn runs_of_values_count_towards_the_limit() {
    let file = empty_rows(18 << 20).unwrap();
    assert_says(&read(file, "start=2026-05-20 step=1s"), &["limit of 200 times its size"]);
}

#[test]
fn a_fault_is_named_by_its_row() {
    let far = file("TIMESTAMP_MILLIS", 1 << 50, Compression::UNCOMPRESSED).unwrap();
    assert_says(&read(far, ""), &["row 3", "out of range"]);
}
