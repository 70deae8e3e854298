use std::fmt;

use loadpred_core::Rounded;

use crate::{
    Basis, CloudMarkov, Side,
    states::{State, cloud_of},
};

/// A rarer transition is left out of the printed model.
const RAREST_SHOWN: f64 = 0.005;

impl CloudMarkov {
    /// A state by its clouds' centres.
    fn name(&self, state: State) -> String {
        let centre = |(n, metric): (usize, &crate::metric::Metric)| {
            Rounded(metric.clouds[cloud_of(state, n)].ex).to_string()
        };
        self.metrics.iter().enumerate().map(centre).collect::<Vec<_>>().join(" & ")
    }
}

impl fmt::Display for CloudMarkov {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let basis = if self.config.basis == Basis::Levels { "levels" } else { "changes" };
        let own = match self.pace {
            Some(pace) => format!("distances from its mean of {:.0} readings", pace.recip()),
            None => basis.into(),
        };
        for (n, metric) in self.metrics.iter().enumerate() {
            match n {
                0 => writeln!(f, "Clouds of the load's {own}:")?,
                _ => writeln!(f, "Clouds of joint metric {n}'s {basis}:")?,
            }
            for cloud in &metric.clouds {
                let half = match cloud.side {
                    Side::Both => "",
                    Side::Above => ", upper half",
                    Side::Below => ", lower half",
                };
                let [ex, en, he] = [cloud.ex, cloud.en, cloud.he].map(Rounded);
                writeln!(f, "  Ex {ex}, En {en}, He {he}{half}")?;
            }
        }
        writeln!(f, "Transitions, by Ex:")?;
        for from in self.steps.visited() {
            let shown = self.steps.from(from).filter(|&(_, chance)| chance >= RAREST_SHOWN);
            let next: Vec<_> = shown
                .map(|(to, chance)| format!("{}: {:.0}%", self.name(to), 100.0 * chance))
                .collect();
            writeln!(f, "  {} → {}", self.name(from), next.join(", "))?;
        }
        Ok(())
    }
}
