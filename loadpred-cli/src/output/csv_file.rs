use std::{io::Write, path::Path};

use loadpred::saved::replace_file;
use serde::Serialize;

/// A large CSV file, whose parts are formatted on any thread and written in order.
pub(crate) struct CsvFile<'a>(Option<&'a mut dyn Write>);

impl CsvFile<'_> {
    /// Runs `job` with the file open, if there is a path. The old file stays if `job` fails.
    pub(crate) fn to<T>(
        path: Option<&Path>,
        header: &str,
        job: impl FnOnce(CsvFile<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let Some(path) = path else { return job(CsvFile(None)) };
        replace_file(path, |file| {
            writeln!(file, "{header}")?;
            job(CsvFile(Some(file)))
        })
    }

    pub(crate) fn format(rows: impl IntoIterator<Item: Serialize>) -> anyhow::Result<Vec<u8>> {
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        rows.into_iter().try_for_each(|row| csv.serialize(row))?;
        Ok(csv.into_inner()?)
    }

    pub(crate) fn write(&mut self, formatted: &[u8]) -> anyhow::Result<()> {
        Ok(self.0.as_mut().map_or(Ok(()), |file| file.write_all(formatted))?)
    }
}
