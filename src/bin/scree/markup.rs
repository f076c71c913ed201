//! Keeps users' text as text within other languages.

/// For HTML and SVG, between tags or within double quotes. XML has no way to write most control characters.
pub fn xml_text(text: &str) -> String {
    let is_barred =
        |letter: char| (letter.is_control() && !"\t\n\r".contains(letter)) || "\u{fffe}\u{ffff}".contains(letter);
    text.replace(is_barred, "\u{fffd}")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
pub fn csv_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
