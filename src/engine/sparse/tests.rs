use itertools::Itertools;
use proptest::prelude::*;
use strum::IntoEnumIterator;
use tch::Tensor;

use super::batch::Batch;
use super::*;
use crate::data::Dataset;
use crate::engine::device::to_host;
use crate::expr::samples::{VARIABLES, names, points, read, seeded};
use crate::net::{Activation, Block, Exponent, Factor, Net, Power, Term};
use crate::objective::Scale;

const ROWS: usize = 24;
const UNITS: [f64; VARIABLES] = [1.0; VARIABLES];
const IS_SIGNED: [bool; VARIABLES] = [false, false, true];

/// `x` and `y` are positive, and `z` has both signs.
fn table(law: &str) -> (Dataset, Rows) {
    let mut columns = points(0.5, 2.0, ROWS);
    columns[2].iter_mut().step_by(2).for_each(|z| *z = -*z);
    let target = read(law).evaluate(&columns, ROWS);
    let data = Dataset::new(names().into_iter().zip(columns), ("target", target)).unwrap();
    let rows = Rows::new(Scale::Relative { knee: 1.0 }.on(&data));
    (data, rows)
}

fn net(text: &str) -> Net {
    Net::from(Term::of(&read(text), &UNITS).unwrap()).tidy(&IS_SIGNED)
}

fn nets() -> impl Strategy<Value = Net> {
    let exponent = (proptest::sample::select(&[-2.0, -1.0, -0.5, 0.5, 1.0, 1.0, 2.0, 3.0]), any::<bool>())
        .prop_map(|(value, is_trained)| Exponent { value, is_trained });
    let power =
        (0..VARIABLES, exponent.clone()).prop_map(|(column, exponent)| Term::from(Power::new(column, exponent)));
    let monomial = (0.3..1.5, proptest::collection::vec(power, 0..3))
        .prop_map(|(weight, powers): (f64, _)| powers.into_iter().product::<Term>() * weight);
    let term = monomial.clone().prop_recursive(3, 12, 3, move |inner| {
        let activation = proptest::sample::select(Activation::iter().collect_vec());
        let terms = proptest::collection::vec(inner, 1..3);
        let factor = (activation, terms, exponent.clone()).prop_map(|(activation, terms, exponent)| {
            Term::from(Factor { block: Block { activation, terms }, exponent })
        });
        (monomial.clone(), proptest::collection::vec(factor, 1..4))
            .prop_map(|(monomial, factors)| monomial * factors.into_iter().product::<Term>())
    });
    proptest::collection::vec(term, 1..3).prop_map(Net::sum)
}

fn is_close(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance * (1.0 + a.abs())
}

#[test]
fn training_finds_exponents_and_rates() {
    let (_, rows) = table("3*x**2*exp(-4/y)");
    let [trained] = &train(vec![net("x**1.0*exp(-1/y)")], &[1e-2], &rows, 12)[..] else { panic!("one net went in") };
    assert!(trained.loss < -55.0, "the loss is {}", trained.loss);
}

#[test]
fn a_net_without_values_does_not_disturb_its_batch() {
    let (_, rows) = table("2*x + y");
    let trained = train(vec![net("log(z)"), net("x + y")], &[1e-2; 2], &rows, 10);
    assert!(trained[0].loss == f64::INFINITY && trained[1].loss < -55.0);
}

#[test]
fn growth_points_at_the_missing_factor() {
    let (_, rows) = table("x*(1 + 0.01*z**2)");
    let atoms = ["y", "z", "z**2", "x*y"].map(|text| net(text).terms.remove(0)).into();
    let found = Dictionary::new(atoms, &rows).attachments(
        &[net("x")],
        &[vec![Site::TimesTerm(0), Site::PlusSum(0)]],
        0.0,
        &rows,
    );
    let best = found[0].iter().max_by(|a, b| a.merit.total_cmp(&b.merit)).unwrap();
    assert_eq!((best.site, best.atom), (Site::TimesTerm(0), 2));
}

#[test]
fn a_pursuit_that_is_exact_early_keeps_its_loss() {
    let (data, rows) = table("2 - 5*x*y");
    let atoms = ["1", "x", "y", "x*y", "x**2"].map(|text| net(text).terms.remove(0)).into();
    let problem = Regression { goal: data.target().to_vec(), sides: vec![vec![1.0; ROWS]] };
    let pursuit = Dictionary::new(atoms, &rows).pursue(&[&problem], 5, 1, &rows).remove(0).unwrap();
    assert_eq!(pursuit.picks[..2], [(0, 0), (0, 3)]);
    assert!(pursuit.loss < 1e-25);
}

#[test]
fn forms_of_one_structure_have_one_key() {
    assert_eq!(net("x*(1 + y/x)*z").key(), net("z*(3*y + 2*x)").key());
    assert_eq!(net("exp(x)*exp(2*y)").key(), net("exp(x + y + 1)").key());
    assert_ne!(net("x*y + z").key(), net("x + y*z").key());
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_batch_computes_what_its_nets_say(nets in proptest::collection::vec(nets(), 1..5)) {
        let (data, rows) = table("x");
        let nets = nets.into_iter().map(|net| net.tidy(&IS_SIGNED)).filter(|net| !net.terms.is_empty()).collect_vec();
        for (net, predicted) in nets.iter().zip(predict(&nets, &rows)) {
            let expr = net.extract(&UNITS, &IS_SIGNED);
            let nudged = data.columns().iter().map(|column| column.iter().map(|x| x * (1.0 + 1e-13)).collect_vec()).collect_vec();
            // A trained exponent needs a positive block, even while it happens to be whole.
            for (predicted, wanted, nearby) in itertools::izip!(predicted, expr.evaluate(data.columns(), ROWS), expr.evaluate(&nudged, ROWS)) {
                prop_assert!(!is_close(wanted, nearby, 1e-9) || (predicted.is_nan() && net.trained_exponents() > 0) || is_close(wanted, predicted, 1e-6), "{expr:?}: {predicted} for {wanted}");
            }
        }
    }
}

/// The block's value on one row, by plain tensor operations on the `numbers` in the order of a walk.
fn traced(block: &Block, row: &[f64], numbers: &mut impl Iterator<Item = Tensor>) -> Tensor {
    let mut sum = Tensor::from(0.0);
    for term in &block.terms {
        let mut product = numbers.next().unwrap();
        let exponents =
            term.powers.iter().map(|power| power.exponent).chain(term.factors.iter().map(|factor| factor.exponent));
        let exponents = exponents
            .map(|own| if own.is_trained { numbers.next().unwrap() } else { Tensor::from(own.value) })
            .collect_vec();
        for (power, exponent) in term.powers.iter().zip(&exponents) {
            let x = row[power.column];
            product = product * Tensor::from(x.abs()).pow(exponent) * if power.is_odd { x.signum() } else { 1.0 };
        }
        for (factor, exponent) in term.factors.iter().zip(&exponents[term.powers.len()..]) {
            product = &product * traced(&factor.block, row, numbers).pow(exponent);
        }
        sum = &sum + product;
    }
    use Activation::*;
    let apply = match block.activation {
        Identity => Tensor::shallow_clone,
        Exp => Tensor::exp,
        Log => Tensor::log,
        Sin => Tensor::sin,
        Cos => Tensor::cos,
        Sinh => Tensor::sinh,
        Cosh => Tensor::cosh,
        Tanh => Tensor::tanh,
        Asin => Tensor::asin,
        Acos => Tensor::acos,
        Atan => Tensor::atan,
        Expm1 => Tensor::expm1,
        Log1p => Tensor::log1p,
    };
    apply(&sum)
}

#[test]
fn the_backward_pass_agrees_with_autograd() {
    let ((data, rows), compared) = (table("x*y"), std::cell::Cell::new(0));
    proptest!(seeded(150), |(nets in proptest::collection::vec(nets(), 1..4))| {
        let mut batch = Batch::new(&nets, &rows);
        let (stacked, numbers) = (batch.sensitivities().stacked, batch.wiring.numbers.copy());
        for ((index, net), row) in (0..).zip(&nets).cartesian_product(0..4) {
            let own = numbers.get(index).copy().set_requires_grad(true);
            let cells = data.columns().iter().map(|column| column[row]).collect_vec();
            let value = traced(net, &cells, &mut own.unbind(0).into_iter()).asinh();
            let wanted = to_host::<f64>(&Tensor::run_backward(&[&value], &[&own], false, false)[0]);
            let found = to_host::<f64>(&stacked.get(index).select(1, row as i64));
            // A wave of a huge argument turns the last bit of that into any value at all.
            if value.double_value(&[]).abs() < 20.0 && wanted.iter().all(|slope| slope.abs() < 1e4) {
                compared.set(compared.get() + net.width());
                prop_assert!(wanted.iter().zip(&found).all(|(&a, &b)| is_close(a, b, 1e-6)), "{found:?} for {wanted:?}");
            }
        }
    });
    assert!(compared.get() > 2000, "only {} slopes were compared", compared.get());
}
