/// A list of numbers that takes almost no memory while they are evenly spaced, as a series' times
/// and lines mostly are. Each run is a first number, a step and a count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Runs(Vec<(i64, i32, u32)>);

impl Runs {
    #[inline]
    pub(crate) fn push(&mut self, number: i64) {
        if let Some((first, step, count)) = self.0.last_mut() {
            if *count == 1 {
                *step = (number - *first).try_into().unwrap_or(0);
            }
            if number == *first + i64::from(*step) * i64::from(*count) && *count < u32::MAX {
                return *count += 1;
            }
        }
        self.0.push((number, 0, 1));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(|&(first, step, count)| {
            (0..i64::from(count)).map(move |n| first + n * i64::from(step))
        })
    }
}
