use std::time::{Duration, Instant};

use itertools::Itertools;

use super::starts::balanced_start;
use super::*;
use crate::data::Dataset;
use crate::numeric::Span;
use crate::objective::Scale;
use crate::runtime::{Chance, Monitor};

/// Exact rows of a law, in inputs of the given size, if constants can be drawn that all matter.
fn table(law: &Law, size: f64, chance: &mut Chance) -> Option<Dataset> {
    let mut column = || (0..40).map(|_| size * chance.between(0.1, 0.9)).collect_vec();
    let inputs = (0..law.inputs).map(|index| (format!("x{index}"), column())).collect_vec();
    let blank = Dataset::new(inputs, ("y", vec![37.0; 40])).unwrap();
    (0..200).find_map(|_| {
        let values = balanced_start(&law.expr, &law.signs, &blank, chance);
        let template = Template { expr: law.expr.clone(), columns: law.inputs, roles: Vec::new(), values };
        let (y, slopes) = template.differentiate(blank.columns(), 40);
        let is_tame = y.iter().all(|y| (1e-2..1e4).contains(&y.abs()));
        (is_tame && Span::of(slopes).rank() == law.constants.len()).then(|| blank.clone().with_target(y))
    })
}

#[test]
fn the_laws_have_no_spare_constant_and_are_found_again_in_their_own_tables() {
    let (monitor, allowed, mut chance) = (Monitor::default(), Allowed::default(), Chance::new(0, 0));
    let deadline =
        Deadline { monitor: &monitor, end: Instant::now() + Duration::from_secs(600), grace: Duration::ZERO };
    let is_missed = |law: &&Law| {
        let data = [400.0, 1.0, 10.0].into_iter().find_map(|size| table(law, size, &mut chance)).expect(&law.name);
        let objective = Scale::Relative { knee: 10.0 }.on(&data);
        let survey = Survey { objective, allowed: &allowed, seed: 0, deadline };
        let columns = (0..law.inputs).collect_vec();
        let listed = listings(law, &columns, &survey.starts(&columns), 0, 1.0).collect();
        let loss = |found: &Match| objective.loss_of(&found.template.at_values());
        !survey.matches(listed, 1).iter().any(|found| loss(found) < 1e-4)
    };
    let missed = Catalogue::built_in().iter().filter(is_missed).map(|law| &law.name).collect_vec();
    assert!(missed.len() * 20 < Catalogue::built_in().len(), "{} {missed:?}", missed.len());
}
