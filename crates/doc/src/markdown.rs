//! Documentation comments to HTML. A comment can add no element, attribute or script of its own.

use pulldown_cmark::{BrokenLink, CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

const SAFE_SCHEMES: [&str; 3] = ["http", "https", "mailto"];
/// The page has the headings above those of a comment.
const HEADING_OFFSET: usize = 2;

/// Gives the address of the item that a path names.
pub type Locate<'l> = &'l dyn Fn(&str) -> Option<String>;

pub fn to_html(text: &str, locate: Locate) -> String {
    render(events(text, locate))
}

/// The first paragraph, with no element around it.
pub fn summary_html(text: &str, locate: Locate) -> String {
    render(summary(text, locate))
}

pub fn summary_text(text: &str, locate: Locate) -> String {
    let words = |event| match event {
        Event::Text(text) | Event::Code(text) => Some(CowStr::into_string(text)),
        Event::SoftBreak | Event::HardBreak => Some(" ".to_owned()),
        _ => None,
    };
    summary(text, locate).filter_map(words).collect()
}

fn render<'t>(events: impl Iterator<Item = Event<'t>>) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn summary<'t>(text: &'t str, locate: Locate<'t>) -> impl Iterator<Item = Event<'t>> {
    let from_paragraph = events(text, locate).skip_while(|event| *event != Event::Start(Tag::Paragraph));
    from_paragraph.skip(1).take_while(|event| *event != Event::End(TagEnd::Paragraph))
}

fn events<'t>(text: &'t str, locate: Locate<'t>) -> impl Iterator<Item = Event<'t>> {
    let to_item = move |link: BrokenLink<'t>| {
        let path = link.reference.trim_matches('`');
        locate(path).map(|_| (path.to_owned().into(), "".into()))
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    // For each open link or image, whether it was kept.
    let mut kept = Vec::new();
    Parser::new_with_broken_link_callback(text, options, Some(to_item)).filter_map(move |mut event| {
        match &mut event {
            Event::Html(html) | Event::InlineHtml(html) => return Some(Event::Text(html.clone())),
            Event::Start(Tag::HtmlBlock) => return Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => return Some(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::CodeBlock(kind)) => *kind = CodeBlockKind::Indented,
            Event::Start(Tag::Heading { level, .. }) | Event::End(TagEnd::Heading(level)) => {
                *level = HeadingLevel::try_from(*level as usize + HEADING_OFFSET).unwrap_or(HeadingLevel::H6);
            }
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                match locate(dest_url) {
                    Some(address) => *dest_url = address.into(),
                    None if *link_type == LinkType::Email || is_safe(dest_url) => {}
                    None => {
                        kept.push(false);
                        return None;
                    }
                }
                kept.push(true);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => return kept.pop()?.then_some(event),
            _ => {}
        }
        Some(event)
    })
}

/// Whether an address is relative, or of a scheme that runs nothing.
fn is_safe(address: &str) -> bool {
    let start = address.split(['/', '?', '#']).next().unwrap_or_default();
    start.split_once(':').is_none_or(|(scheme, _)| SAFE_SCHEMES.iter().any(|safe| scheme.eq_ignore_ascii_case(safe)))
}
