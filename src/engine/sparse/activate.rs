//! Applies each block's activation and exponent, a layer at a time.

use itertools::{Itertools, izip};
use tch::Tensor;

use super::wiring::{Layer, Raise};
use crate::expr::with_functions;
use crate::net::Activation;

pub struct Activated {
    /// `[blocks, rows]`: `activation(sum)**exponent`.
    pub values: Tensor,
    /// `[blocks, rows]`: the derivative of a value's logarithm by the sum.
    pub rates: Option<Tensor>,
    /// For each run of blocks with trained exponents, `[blocks, rows]`: the logarithm of the base.
    pub logs: Vec<Tensor>,
}

pub fn activate(layer: &Layer, sums: &Tensor, numbers: &Tensor, wants_rates: bool) -> Activated {
    let parts =
        |tensor: &Tensor| tensor.split_with_sizes(layer.activations.iter().map(|run| run.blocks).collect_vec(), 0);
    let values = sums.copy();
    let mut value_parts = parts(&values);
    layer.activations.iter().zip(&mut value_parts).for_each(|(run, part)| run.operation.apply_in_place(part));
    let mut rates = wants_rates.then(|| {
        let rates = values.reciprocal();
        for (run, rates, sums, values) in izip!(&layer.activations, parts(&rates), parts(sums), &value_parts) {
            run.operation.multiply_by_slope(rates, &sums, values);
        }
        rates * &layer.fixed_exponents
    });

    let (mut first, mut logs) = (0, Vec::new());
    for run in &layer.raises {
        let part = |tensor: &Tensor| tensor.narrow(0, first, run.blocks);
        match &run.operation {
            Raise::Fixed(1.0) => {}
            Raise::Fixed(exponent) => raise_in_place(&mut part(&values), *exponent),
            Raise::Trained(slots) => {
                let (base, exponents) = (part(&values), numbers.take(slots));
                let log = base.log();
                let _ = log.mul_out(&base, &exponents).exp_();
                rates.iter_mut().for_each(|rates| _ = part(rates).g_mul_(&exponents));
                logs.push(log);
            }
        }
        first += run.blocks;
    }
    Activated { values, rates, logs }
}

/// libtorch's general `pow` is ten times slower than these.
fn raise_in_place(base: &mut Tensor, exponent: f64) {
    let _ = match exponent {
        -1.0 => base.reciprocal_(),
        0.5 => base.sqrt_(),
        -0.5 => base.rsqrt_(),
        2.0 => base.square_(),
        4.0 => base.square_().square_(),
        -3.0 | -4.0 => return raise_in_place(&mut base.reciprocal_(), -exponent),
        _ if exponent.fract() == 0.0 => base.pow_(exponent),
        _ => base.log_().g_mul_scalar_(exponent).exp_(),
    };
}

macro_rules! define {
    ($($function:ident {
        names: $names:tt, code: $code:expr, value: $value:expr, slope: $slope:expr, course: $course:expr,
        $(tensor: ($activation:ident, $in_place:ident, |$product:ident, $x:ident, $y:ident| $multiply:expr),)?
    })*) => {
        impl Activation {
            fn apply_in_place(self, x: &mut Tensor) {
                let _ = match self {
                    Self::Identity => return,
                    $($(Self::$activation => x.$in_place(),)?)*
                    Self::Expm1 => x.expm1_(),
                    Self::Log1p => x.log1p_(),
                };
            }

            /// `y` is the activation of `x`.
            fn multiply_by_slope(self, mut product: Tensor, x: &Tensor, y: &Tensor) {
                match self {
                    Self::Identity => {}
                    $($(Self::$activation => {
                        let (mut $product, $x, $y) = (product, x, y);
                        $multiply
                    })?)*
                    Self::Expm1 => product *= y + 1.0,
                    Self::Log1p => product /= x + 1.0,
                }
            }
        }
    };
}
with_functions!(define);
