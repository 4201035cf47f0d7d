//! Scores every atom of a dictionary at every site of a net, by the gain of one Gauss-Newton step.

use itertools::{Itertools, izip};
use rayon::prelude::*;
use tch::{Kind, Tensor};

use super::Rows;
use super::batch::{Batch, Sensitivities, values};
use crate::engine::device::to_host;
use crate::net::{Net, Term};

/// Directions of a Jacobian with less than this share of its length are rounding error.
const LEAST_EIGENVALUE: f64 = 1e-11;
/// The best few atoms of each site are reported.
const ATOMS_PER_SITE: i64 = 10;

/// Terms that could become part of a net, with their values on one sample of rows.
pub struct Dictionary {
    /// Each has a root mean square of one.
    pub atoms: Vec<Term>,
    /// `[atoms, rows]`
    pub(super) values: Tensor,
    pub(super) squares: Tensor,
    /// `[atoms]`
    costs: Tensor,
}

// SAFETY: as for `Rows`, the tensors are only ever read.
unsafe impl Sync for Dictionary {}

/// A place where a net can take an atom, by its index in `all_terms` or `all_blocks`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    /// The term is multiplied by `1 + step*atom`.
    TimesTerm(usize),
    /// The block's whole sum is multiplied by `1 + step*atom`.
    TimesSum(usize),
    /// `step*atom` is added to the block's sum.
    PlusSum(usize),
}

pub struct Attachment {
    pub site: Site,
    pub atom: usize,
    pub step: f64,
    /// The fall of the loss's logarithm, discounted by the atom's cost.
    pub merit: f64,
}

impl Dictionary {
    /// Keeps the atoms that are finite and not all zero, in their order.
    pub fn new(atoms: Vec<Term>, rows: &Rows) -> Self {
        let mut nets = atoms.into_iter().map(Net::from).collect_vec();
        let values = values(&nets, rows);
        let sizes = values.square().mean_dim(1, true, Kind::Double).sqrt();
        let usable = to_host::<f64>(&sizes).into_iter().enumerate().filter(|(_, size)| (1e-100..1e100).contains(size));
        let (kept, atoms): (Vec<_>, Vec<_>) =
            usable.map(|(k, size)| (k, nets[k].terms.remove(0) * size.recip())).unzip();
        let values = (values / sizes).index_select(0, &rows.device.indices(kept));
        let costs = rows.device.values(&atoms.iter().map(Term::cost).collect_vec());
        Self { atoms, squares: values.square(), values, costs }
    }

    /// The same atoms with the logarithms of their sizes as values, but for the first, the constant.
    pub fn logarithms(self) -> Self {
        let values = self.values.abs().clamp_min_(1e-300).log_();
        let _ = values.slice(0, 0, 1, 1).fill_(1.0);
        Self { squares: values.square(), values, ..self }
    }

    /// The values of a weighted sum of atoms, given by their indices.
    pub fn combine(&self, parts: impl Iterator<Item = (usize, f64)>, rows: &Rows) -> Vec<f64> {
        let (atoms, weights): (Vec<_>, Vec<_>) = parts.unzip();
        to_host(&rows.device.values(&weights).matmul(&self.values.index_select(0, &rows.device.indices(atoms))))
    }

    /// The best attachments at the given sites of each parent. The parent's own numbers may move
    /// too. A higher `thrift` prefers cheaper atoms.
    pub fn attachments(&self, parents: &[Net], sites: &[Vec<Site>], thrift: f64, rows: &Rows) -> Vec<Vec<Attachment>> {
        let mut batch = Batch::new(parents, rows);
        let Sensitivities { stacked, of_terms, of_sums, sums } = batch.sensitivities();
        let (terms, blocks) = (of_terms.size()[0] as usize, of_sums.size()[0] as usize);
        let responses = Tensor::cat(&[&of_terms, &(&of_sums * sums), &of_sums], 0);
        let (bases, residuals) = orthogonalise(&stacked);
        let discounts = (&self.costs + 3.0).pow_tensor_scalar(-thrift);
        let (mut term_numbers, mut block_numbers) = (&batch.wiring.term_numbers[..], &batch.wiring.block_numbers[..]);
        let of_parent = |(parent, sites, basis, residuals): (&Net, &Vec<Site>, Tensor, Tensor)| {
            let numbers = sites.iter().map(|site| match *site {
                Site::TimesTerm(index) => term_numbers[index],
                Site::TimesSum(index) => terms + block_numbers[index],
                Site::PlusSum(index) => terms + blocks + block_numbers[index],
            });
            let responses = responses.index_select(0, &rows.device.indices(numbers));
            term_numbers = &term_numbers[parent.all_terms().len()..];
            block_numbers = &block_numbers[parent.all_blocks().len()..];
            let width = parent.width() as i64;
            [responses, basis.narrow(0, -width, width), residuals, discounts.shallow_clone()]
        };
        let problems = izip!(parents, sites, bases.unbind(0), residuals.unbind(0)).map(of_parent).collect_vec();
        sites.par_iter().zip(problems).map(|(sites, problem)| self.best(sites, problem)).collect()
    }

    /// `responses` is `[sites, rows]`, `basis` `[width, rows]`, and `residuals` `[1, rows]`.
    fn best(&self, sites: &[Site], [responses, basis, residuals, discounts]: [Tensor; 4]) -> Vec<Attachment> {
        let directions = Tensor::cat(&[&residuals, &basis], 0);
        let overlaps = (responses.unsqueeze(1) * directions).matmul(&self.values.tr()); // [sites, 1 + width, atoms]
        let along = overlaps.select(1, 0);
        let absorbed = overlaps.slice(1, 1, None, 1).square_().sum_dim_intlist(1, false, Kind::Double);
        let lengths = responses.square().mm(&self.squares.tr()) * (1.0 + 1e-9) - absorbed; // [sites, atoms]
        let steps = &along / lengths;
        let explained = (along * &steps / residuals.square().sum(Kind::Double)).nan_to_num_(0.0, 0.0, 0.0);
        let merits = (-explained.clamp(0.0, 1.0 - 1e-9)).log1p_() * -discounts;
        let count = ATOMS_PER_SITE.min(self.atoms.len() as i64);
        let (merits, atoms) = merits.topk(count, 1, true, true);
        let sites = sites.iter().flat_map(|&site| std::iter::repeat_n(site, count as usize));
        izip!(sites, to_host::<i64>(&atoms), to_host::<f64>(&steps.gather(1, &atoms, false)), to_host(&merits))
            .filter(|(_, _, step, _)| step.is_normal())
            .map(|(site, atom, step, merit)| Attachment { site, atom: atom as usize, step, merit })
            .collect()
    }
}

/// From `[nets, width + 1, rows]`: an orthonormal basis `[nets, width, rows]` of each Jacobian, with
/// its zero rows first, and the residuals `[nets, 1, rows]` that no step in that basis removes.
fn orthogonalise(stacked: &Tensor) -> (Tensor, Tensor) {
    let width = stacked.size()[1] - 1;
    let (jacobian, residuals) = (stacked.narrow(1, 0, width), stacked.narrow(1, width, 1));
    let jacobian = (&jacobian / jacobian.norm_scalaropt_dim(2, 2, true)).nan_to_num_(0.0, 0.0, 0.0);
    let (spectrum, vectors) = jacobian.bmm(&jacobian.transpose(1, 2)).linalg_eigh("L");
    let lengths = spectrum.rsqrt().masked_fill_(&spectrum.le(LEAST_EIGENVALUE), 0.0);
    let basis = (vectors * lengths.unsqueeze(1)).transpose(1, 2).bmm(&jacobian);
    let left = &residuals - residuals.bmm(&basis.transpose(1, 2)).bmm(&basis);
    (basis, left)
}
