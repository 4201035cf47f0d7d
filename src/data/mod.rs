//! Tables as they are read, and the checked data set that a fit takes.

mod dataset;

pub use dataset::Dataset;
