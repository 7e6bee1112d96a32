//! Telling a value from a piece of a longer one: `/srv` is only a piece of `/srv/tmp/cache`.

use super::scanner::{is_digit, is_latin, is_word};

const JOINERS: [char; 4] = ['.', '-', '_', '@'];
const SLASHES: [char; 2] = ['/', '\\'];

/// Whether `found`, between `before` and `after`, is cut out of something longer.
pub(super) fn is_fragment(before: &str, found: &str, after: &str) -> bool {
    // Words stand alone even in "Oslo-based".
    if found.chars().all(|c| c.is_alphabetic() || c == ' ') {
        return false;
    }
    let joins = joiners_of(found);
    let follows_on = before.strip_suffix(joins).is_some_and(|lead| lead.ends_with(is_word))
        || (found.starts_with(joins) && before.ends_with(is_word));
    let lead = before.strip_suffix('-').filter(|_| found.starts_with(is_digit));
    // Ticket T-12 is also ticket 12, but -12 is not 12.
    let is_id_number =
        lead.is_some_and(|lead| lead.ends_with(is_latin)) && found.chars().all(is_digit);
    goes_on(found, after) || (!is_id_number && (follows_on || lead.is_some()))
}

/// Whether `found` is only the start of something longer.
pub(super) fn goes_on(found: &str, after: &str) -> bool {
    let joins = joiners_of(found);
    after.strip_prefix(joins).is_some_and(|rest| rest.starts_with(is_word))
        || (found.ends_with(joins) && after.starts_with(is_word))
}

/// One segment of a path stands alone, as the id in `tickets/T-12/notes` does.
fn joiners_of(found: &str) -> impl Fn(char) -> bool + Copy {
    let is_path = found.contains(SLASHES);
    move |c| JOINERS.contains(&c) || (is_path && SLASHES.contains(&c))
}
