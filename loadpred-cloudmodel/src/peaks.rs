//! From a history to its clouds.

use std::ops::Range;

use crate::{Basis, Centre, Cloud, CloudMarkovConfig, Side, cloud::REACH};

const BINS: usize = 75;
/// A cloud with less than this share of its neighbour's values may be just that one's tail.
const STRAY: f64 = 0.002;
/// Fitting leaves room for clouds that are added later.
const MAX_FITTED: usize = 24;

/// A run of the sorted values, and the cloud that they are drops of.
struct Group {
    values: Range<usize>,
    cloud: Cloud,
}

/// The clouds of `values`, of which there is at least one, in rising order.
pub(crate) fn clouds(mut values: Vec<f64>, config: &CloudMarkovConfig) -> Vec<Cloud> {
    values.sort_unstable_by(f64::total_cmp);
    let edges = bin_edges(&values, config.basis);
    let group = |run: Range<usize>, side| {
        let drops = &values[run.clone()];
        let cloud = match (config.centre, side) {
            (Centre::Peak, Side::Both) => {
                Cloud::around(values[peak_within(&run, &edges)?], drops, side)
            }
            _ => Cloud::backward(drops, side)?,
        };
        Some(Group { cloud, values: run })
    };
    let mut groups: Vec<Group> = peaks(&edges, config.widest)
        .into_iter()
        .filter_map(|(run, side)| group(run, side))
        .collect();
    groups.sort_by_key(|group| group.values.start);

    let is_tail = |group: &Group, of: &Group| {
        (group.values.len() as f64) < STRAY * of.values.len() as f64
            && of.cloud.distance(group.cloud.ex) < 2.0 * REACH
    };
    loop {
        let crowded = groups.len() > MAX_FITTED;
        let pairs = groups.array_windows().enumerate();
        let closest = pairs
            .filter(|(_, [a, b])| {
                crowded
                    || a.cloud.overlap(&b.cloud) > config.overlap
                    || is_tail(a, b)
                    || is_tail(b, a)
            })
            .min_by(|(_, [a, b]), (_, [c, d])| {
                (b.cloud.ex - a.cloud.ex).total_cmp(&(d.cloud.ex - c.cloud.ex))
            });
        let Some((at, [a, b])) = closest else { break };
        let larger = if a.values.len() >= b.values.len() { a } else { b };
        let merged = group(a.values.start..b.values.end, larger.cloud.side);
        groups.splice(at..at + 2, merged);
    }
    groups.into_iter().map(|group| group.cloud).collect()
}

/// Where each bin starts among the sorted values, which are normalised to [0, 1].
fn bin_edges(sorted: &[f64], basis: Basis) -> [usize; BINS + 1] {
    // Changes are heavy-tailed: on a plain axis nearly all of them share one bin.
    let mut sizes: Vec<f64> =
        sorted.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let typical = sizes.get(sizes.len() / 2).filter(|_| basis != Basis::Levels);
    let axis =
        |value: f64| typical.map_or(value, |typical| (value / typical).clamp(-1e4, 1e4).asinh());

    let (low, high) = (axis(sorted[0]), axis(sorted[sorted.len() - 1]));
    std::array::from_fn(|bin| match bin {
        BINS => sorted.len(),
        _ => sorted.partition_point(|&value| {
            (axis(value) - low) / (high - low) < bin as f64 / BINS as f64
        }),
    })
}

/// The place of the middle value of a run's fullest bin. The bin's own middle would miss a value
/// that many readings share, such as a change of zero.
fn peak_within(run: &Range<usize>, edges: &[usize; BINS + 1]) -> Option<usize> {
    let bins = edges.array_windows().filter(|[start, _]| run.contains(start));
    bins.max_by_key(|[start, end]| end - start).map(|[start, end]| start.midpoint(*end))
}

/// Takes out the highest peak with its slopes, again and again. A peak at an end is a half cloud.
fn peaks(edges: &[usize; BINS + 1], widest: f64) -> Vec<(Range<usize>, Side)> {
    let mut counts: [usize; BINS] = std::array::from_fn(|bin| edges[bin + 1] - edges[bin]);
    let width = ((widest * BINS as f64).round() as usize).max(1);
    let mut peaks = Vec::new();
    while let Some(top) = (0..BINS).filter(|&bin| counts[bin] > 0).max_by_key(|&bin| counts[bin]) {
        let (mut first, mut last) = (top, top);
        for _ in 1..width {
            // A slope ends at an empty bin, or where the histogram clearly rises again.
            let beyond = |(edge, bin): (usize, usize)| {
                counts
                    .get(bin)
                    .copied()
                    .filter(|&count| count <= 2 * counts[edge] + 10)
                    .unwrap_or(0)
            };
            let [below, above] = [(first, first.wrapping_sub(1)), (last, last + 1)].map(beyond);
            match below.max(above) {
                0 => break,
                higher if higher == below => first -= 1,
                _ => last += 1,
            }
        }
        counts[first..=last].fill(0);
        let run = edges[first]..edges[last + 1];
        peaks.push(match top {
            0 => (run, Side::Above),
            _ if top == BINS - 1 => (run, Side::Below),
            _ => (run, Side::Both),
        });
    }
    peaks
}
