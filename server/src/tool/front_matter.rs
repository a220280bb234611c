//! The few lines of YAML at the top of a skill's or an agent's Markdown.

const VALUE_LIMIT: usize = 1024;

#[derive(Debug, Default)]
pub struct FrontMatter<'a> {
    fields: Vec<(&'a str, Vec<&'a str>)>,
    pub body: &'a str,
}

impl<'a> FrontMatter<'a> {
    /// Nothing, if it opens and never closes. A text without any is all body.
    pub fn read(text: &'a str) -> Option<Self> {
        let text = text.trim_start();
        let mut lines = text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
            return Some(Self { fields: Vec::new(), body: text });
        };
        let (mut fields, mut read) = (Vec::<(&str, Vec<&str>)>::new(), opening.len());
        for line in lines {
            read += line.len();
            match (line.trim_end(), fields.last_mut()) {
                ("---", _) => return Some(Self { fields, body: text.get(read..)? }),
                (line, _) if line.is_empty() || line.starts_with('#') => {}
                (line, Some((_, value))) if line.starts_with([' ', '\t', '-']) => value.push(line),
                (line, _) => {
                    let (key, first) = line.split_once(':').unwrap_or((line, ""));
                    let first = Some(first).filter(|first| !first.trim().starts_with(['>', '|']));
                    fields.push((key.trim(), first.into_iter().collect()));
                }
            }
        }
        None
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|(key, _)| *key)
    }

    /// One value, on one line. It may be quoted, or go on over indented lines.
    pub fn text(&self, key: &str) -> Option<String> {
        let value = self.lines(key)?.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        let unquoted =
            ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        let value: String = unquoted.unwrap_or(&value).chars().take(VALUE_LIMIT).collect();
        (!value.is_empty()).then_some(value)
    }

    /// Words in a row, in brackets, or one to a line. A key with none is an empty list, not a missing one.
    pub fn words(&self, key: &str) -> Option<Vec<String>> {
        let lines = self.lines(key)?.filter_map(|line| line.split('#').next());
        let words = lines.flat_map(|line| line.split([' ', '\t', ',', '[', ']', '"', '\'']));
        Some(words.filter(|word| !matches!(*word, "" | "-")).map(str::to_owned).collect())
    }

    fn lines(&self, key: &str) -> Option<impl Iterator<Item = &str>> {
        let (_, lines) = self.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        Some(lines.iter().copied())
    }
}
