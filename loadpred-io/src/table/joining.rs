//! Joins the rows that a key parts although they are one series.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use loadpred_core::Result;
use unicode_normalization::UnicodeNormalization;

use super::{keys::NO_KEY, layout::Layout};
use crate::{Frame, Gaps, quoted};

/// Gives each frame its key, from the cells of the columns that prove to tell series apart.
pub(super) fn name(keyed: Vec<(Vec<String>, Frame)>, layout: &mut Layout) -> Result<Vec<Frame>> {
    let (mut keys, mut frames): (Vec<_>, Vec<_>) = keyed.into_iter().unzip();
    for column in std::mem::take(&mut layout.doubtful).into_iter().rev() {
        let at = layout.keys.partition_point(|&key| key < column);
        let others = keys.iter().map(|cells| (&cells[..at], &cells[at + 1..]));
        // Versions follow one another, and meet only where one takes over.
        if alike(others).all(|group| meetings(&frames, &group) < group.len()) {
            keys.iter_mut().for_each(|cells| drop(cells.remove(at)));
            layout.left_out.push((layout.keys.remove(at), NO_KEY));
        }
    }
    for (cells, frame) in keys.iter().zip(&mut frames) {
        if let Some(&at) = layout.keys.first().filter(|_| cells.iter().all(String::is_empty)) {
            let name = quoted(&layout.names[at]);
            let problem = format!("{name} is empty; fill it in, or pass other `key_columns`");
            return Err(layout.origin.error(frame.line(0), problem));
        }
        frame.key = cells.join("/");
    }
    // People type `Berlin` and `berlin.`.
    let plain = |key: &str| key.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
    for group in alike(frames.iter().map(|frame| plain(&frame.key)).collect::<Vec<_>>()) {
        let mut seen = foldhash::HashSet::default();
        if group.iter().flat_map(|&at| frames[at].times.iter()).all(|&time| seen.insert(time)) {
            group.iter().for_each(|&at| frames[at].key = frames[group[0]].key.clone());
        }
    }
    Ok(frames)
}

/// The positions of each key that occurs more than once.
fn alike<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> impl Iterator<Item = Vec<usize>> {
    let mut groups: HashMap<K, Vec<usize>> = HashMap::new();
    keys.into_iter().zip(0..).for_each(|(key, at)| groups.entry(key).or_default().push(at));
    groups.into_values().filter(|group| group.len() > 1)
}

/// How often two of these frames have rows that are too near to be of one series.
fn meetings(frames: &[Frame], group: &[usize]) -> usize {
    if group.array_windows().any(|&[a, b]| Arc::ptr_eq(&frames[a].times, &frames[b].times)) {
        return usize::MAX;
    }
    let own = Gaps::of(group.iter().map(|&at| &frames[at].times[..]));
    let near = own.quantile(0.1).unwrap_or(0) * 3 / 5;
    let rows = group.iter().flat_map(|&at| frames[at].times.iter().map(move |&time| (time, at)));
    let mut rows: Vec<_> = rows.collect();
    rows.sort();
    let count = rows.array_windows().filter(|[a, b]| a.1 != b.1 && b.0 - a.0 <= near).count();
    if count * 4 > rows.len() { usize::MAX } else { count }
}
