//! A training step, a growth step and simplification, on one thread.

mod common;

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use gradlaw::workloads::{Workers, Workload};

const STEPS: usize = 6;

fn training(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("training step");
    for (nets, rows) in [(192, 64), (24, 512), (1, 10_000)] {
        let workload = Workload::new(common::table(rows, 4), nets);
        group.throughput(Throughput::Elements((nets * STEPS) as u64));
        group.bench_function(BenchmarkId::from_parameter(format!("{nets} nets, {rows} rows")), |bencher| {
            bencher.iter(|| workload.train(STEPS))
        });
    }
}

fn growth(criterion: &mut Criterion) {
    let workload = Workload::new(common::table(64, 4), 8);
    criterion.bench_function("growth step/8 parents, 64 rows", |bencher| bencher.iter(|| workload.grow()));
}

fn simplification(criterion: &mut Criterion) {
    let equations = common::searched_equations();
    let mut group = criterion.benchmark_group("simplification");
    group.throughput(Throughput::Elements(equations.len() as u64)).sample_size(10);
    group.bench_function("e-graph", |bencher| {
        bencher.iter(|| equations.iter().for_each(|equation| _ = black_box(equation.by_e_graph())))
    });
    group.bench_function("naive", |bencher| {
        bencher.iter(|| equations.iter().for_each(|equation| _ = black_box(equation.naively())))
    });
}

fn main() {
    Workers::new(1).unwrap().run(|| {
        let mut criterion = Criterion::default().configure_from_args();
        [training, growth, simplification].into_iter().for_each(|bench| bench(&mut criterion));
        criterion.final_summary();
    });
}
