//! Results that are kept between runs, by content, settings and version. Whatever goes wrong here
//! is only a miss.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::finding::Checked;
use crate::pipeline::{Chapter, Options};
use crate::source::fingerprint;

/// An entry that has not been written for so long is removed.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    folder: PathBuf,
    /// Tells two builds of one version apart.
    build: (u64, SystemTime),
}

impl Cache {
    pub fn open() -> Option<Self> {
        let named = std::env::var_os("DERIVCHECK_CACHE_DIR").filter(|it| !it.is_empty());
        let folder = named.map(PathBuf::from).or_else(dirs::cache_dir)?.join("derivcheck");
        let program = std::env::current_exe().and_then(fs::metadata).ok()?;
        let cache = Self { folder, build: (program.len(), program.modified().ok()?) };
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

    pub fn get(&self, chapter: &Chapter, options: &Options) -> Option<Checked> {
        let (key, entry) = self.entry(chapter, options);
        let stored = fs::read(entry).ok()?;
        let (found, body) = stored.split_first_chunk()?;
        (*found == seal(key, body)).then(|| Checked::restored(body, &chapter.derivation))?
    }

    pub fn put(&self, chapter: &Chapter, options: &Options, checked: &Checked) -> Option<()> {
        let (key, entry) = self.entry(chapter, options);
        let body = checked.stored(&chapter.derivation)?;
        fs::create_dir_all(&self.folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
        file.write_all(&[&seal(key, &body)[..], &body].concat()).ok()?;
        file.persist(entry).ok().map(drop)
    }

    fn entry(&self, chapter: &Chapter, Options { trials, only }: &Options) -> (u128, PathBuf) {
        let program = (env!("CARGO_PKG_VERSION"), self.build);
        let key = fingerprint((program, trials.seed, trials.count, only, chapter));
        (key, self.folder.join(format!("{key:032x}.result")))
    }
}

fn seal(key: u128, body: &[u8]) -> [u8; 16] {
    fingerprint((key, body)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Verdict;
    use crate::report::DEFAULT_TRIALS;

    #[test]
    fn a_file_that_is_replaced_during_a_run_leaves_no_stale_result() {
        let site = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(site.path().join(name), text).unwrap();
        write("post.md", r"$$(a + b)^2 = a^2 + \kk ab + b^2$$");
        write("derivcheck.toml", "macro-files = ['macros.tex']");
        let cache = Cache { folder: site.path().join("cache"), build: (0, SystemTime::UNIX_EPOCH) };
        let load = || crate::source::load(&site.path().join("post.md")).derivation.unwrap();
        let options = Options { trials: DEFAULT_TRIALS, only: None };
        let work = crate::cli::results::Work { options: &options, cache: Some(&cache) };
        let verdict = |it: &_| work.check(&Chapter::all_of(it)[0]).groups[0].findings[0].verdict;

        write("macros.tex", r"\newcommand{\kk}{2}");
        let read_before = load();
        write("macros.tex", r"\newcommand{\kk}{3}");
        let macros = fs::File::options().write(true).open(site.path().join("macros.tex"));
        macros.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert_eq!(verdict(&read_before), Verdict::Proved);
        assert_eq!(verdict(&load()), Verdict::Suspect);
        assert_eq!(fs::read_dir(&cache.folder).unwrap().count(), 2);
    }
}
