//! Tells what a query asks for from the values that it happens to mention: paths, addresses, quotes, placeholders.

/// For text in quotes, which is usually a title or a search term.
const QUOTED_WEIGHT: f32 = 0.5;
const PLACEHOLDER_WEIGHT: f32 = 0.3;
/// For what a value implies: a path is about a file of some type, an address about some site.
const IMPLIED_WEIGHT: f32 = 0.7;

#[derive(Debug, PartialEq)]
pub struct Span<'a> {
    pub text: &'a str,
    pub weight: f32,
}

/// The parts of folded `query` that are worth searching for, in order.
pub fn spans(query: &str) -> Vec<Span<'_>> {
    let mut spans = Vec::new();
    let mut rest = query;
    while let Some((before, inside, weight, after)) = first_enclosed(rest) {
        read_values(before, 1.0, &mut spans);
        read_values(inside, weight, &mut spans);
        rest = after;
    }
    read_values(rest, 1.0, &mut spans);
    spans
}

fn first_enclosed(text: &str) -> Option<(&str, &str, f32, &str)> {
    text.char_indices().find_map(|(at, opening)| {
        let (before, rest) = (&text[..at], &text[at + opening.len_utf8()..]);
        let (closing, weight) = match opening {
            '<' => ('>', PLACEHOLDER_WEIGHT),
            '{' => ('}', PLACEHOLDER_WEIGHT),
            '"' | '\'' if !before.ends_with(|last: char| last.is_ascii_alphanumeric()) => (opening, QUOTED_WEIGHT),
            '“' => ('”', QUOTED_WEIGHT),
            '「' => ('」', QUOTED_WEIGHT),
            '《' => ('》', QUOTED_WEIGHT),
            _ => return None,
        };
        rest.split_once(closing).map(|(inside, after)| (before, inside, weight, after))
    })
}

fn read_values<'a>(mut text: &'a str, weight: f32, spans: &mut Vec<Span<'a>>) {
    while let Some(first) = text.chars().next() {
        let end = text.find(|next: char| next.is_ascii_graphic() != first.is_ascii_graphic());
        let chunk;
        (chunk, text) = text.split_at(end.unwrap_or(text.len()));
        match implied_by(chunk.trim_matches(['(', ')', ',', '.', ';', ':', '?', '!', '`'])) {
            Some(words) => spans.extend(words.into_iter().map(|text| Span { text, weight: IMPLIED_WEIGHT })),
            None => spans.push(Span { text: chunk, weight }),
        }
    }
}

fn implied_by(value: &str) -> Option<Vec<&str>> {
    if let Some((_, address)) = value.split_once("://") {
        let host = address.split(['/', ':', '?']).next().unwrap_or(address);
        return Some(host.rsplit('.').skip(1).take(1).chain(["url"]).collect());
    }
    if value.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.')) {
        return Some(vec!["email"]);
    }
    let is_path = ["/", "~/", "./"].iter().any(|root| value.starts_with(root)) || value.contains('\\');
    let name = value.rsplit(['/', '\\']).next().filter(|_| is_path)?;
    Some(name.rsplit_once('.').map_or(vec!["directory"], |(_, extension)| vec![extension, "file"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weighed(query: &str, weight: f32) -> Vec<&str> {
        let spans = spans(query).into_iter().filter(|span| span.weight == weight && span.text != " ");
        spans.map(|span| span.text).collect()
    }

    #[test]
    fn values_give_way_to_what_they_imply() {
        let query = "把https://www.example.com/a/b存到~/notes/tax.xlsx, C:\\tmp or ann@example.org.";
        assert_eq!(weighed(query, IMPLIED_WEIGHT), ["example", "url", "xlsx", "file", "directory", "email"]);
    }

    #[test]
    fn an_apostrophe_opens_no_quote() {
        let query = "today's 'daily' note in <folder>'s";
        assert_eq!(weighed(query, 1.0), ["today's", "note", "in", "'s"]);
    }
}
