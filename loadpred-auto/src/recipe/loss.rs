use std::sync::LazyLock;

use loadpred_nn::{Label, Loss};

use crate::{
    head::{HIGHNESS, Mixture, bases, margin},
    quantiles::LEVELS,
    vector::LANES,
};

/// A tail's plain loss is tiny, and the lower tail matters least.
static EMPHASIS: LazyLock<[f32; LEVELS.len()]> = LazyLock::new(|| {
    LEVELS.map(|level| {
        let importance = match level {
            ..0.5 => 0.03,
            0.5 => 0.3,
            _ => 0.1,
        };
        importance / (level * (1.0 - level)).max(0.005).sqrt()
    })
});

/// How far each level may go towards a record, and past it, before slack costs more. A bound at a
/// risk of a thousandth has to foresee records.
const REACH: [f32; LEVELS.len()] = [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 2.5, 6., 15.];

/// Pinball loss on the `asinh` scale, which counts more where a miss is large in the load's own
/// units. The label's weight is the example's unit, as a share of its series' usual one.
pub(super) struct QuantileLoss {
    /// The place of the input that says what load would be a clear record.
    pub(super) record: usize,
    /// A high quantile that is too high falls very slowly, so in a rare kind of moment it can stay
    /// at many times any load there has been. Past a record, slack costs this many times as much.
    pub(super) price: f32,
    /// A quarter further on, it costs at least this much, where a shortfall costs about 1.
    pub(super) least_price: f32,
}

impl Loss for QuantileLoss {
    fn differentiate(&self, inputs: &[f32], outputs: &mut [f32], label: Label) -> f32 {
        let mixtures = Mixture::both(inputs, outputs);
        let (bases, emphasis) = (bases(&mixtures), &*EMPHASIS);
        let record = inputs[self.record].sinh();
        let (mut loss, mut by_bases) = (0.0, [0.0; LEVELS.len()]);
        for n in 0..LEVELS.len() {
            // The weight doesn't depend on the label, so short of a record the quantile is the
            // optimum.
            let (margin, margin_slope) = margin(outputs[n]);
            let (quantile, record) = (bases[n] + margin, REACH[n] * record);
            let stretch = (1.0 + quantile * quantile).sqrt();
            let weight = emphasis[n] * (label.weight * stretch).min(12.0).midpoint(1.0);
            let slope = match f32::from(quantile > label.value) - LEVELS[n] {
                slack if slack <= 0.0 || quantile <= record => slack,
                slack if quantile <= 1.25 * record => (self.price * slack).min(1.0),
                slack => (self.price * slack).clamp(self.least_price, 1.0),
            } * weight;
            loss += slope * ((quantile - label.value) / stretch).clamp(-20.0, 20.0);
            outputs[n] = slope * (margin_slope / stretch).clamp(0.2, 3.0);
            by_bases[n] = slope * ((1.0 + bases[n] * bases[n]).sqrt() / stretch).min(3.0);
        }
        outputs[LEVELS.len()..LANES].fill(0.0);

        let by_high: f32 =
            by_bases.iter().zip(HIGHNESS).map(|(slope, highness)| slope * highness).sum();
        let by_means = [by_bases.iter().sum::<f32>() - by_high, by_high];
        for (n, (gate, candidate)) in outputs[LANES..].iter_mut().zip(inputs).enumerate() {
            let mixture = &mixtures[n / LANES];
            *gate = by_means[n / LANES] * mixture.shares[n % LANES] * (candidate - mixture.mean);
        }
        loss
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::head::{self, OUTPUTS};

    /// Follows the loss's slopes for labels that are spread evenly from 0 to 10.
    fn learned(record: f32) -> [f32; LEVELS.len()] {
        let (mut inputs, mut outputs) = ([0.0; 2 * LANES + 1], [0.0; OUTPUTS]);
        inputs[2 * LANES] = record.asinh();
        for step in 0..200_000 {
            let (mut slopes, value) = (outputs, (step * 618 % 1000) as f32 / 100.0);
            QuantileLoss { record: 2 * LANES, price: 4.0, least_price: 0.0 }.differentiate(
                &inputs,
                &mut slopes,
                value.into(),
            );
            let rate = 0.02 * (1.0 - step as f32 / 200_000.0);
            outputs.iter_mut().zip(slopes).for_each(|(output, slope)| *output -= rate * slope);
        }
        head::quantiles(&inputs, &outputs)
    }

    #[test]
    fn each_output_settles_at_its_quantile_and_lower_past_a_record() {
        for (quantile, level) in learned(100.0).into_iter().zip(LEVELS).skip(2).take(9) {
            assert!((quantile - 10.0 * level).abs() < 0.1, "{level}: {quantile}");
        }
        // With slack at four times its price, the 90% output settles at 0.9 / (0.9 + 4 × 0.1).
        assert!((learned(1.0)[8] - 6.92).abs() < 0.1);
    }
}
