//! The files that a chunk of R Markdown or Quarto stands for, by knitr's option `child`.

/// Their names, or the expression that only R could work out. `None` if the chunk has none.
pub fn of<'a>(header: &'a str, body: &'a str) -> Option<Result<Vec<String>, &'a str>> {
    let value = option("child", header, body)?;
    let is_off = option("eval", header, body)
        .is_some_and(|it| ["F", "false", "no"].iter().any(|off| it.starts_with(off)));
    Some(if is_off { Ok(Vec::new()) } else { names(value) })
}

/// The text from an option's value on: in the header, or in the lines that start with `#|`.
fn option<'a>(name: &str, header: &'a str, body: &'a str) -> Option<&'a str> {
    [header, option_lines(body)].into_iter().find_map(|text| Some(&text[option_at(name, text)?..]))
}

pub fn option_lines(body: &str) -> &str {
    let is_option = |line: &&str| line.trim_start().starts_with("#|");
    &body[..body.split_inclusive('\n').take_while(is_option).map(str::len).sum()]
}

/// Where an option's value starts.
pub fn option_at(name: &str, text: &str) -> Option<usize> {
    text.match_indices(name).find_map(|(at, _)| {
        let value = text[at + name.len()..].trim_start().strip_prefix(['=', ':'])?;
        let start = text.len() - value.trim_start_matches(' ').len();
        text[..at].ends_with([' ', ',', '|']).then_some(start)
    })
}

fn names(value: &str) -> Result<Vec<String>, &str> {
    let (line, later) = value.split_once('\n').unwrap_or((value, ""));
    let line = line.trim().trim_start_matches("!expr ").trim_end_matches('}');
    let plain = |name: &str| name.trim().trim_matches(['"', '\'']).to_owned();
    if line.is_empty() {
        let items =
            later.lines().map_while(|it| it.trim_start_matches(['#', '|', ' ']).strip_prefix("- "));
        Ok(items.map(plain).collect())
    } else if let Some(list) = line.strip_prefix('[') {
        Ok(list.trim_end_matches(']').split(',').map(plain).collect())
    } else if !line.contains(['(', '"', '\'', ',']) && line.to_lowercase().ends_with("md") {
        Ok(vec![line.into()])
    } else {
        let expression = value.trim_start_matches("!expr ");
        evaluated(expression, 0).map(|(names, _)| names).ok_or(line)
    }
}

/// A string, or a call that lists or joins strings; and the text after it.
fn evaluated(text: &str, depth: usize) -> Option<(Vec<String>, &str)> {
    const MAX_DEPTH: usize = 4;
    let gap = |c: char| c.is_whitespace() || "#|,".contains(c);
    if let Some(quote) = text.chars().next().filter(|c| "\"'".contains(*c)) {
        return text[1..].split_once(quote).map(|(name, rest)| (vec![name.into()], rest));
    }
    let (function, mut rest) = text.split_once('(').filter(|_| depth < MAX_DEPTH)?;
    let mut parts = Vec::new();
    loop {
        rest = rest.trim_start_matches(gap);
        if let Some(after) = rest.strip_prefix(')') {
            return match function {
                "c" => Some((parts, after)),
                "file.path" | "here" | "here::here" => Some((vec![parts.join("/")], after)),
                _ => None,
            };
        }
        let (names, after) = evaluated(rest, depth + 1)?;
        parts.extend(names);
        rest = after;
    }
}
