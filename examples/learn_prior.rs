//! Derives the prior on equations from the catalogue, without the laws that are named as arguments:
//!
//! ```sh
//! cargo run --release --example learn_prior > /tmp/counts.tsv && mv /tmp/counts.tsv src/score/prior/counts.tsv
//! ```

fn main() {
    print!("{}", gradlaw::workloads::learn_prior(&std::env::args().skip(1).collect::<Vec<_>>()));
}
