//! Every tuned number of the search, by the file that uses it. `benches/ablate.py` measures a change to any of them.
//!
//! Unless a comment says otherwise, they were tuned on textbook laws of physics and on
//! `benches/recovery/laws/tuning.jsonl`.

pub mod far_columns {
    /// A decay across the rows overflows at about three times this distance from zero, in ranges of the column.
    pub const VERY_FAR: f64 = 50.0;
    /// The start may lie this part of the range under the least value, if that makes it rounder.
    pub const SLACK: f64 = 0.1;
}

pub mod focus {
    /// The most columns of one restart. Dictionaries of a fixed size cover more too thinly.
    pub const MOST_COLUMNS: usize = 12;
}

pub mod search {
    use std::time::Duration;

    /// Each further layer costs every batch that has it the same overhead.
    pub const MAX_DEPTH: usize = 4;
    /// A net may cost this much more than the largest allowed size, since weights of one go unwritten.
    pub const SIZE_SLACK: f64 = 2.0;
    /// CUDA takes about a second to start. So a GPU joins a search that has lasted that long and has
    /// some seconds left, on a table with enough rows for a wide batch.
    pub const GPU_DELAY: Duration = Duration::from_secs(1);
    pub const GPU_TIME_LEFT: Duration = Duration::from_secs(4);
    pub const GPU_ROWS: usize = 200;
}

pub mod plan {
    /// The caps on a parent's cost that restarts take in turn, as multiples of the usual cost of a law.
    pub const CAPS: [f64; 5] = [1.5, 2.2, 1.0, 1.5, 3.0];
    pub const HIGHEST_CAP: f64 = 48.0;
    /// At the noise floor only a shorter net is of use, so parents may cost little more than the best.
    pub const DETOUR: f64 = 6.0;
    /// A net that is not exact, and costs more than this multiple, is a series and not a law.
    pub const LONGEST: f64 = 2.8;
    /// Rows of clean data or of a surrogate, and of noisy data.
    pub const ROWS: usize = 64;
    pub const NOISY_ROWS: usize = 200;
    /// The fall of the loss's logarithm for which the pool's prices are made.
    pub const FULL_FALL: f64 = 4.0;
    pub const MOST_CONTRAST: f64 = 10.0;
    /// The work of a restart grows with its number, up to a bound.
    pub const BUDGET: (usize, usize, usize) = (4_500_000, 400_000, 15_000_000);
    pub const SCOUT_BUDGET: usize = 1_400_000;
    /// Each strategy is on in every so many restarts, from this one on. With `(1, 1)` it never is.
    pub const BUILD_ON_OTHERS: (usize, usize) = (2, 1);
    pub const DISTRUST_SURROGATE: (usize, usize) = (7, 5);
    pub const RELATIVE_ERRORS: (usize, usize) = (4, 2);
    pub const PLAIN_SEEDS: (usize, usize) = (8, 4);
}

pub mod pool {
    /// The dearest net that is trained.
    pub const MAX_COST: f64 = 99.0;
    /// What fixing one trained exponent saves, on average, when those that become zero are counted.
    pub const SNAP_SAVING: f64 = 2.4;
    /// A loss so low that the net is worth following however long it is.
    pub const STRIKING_LOSS: f64 = -16.0;
    /// A net whose loss still falls is expected to gain this many times its recent fall, up to a bound.
    /// The right structure converges ever faster, and must not be dropped on the way.
    pub const PROMISE: f64 = 2.0;
    pub const MOST_PROMISE: f64 = 8.0;
    /// What a unit of cost takes off a follow-up's lead.
    pub const FOLLOW_UP_THRIFT: f64 = 0.2;
    /// What each visit adds to a parent's loss, so that look-alikes give way.
    pub const FATIGUE: f64 = 0.5;
    /// The range of what a unit of cost adds to a parent's loss.
    pub const PARENT_PRICES: (f64, f64) = (0.09, 1.0);
    /// A net is dropped if it cannot come within this loss of the nets of this share of its cost.
    pub const ADMISSION: (f64, f64) = (1.5, 0.6);
    /// How far behind the front a net may be and still have its exponents fixed, or get more steps.
    pub const SNAP_LAG: f64 = 0.7;
    pub const STEP_LAG: f64 = 1.0;
    /// Falls of the loss: the least that counts, and one that makes a tired parent fresh again.
    pub const NOTICEABLE: f64 = 0.02;
    pub const REFRESHING: f64 = 0.3;
}

pub mod restart {
    /// Steps of training at a time. Only follow-ups get more.
    pub const STEPS: usize = 6;
    /// Sweeps of the best net that a restart inherits.
    pub const SWEEPS: usize = 16;
    pub const SPARE_ROWS: usize = 512;
    /// Rows of the seeds' linear problems.
    pub const SEED_ROWS: usize = 128;
    /// The dearest term that is taken off the target before seeding.
    pub const DEAREST_OFFSET: f64 = 8.0;
    /// Parents in a round. Their children and the follow-ups fill about one batch.
    pub const PARENTS: usize = 12;
    /// Children of each parent: grown, refilled, pruned and mutated.
    pub const GROWN: usize = 6;
    pub const REFILLED: usize = 2;
    pub const PRUNED: usize = 3;
    pub const MUTATED: usize = 8;
    /// Follow-ups trained beside the children.
    pub const FOLLOW_UPS: usize = 90;
    pub const MOST_ROUNDS: usize = 60;
    /// What does not depend on the rows takes as long as this many, and a round's growth as long as
    /// training this many numbers.
    pub const OVERHEAD_ROWS: usize = 64;
    pub const OVERHEAD_WIDTH: usize = 1200;
    pub const ROUNDS_PER_DICTIONARY: usize = 4;
    /// Beside its leaders, a restart reports this many nets at each of these prices of cost.
    pub const REPORTED: usize = 5;
    pub const REPORT_PRICES: [f64; 2] = [0.05, 0.3];
    /// And this many that a surrogate cannot tell apart, since the data may.
    pub const TIES: usize = 16;
    /// On a small table, this many get their prior, and the likeliest of them are reported too.
    pub const PRICED: usize = 300;
    pub const LIKELIEST: usize = 20;
}

pub mod stopping {
    /// An exact net within this multiple of the usual cost is taken to be the law. Where the target has
    /// few digits, a short series can be exact too, and the second applies.
    pub const SHORT: (f64, f64) = (1.3, 0.6);
    pub const FULL_PRECISION: f64 = 1e-20;
    /// A longer one may be a series for the law, so the search goes on for one of this share of its cost.
    pub const SHORTER: f64 = 0.8;
    /// A description must shrink by this many nats to count as progress.
    pub const PROGRESS: f64 = 3.0;
    // The work that may pass without progress, tuned on textbook laws with and without noise. The first
    // two grow with the best net's cost, since a long net is the likelier to be a look-alike.
    pub const PATIENCE_WHEN_EXACT: f64 = 3e6;
    pub const PATIENCE_AT_NOISE_FLOOR: (f64, f64, f64) = (30e6, 3e6, 100e6);
    pub const PATIENCE_WITH_STRUCTURE: f64 = 400e6;
    /// The times as much patience at the noise floor where no net has a clear lead.
    pub const UNDECIDED: f64 = 4.0;
    /// A table of fewer rows supports fewer equations, and gets less patience.
    pub const FEW_ROWS: f64 = 50.0;
    /// At the noise floor it falls with the square of the rows under these. At 40, four times as much found no more.
    pub const FEW_NOISY_ROWS: f64 = 128.0;
}

pub mod wide {
    // Set from traces on an H200. The card serves one batch at a time, in 9 ms plus 4.5 µs for each start on 384 rows,
    // and the host takes 25 µs to make a start. With these, a round should take about as long as one on the CPU.

    /// The times as many parents, follow-ups and rows as a restart on the CPU has.
    pub const MORE_NETS: usize = 3;
    pub const MORE_ROWS: usize = 2;
    pub const STARTS: usize = 2;
    /// The nets in a round on the CPU.
    pub const USUAL_NETS: usize = 240;
    /// The times faster that a host thread gets through its nets when it does not train them.
    pub const SPEEDUP: usize = 2;
    /// Threads that feed the accelerator: some breed while another's batch trains. The rest search on the CPU.
    pub const FEEDERS: usize = 4;
    /// How far a further start may lie from the first: a factor on a weight, and a shift of an exponent.
    pub const WEIGHT_SPREAD: f64 = 3.0;
    pub const EXPONENT_SPREAD: f64 = 0.5;
}

pub mod calibration {
    /// The rows on which the scale is chosen.
    pub const SCALE_ROWS: usize = 1024;
    /// The prices of a net are worked out anew once the unexplained share has changed by this part.
    pub const STALE: f64 = 0.2;
}

pub mod rank {
    /// How many of the likeliest go on from the heat to all the rows.
    pub const FINALISTS: usize = 6;
    /// A net this many nats behind the best in the heat does not catch up.
    pub const HOPELESS: f64 = 40.0;
    /// Nets whose chi-squares differ by less are one function in two forms.
    pub const SAME: f64 = 0.1;
    /// The nats by which a law usually leads the next function.
    pub const CLEAR_LEAD: f64 = 4.0;
}

pub mod race {
    /// The rows of the heat, which every candidate runs: of the data, or of a surrogate.
    pub const HEAT_ROWS: usize = 512;
    pub const SURROGATE_HEAT_ROWS: usize = 192;
    pub const HEAT_STEPS: usize = 6;
    pub const FINAL_STEPS: usize = 2;
    /// How many are kept. Exact constants can still lift any of them to the top.
    pub const KEPT: usize = 12;
}

pub mod surrogate {
    /// With fewer rows, restarts can afford the data itself.
    pub const FEWEST_ROWS: usize = 600;
    pub const MOST_NETS: usize = 30;
    /// Monomials and shapes, each taken alone or times the best net.
    pub const MONOMIALS: usize = 30;
    pub const SHAPES: usize = 30;
    pub const TILTS: usize = 80;
    pub const PICKS: usize = 24;
    /// The chi-square that a part must explain to stay in the blend.
    pub const LEAST_GAIN: f64 = 5.0;
}

pub mod additive {
    pub const ROWS: usize = 3000;
    pub const MOST_TERMS: usize = 10;
    pub const MONOMIALS: usize = 60;
    pub const SHAPES: usize = 60;
}

pub mod dictionaries {
    /// Monomials in a dictionary.
    pub const FEW: usize = 45;
    pub const MANY: usize = 1200;
    pub const WITH_WAVES: usize = 120;
    pub const RANDOM_SIZES: [usize; 5] = [20, FEW, 90, 300, MANY];
    /// Atoms in a learned one.
    pub const LEARNED: usize = 80;
    /// A larger dictionary has room for dividing by columns.
    pub const LARGE: usize = 100;
    /// The functions that a random dictionary keeps.
    pub const RANDOM_FUNCTIONS: [usize; 3] = [4, 12, 99];
    pub const MOST_WAVE_COLUMNS: usize = 6;
}

pub mod linked {
    /// The atoms that a pursuit picks from a large dictionary, and from a small one.
    pub const MOST_PICKS: (usize, usize) = (16, 30);
    /// What an atom must take off the loss's logarithm to stay, in the longer and in the shorter kept.
    pub const LOW_PRICE: f64 = 0.9;
    pub const HIGH_PRICES: (f64, f64) = (1.2, 3.0);
}

pub mod mixtures {
    /// By how much a part's argument changes over the column's range.
    pub const NARROW: (f64, f64) = (5.0, 60.0);
    pub const ANY_WIDTH: (f64, f64) = (1.0, 60.0);
    pub const ATOMS: usize = 120;
    pub const MOST_PARTS: usize = 4;
    /// Where more columns bend the target, a mixture along one of them explains little.
    pub const MOST_COLUMNS: usize = 2;
}

pub mod power_law {
    /// Rounds of reweighting, which keep the zeros of the target from dominating its logarithm.
    pub const REWEIGHTINGS: usize = 4;
}

pub mod products {
    pub const SHAPES: usize = 1000;
    /// The most shapes in one product.
    pub const PICKS: usize = 5;
    /// Regressions on one dictionary. Each weighs the rows differently, and so takes its own path.
    pub const WEIGHTINGS: usize = 12;
    /// An exponent this near to a whole number is taken to be it.
    pub const REACH: f64 = 0.25;
}

pub mod roots {
    // The numbers here were set by eye, and checked on two laws of binding and of photosynthesis.

    /// The monomials of a dictionary, and the most that are picked.
    pub const MONOMIALS: [usize; 3] = [3, 6, 15];
    pub const MOST_PICKS: usize = 12;
    /// What an atom must take off the loss's logarithm to stay, in the longer and in the shorter kept.
    pub const PRICES: [f64; 2] = [0.5, 2.0];
}

pub mod growth {
    /// Sites of one parent that are scored at a time.
    pub const SITES: usize = 8;
}

pub mod moves {
    /// How often each move is tried. docs/benchmarks.md says how they were chosen.
    pub const RESHAPE: f64 = 6.0;
    pub const SWAP_ACTIVATION: f64 = 1.0;
    pub const SWAP_ENVELOPE: f64 = 1.5;
    pub const SWAP_POWER: f64 = 2.0;
    pub const SWAP_COLUMN: f64 = 1.5;
    pub const WIDEN_COLUMN: f64 = 1.5;
    pub const LIFT_SUM: f64 = 1.0;
    pub const SPLIT_TERM: f64 = 1.0;
    pub const BORROW: f64 = 1.0;
    pub const ECHO: f64 = 1.0;
}

pub mod periodogram {
    /// The transform spans this many times an argument's range, which resolves a third of a turn.
    pub const PADDING: f64 = 3.0;
    /// Slower waves are found without help.
    pub const FEWEST_TURNS: f64 = 1.0;
    /// A peak of noise has power one on average, and passes this once in 400,000 frequencies.
    pub const SIGNIFICANT_POWER: f64 = 13.0;
    pub const MOST_PEAKS: usize = 6;
}

pub mod atoms {
    /// How many atoms of each kind a dictionary holds.
    pub const PLAINEST_MONOMIALS: usize = 120;
    pub const OTHER_MONOMIALS: usize = 160;
    pub const SHAPED: usize = 300;
    pub const WAVE_ARGUMENTS: usize = 100;
    /// Blocks of known nets up to this cost become atoms.
    pub const DEAREST_PIECE: f64 = 12.0;
}

pub mod vocabulary {
    /// How many monomials a vocabulary keeps at hand.
    pub const MONOMIALS: usize = 2000;
    /// The most columns that enter a term when its exponents are released.
    pub const MOST_NEWCOMERS: usize = 8;
}

pub mod shapes {
    /// Where a constant term starts, against a typical target of one.
    pub const SMALL_BASELINE: f64 = 0.01;
}
