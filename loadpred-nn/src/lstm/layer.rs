//! One LSTM layer over a batch of windows. Rows are ordered by step, then by window.

use fearless_simd::{Simd, SimdBase, SimdFloat};
use fearless_simd_macros::simd;

use crate::{
    dense::Dense,
    kernel::{
        Aligned, Columns, LANES, Rows, Start, Term, load, padded, product, sigmoid, store, stride,
        tanh, vectors,
    },
    workspace::LayerBuffers,
};

/// Both maps have the gates side by side, in PyTorch's order: input, forget, candidate, output.
///
/// There is no padding between the gates, so a gate's last vector reaches into the next. What those
/// spare lanes compute is never read, and their slopes are zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layer {
    pub(super) input: Dense,
    pub(super) recurrent: Dense,
}

/// What a layer takes in. One part may have no width.
#[derive(Clone, Copy)]
pub(super) struct Feed<'a> {
    pub(super) below: Rows<'a>,
    pub(super) own: Rows<'a>,
    pub(super) steps: usize,
    pub(super) windows: usize,
}

impl Layer {
    pub(super) fn claim(length: &mut usize, inputs: usize, hidden: usize) -> Self {
        // A row also has room for four padded gates.
        let columns = Columns { stride: stride(4 * padded(hidden)), ..Columns::new(4 * hidden) };
        let input = Dense::claim(length, [inputs, 4 * hidden], columns, true);
        Self { input, recurrent: Dense::claim(length, [hidden, 4 * hidden], columns, false) }
    }

    /// `values` as rows of its outputs.
    #[inline(always)]
    pub(super) fn outputs<'a>(&self, values: &'a [f32]) -> Rows<'a> {
        let hidden = self.recurrent.inputs;
        Rows { width: hidden, ..Rows::packed(values, stride(hidden)) }
    }

    /// Fills `kept.hidden`, and in `training` the gates too.
    #[simd]
    pub(super) fn forward<S: Simd>(
        &self,
        simd: S,
        weights: &[f32],
        feed: Feed<'_>,
        training: bool,
        kept: &mut LayerBuffers,
        sums: &mut Aligned,
    ) {
        let (Feed { steps, windows, .. }, columns) = (feed, self.input.columns);
        let units = self.recurrent.inputs;
        let (width, block) = (stride(units), windows * stride(units));
        // A spare row lets the backward pass write each row's slopes over the next row's gates.
        let gates =
            kept.gates.reuse(usize::from(training) * (steps * windows + 1) * columns.stride);
        let hidden = kept.hidden.reuse(steps * block);
        // The cells start one step early, with the zero state.
        let cells = kept.cells.reuse((steps + 1) * block);
        cells[..block].fill(0.0);

        let bias = Start::EachRow(&weights[self.input.bias()]);
        let inputs = |first, count| {
            let below = self.input.term(weights, 0, feed.below.part(first, count));
            [below, self.input.term(weights, feed.below.width, feed.own.part(first, count))]
        };
        // A lone window's rows share no weights within a step, so its inputs' part, which needs no
        // earlier step, is one large product.
        let is_lone = windows == 1;
        let sums = sums.reuse(if is_lone { steps } else { windows } * columns.stride);
        if is_lone {
            product(simd, bias, &inputs(0, steps), columns, sums);
        }
        for step in 0..steps {
            let (earlier, hidden) = hidden.split_at_mut(step * block);
            let before = match step.checked_sub(1) {
                Some(last) => Rows {
                    values: &earlier[last * block..],
                    count: windows,
                    width: units,
                    stride: width,
                },
                None => Rows { values: &[], count: windows, width: 0, stride: 0 },
            };
            let recurrent =
                Term { backwards: step % 2 == 1, ..self.recurrent.term(weights, 0, before) };
            let sums = &mut sums[usize::from(is_lone) * step * columns.stride..];
            if is_lone {
                product(simd, Start::Output, &[recurrent], columns, sums);
            } else {
                let [below, own] = inputs(step * windows, windows);
                product(simd, bias, &[below, own, recurrent], columns, sums);
            }

            let gates = training.then(|| &mut gates[step * windows * columns.stride..]);
            let cells = &mut cells[step * block..][..2 * block];
            self.advance(simd, &sums[..windows * columns.stride], gates, cells, hidden);
        }
    }

    /// From one step's `sums` to its outputs. `cells` holds the last step's, and then this one's.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        sums: &[f32],
        mut kept_gates: Option<&mut [f32]>,
        cells: &mut [f32],
        hidden: &mut [f32],
    ) {
        let (units, row) = (self.recurrent.inputs, self.input.columns.stride);
        let (before, cells) = cells.split_at_mut(cells.len() / 2);
        for (window, sums) in sums.chunks_exact(row).enumerate() {
            for unit in vectors::<S>(padded(units)) {
                let [input, forget, candidate, output] = load_gates(simd, sums, unit, units);
                let (input, forget) = (sigmoid(simd, input), sigmoid(simd, forget));
                let (candidate, output) = (tanh(simd, candidate), sigmoid(simd, output));
                if let Some(kept) = &mut kept_gates {
                    let gates = [input, forget, candidate, output];
                    store_gates::<S>(gates, &mut kept[window * row..], unit, padded(units));
                }
                let at = window * stride(units) + unit;
                let cell = forget.mul_add(load(simd, before, at), input * candidate);
                store::<S>(cell, cells, at);
                store::<S>(output, hidden, at);
            }
        }
        // A loop of its own, so that the processor overlaps these with each other.
        for at in vectors::<S>(cells.len()) {
            store::<S>(load(simd, hidden, at) * tanh(simd, load(simd, cells, at)), hidden, at);
        }
    }

    /// Back through time, from the loss's `slopes` by `kept.hidden`. If there is a layer below, it
    /// leaves the slopes by that layer's outputs in their place.
    #[simd]
    pub(super) fn backward<S: Simd>(
        &self,
        simd: S,
        feed: Feed<'_>,
        kept: &mut LayerBuffers,
        [slopes, cell_slopes]: &mut [Aligned; 2],
        gradient: &mut [f32],
    ) {
        let (Feed { steps, windows, below, own }, row) = (feed, self.input.columns.stride);
        let (units, one) = (self.recurrent.inputs, S::f32s::splat(simd, 1.0));
        let (width, block) = (stride(units), windows * stride(units));
        let (slopes, cell_slopes, gates) =
            (&mut **slopes, cell_slopes.reuse(block), &mut *kept.gates);
        cell_slopes.fill(0.0);

        for step in (0..steps).rev() {
            let (before, cells) = kept.cells[step * block..][..2 * block].split_at(block);
            for window in (0..windows).rev() {
                let rows = &mut gates[(step * windows + window) * row..][..2 * row];
                let (gates, by_gates) = rows.split_at_mut(row);
                by_gates[self.input.columns.count - LANES..][..LANES].fill(0.0);
                // The last vector goes first, since its spare lanes land on the next gate.
                for unit in vectors::<S>(padded(units)).rev() {
                    let at = window * width + unit;
                    let [input, forget, candidate, output] =
                        load_gates(simd, gates, unit, padded(units));
                    let squashed = tanh(simd, load(simd, cells, at));
                    let by_squashed = load(simd, slopes, step * block + at) * output;
                    let by_cell =
                        by_squashed.mul_add(one - squashed * squashed, load(simd, cell_slopes, at));
                    store::<S>(by_cell * forget, cell_slopes, at);
                    let by_each = [
                        by_cell * input * candidate * (one - input),
                        by_cell * forget * load(simd, before, at) * (one - forget),
                        by_cell * input * (one - candidate * candidate),
                        by_squashed * squashed * (one - output),
                    ];
                    store_gates::<S>(by_each, by_gates, unit, units);
                }
            }
            if step > 0 {
                let by_gates = self.input.outputs(&gates[row..]).part(step * windows, windows);
                kept.back[1].carry(
                    simd,
                    Start::Output,
                    by_gates,
                    &mut slopes[(step - 1) * block..],
                );
            }
        }

        let by_gates = &gates[row..];
        for (first, rows) in [(0, below), (below.width, own)] {
            if rows.width > 0 {
                self.input.learn(simd, first, rows, by_gates, gradient);
            }
        }
        let earlier = self.outputs(&kept.hidden).part(0, (steps - 1) * windows);
        self.recurrent.learn(simd, 0, earlier, &by_gates[windows * row..], gradient);
        if below.width > 0 {
            kept.back[0].carry(simd, Start::Zero, self.input.outputs(by_gates), slopes);
        }
    }
}

#[inline(always)]
fn load_gates<S: Simd>(simd: S, row: &[f32], unit: usize, spacing: usize) -> [S::f32s; 4] {
    [
        load(simd, row, unit),
        load(simd, row, spacing + unit),
        load(simd, row, 2 * spacing + unit),
        load(simd, row, 3 * spacing + unit),
    ]
}

#[inline(always)]
fn store_gates<S: Simd>(gates: [S::f32s; 4], row: &mut [f32], unit: usize, spacing: usize) {
    for (n, gate) in gates.into_iter().enumerate() {
        store::<S>(gate, row, n * spacing + unit);
    }
}
