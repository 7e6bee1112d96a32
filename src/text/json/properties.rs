//! Seeded properties of reading JSON.

use proptest::prelude::*;
use serde_json::json;

use super::{values_in, whole};
use crate::seeded::seeded;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_cut_of_a_value_gives_a_value(text in r#"[a"\\{}\[\]:, 東\n]{0,12}"#) {
        let written = json!({"a": [text, [], {"b": text}], "c": {"d": [1, 2]}}).to_string();
        prop_assert_eq!(values_in(&format!("So: {written} Done.")).len(), 1);
        for (end, _) in written.char_indices() {
            prop_assert!(values_in(&written[..end]).is_empty(), "{}", &written[..end]);
        }
    }

    #[test]
    fn unescaped_backslashes_are_all_kept_or_refused(text in r"[\\tnfbrux/d0 ]{0,8}") {
        let text = format!(r"\d{text}.");
        if let Some(read) = whole(&format!("\"{text}\"")) {
            prop_assert_eq!(read, json!(text));
        }
    }

    #[test]
    fn a_number_is_read_with_its_own_digits_or_refused(written in r"-?[1-9][0-9]{0,24}(\.[0-9]{0,9}[1-9])?") {
        match whole(&written) {
            Some(read) if read.is_f64() => prop_assert_eq!(read.as_f64().unwrap().to_string(), written),
            Some(read) => prop_assert_eq!(read.to_string(), written),
            None => prop_assert!(written.len() > 15),
        }
    }
}
