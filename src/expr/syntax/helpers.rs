//! The functions that exported code defines for itself, where a language's own would not predict the same.

use crate::expr::Syntax;

pub struct Helper {
    pub name: &'static str,
    numpy: Option<&'static str>,
    rust: &'static str,
    c: &'static str,
}

/// Zero at zero, and NaN at NaN.
pub const SIGN: Helper = Helper {
    name: "predict_sign",
    numpy: None,
    rust: "fn predict_sign(x: f64) -> f64 {\n    if x == 0.0 { 0.0 } else { x.signum() }\n}",
    c: "static double predict_sign(double x) {\n    return isnan(x) ? x : (x > 0.0) - (x < 0.0);\n}",
};

/// NaN if either operand is.
pub const POWER: Helper = Helper {
    name: "predict_pow",
    numpy: Some("def predict_pow(x, y):\n    return np.where(np.isnan(x) | np.isnan(y), np.nan, x**y)[()]"),
    rust: "fn predict_pow(x: f64, y: f64) -> f64 {\n    if x.is_nan() || y.is_nan() { f64::NAN } else { x.powf(y) }\n}",
    c: "static double predict_pow(double x, double y) {\n    return isnan(x) || isnan(y) ? NAN : pow(x, y);\n}",
};

impl Helper {
    /// `None` where the syntax needs none.
    pub fn definition(&self, syntax: Syntax) -> Option<&'static str> {
        match syntax {
            Syntax::Sympy | Syntax::Latex => None,
            Syntax::Numpy => self.numpy,
            Syntax::Rust => Some(self.rust),
            Syntax::C => Some(self.c),
        }
    }
}
