//! Which files take names from which, by `use` or by a path in the code. A name that a module only
//! passes on counts for the file that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

type Segments<'c> = Vec<&'c str>;

#[derive(Default)]
struct Module<'c> {
    /// What each name of a `use` stands for.
    imported: BTreeMap<&'c str, Segments<'c>>,
    globs: Vec<Segments<'c>>,
    defined: BTreeSet<&'c str>,
    /// The paths in its code and in its private imports.
    used: Vec<Segments<'c>>,
}

/// Each largest set of files in which every one depends on every other.
pub fn circles(files: &[(PathBuf, String)]) -> BTreeSet<BTreeSet<PathBuf>> {
    let names = files.iter().map(|(path, _)| {
        let parts = path.iter().map(|part| part.to_str().unwrap().trim_end_matches(".rs"));
        parts.filter(|part| *part != "mod").collect::<Segments>()
    });
    let paths: BTreeMap<_, _> = names.clone().zip(files.iter().map(|(path, _)| path)).collect();
    let modules: Modules = names.zip(files.iter().map(|(_, code)| Module::read(code))).collect();
    let direct = modules.iter().map(|(name, module)| {
        let used = module.used.iter().filter_map(|path| definer(&modules, name, path));
        (paths[name], used.map(|it| paths[&it]).collect::<BTreeSet<_>>())
    });
    let direct: BTreeMap<_, _> = direct.collect();
    let reached = direct.keys().map(|&file| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![file]);
        while let Some(next) = open.pop() {
            open.extend(direct[next].iter().filter(|it| seen.insert(**it)));
        }
        (file, seen)
    });
    let reached: BTreeMap<_, _> = reached.collect();
    let circles = reached.iter().map(|(file, others)| {
        others.iter().filter(|it| reached[*it].contains(file)).map(|&it| it.clone()).collect()
    });
    circles.filter(|circle: &BTreeSet<_>| circle.len() > 1).collect()
}

type Modules<'c> = BTreeMap<Segments<'c>, Module<'c>>;

/// The module that defines what `path` names, as seen from the module `at`.
fn definer<'c>(modules: &Modules<'c>, at: &[&'c str], path: &[&'c str]) -> Option<Segments<'c>> {
    let here = || modules.contains_key(at).then(|| at.to_vec());
    let Some((&first, rest)) = path.split_first() else { return here() };
    let child = [at, &[first]].concat();
    match first {
        "crate" => return definer(modules, &[], rest),
        "super" => return definer(modules, at.split_last()?.1, rest),
        "self" => return definer(modules, at, rest),
        _ if !rest.is_empty() && modules.contains_key(&child) => {
            return definer(modules, &child, rest);
        }
        _ => {}
    }
    let module = modules.get(at)?;
    match module.imported.get(first) {
        // An import from another crate ends nowhere.
        Some(origin) if origin[0] == first && !modules.contains_key(&child) => None,
        Some(origin) if origin[..] != [first] => definer(modules, at, &[origin, rest].concat()),
        _ if module.defined.contains(first) => here(),
        _ if modules.contains_key(&child) => Some(child),
        _ => {
            let sources = module.globs.iter().filter_map(|glob| {
                let is_known =
                    |it: &str| it == "super" || modules.contains_key(&[at, &[it]].concat());
                is_known(glob[0]).then(|| definer(modules, at, glob))?
            });
            sources.into_iter().find(|source| modules[source].defined.contains(first))
        }
    }
}

impl<'c> Module<'c> {
    fn read(code: &'c str) -> Self {
        let (tokens, mut module) = (tokens(code), Self::default());
        let (mut rest, mut before) = (&tokens[..], "");
        while let [token, after @ ..] = rest {
            if *token == "use" && ["", ";", "{", "}", "]", ")", "pub"].contains(&before) {
                rest = after;
                module.import(&mut rest, Vec::new(), ["pub", ")"].contains(&before));
                continue;
            }
            let path = take_path(&mut rest);
            if ["struct", "enum", "trait", "type", "const", "static", "fn"].contains(&before) {
                module.defined.insert(token);
            }
            // A lone word in small letters is a variable, unless it is called.
            let is_item = token.starts_with(char::is_uppercase) || rest.first() == Some(&"(");
            if path.len() > 1 || is_item && before != "." {
                module.used.push(path);
            }
            before = token;
        }
        module
    }

    fn import(&mut self, rest: &mut &[&'c str], mut path: Segments<'c>, is_export: bool) {
        if rest[0] != "{" {
            path.extend(take_path(rest));
        }
        if let ["::", "{", after @ ..] | ["{", after @ ..] = rest {
            *rest = after;
            while rest[0] != "}" {
                self.import(rest, path.clone(), is_export);
                *rest = rest.strip_prefix(&[","]).unwrap_or(rest);
            }
            *rest = &rest[1..];
            return;
        }
        path.pop_if(|last| *last == "self");
        if let ["::", "*", after @ ..] = rest {
            *rest = after;
            self.globs.push(path.clone());
        } else if let ["as", name, after @ ..] = rest {
            *rest = after;
            self.imported.insert(name, path.clone());
        } else {
            self.imported.insert(path[path.len() - 1], path.clone());
        }
        if !is_export {
            self.used.push(path);
        }
    }
}

fn is_in_word(sign: char) -> bool {
    sign.is_alphanumeric() || sign == '_'
}

/// Words, `::` and single signs.
fn tokens(mut code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let word = code.find(|it| !is_in_word(it)).unwrap_or(code.len());
        let length = if code.starts_with("::") { 2 } else { word.max(first.len_utf8()) };
        tokens.extend((!first.is_whitespace()).then_some(&code[..length]));
        code = &code[length..];
    }
    tokens
}

/// Takes the next token, with the words that `::` joins to it.
fn take_path<'c>(rest: &mut &[&'c str]) -> Segments<'c> {
    let mut path = vec![rest[0]];
    *rest = &rest[1..];
    while let ["::", word, after @ ..] = rest
        && word.starts_with(is_in_word)
    {
        path.push(word);
        *rest = after;
    }
    path
}
