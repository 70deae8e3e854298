//! Finds the step of readings from the time between neighbours.

use std::{borrow::Cow, collections::BTreeMap, time::Duration};

use loadpred_core::Span;

use crate::millis::{DAY, Millis, common_divisor};

/// The units that people choose steps in, longest first.
const ROUND_UNITS: [Millis; 8] = [DAY, 3_600_000, 300_000, 60_000, 5000, 1000, 100, 10];

/// How often each gap between neighbouring times occurs.
pub(crate) struct Gaps(BTreeMap<Millis, u64>);

impl Gaps {
    pub(crate) fn of<'a>(axes: impl Iterator<Item = &'a [Millis]> + Clone) -> Self {
        let mut counts = BTreeMap::new();
        // Where each file is a snapshot, no axis has two times.
        let firsts: Vec<_> = axes.clone().filter_map(<[_]>::first).copied().collect();
        let mut count = |times: &[Millis]| {
            let times = sorted(times);
            let gaps = times.array_windows().map(|[before, time]| time - before);
            let mut gaps = gaps.filter(|&gap| gap > 0).peekable();
            while let Some(gap) = gaps.next() {
                let repeats = std::iter::from_fn(|| gaps.next_if_eq(&gap)).count() as u64;
                *counts.entry(gap).or_default() += 1 + repeats;
            }
            counts.len()
        };
        if axes.map(&mut count).sum::<usize>() == 0 {
            count(&firsts);
        }
        Self(counts)
    }

    /// The step that explains the gaps as whole steps, give or take some jitter.
    pub(crate) fn step(&self) -> Result<Duration, String> {
        let (Some(shortest), Some(low), Some(median)) =
            (self.quantile(0.0), self.quantile(0.1), self.quantile(0.5))
        else {
            return Err("all readings have the same time, which shows no step; pass `step`".into());
        };
        // A change of the clocks moves a reading by an hour, and months differ by days.
        if median > 13 * DAY && self.share(|gap| (gap + DAY / 2) % shortest >= DAY) > 0.0 {
            let advice = "give daily readings, or pass `step` 1d to keep their dates";
            return Err(format!("the times follow the months, or have no fixed step; {advice}"));
        }
        let divisor = self.0.keys().copied().fold(0, common_divisor);
        // Where most rows were dropped, the step is not the usual gap, but it divides them all.
        // A stray reading, or one that was logged twice, makes a gap that is rarer or far shorter.
        let common = self.share(|gap| gap == divisor);
        let exact = common >= 0.25 || common >= 0.01 && divisor * 30 >= median;
        let jittered = [median, low].map(|gap| self.rounded(gap));
        let sparse = divisor * 4 >= shortest && divisor >= 1000;
        let step = (exact.then_some(divisor))
            .or_else(|| jittered.into_iter().find(|&step| self.fits(step)))
            .or(sparse.then_some(divisor))
            .ok_or("the times have no regular step; pass `step`, with `aggregate` if need be")?;
        let duration = Duration::from_millis(step.unsigned_abs());
        if step > 366 * DAY {
            let apart = Span::Time(duration);
            return Err(format!("readings are {apart} apart, past the limit of a year a step"));
        }
        Ok(duration)
    }

    /// Whether nine gaps in ten are within a quarter step of one or more steps.
    fn fits(&self, step: Millis) -> bool {
        let slack = step / 4;
        self.share(|gap| gap + slack >= step && (gap + slack) % step <= 2 * slack) >= 0.9
    }

    /// The mean of the gaps near `gap`, or a round number if jitter can explain the difference.
    fn rounded(&self, gap: Millis) -> Millis {
        let near = self.0.range(gap - gap / 3..=gap + gap / 3);
        let count: f64 = near.clone().map(|(_, &count)| count as f64).sum();
        let mean = near.clone().map(|(&gap, &n)| gap as f64 * n as f64).sum::<f64>() / count;
        let mut gaps = near.map(|(&gap, _)| gap);
        let shortest = gaps.next().unwrap_or(gap);
        let spread = gaps.next_back().unwrap_or(shortest) - shortest;
        // The mean of a few gaps is unsure by about their spread; that of many is not.
        let doubt = (2.0 * spread as f64 / count.sqrt()).min(mean / 20.0);
        (ROUND_UNITS.into_iter())
            .map(|unit| (mean / unit as f64).round() as Millis * unit)
            .find(|&round| (round as f64 - mean).abs() <= doubt)
            .unwrap_or(mean.round() as Millis)
    }

    fn share(&self, test: impl Fn(Millis) -> bool) -> f64 {
        let passed = self.0.iter().filter(|&(&gap, _)| test(gap)).map(|(_, count)| count);
        passed.sum::<u64>() as f64 / self.0.values().sum::<u64>() as f64
    }

    pub(crate) fn quantile(&self, share: f64) -> Option<Millis> {
        let mut rest = share * self.0.values().sum::<u64>() as f64;
        self.0.iter().find_map(|(&gap, &count)| {
            rest -= count as f64;
            (rest <= 0.0).then_some(gap)
        })
    }
}

pub(crate) fn sorted(times: &[Millis]) -> Cow<'_, [Millis]> {
    let mut times = Cow::Borrowed(times);
    if !times.is_sorted() {
        times.to_mut().sort_unstable();
    }
    times
}
