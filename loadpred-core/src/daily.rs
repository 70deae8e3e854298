/// A first or last day with under this share of the nearest day's readings is unfinished.
const WHOLE_DAY: f64 = 0.9;

/// The first day, and the mean load of each day from it on, of `(day, load)` readings.
///
/// A day with no reading is NaN. So is an unfinished first or last day, whose mean would be that
/// of its evening or its night.
pub fn daily_means(readings: impl Iterator<Item = (i64, f64)> + Clone) -> (i64, Vec<f64>) {
    let readings = readings.filter(|(_, load)| !load.is_nan());
    let days = readings.clone().map(|(day, _)| day);
    let Some((first, last)) = days.clone().min().zip(days.max()) else { return (0, Vec::new()) };
    let mut sums = vec![(0.0, 0.0); (last - first + 1) as usize];
    for (day, load) in readings {
        let (sum, count) = &mut sums[(day - first) as usize];
        (*sum, *count) = (*sum + load, *count + 1.0);
    }
    let read: Vec<_> = (0..sums.len()).filter(|&day| sums[day].1 > 0.0).collect();
    let ends = [read.first_chunk().copied(), read.last_chunk().map(|&[inner, end]| [end, inner])];
    for [end, inner] in ends.into_iter().flatten() {
        if sums[inner].1 >= 4.0 && sums[end].1 < WHOLE_DAY * sums[inner].1 {
            sums[end].0 = f64::NAN;
        }
    }
    (first, sums.into_iter().map(|(sum, count)| sum / count).collect())
}

/// Refuses a site's total consumption if it is below the computing load, which is a part of it.
pub fn check_total(load: f64, total: f64) -> Result<(), String> {
    if total < load {
        return Err(format!("the total consumption is {total}, below its load of {load}"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_last_day_is_left_out() {
        let hours =
            |count: i64| daily_means((0..count).map(|hour| (5 + hour / 24, (hour % 24) as f64)));
        assert_eq!(hours(48), (5, vec![11.5, 11.5]));
        assert!(hours(27).1[1].is_nan());
    }

    #[test]
    fn so_is_an_unfinished_first_day_and_a_last_one_after_a_gap() {
        let hours = (20..48).chain(72..75).map(|hour| (hour / 24, (hour % 24) as f64));
        assert_eq!(format!("{:?}", daily_means(hours)), "(0, [NaN, 11.5, NaN, NaN])");
    }
}
