//! Reads Parquet as a table, so that its columns get their parts by the same rules as in text.
//!
//! Each value is written as text that reads back to the same value.

use std::fmt::{self, Write};
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use jiff::{Timestamp, tz::Offset};
use loadpred_core::{Error, Result};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, reader::RowIter};
use parquet::schema::types::{Type, TypePtr};

use crate::table::{self, Row};
use crate::{Batch, DAY, DecimalMark, Origin, ReadOptions, limits};

pub(crate) fn read(origin: &Origin, mut reader: impl Read, options: &ReadOptions) -> Result<Batch> {
    // The index is at the end, and standard input can't seek.
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).map_err(|cause| Error::io(&origin.name, cause))?;
    let (columns, mut records) = guarded(origin, || open(origin, bytes.into()))?;
    // The header is row 0.
    let (mut lines, mut cell) = (0.., String::new());
    let next = |row: &mut Row| {
        row.line = lines.next().unwrap_or(0);
        row.record.clear();
        if row.line == 0 {
            row.record.extend(columns.iter().map(|column| column.name()));
            return Ok(!columns.is_empty());
        }
        guarded(origin, || {
            let Some(record) = records.next() else { return Ok(false) };
            let record = record.map_err(|cause| damaged(origin, cause))?;
            for ((_, field), column) in record.get_column_iter().zip(&columns) {
                cell.clear();
                let written = write_cell(&mut cell, field, column);
                written.map_err(|_| origin.error(row.line, "a time is out of range"))?;
                // A zero would part the cells of a key.
                if cell.contains('\0') {
                    cell = cell.escape_debug().collect();
                }
                row.record.push_field(&cell);
            }
            Ok(true)
        })
    };
    let decimal = options.decimal.or(Some(DecimalMark::Point));
    table::read(origin, next, None, &ReadOptions { header: Some(true), decimal, ..options.clone() })
}

/// The `parquet` crate panics on some damaged files, where this library must return an error.
fn guarded<T>(origin: &Origin, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged(origin, "it is malformed")))
}

fn damaged(origin: &Origin, cause: impl fmt::Display) -> Error {
    origin.error(0, format!("can't read this Parquet file: {cause}"))
}

fn open(origin: &Origin, bytes: Bytes) -> Result<(Vec<TypePtr>, RowIter<'static>)> {
    let packed = bytes.len() as u64;
    let file = SerializedFileReader::new(bytes).map_err(|cause| damaged(origin, cause))?;
    let metadata = file.metadata();
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    // A value takes at least a byte as text, however few bits it has in a run.
    let unpacked = chunks.map(|chunk| chunk.uncompressed_size().max(chunk.num_values()) as u64);
    limits::check_unpacked(packed, unpacked.fold(0, u64::saturating_add))
        .map_err(|problem| origin.error(0, problem))?;

    let schema = metadata.file_metadata().schema();
    let columns: Vec<_> = schema.get_fields().iter().filter(|c| is_flat(c)).cloned().collect();
    let flat = Type::group_type_builder(schema.name()).with_fields(columns.clone()).build();
    let records = flat
        .and_then(|flat| RowIter::from_file_into(Box::new(file)).project(Some(flat)))
        .map_err(|cause| damaged(origin, cause))?;
    Ok((columns, records))
}

/// Lists, maps and intervals hold no time, key or load.
fn is_flat(column: &Type) -> bool {
    column.is_primitive() && column.get_basic_info().converted_type() != ConvertedType::INTERVAL
}

fn write_cell(text: &mut String, field: &Field, column: &Type) -> fmt::Result {
    let (in_nanos, in_utc) = match column.get_basic_info().logical_type_ref() {
        Some(LogicalType::Timestamp(time)) => {
            (time.unit == TimeUnit::NANOS, time.is_adjusted_to_u_t_c)
        }
        _ => (false, true),
    };
    let (millis, in_utc) = match *field {
        Field::Null => return Ok(()),
        Field::Str(ref string) => return text.write_str(string),
        Field::Bytes(ref bytes) => return text.write_str(&String::from_utf8_lossy(bytes.data())),
        Field::Float(number) => return write!(text, "{:?}", f64::from(number)),
        Field::Double(number) => return write!(text, "{number:?}"),
        Field::Date(days) => (i64::from(days) * DAY, false),
        Field::TimestampMillis(millis) => (millis, in_utc),
        Field::TimestampMicros(micros) => (micros.div_euclid(1000), in_utc),
        Field::Long(nanos) if in_nanos => (nanos.div_euclid(1_000_000), in_utc),
        _ => return write!(text, "{field}"),
    };
    let time = Timestamp::from_millisecond(millis).map_err(|_| fmt::Error)?;
    if in_utc { write!(text, "{time}") } else { write!(text, "{}", Offset::UTC.to_datetime(time)) }
}
