use std::ops::Range;

use fearless_simd::Simd;
use rand::RngExt;

use crate::{
    Rng,
    kernel::{
        Aligned, Columns, Rows, Start, Term, add_sparse_product, add_transposed_product, product,
    },
};

/// Weights or their gradient, named and laid out as in PyTorch.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedWeights {
    /// Such as `weight_ih_l0` or `head.bias`.
    pub name: String,
    /// `[outputs, inputs]` for a matrix, and `[outputs]` for a bias.
    pub shape: Vec<usize>,
    /// The values, row by row.
    pub values: Vec<f32>,
}

/// Where one linear map lies in a network's flat weights: a padded row for each input, then the
/// bias if it has one.
#[derive(Clone, Copy, Debug)]
pub struct Dense {
    offset: usize,
    pub(crate) inputs: usize,
    pub(crate) units: usize,
    pub(crate) columns: Columns,
    pub(crate) biased: bool,
}

impl Dense {
    /// Claims the next part of the weights, which so far have this `length`.
    pub(crate) fn claim(
        length: &mut usize,
        [inputs, units]: [usize; 2],
        columns: Columns,
        biased: bool,
    ) -> Self {
        let dense = Self { offset: *length, inputs, units, columns, biased };
        *length += (inputs + usize::from(biased)) * columns.stride;
        dense
    }

    pub(crate) fn matrix(&self) -> Range<usize> {
        self.offset..self.bias().start
    }

    pub(crate) fn bias(&self) -> Range<usize> {
        let start = self.offset + self.inputs * self.columns.stride;
        start..start + usize::from(self.biased) * self.columns.stride
    }

    /// The place of each real weight, row by row, leaving out the padding.
    pub(crate) fn places(self) -> impl Iterator<Item = usize> {
        let rows = 0..self.inputs + usize::from(self.biased);
        rows.flat_map(move |row| (self.offset + row * self.columns.stride..).take(self.units))
    }

    /// Draws each weight evenly from `±1/√fan`, as PyTorch does.
    pub(crate) fn randomise(&self, weights: &mut [f32], fan: usize, rng: &mut Rng) {
        let reach = (fan as f32).sqrt().recip();
        self.places().for_each(|place| weights[place] = rng.random_range(-reach..reach));
    }

    pub(crate) fn export(&self, flat: &[f32], matrix: String, bias: String) -> Vec<NamedWeights> {
        let column = |unit| flat[self.matrix()].iter().skip(unit).step_by(self.columns.stride);
        let values = (0..self.units).flat_map(column).copied().collect();
        let shape = vec![self.units, self.inputs];
        let mut tensors = vec![NamedWeights { name: matrix, shape, values }];
        if self.biased {
            let values = flat[self.bias()][..self.units].to_vec();
            tensors.push(NamedWeights { name: bias, shape: vec![self.units], values });
        }
        tensors
    }

    /// `values` as rows of its outputs, or of slopes by them.
    #[inline(always)]
    pub(crate) fn outputs<'a>(&self, values: &'a [f32]) -> Rows<'a> {
        Rows { width: self.units, ..Rows::packed(values, self.columns.stride) }
    }

    /// The map of `left`, whose values stand for its inputs from `first` on.
    #[inline(always)]
    pub(crate) fn term<'a>(&self, weights: &'a [f32], first: usize, left: Rows<'a>) -> Term<'a> {
        Term::new(left, &weights[self.offset + first * self.columns.stride..])
    }

    /// The map of `inputs`, with its bias, as rows in `outputs`.
    #[inline(always)]
    pub(crate) fn forward<'a, S: Simd>(
        &self,
        simd: S,
        weights: &[f32],
        inputs: Rows<'_>,
        outputs: &'a mut Aligned,
    ) -> &'a mut [f32] {
        let outputs = outputs.reuse(inputs.count * self.columns.stride);
        let (bias, term) = (&weights[self.bias()], self.term(weights, 0, inputs));
        if inputs.count == 1 {
            outputs.copy_from_slice(bias);
            let row = &inputs.values[..inputs.width];
            add_sparse_product(simd, row, term.right, self.columns, outputs);
        } else {
            product(simd, Start::EachRow(bias), &[term], self.columns, outputs);
        }
        outputs
    }

    /// Adds to the `gradient` of its rows from `first` on, given the loss's `slopes` by its
    /// outputs.
    #[inline(always)]
    pub(crate) fn learn<S: Simd>(
        &self,
        simd: S,
        first: usize,
        left: Rows<'_>,
        slopes: &[f32],
        gradient: &mut [f32],
    ) {
        let gradient = &mut gradient[self.offset + first * self.columns.stride..];
        add_transposed_product(simd, Term::new(left, slopes), self.columns, gradient);
        if self.biased && first + left.width == self.inputs {
            // The bias is the weight of one more input, which is always 1.
            let ones = Rows { values: &[1.0], width: 1, stride: 0, ..left };
            let gradient = &mut gradient[left.width * self.columns.stride..];
            add_transposed_product(simd, Term::new(ones, slopes), self.columns, gradient);
        }
    }
}

/// A [`Dense`] map, turned round.
#[derive(Debug, Default)]
pub(crate) struct Transposed {
    values: Aligned,
    inputs: usize,
}

impl Transposed {
    /// Prepares to carry slopes back to the first `inputs` inputs of `map`.
    pub(crate) fn fill(&mut self, map: &Dense, weights: &[f32], inputs: usize) {
        let (stride, matrix) = (Columns::new(inputs).stride, &weights[map.matrix()]);
        let lines = self.values.reuse(map.units * stride).chunks_exact_mut(stride);
        for (unit, line) in lines.enumerate() {
            let (line, padding) = line.split_at_mut(inputs);
            for (value, row) in line.iter_mut().zip(matrix.chunks_exact(map.columns.stride)) {
                *value = row[unit];
            }
            padding.fill(0.0);
        }
        self.inputs = inputs;
    }

    /// Carries `slopes` by the map's outputs to slopes by its inputs.
    #[inline(always)]
    pub(crate) fn carry<S: Simd>(
        &self,
        simd: S,
        start: Start<'_>,
        slopes: Rows<'_>,
        into: &mut [f32],
    ) {
        let term = Term::new(slopes, &self.values);
        product(simd, start, &[term], Columns::new(self.inputs), into);
    }
}
