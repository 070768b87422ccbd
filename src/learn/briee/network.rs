//! A test function: a dense network with one output, and tanh after every layer.

use super::descent::fresh;
use crate::learn::lanes::{exp, vectorised};
use crate::learn::random::Key;
use nalgebra::{DMatrixView, DMatrixViewMut};

pub struct Network {
    /// The inputs and the outputs of each layer.
    layers: Vec<(usize, usize)>,
    /// For each layer, the weights by input and then the biases.
    pub weights: Vec<f32>,
}

/// The inputs of some samples, and then each layer's outputs, with one sample after another.
pub struct Pass(Vec<Vec<f32>>);

impl Pass {
    pub fn outputs(&self) -> &[f32] {
        self.0.last().expect("a pass has its inputs")
    }
}

#[inline(always)]
fn tanh(x: f32) -> f32 {
    let small = exp(-2.0 * x.abs());
    ((1.0 - small) / (1.0 + small)).copysign(x)
}

/// Numbers as the columns of a matrix.
fn columns(numbers: &[f32], height: usize) -> DMatrixView<'_, f32> {
    DMatrixView::from_slice(numbers, height, numbers.len() / height)
}

fn columns_mut(numbers: &mut [f32], height: usize) -> DMatrixViewMut<'_, f32> {
    DMatrixViewMut::from_slice(numbers, height, numbers.len() / height)
}

impl Network {
    pub fn new(inputs: usize, hidden: &[usize], key: Key) -> Self {
        let widths = [&[inputs], hidden, &[1]].concat();
        let layers: Vec<_> = widths.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let drawn = |(k, &(inputs, outputs)): (usize, &(usize, usize))| {
            fresh((inputs + 1) * outputs, (inputs as f32).sqrt().recip(), key.child(k, 0))
        };
        Self { weights: layers.iter().enumerate().flat_map(drawn).collect(), layers }
    }

    pub fn forward(&self, inputs: Vec<f32>) -> Pass {
        let (samples, mut pass, mut rest) = (inputs.len() / self.layers[0].0, Pass(vec![inputs]), &self.weights[..]);
        for &(inputs, outputs) in &self.layers {
            let (weights, biases);
            (weights, rest) = rest.split_at(inputs * outputs);
            (biases, rest) = rest.split_at(outputs);
            let mut sums = biases.repeat(samples);
            if outputs == 1 {
                columns_mut(&mut sums, samples).column_mut(0).gemv_tr(
                    1.0,
                    &columns(pass.outputs(), inputs),
                    &columns(weights, inputs).column(0),
                    1.0,
                );
            } else {
                columns_mut(&mut sums, outputs).gemm(
                    1.0,
                    &columns(weights, outputs),
                    &columns(pass.outputs(), inputs),
                    1.0,
                );
            }
            vectorised(
                #[inline(always)]
                || {
                    for x in &mut sums {
                        *x = tanh(*x);
                    }
                },
            );
            pass.0.push(sums);
        }
        pass
    }

    /// The gradient by the weights of a function with these `slopes` by the outputs of a pass.
    pub fn gradient(&self, pass: &Pass, mut slopes: Vec<f32>) -> Vec<f32> {
        let (samples, mut gradient, mut end) = (slopes.len(), vec![0.0; self.weights.len()], self.weights.len());
        for (k, &(inputs, outputs)) in self.layers.iter().enumerate().rev() {
            let start = end - (inputs + 1) * outputs;
            let (of_weights, of_biases) = gradient[start..end].split_at_mut(inputs * outputs);
            slopes.iter_mut().zip(&pass.0[k + 1]).for_each(|(slope, y)| *slope *= 1.0 - y * y);
            for sample in slopes.chunks_exact(outputs) {
                of_biases.iter_mut().zip(sample).for_each(|(sum, slope)| *sum += slope);
            }
            let (weights, mut earlier) = (&self.weights[start..][..inputs * outputs], Vec::new());
            if outputs == 1 {
                for (sample, slope) in pass.0[k].chunks_exact(inputs).zip(&slopes) {
                    of_weights.iter_mut().zip(sample).for_each(|(sum, x)| *sum += slope * x);
                    earlier.extend(weights.iter().map(|weight| slope * weight));
                }
            } else {
                let rows = DMatrixView::from_slice_with_strides(&pass.0[k], samples, inputs, inputs, 1);
                columns_mut(of_weights, outputs).gemm(1.0, &columns(&slopes, outputs), &rows, 0.0);
                if k > 0 {
                    earlier.resize(samples * inputs, 0.0);
                    let back = columns(weights, outputs).transpose();
                    columns_mut(&mut earlier, inputs).gemm(1.0, &back, &columns(&slopes, outputs), 0.0);
                }
            }
            (slopes, end) = (earlier, start);
        }
        gradient
    }
}
