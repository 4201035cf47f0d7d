//! Trains many starts of the layered network by Adam, each with its own learning rate.
//!
//! The gates are the hard-concrete ones of Louizos, Welling and Kingma (2018).

use std::collections::VecDeque;

use itertools::{Itertools, izip};
use tch::{Kind, Tensor};

use super::extract::{Frozen, Neuron};
use super::net::{Architecture, Parameters, as_affine, batch_norm};
use super::{LayeredOptions, Penalty};
use crate::data::Dataset;
use crate::engine::Device;
use crate::engine::device::to_host;
use crate::expr::Expr;
use crate::numeric::stats::{mean, standard_deviation};
use crate::runtime::Chance;

const FIRST_RATE: f64 = 0.1;
const MOMENTUM: f64 = 0.9;
const MEMORY: f64 = 0.99;
/// One row in this many is for validation.
const ROWS_PER_VALIDATION_ROW: i64 = 5;
/// A gate is a sigmoid stretched this far beyond 0 and 1 and cut off, at this temperature: the paper's values.
const STRETCH: f64 = 0.1;
const TEMPERATURE: f64 = 2.0 / 3.0;
/// The share of its gradient that a gate keeps where it is cut off, so that a closed one can open again.
const LEAK: f64 = 0.3;
/// The penalty for a weight, or for its size, against the logarithm of the loss. Starts spread over
/// this range, so that some suit the table.
const PRICES: (f64, f64) = (0.02, 0.2);
/// Steps over which the penalty rises from zero, so that the weights find a use first.
const WARM_UP: f64 = 150.0;
/// Under an L1 penalty, a weight this small counts as zero.
const L1_ZERO: f64 = 1e-2;

/// One trained start.
pub struct Survivor {
    /// In the table's own units.
    pub expr: Expr,
    /// The validation rows' mean squared error, in variances of the target.
    pub loss: f64,
}

pub struct Trainer<'a> {
    options: &'a LayeredOptions,
    architecture: Architecture,
    device: Device,
    chance: Chance,
    /// The z-normalised `[columns, starts, rows]` and `[rows]`, and the maps that normalised them.
    inputs: Tensor,
    target: Tensor,
    /// `[rows]`: what each residual is multiplied by.
    root_weights: Option<Tensor>,
    input_maps: Vec<Neuron>,
    target_map: (f64, f64),
    /// `[count, starts]`: the weights, their gates' log-odds, the gains, the biases and the offset.
    numbers: Tensor,
    momentum: Tensor,
    memory: Tensor,
    /// `[weights, starts]`
    prices: Tensor,
    schedules: Vec<Schedule>,
    pub steps: i32,
}

/// One start's learning rate, which is zero once it has stopped, and its last losses.
struct Schedule {
    rate: f64,
    losses: VecDeque<[f64; 2]>,
}

impl Schedule {
    /// `losses` are those of training and of validation.
    fn update(&mut self, losses: [f64; 2], options: &LayeredOptions) {
        if (0..2).any(|k| losses[k] > mean(self.losses.iter().map(|earlier| earlier[k]))) {
            self.rate *= options.decay;
        }
        if !losses[0].is_finite() || losses[0] < options.min_loss || self.rate < options.min_learning_rate {
            self.rate = 0.0;
        }
        self.losses.push_front(losses);
        self.losses.truncate(options.window);
    }
}

impl<'a> Trainer<'a> {
    /// Every step takes all of `data`, whose last rows are for validation.
    pub fn new(
        data: &Dataset,
        columns: &[usize],
        options: &'a LayeredOptions,
        starts: usize,
        device: Device,
        mut chance: Chance,
    ) -> Self {
        let normalise = |values: &[f64]| {
            let (centre, spread) = (
                mean(values.iter().copied()),
                Some(standard_deviation(values)).filter(|s| s.is_normal()).unwrap_or(1.0),
            );
            ((device.values(values) - centre) / spread, (spread, centre))
        };
        let (inputs, maps): (Vec<_>, Vec<_>) = columns.iter().map(|&column| normalise(&data.columns()[column])).unzip();
        let neuron = |(&column, (spread, centre)): (&usize, (f64, f64))| Neuron {
            core: Expr::variable(column),
            scale: spread.recip(),
            shift: -centre / spread,
        };
        let (target, target_map) = normalise(data.target());

        let architecture = Architecture::new(columns.len(), options);
        // Weights of about one over the root of their number keep a wide product near one.
        let fans =
            architecture.layers.iter().flat_map(|layer| [&layer.sum, &layer.product]).chain([&architecture.output]);
        let weights = fans.flat_map(|fan| fan.clone().map(|_| (0.0, (fan.len() as f64).sqrt().recip())));
        let (count, units) = (architecture.prices.len(), architecture.units);
        let others = [((1.0, 0.5), count), ((1.0, 0.5), units), ((0.0, 0.5), units), ((0.0, 0.0), 1)];
        let draws = weights.chain(others.into_iter().flat_map(|(draw, count)| std::iter::repeat_n(draw, count)));
        let numbers = draws
            .cartesian_product(0..starts)
            .map(|((centre, reach), _)| chance.between(centre - reach, centre + reach))
            .collect_vec();
        let numbers = device.values(&numbers).view([-1, starts as i64]);
        let strengths = (0..starts).map(|_| chance.magnitude(PRICES.0, PRICES.1)).collect_vec();
        Self {
            inputs: Tensor::stack(&inputs, 0).unsqueeze(1).repeat([1, starts as i64, 1]),
            root_weights: data.root_weights().map(|roots| device.values(roots)),
            input_maps: columns.iter().zip(maps).map(neuron).collect(),
            prices: device.values(&architecture.prices).outer(&device.values(&strengths)),
            schedules: (0..starts).map(|_| Schedule { rate: FIRST_RATE, losses: VecDeque::new() }).collect(),
            momentum: numbers.zeros_like(),
            memory: numbers.zeros_like(),
            steps: 0,
            options,
            architecture,
            device,
            chance,
            target,
            target_map,
            numbers,
        }
    }

    pub fn is_done(&self) -> bool {
        self.schedules.iter().all(|schedule| schedule.rate == 0.0)
    }

    pub fn step(&mut self) {
        let numbers = self.numbers.detach().set_requires_grad(true);
        let (mut parameters, log_odds) = self.split(&numbers);
        let counted = match self.options.penalty {
            Penalty::None => log_odds.zeros_like(),
            Penalty::L1 => parameters.weights.abs(),
            Penalty::L0 => {
                parameters.weights = self.sample_gates(&log_odds) * &parameters.weights;
                // The chance that each gate is open.
                (log_odds - TEMPERATURE * (STRETCH / (1.0 + STRETCH)).ln()).sigmoid()
            }
        };
        let [training, validation] =
            self.losses(&self.architecture.forward(&self.inputs, &parameters, &mut batch_norm));
        self.steps += 1;
        let penalty = (counted * &self.prices).sum_dim_intlist(0, false, Kind::Double)
            * (f64::from(self.steps) / WARM_UP).min(1.0);
        let gradient =
            Tensor::run_backward(&[(&training + self.options.min_loss).log() + penalty], &[&numbers], false, false)
                .remove(0);

        for (schedule, training, validation) in izip!(&mut self.schedules, to_host(&training), to_host(&validation)) {
            schedule.update([training, validation], self.options);
        }
        let rates = self.device.values(&self.schedules.iter().map(|schedule| schedule.rate).collect_vec());
        let gradient = gradient.nan_to_num(0.0, 0.0, 0.0);
        self.momentum = self.momentum.lerp(&gradient, 1.0 - MOMENTUM);
        self.memory = self.memory.lerp(&gradient.square(), 1.0 - MEMORY);
        let unbiased = (1.0 - MEMORY.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        self.numbers -= &self.momentum * (&self.memory + 1e-16).rsqrt() * (rates * unbiased);
    }

    fn split(&self, numbers: &Tensor) -> (Parameters, Tensor) {
        let (count, units) = (self.architecture.prices.len() as i64, self.architecture.units as i64);
        let [weights, log_odds, gains, biases, offset] = numbers
            .split_with_sizes([count, count, units, units, 1], 0)
            .try_into()
            .expect("five sizes give five parts");
        (Parameters { weights, gains, biases, offset }, log_odds)
    }

    fn sample_gates(&mut self, log_odds: &Tensor) -> Tensor {
        let uniform = (0..log_odds.numel()).map(|_| self.chance.between(1e-9, 1.0 - 1e-9)).collect_vec();
        let noise = self.device.values(&uniform).view_as(log_odds).logit(None);
        let stretched = stretch(&((log_odds + noise) / TEMPERATURE));
        stretched.clamp(0.0, 1.0) + (&stretched - stretched.detach()) * LEAK
    }

    /// The mean squared errors `[starts]` of training and of validation.
    fn losses(&self, predicted: &Tensor) -> [Tensor; 2] {
        let rows = self.target.size()[0];
        let held = (rows / ROWS_PER_VALIDATION_ROW).max(1);
        let errors = self.root_weights.iter().fold(predicted - &self.target, |errors, roots| errors * roots);
        let squares = &errors * &errors;
        [squares.narrow(1, 0, (rows - held).max(1)), squares.narrow(1, rows - held, held)]
            .map(|part| part.mean_dim(1, false, Kind::Double))
    }

    /// The parameters with every gate at its likeliest value.
    fn settled(&self) -> Parameters {
        let (mut parameters, log_odds) = self.split(&self.numbers);
        parameters.weights = match self.options.penalty {
            Penalty::None => parameters.weights,
            Penalty::L1 => parameters.weights.masked_fill(&parameters.weights.abs().lt(L1_ZERO), 0.0),
            Penalty::L0 => parameters.weights * stretch(&(log_odds / TEMPERATURE)).clamp(0.0, 1.0),
        };
        parameters
    }

    /// What each start predicts for the rows that it trains and validates on, in the table's own units.
    #[cfg(test)]
    pub fn predictions(&self) -> Vec<f64> {
        to_host(
            &(self.architecture.forward(&self.inputs, &self.settled(), &mut batch_norm) * self.target_map.0
                + self.target_map.1),
        )
    }

    /// Every start, as it stands.
    pub fn survivors(&self) -> Vec<Survivor> {
        let (parameters, mut scales, mut shifts) = (self.settled(), Vec::new(), Vec::new());
        let predicted = self.architecture.forward(&self.inputs, &parameters, &mut |units, gains, biases| {
            let (scale, shift) = as_affine(units, gains, biases);
            let normalised = units * scale.unsqueeze(2) + shift.unsqueeze(2);
            scales.push(scale);
            shifts.push(shift);
            normalised
        });
        let [weights, scales, shifts, offset] =
            [parameters.weights, Tensor::cat(&scales, 0), Tensor::cat(&shifts, 0), parameters.offset]
                .map(|all| all.to(Device::CPU.0));
        let survivor = |(start, loss): (usize, f64)| {
            let own = |all: &Tensor| to_host::<f64>(&all.select(1, start as i64));
            let frozen =
                Frozen { weights: own(&weights), scales: own(&scales), shifts: own(&shifts), offset: own(&offset)[0] };
            Survivor {
                expr: self.architecture.extract(&frozen, &self.input_maps, self.target_map.0, self.target_map.1),
                loss,
            }
        };
        to_host(&self.losses(&predicted)[1]).into_iter().enumerate().map(survivor).collect()
    }
}

fn stretch(log_odds: &Tensor) -> Tensor {
    log_odds.sigmoid() * (1.0 + 2.0 * STRETCH) - STRETCH
}
