//! Finds one form for all the groups of a table, and which of its constants differ between them.
//!
//! A search of one group proposes forms. Each is fitted to a few groups apart, and the closest to those together.
//! The likeliest are then fitted to all the groups.

mod joint;
mod noise;
mod shapes;

use itertools::{Itertools, izip};
use rayon::prelude::*;

pub use joint::{Groups, Joint};
use noise::{Noise, own_weights};
pub use shapes::likely_shapes;

use super::survey::{Listing, Match, Survey};
use crate::data::Dataset;
use crate::expr::{Expr, Template};
use crate::numeric::stats::mean;
use crate::objective::{Misfit, Objective, Scale};
use crate::score::{Risks, description_length, with_catalogue};
use crate::search::Task;

/// The groups on which the forms compete, and the rows of each.
const PROBED: usize = 10;
const PROBED_ROWS: usize = 64;
/// The forms that are fitted to those groups together, and that go on to all the groups.
const JOINED: usize = 24;
const FINALISTS: usize = 6;
/// A form that is this many nats behind on the probed groups does not catch up.
const HOPELESS: f64 = 12.0;
/// Fits with as many constants whose losses agree to this share are one.
const SAME_LOSS: f64 = 1e-5;

/// A form that may hold for all the groups.
#[derive(Clone)]
pub struct Shape<'a> {
    /// With the constants of some group.
    pub template: Template,
    /// The laws that it is, if it is in the constants of the first.
    pub listings: Vec<Listing<'a>>,
    /// Which constants differ, if the user has said so.
    pub differs: Option<Vec<bool>>,
    /// Under the grammar.
    prior: f64,
}

impl Shape<'_> {
    pub fn new(template: Template) -> Self {
        Self { prior: description_length(&template.at_values()), template, listings: Vec::new(), differs: None }
    }

    fn nats(&self) -> f64 {
        with_catalogue(self.prior, self.listings.iter().map(|listing| listing.share).sum())
    }

    fn signs(&self) -> Vec<Option<f64>> {
        self.listings.first().map_or_else(|| vec![None; self.template.values.len()], Listing::signs)
    }
}

impl<'a> From<Match<'a>> for Shape<'a> {
    fn from(Match { template, listings, .. }: Match<'a>) -> Self {
        Self { listings, ..Self::new(template) }
    }
}

/// The fits of the likeliest forms to all the groups.
pub struct Findings<'a> {
    /// Likeliest first, and no two of them the same.
    pub joints: Vec<Joint<'a>>,
    pub scale: Scale,
    /// For each group, what the roots of its rows' weights were multiplied by.
    pub root_weights: Vec<f64>,
    /// For each of the joints and each of its constants that differs: the nats by which that beats sharing it.
    pub evidence: Vec<Vec<f64>>,
}

/// The indices of the groups on which forms are found and compete, the fullest first.
pub fn probed(parts: &[Dataset]) -> Vec<usize> {
    (0..parts.len())
        .sorted_by_key(|&group| std::cmp::Reverse(parts[group].rows().min(PROBED_ROWS)))
        .take(PROBED)
        .collect()
}

/// `parts` are the groups' rows, in random order. The user's own form `is_given`, and stays as it is.
pub fn compete<'a>(shapes: &[Shape<'a>], parts: &[Dataset], task: &Task, is_given: bool) -> Option<Findings<'a>> {
    let few = probed(parts).into_iter().map(|group| parts[group].head(PROBED_ROWS)).collect_vec();
    let even = Noise { scale: Objective::even(&task.data).scale, root_weights: vec![1.0; few.len()] };
    let is_short = |shape: &&Shape| is_given || shape.template.at_values().size() <= task.allowed.max_size;
    let apart = fitted_apart(shapes.iter().filter(is_short).cloned().collect(), &few, even.scale, task);
    let joints = even.on(&few, task, |groups| {
        let join = |(_, (shape, values)): (_, &(Shape<'a>, Vec<_>))| {
            let joint = groups.shared_out(shape, &groups.apart(&shape.template, values));
            if is_given { joint } else { groups.tidied(joint, task.allowed) }
        };
        let in_time = apart.par_iter().enumerate().filter(|(rank, _)| *rank == 0 || !task.last_deadline.is_overdue());
        ranked(in_time.map(join).collect(), task, is_given)
    });
    let noise = Noise::of(joints.first()?, &few, task, is_given);
    let joints =
        noise.on(&few, task, |groups| ranked(joints.par_iter().map(|own| groups.again(own)).collect(), task, is_given));

    let bar = joints.first()?.nats() + HOPELESS;
    let is_hopeful = |rank: usize| rank == 0 || (rank < FINALISTS && joints[rank].nats() < bar);
    // The user may prefer a shorter form, however far behind it is.
    let size = |joint: &Joint| joint.expr(0).size();
    let is_shortest = |rank: usize| joints[..rank].iter().all(|likelier| size(likelier) > size(&joints[rank]));
    let hopeful = joints.iter().enumerate().filter(|&(rank, _)| is_hopeful(rank) || is_shortest(rank));
    let plain = Noise { scale: noise.scale, root_weights: vec![1.0; parts.len()] };
    let joints: Vec<_> = plain.on(parts, task, |groups| {
        let extend = |(_, joint): (_, &Joint<'a>)| {
            groups.joint(
                joint.shape.clone(),
                joint.differs.clone(),
                groups.apart(&joint.shape.template, &joint.values()),
            )
        };
        hopeful.filter(|(rank, _)| *rank == 0 || !task.last_deadline.is_overdue()).map(extend).collect()
    });
    let noise = Noise { scale: noise.scale, root_weights: own_weights(joints.first()?, parts, is_given) };
    noise.on(parts, task, |groups| {
        let joints = ranked(joints.par_iter().map(|joint| groups.again(joint)).collect(), task, is_given);
        let evidence = |joint: &Joint| {
            joint
                .differs
                .iter()
                .positions(|&differs| differs)
                .map(|index| groups.toggled(joint, index).misfit - joint.misfit)
                .collect()
        };
        let (evidence, root_weights) = (joints.iter().map(evidence).collect(), noise.root_weights.clone());
        (!joints.is_empty()).then_some(Findings { joints, scale: noise.scale, root_weights, evidence })
    })
}

/// The nats that are gained if constants of `expr` may differ between `parts`.
pub fn gain_from_groups(expr: &Expr, parts: &[Dataset], scale: Scale, task: &Task) -> f64 {
    // Groups may also differ by an offset that the equation lacks.
    let shapes = [expr.clone(), expr.clone() + 1e-3 * mean(task.data.target().iter().copied())]
        .map(|own| Shape::of(&own, &task.data));
    Noise { scale, root_weights: vec![1.0; parts.len()] }.on(parts, task, |groups| {
        let gain = |shape: Shape| {
            let values = vec![shape.template.values.clone(); parts.len()];
            let pooled = groups.joint(shape, vec![false; values[0].len()], values);
            pooled.misfit - groups.settled(pooled.clone()).misfit
        };
        shapes.into_iter().map(gain).fold(0.0, f64::max)
    })
}

/// The closest forms, each with its constants in every group.
fn fitted_apart<'a>(
    shapes: Vec<Shape<'a>>,
    parts: &[Dataset],
    scale: Scale,
    task: &Task,
) -> Vec<(Shape<'a>, Vec<Vec<f64>>)> {
    let forms = shapes.iter().map(|shape| (&shape.template, shape.signs())).collect_vec();
    let refitted = |part| {
        Survey { objective: scale.on(part), allowed: task.allowed, seed: task.options.seed, deadline: task.deadline }
            .refitted(&forms)
    };
    let fits: Vec<_> = parts.par_iter().map(refitted).collect();
    let (rows, least) = (parts.iter().map(Dataset::rows).sum::<usize>(), scale.on(&task.data).arithmetic_variance());
    let summed = |(index, shape): (usize, Shape<'a>)| {
        let own = |fits: &Vec<Option<(f64, Vec<f64>)>>| {
            fits[index].clone().unwrap_or((f64::INFINITY, shape.template.values.clone()))
        };
        let (losses, values): (Vec<_>, Vec<_>) = fits.iter().map(own).unzip();
        let constants = shape.template.values.len();
        let variance = losses.iter().sum::<f64>() / rows.saturating_sub(constants * parts.len()).max(1) as f64;
        (Misfit::nats(rows, constants, variance.max(least)) + shape.nats(), shape, values)
    };
    let closest = shapes.into_iter().enumerate().map(summed).sorted_by(|a, b| a.0.total_cmp(&b.0)).enumerate();
    // Long forms that imitate the scatter of real data must not crowd out all the laws.
    let (mut laws, mut kept) = (0, Vec::new());
    for (rank, (_, shape, values)) in closest {
        laws += usize::from(!shape.listings.is_empty());
        kept.extend((rank < JOINED || (laws <= FINALISTS && !shape.listings.is_empty())).then_some((shape, values)));
    }
    kept
}

/// Likeliest first, and each once. A law keeps its name only if its constants keep their signs.
fn ranked<'a>(mut joints: Vec<Joint<'a>>, task: &Task, is_given: bool) -> Vec<Joint<'a>> {
    joints.retain(|joint| {
        joint.loss().is_finite()
            && (is_given || (joint.misfit.is_finite() && joint.expr(0).size() <= task.allowed.max_size))
    });
    for joint in &mut joints {
        let signs = joint.shape.signs();
        let breaks =
            |values: &Vec<f64>| izip!(&signs, values).any(|(sign, value)| sign.is_some_and(|sign| sign * value < 0.0));
        if joint.values().iter().any(breaks) {
            joint.shape.listings.clear();
        }
    }
    let risks = Risks::new(&task.data);
    let counts = |joint: &Joint| (joint.differs.len(), joint.spare_rows);
    let is_same = |a: &Joint, b: &Joint| counts(a) == counts(b) && (a.variance / b.variance - 1.0).abs() < SAME_LOSS;
    joints.iter_mut().for_each(|joint| {
        joint.risk =
            risks.price_of_stand_ins(&joint.expr(0)) + risks.price_of_wildness(&joint.expr(0), task.data.rows())
    });
    let mut distinct: Vec<Joint> = Vec::new();
    for joint in joints.into_iter().sorted_by(|a, b| a.nats().total_cmp(&b.nats())) {
        distinct.extend((!distinct.iter().any(|known| is_same(known, &joint))).then_some(joint));
    }
    distinct
}
