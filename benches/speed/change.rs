//! What `--since` costs after an edit of one line, beside a check of that line's chapter alone.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::{Result, link, median_time, median_time_after};

/// The book is copied, with all that is in its folder.
pub fn of_book(root: &Path) -> Result<()> {
    let (copy, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let root = root.canonicalize()?;
    let (folder, name) = root.parent().zip(root.file_name()).ok_or("a book is a file")?;
    for entry in ignore::WalkBuilder::new(folder).build() {
        let path = entry?.into_path();
        let target = copy.path().join(path.strip_prefix(folder)?);
        if path.is_dir() { fs::create_dir_all(target)? } else { _ = fs::copy(&path, target)? }
    }
    let author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
    for step in ["init", "add .", "commit --no-gpg-sign --message book"] {
        Command::new("git").current_dir(&copy).args(author).args(step.split(' ')).output()?;
    }
    let check = |file: &Path, flags: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_derivcheck"));
        command.current_dir(&copy).env("DERIVCHECK_CACHE_DIR", cache.path());
        command.args(["check", "--format", "json"]).arg(file).args(flags);
        command
    };
    let report: Value = serde_json::from_slice(&check(name.as_ref(), &[]).output()?.stdout)?;
    let results = report["results"].as_array().ok_or("no results")?;
    let proved: Vec<_> = results.iter().filter(|it| it["verdict"] == "proved").collect();

    println!("\n| chapter | alone | the book, after one line of it changed | ratio |");
    println!("| --- | ---: | ---: | ---: |");
    for links in proved.chunk_by(|a, b| a["file"] == b["file"]) {
        let link = links[links.len() / 2];
        let chapter = Path::new(link["file"].as_str().ok_or("no file")?);
        let (alone, _) = median_time(&mut check(chapter, &["--no-cache"]))?;
        let (path, original) = (copy.path().join(chapter), fs::read(copy.path().join(chapter))?);
        // Each run gets a new typo, or all but the first would come from the cache.
        let edit = |run: usize| {
            let text = with_term(str::from_utf8(&original)?, link, run + 1);
            Ok(fs::write(&path, text.ok_or("no such place")?)?)
        };
        let (since, _) = median_time_after(edit, &mut check(name.as_ref(), &["--since", "HEAD"]))?;
        fs::write(&path, original)?;
        println!("| {} | {alone:.2} s | {since:.2} s | {:.1} |", chapter.display(), since / alone);
    }
    Ok(())
}

pub fn of_generated_book() -> Result<()> {
    const CHAPTERS: usize = 4;
    const LINKS: usize = 500;
    let folder = tempfile::tempdir()?;
    let mut root = String::from("\\documentclass{book}\n\\begin{document}\n");
    for chapter in 0..CHAPTERS {
        let block = |index| format!("Next,\n\\[ {} \\]\n", link(chapter * LINKS + index));
        let text = format!("\\chapter{{Next}}\n{}", (0..LINKS).map(block).collect::<String>());
        fs::write(folder.path().join(format!("c{chapter}.tex")), text)?;
        root += &format!("\\input{{c{chapter}}}\n");
    }
    fs::write(folder.path().join("book.tex"), root + "\\end{document}\n")?;
    of_book(&folder.path().join("book.tex"))
}

/// With a term too many on the link's right side.
fn with_term(text: &str, link: &Value, term: usize) -> Option<String> {
    let [line, column] = ["line", "column"].map(|it| Some(link[it].as_u64()? as usize - 1));
    let start: usize = text.split_inclusive('\n').take(line?).map(str::len).sum();
    let at = start + text[start..].char_indices().nth(column?)?.0;
    Some(format!("{}{term} + {}", &text[..at], &text[at..]))
}
