//! Refuses, before the work, outputs that would fail or do harm after it.
//!
//! Files are told apart by device and inode, which no spelling of a path and no link can hide.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use crate::runtime::Error;

/// A regular file. Pipes, terminals and devices have no identity here, since writing replaces nothing in them.
#[derive(Clone, Copy, PartialEq)]
pub struct Identity(u64, u64);

impl Identity {
    pub fn of(path: &Path) -> Option<Self> {
        Self::new(fs::metadata(path))
    }

    /// For a table, where `-` is standard input.
    pub fn of_table(path: &Path) -> Option<Self> {
        if path == Path::new("-") { Self::of_stream(io::stdin()) } else { Self::of(path) }
    }

    fn of_stream(stream: impl AsFd) -> Option<Self> {
        Self::new(stream.as_fd().try_clone_to_owned().and_then(|own| File::from(own).metadata()))
    }

    fn new(metadata: io::Result<Metadata>) -> Option<Self> {
        metadata.ok().filter(Metadata::is_file).map(|file| Self(file.dev(), file.ino()))
    }
}

/// The files that a command reads or writes, each with what it is to the user.
pub struct Files {
    taken: Vec<(Option<Identity>, &'static str)>,
    /// Outputs that do not exist yet. They stand empty for as long as the check lasts, so that they have an identity.
    placeholders: Vec<PathBuf>,
}

impl Files {
    /// Refuses a standard output that goes to one of the `inputs`.
    pub fn new(inputs: &[(Option<Identity>, &'static str)]) -> anyhow::Result<Self> {
        let mut files = Self { taken: inputs.to_vec(), placeholders: Vec::new() };
        let stdout = Identity::of_stream(io::stdout());
        if let Some(role) = files.role_of(stdout, None) {
            bail!("standard output goes to {role}; send it to another file");
        }
        files.taken.push((stdout, "where standard output goes"));
        files.taken.push((Identity::of_stream(io::stderr()), "where standard error goes"));
        Ok(files)
    }

    /// Adds an output, which may replace only the input whose role it `updates`. Returns the path to write to.
    pub fn add_output(&mut self, path: &Path, role: &'static str, updates: Option<&str>) -> anyhow::Result<PathBuf> {
        let clash = self.role_of(Identity::of(path), updates);
        ensure!(clash.is_none(), "{} is {}; choose another name for {role}", path.display(), clash.unwrap_or_default());
        let written = self.probe(path).map_err(|reason| Error::Write { path: path.to_owned(), reason })?;
        self.taken.push((Identity::of(path), role));
        Ok(written)
    }

    fn role_of(&self, file: Option<Identity>, except: Option<&str>) -> Option<&'static str> {
        let roles = self.taken.iter().filter(|(taken, _)| file.is_some() && *taken == file);
        roles.map(|&(_, role)| role).find(|&role| Some(role) != except)
    }

    /// Does what saving will do. A link to a file that does not exist yet is followed, so that saving keeps the link.
    fn probe(&mut self, path: &Path) -> io::Result<PathBuf> {
        match fs::metadata(path) {
            Ok(existing) if existing.is_file() || existing.is_dir() => {
                OpenOptions::new().append(true).open(path)?;
                tempfile::tempfile_in(fs::canonicalize(path)?.parent().unwrap_or(path))?;
            }
            Ok(_) => {} // a device or a pipe
            Err(reason) if reason.kind() == io::ErrorKind::NotFound => {
                OpenOptions::new().append(true).create(true).open(path)?;
                let created = fs::canonicalize(path)?;
                self.placeholders.push(created.clone());
                return Ok(if path.is_symlink() { created } else { path.to_owned() });
            }
            Err(reason) => return Err(reason),
        }
        Ok(path.to_owned())
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        self.placeholders.iter().for_each(|path| drop(fs::remove_file(path)));
    }
}
