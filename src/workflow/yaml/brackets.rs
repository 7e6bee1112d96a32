//! Finding deep nesting without the parser, whose time grows with the square of the depth.

/// Each offset at which `depth` more brackets seem to be open. Only the parser knows for sure.
pub(super) fn deep_places(text: &str, depth: usize) -> impl Iterator<Item = usize> {
    let (mut open, mut before) = (0_usize, b'\n');
    // The byte that ends the quotation or the comment that the scan is in.
    let mut skipping_to = None;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        let previous = std::mem::replace(&mut before, byte);
        let starts_token = b"[{,: \t\n".contains(&previous);
        match (byte, skipping_to) {
            (b'\n', _) => skipping_to = None,
            (_, Some(end)) if byte == end && previous != b'\\' => skipping_to = None,
            (_, Some(_)) => {}
            (b'"' | b'\'', None) if starts_token => skipping_to = Some(byte),
            (b'#', None) if previous.is_ascii_whitespace() => skipping_to = Some(b'\n'),
            (b'[' | b'{', None) => open += 1,
            (b']' | b'}', None) => open = open.saturating_sub(1),
            _ => {}
        }
        (open == depth).then(|| {
            open = 0;
            at + 1
        })
    })
}
