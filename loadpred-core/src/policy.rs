use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_LOAD, Result, Span, rolling::SlidingMax};

/// How a bound becomes an allocation. By default the allocation is the bound.
///
/// The unit and both limits are amounts of load, not counts of units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// What one replica can serve. The allocation is a whole number of these.
    pub unit: Option<f64>,
    /// The least to allocate, rounded up to whole units.
    pub min: Option<f64>,
    /// The most to allocate, rounded down to whole units.
    pub max: Option<f64>,
    /// How long the bound must stay lower before the allocation follows it down.
    pub hold: Option<Span>,
}

impl Policy {
    /// Checks the settings, and starts to follow one series.
    pub fn allocator(self, step: Duration) -> Result<Allocator> {
        if let Some(unit) = self.unit.filter(|unit| !(*unit > 0.0 && *unit <= MAX_LOAD)) {
            return Err(Error::setting("unit", format!("{unit} is not an amount above zero")));
        }
        for (name, limit) in [("min", self.min), ("max", self.max)] {
            if let Some(limit) = limit.filter(|limit| !(0.0..=MAX_LOAD).contains(limit)) {
                return Err(Error::setting(
                    name,
                    format!("{limit} is not an amount of zero or more"),
                ));
            }
        }
        let (min, max) = (self.min.unwrap_or(f64::NEG_INFINITY), self.max.unwrap_or(f64::INFINITY));
        if min > max {
            return Err(Error::setting("min", format!("{min} is above max, {max}")));
        }
        let (floor, ceiling) = match self.unit {
            Some(unit) => (
                limit_in_units(min.max(0.0), unit, f64::ceil),
                limit_in_units(max, unit, f64::floor),
            ),
            None => (min, max),
        };
        if let Some(unit) = self.unit.filter(|&unit| floor > ceiling || ceiling < unit) {
            let problem = format!(
                "no whole unit of {unit} fits the limits; they are amounts of load, so ten units \
                 are {}",
                10.0 * unit
            );
            return Err(Error::setting("max", problem));
        }
        let hold = self.hold.filter(|hold| hold.steps(step) > 0);
        let hold = hold.map_or(Ok(0), |hold| hold.window("hold", step))?;
        Ok(Allocator { policy: self, floor, ceiling, wishes: SlidingMax::new(hold + 1), steps: 0 })
    }
}

/// Rounds a limit to whole units, where 0.3 is three units of 0.1 although its quotient is not 3.
fn limit_in_units(limit: f64, unit: f64, round: fn(f64) -> f64) -> f64 {
    let units = limit / unit;
    if (units - units.round()).abs() < 1e-9 { limit } else { round(units) * unit }
}

/// What decided an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cause {
    /// The bound, rounded up to whole units.
    Bound,
    /// A higher bound within the hold.
    Hold,
    /// The policy's `min`.
    Min,
    /// The policy's `max`.
    Max,
    /// The load was held at its allocation, so demand is higher than it looks.
    Saturation,
    /// There is too little history for a forecast.
    WarmUp,
    /// Replicas are kept, since they may be needed again before a new start would pay.
    LookAhead,
    /// A known event: its effect on the bound, or its floor.
    Event,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bound => "bound",
            Self::Hold => "hold",
            Self::Min => "min",
            Self::Max => "max",
            Self::Saturation => "saturation",
            Self::WarmUp => "warm-up",
            Self::LookAhead => "look-ahead",
            Self::Event => "event",
        })
    }
}

/// How much to allocate, and why.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Allocation {
    /// The amount, in the load's own unit.
    pub amount: f64,
    /// The amount in whole units, rounded up. Without a unit in the policy, a unit is 1.
    pub units: u64,
    /// What decided it.
    pub cause: Cause,
}

/// Applies a [`Policy`] to one series: up at once, and down only after the hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Allocator {
    policy: Policy,
    floor: f64,
    ceiling: f64,
    wishes: SlidingMax,
    steps: i64,
}

impl Allocator {
    /// Its settings.
    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// Moves on to the next reading. The hold counts readings, so no outage or wrong date can end
    /// it.
    pub fn begin_step(&mut self) {
        self.steps += 1;
    }

    /// The allocation for this step. It is never below `bound`, unless `max` is.
    pub fn allocate(&mut self, bound: f64) -> Allocation {
        self.wishes.push(self.steps, bound);
        let held = self.rounded_up(self.wishes.max().unwrap_or(bound));
        let (amount, cause) = if held > self.ceiling {
            (self.ceiling, Cause::Max)
        } else if held < self.floor {
            (self.floor, Cause::Min)
        } else if held > self.rounded_up(bound) {
            (held, Cause::Hold)
        } else {
            (held, Cause::Bound)
        };
        let units = self.policy.unit.map_or(amount.ceil(), |unit| (amount / unit).round());
        Allocation { amount, units: units as u64, cause }
    }

    /// Carries on the hold of an allocator that this one replaces.
    pub fn inherit(&mut self, earlier: &Self) {
        self.steps = earlier.steps;
        earlier.wishes.candidates().for_each(|(index, wish)| self.wishes.push(index, wish));
    }

    pub(crate) fn rounded_up(&self, bound: f64) -> f64 {
        let Some(unit) = self.policy.unit else { return bound };
        // The quotient rounds either way, so the product decides.
        let nearest = (bound / unit).round().max(0.0);
        if nearest * unit >= bound { nearest * unit } else { ((nearest + 1.0) * unit).max(bound) }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    const STEP: Duration = Duration::from_secs(60);

    #[test]
    fn it_rises_at_once_and_falls_after_the_hold() {
        let policy = Policy { unit: Some(10.0), max: Some(55.0), hold: Some(2.into()), min: None };
        let mut allocator = policy.allocator(STEP).unwrap();
        let bounds = [10.0, 10.001, 0.0, 0.0, 0.0, 80.0];
        let got = bounds.into_iter().map(|bound| {
            allocator.begin_step();
            allocator.allocate(bound)
        });
        let got: Vec<_> = got.map(|allocation| (allocation.units, allocation.cause)).collect();
        use Cause::*;
        assert_eq!(got, [(1, Bound), (2, Bound), (2, Hold), (2, Hold), (0, Bound), (5, Max)]);
    }

    #[test]
    fn the_allocation_is_the_fewest_units_that_cover_the_bound() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..10_000 {
            let unit = f64::from(rng.random_range(1..100)) / 10.0;
            let bound = f64::from(rng.random_range(1..1000)) / 10.0;
            let policy = Policy { unit: Some(unit), ..Policy::default() };
            let got = policy.allocator(STEP).unwrap().allocate(bound);
            assert!(got.amount >= bound && (got.units - 1) as f64 * unit < bound, "{unit} {bound}");
        }
    }

    #[test]
    fn limits_that_contradict_each_other_are_refused_by_name() {
        let refusal = |unit, min, max| {
            Policy { unit, min, max, hold: None }.allocator(STEP).unwrap_err().to_string()
        };
        assert_eq!(refusal(None, Some(5.0), Some(2.0)), "min: 5 is above max, 2");
        assert!(refusal(Some(500.0), None, Some(10.0)).contains("amounts of load"));
        assert!(refusal(Some(0.0), None, None).starts_with("unit:"));
    }
}
