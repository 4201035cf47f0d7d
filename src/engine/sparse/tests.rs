use itertools::Itertools;
use proptest::prelude::*;
use strum::IntoEnumIterator;

use super::batch::Batch;
use super::*;
use crate::data::Dataset;
use crate::engine::device::to_host;
use crate::engine::levenberg::LeastSquares;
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

    #[test]
    fn the_backward_pass_gives_the_slope_of_the_loss(nets in proptest::collection::vec(nets(), 1..4)) {
        let (_, rows) = table("x*y");
        let mut batch = Batch::new(&nets, &rows);
        let numbers = batch.wiring.numbers.copy();
        let width = numbers.size()[1];
        let products = batch.products(&numbers);
        for index in 0..width {
            let mut losses = |step: f64| {
                let moved = numbers.copy();
                let _ = moved.select(1, index).g_add_scalar_(step);
                to_host::<f64>(&batch.products(&moved).select(1, width).select(1, width))
            };
            let mut slopes = |step: f64| losses(-step).into_iter().zip(losses(step)).map(|(a, b)| (a - b) / (4.0 * step)).collect_vec();
            let found = to_host::<f64>(&products.select(1, index).select(1, width));
            for (coarse, fine, found) in itertools::izip!(slopes(1e-5), slopes(1e-6), found) {
                prop_assert!(!is_close(coarse, fine, 1e-5) || is_close(fine, found, 1e-3), "{found} for {fine}");
            }
        }
    }
}
