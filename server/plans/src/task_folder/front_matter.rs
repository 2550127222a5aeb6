//! The YAML at the top of a task file. Each key is parsed alone, so that one broken line does not lose the
//! others.

use std::collections::BTreeMap;

use crate::markdown;

pub(super) struct FrontMatter {
    /// Scalars stay text, so the id `01` is not the number 1. A lone value is a list of one.
    fields: BTreeMap<String, Vec<String>>,
    /// The lines of the file at which a key is not valid YAML.
    pub broken_lines: Vec<usize>,
}

impl FrontMatter {
    /// The front matter, if the text has any, and the rest.
    pub(super) fn split(text: &str) -> (Option<Self>, &str) {
        let Some((yaml, body)) = markdown::split_front_matter(text).or_else(|| split_unclosed(text)) else {
            return (None, text);
        };
        let opening = text.lines().take_while(|line| line.trim().is_empty()).count() + 1;
        let mut keys: Vec<(usize, String)> = Vec::new();
        for (line, number) in yaml.lines().zip(opening + 1..) {
            // YAML forbids the tabs that an editor may indent with.
            let line = " ".repeat(markdown::indent(line)) + line.trim() + "\n";
            match keys.last_mut() {
                Some((_, key)) if !line.starts_with(char::is_alphanumeric) => key.push_str(&line),
                _ => keys.push((number, line)),
            }
        }
        let mut matter = Self { fields: BTreeMap::new(), broken_lines: Vec::new() };
        if markdown::split_front_matter(text).is_none() {
            matter.broken_lines.push(opening);
        }
        keys.into_iter().for_each(|(line, yaml)| matter.add(line, &yaml));
        (Some(matter), body)
    }

    fn add(&mut self, line: usize, yaml: &str) {
        let Some((key, written)) = yaml.split_once(':') else { return };
        let lone = |field: BTreeMap<String, Option<String>>| field.into_values().flatten().collect();
        let listed = |field: BTreeMap<String, Vec<String>>| field.into_values().flatten().collect();
        let values =
            serde_saphyr::from_str(yaml).map(lone).or_else(|_| serde_saphyr::from_str(yaml).map(listed));
        let values = values.unwrap_or_else(|_| {
            if serde_saphyr::from_str::<serde_json::Value>(yaml).is_err() {
                self.broken_lines.push(line);
            }
            written.lines().map(|line| markdown::list_item(line).unwrap_or(line.trim()).to_owned()).collect()
        });
        self.fields.insert(key.trim().to_lowercase().replace(['_', '-'], ""), values);
    }

    /// `key` is in lower case and without separators: `dependson` finds `depends_on` and `dependsOn`.
    pub(super) fn list(&self, key: &str) -> Option<&[String]> {
        self.fields.get(key).map(Vec::as_slice)
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        Some(self.list(key)?.join(" ").trim().to_owned()).filter(|text| !text.is_empty())
    }
}

/// Front matter whose closing `---` is missing ends at the first empty line.
fn split_unclosed(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start().strip_prefix("---\n")?;
    Some(rest.split_once("\n\n").unwrap_or((rest, "")))
}
