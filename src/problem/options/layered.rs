//! The options of the layered method.

use serde::{Deserialize, Serialize};

/// What a layer passes each of its inputs through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Activation {
    Identity,
    Square,
    Sin,
    Tanh,
    Exp,
}

/// How the layered network is made sparse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Penalty {
    /// It is left dense.
    None,
    /// On the sizes of the weights.
    L1,
    /// On the number of weights, through stochastic gates.
    L0,
}

/// The options of the layered method.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct LayeredOptions {
    /// The number of layers, from 1 to 6.
    #[arg(long, value_name = "N", default_value_t = Self::default().layers)]
    pub layers: usize,

    /// What each layer passes its inputs through, parted by commas.
    #[arg(long, value_enum, value_name = "NAMES", value_delimiter = ',', default_values_t = Self::default().activations)]
    pub activations: Vec<Activation>,

    /// How the network is made sparse.
    #[arg(long, value_enum, default_value_t = Self::default().penalty)]
    pub penalty: Penalty,

    /// Networks that train side by side, from different starts.
    #[arg(long, value_name = "N", default_value_t = Self::default().starts)]
    pub starts: usize,

    /// The learning rate decays when a loss is above the mean of this many of its last values.
    #[arg(long, value_name = "N", default_value_t = Self::default().window)]
    pub window: usize,

    /// What the learning rate is then multiplied by.
    #[arg(long, value_name = "FACTOR", default_value_t = Self::default().decay)]
    pub decay: f64,

    /// Training stops under this mean squared error, in variances of the target.
    #[arg(long, value_name = "LOSS", default_value_t = Self::default().min_loss)]
    pub min_loss: f64,

    /// Training stops under this learning rate. It starts at 0.1.
    #[arg(long, value_name = "RATE", default_value_t = Self::default().min_learning_rate)]
    pub min_learning_rate: f64,

    /// Refit the best networks and start again until one is exact. If false, train once and only round.
    #[arg(long, value_name = "BOOL", action = clap::ArgAction::Set, default_value_t = Self::default().refit)]
    pub refit: bool,
}

impl Default for LayeredOptions {
    fn default() -> Self {
        Self {
            layers: 2,
            activations: vec![Activation::Identity, Activation::Square, Activation::Sin],
            penalty: Penalty::L0,
            starts: 16,
            window: 10,
            decay: 0.995,
            min_loss: 1e-6,
            min_learning_rate: 0.01,
            refit: true,
        }
    }
}

impl LayeredOptions {
    /// The number of units that leave the last layer.
    pub(crate) fn width(&self, inputs: usize) -> usize {
        (0..self.layers).fold(inputs, |units, _| units.saturating_mul(self.activations.len()).saturating_add(2))
    }
}
