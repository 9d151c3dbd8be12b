//! Results that are kept between runs, by content, settings and version. Whatever goes wrong here
//! is only a miss.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::finding::Checked;
use crate::pipeline::{self, Options};
use crate::source::Derivation;

/// An entry that has not been written for so long is removed.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    folder: PathBuf,
    /// Tells two builds of one version apart.
    build: (u64, SystemTime),
    opened: SystemTime,
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Cache {
    /// To be opened before any file is read.
    pub fn open() -> Option<Self> {
        let named = std::env::var_os("DERIVCHECK_CACHE_DIR").filter(|it| !it.is_empty());
        let folder = named.map(PathBuf::from).or_else(dirs::cache_dir)?.join("derivcheck");
        let program = std::env::current_exe().and_then(fs::metadata).ok()?;
        let cache = Self {
            folder,
            build: (program.len(), program.modified().ok()?),
            opened: SystemTime::now(),
        };
        cache.prune();
        Some(cache)
    }

    fn prune(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age =
                entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
            if entry.path().extension().is_some_and(|it| it == "result") && age > Some(LIFETIME) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    /// `read` are the other files that went into the derivation, or were looked for.
    pub fn check(&self, derivation: &Derivation, read: &[PathBuf], options: &Options) -> Checked {
        let Some(key) = self.key(derivation, read, options) else {
            return pipeline::check(derivation, options);
        };
        let path = &derivation.file.path;
        let entry = self
            .folder
            .join(format!("{:016x}.result", hash_of((path, std::path::absolute(path).ok()))));
        let seal = |body: &[u8]| hash_of((key, body)).to_le_bytes();
        let stored = fs::read(&entry).unwrap_or_default();
        let body = stored.split_first_chunk().filter(|(found, body)| **found == seal(body));
        body.and_then(|(_, body)| Checked::restored(body, derivation)).unwrap_or_else(|| {
            let checked = pipeline::check(derivation, options);
            let store = |body: Vec<u8>| {
                fs::create_dir_all(&self.folder).ok()?;
                let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
                file.write_all(&[&seal(&body)[..], &body].concat()).ok()?;
                file.persist(&entry).ok()
            };
            checked.stored(derivation).and_then(store);
            checked
        })
    }

    /// `None` if a file may have changed since it was read.
    fn key(&self, derivation: &Derivation, read: &[PathBuf], options: &Options) -> Option<u64> {
        let contents = |path: &PathBuf| {
            let bytes = path.is_file().then(|| fs::read(path).ok()).flatten();
            let modified =
                bytes.as_ref().and_then(|_| fs::metadata(path).and_then(|it| it.modified()).ok());
            modified.is_none_or(|at| at < self.opened).then(|| hash_of((path, bytes)))
        };
        let mut others = read.iter().map(contents).collect::<Option<Vec<_>>>()?;
        others.sort_unstable();
        others.dedup();
        let texts: Vec<_> =
            derivation.parts.iter().chain([&derivation.file]).map(|it| it.bytes()).collect();
        let Options { trials, only } = options;
        Some(hash_of((
            env!("CARGO_PKG_VERSION"),
            self.build,
            trials.seed,
            trials.count,
            only,
            texts,
            others,
        )))
    }
}
