//! Decodes bytes to text with `\n` line endings.

use crate::model::Problem;
use encoding_rs::Encoding;

/// Decodes as Python does: by the coding line if there is one, else as UTF-8, with or without a byte-order mark.
pub fn decode_python(bytes: &[u8]) -> (String, Option<Problem>) {
    if let Some(refusal) = refuse_non_text(bytes, "Python") {
        return refusal;
    }
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let Some((line, label)) = coding_line(bytes) else { return decode_utf8(bytes) };
    match decode_as(&label, bytes) {
        _ if label == "utf8" || label.starts_with("utf-8") => decode_utf8(bytes),
        Some((text, has_errors)) => {
            let text = unify_line_ends(text);
            let bad = text.find(char::REPLACEMENT_CHARACTER).filter(|_| has_errors);
            let message = format!("bytes that are not {label}; correct the coding line or save the file as UTF-8");
            let problem = bad.map(|at| Problem::at(line_at(text.as_bytes(), at), message));
            (text, problem)
        }
        None => (
            decode_utf8(bytes).0,
            Some(Problem::at(line, format!("unknown encoding `{label}`; save the file as UTF-8"))),
        ),
    }
}

pub fn decode_rust(bytes: &[u8]) -> (String, Option<Problem>) {
    refuse_non_text(bytes, "Rust").unwrap_or_else(|| decode_utf8(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)))
}

/// If the file is UTF-16 or binary, returns whatever text can be shown, and the problem to report.
fn refuse_non_text(bytes: &[u8], language: &str) -> Option<(String, Option<Problem>)> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != encoding_rs::UTF_8) {
        let message = format!("saved as {}, which {language} cannot read; save it as UTF-8", encoding.name());
        return Some((decode_text(bytes), Some(Problem::at(1, message))));
    }
    let at = memchr::memchr(0, bytes)?;
    let problem = Problem::at(line_at(bytes, at), "a NUL byte, so this is not text; save it as UTF-8 or exclude it");
    Some((String::new(), Some(problem)))
}

/// Decodes UTF-8, or whatever a byte-order mark declares.
pub fn decode_text(bytes: &[u8]) -> String {
    unify_line_ends(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

fn decode_utf8(bytes: &[u8]) -> (String, Option<Problem>) {
    let (text, has_errors) = encoding_rs::UTF_8.decode_without_bom_handling(bytes);
    let line = has_errors.then(|| line_at(bytes, Encoding::utf8_valid_up_to(bytes)));
    let problem = line.map(|line| Problem::at(line, "bytes that are not UTF-8; save the file as UTF-8"));
    (unify_line_ends(text.into_owned()), problem)
}

fn unify_line_ends(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn line_at(bytes: &[u8], offset: usize) -> u32 {
    let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    (0..offset).filter(|&at| ends_line(at)).count() as u32 + 1
}

/// The encoding that a comment on one of the first two lines declares (PEP 263).
fn coding_line(bytes: &[u8]) -> Option<(u32, String)> {
    let head = unify_line_ends(String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).into_owned());
    let lines = head.lines().take(2).map(str::trim_start).take_while(|line| line.is_empty() || line.starts_with('#'));
    lines.zip(1..).find_map(|(line, number)| {
        let value = line.split("coding").skip(1).find_map(|rest| rest.strip_prefix([':', '=']))?.trim_start();
        let label: String = value.chars().take_while(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).collect();
        (!label.is_empty()).then(|| (number, label.to_ascii_lowercase().replace('_', "-")))
    })
}

/// encoding_rs knows the web's labels, which spell some encodings differently and read Latin-1 as Windows-1252.
fn decode_as(label: &str, bytes: &[u8]) -> Option<(String, bool)> {
    let label = ["-unix", "-dos", "-mac"].iter().find_map(|suffix| label.strip_suffix(suffix)).unwrap_or(label);
    let compact = label.replace('-', "");
    let web_label = match compact.as_str() {
        "latin1" | "latin" | "l1" | "iso88591" | "isolatin1" | "8859" | "cp819" => {
            return Some((encoding_rs::mem::decode_latin1(bytes).into_owned(), false));
        }
        "ascii" | "usascii" | "646" => {
            let text =
                bytes.iter().map(|&byte| if byte.is_ascii() { byte as char } else { char::REPLACEMENT_CHARACTER });
            return Some((text.collect(), !bytes.is_ascii()));
        }
        "cp932" | "mskanji" | "shiftjis" => "shift_jis",
        "cp936" | "euccn" => "gbk",
        "cp949" | "uhc" | "euckr" => "euc-kr",
        "cp950" => "big5",
        "eucjp" | "ujis" => "euc-jp",
        "iso2022jp" => "iso-2022-jp",
        "macroman" => "macintosh",
        "maccyrillic" => "x-mac-cyrillic",
        "latin7" => "iso-8859-13",
        "latin8" => "iso-8859-14",
        "latin9" => "iso-8859-15",
        "latin10" => "iso-8859-16",
        _ => label,
    };
    if let Some(encoding) = Encoding::for_label_no_replacement(web_label.as_bytes())
        .or_else(|| Encoding::for_label_no_replacement(compact.as_bytes()))
    {
        let (text, has_errors) = encoding.decode_without_bom_handling(bytes);
        return (encoding.output_encoding() == encoding).then(|| (text.into_owned(), has_errors));
    }
    let code_page: u16 = compact.trim_start_matches("cp").trim_start_matches("ibm").parse().ok()?;
    Some((oem_cp::code_table::DECODING_TABLE_CP_MAP.get(&code_page)?.decode_string_lossy(bytes), false))
}
