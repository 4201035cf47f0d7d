//! Refuses, before the search, output paths that would fail or do harm after it.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::ensure;
use itertools::Itertools;

use crate::Error;

pub fn check_paths(table: &Path, outputs: &[&Path]) -> anyhow::Result<()> {
    let table = if table == Path::new("-") { Path::new("/dev/stdin") } else { table };
    for &path in outputs {
        ensure!(!is_same_file(table, path), "{} is the table; choose another name for the output", path.display());
        probe(path).map_err(|reason| Error::Write { path: path.to_owned(), reason })?;
    }
    for [a, b] in outputs.iter().array_combinations() {
        ensure!(
            !is_same_file(a, b) && std::path::absolute(a)? != std::path::absolute(b)?,
            "two outputs go to {}",
            a.display()
        );
    }
    Ok(())
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    identity(a).is_some() && identity(a) == identity(b)
}

/// Does what saving will do, and leaves no trace.
fn probe(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(existing) if existing.is_file() || existing.is_dir() => {
            OpenOptions::new().append(true).open(path)?;
            tempfile::tempfile_in(fs::canonicalize(path)?.parent().unwrap_or(path)).map(drop)
        }
        Ok(_) => Ok(()), // a device or a pipe
        Err(_) => fs::File::create_new(path).and_then(|_| fs::remove_file(path)),
    }
}
