//! The readings of one source, in the shape that every format is brought to.

use std::{path::Path, sync::Arc};

use crate::{Extent, Layout, Line, Millis, Origin, Runs, Warning, millis::cover, names};

const EXTENSIONS: &str = "csv tsv txt json parquet";

/// Rows that share a key. They hold their times once, however many columns of loads they have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub(crate) key: String,
    /// Frames mostly have the same times, and then share them.
    pub(crate) times: Arc<Vec<Millis>>,
    pub(crate) lines: Runs,
    /// A load for each row in each column, NaN where it is missing.
    pub(crate) columns: Vec<Vec<f64>>,
}

impl Frame {
    pub(crate) fn of(key: String, readings: impl IntoIterator<Item = (Millis, f64)>) -> Self {
        let (times, loads) = readings.into_iter().unzip();
        Self { key, times: Arc::new(times), lines: Runs::default(), columns: vec![loads] }
    }

    /// It is slow, and for messages only.
    pub(crate) fn line(&self, row: usize) -> Line {
        self.lines.iter().nth(row).unwrap_or(0)
    }

    /// The extent of the rows that have a reading.
    pub(crate) fn extent(&self) -> Option<Extent> {
        let is_read = |row: &usize| self.columns.iter().any(|loads| loads[*row].is_finite());
        let rows = (0..self.times.len()).filter(is_read);
        rows.map(|row| (self.times[row], self.times[row])).reduce(cover)
    }
}

/// Each column of each frame is a series. A wide table is one frame, whose key is empty.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub(crate) frames: Vec<Frame>,
    /// Their names, unless the keys are enough.
    pub(crate) columns: Vec<String>,
    pub(crate) layout: Option<Layout>,
    pub(crate) warnings: Vec<Warning>,
    /// What its pages are of, and whether each is the last of that.
    pub(crate) pages: Vec<(String, bool)>,
}

impl Batch {
    /// Puts the file's name before each key.
    pub(crate) fn key_by_file(&mut self, origin: &Origin) {
        let name = origin.name.trim_end_matches(".gz");
        let file = Path::new(name).file_name().and_then(|file| file.to_str()).unwrap_or(name);
        // A host's name has dots too, so only what is surely an extension goes.
        let stem = file.rsplit_once('.').filter(|(_, end)| names::has(EXTENSIONS, end));
        let stem = stem.map_or(file, |(stem, _)| stem);
        for Frame { key, .. } in &mut self.frames {
            *key = if key.is_empty() { stem.to_owned() } else { format!("{stem}/{key}") };
        }
    }
}
