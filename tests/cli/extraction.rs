//! An agent with only an `output_schema` is checked against the text that it reads.

use crate::support::clinic::schema_of;
use crate::support::*;

const READER: &str = r#"
agents:
  A:
    output_schema:
      type: object
      properties:
        policy_number: {type: [string, "null"]}
        premium: {type: [number, "null"]}
        renewal_date: {type: [string, "null"], format: date}
        insurer: {type: [string, "null"]}
        risk: {type: integer, minimum: 1, maximum: 5}
flow: {agent: A}
"#;

fn read(text: &str, replies: impl IntoIterator<Item = Value>) -> Ran {
    Test::new(READER).replies(replies.into_iter().map(value)).run_with(&[text])
}

#[test]
fn values_beside_their_labels_and_judgements_cost_no_call() {
    let fields =
        json!({"policy_number": "P-77", "premium": 310.5, "renewal_date": "2027-03-01", "risk": 4});
    let ran =
        read("Policy no. P-77. Premium 310.50 EUR. Renewal on 1 March 2027.", [fields.clone()]);
    assert_eq!(ran.exit(0).json(), fields);
}

#[test]
fn code_reads_the_number_the_date_and_a_null_in_quotes() {
    let misread = json!({"policy_number": "null", "premium": 1.31075, "insurer": "N/A"});
    let ran = read("Premium: 1.310,75 €", [misread]).exit(0);
    assert_eq!(ran.json(), json!({"policy_number": null, "premium": 1310.75, "insurer": null}));

    let replies = [json!({"renewal_date": "2027-04-03"}), json!({"line": "Renewal 04.03.2027"})];
    assert_eq!(read("Renewal 04.03.2027", replies).exit(0).json()["renewal_date"], "2027-03-04");
}

#[test]
fn a_value_under_another_label_is_not_the_fields() {
    let taken = json!({"renewal_date": "2026-03-01"});
    let ran = read("Signed 2026-03-01", [taken.clone(), json!({"same": false})]).exit(0);
    assert_eq!(ran.sent(1, r#"label "Signed""#).json(), json!({"renewal_date": null}));

    let replies = [
        taken,
        json!({"same": false}),
        json!({"line": "Runs until 2027-02-28"}),
        json!({"same": true}),
    ];
    let ran = read("Signed 2026-03-01\nRuns until 2027-02-28", replies).exit(0);
    assert_eq!(ran.json(), json!({"renewal_date": "2027-02-28"}));
    assert_eq!(
        schema_of(&ran.chats[2])["properties"]["line"]["enum"],
        json!(["not stated", "Runs until 2027-02-28"])
    );
}

#[test]
fn an_invented_name_is_declined_and_its_field_is_null() {
    let invented = json!({"premium": 310, "insurer": "Acme Mutual"});
    let ran = read("Premium 310 EUR", [invented.clone(), invented]).exit(3);
    assert_eq!(ran.json(), json!({"premium": 310, "insurer": null}));
}

#[test]
fn an_amount_is_not_moved_to_one_with_the_same_digits() {
    let ran = read("Premium instalments: 3\nPremium: 300.00", [json!({"premium": 300})]);
    assert_eq!(ran.exit(0).json(), json!({"premium": 300}));
}

#[test]
fn a_value_right_after_another_has_that_ones_label() {
    let replies = [json!({"renewal_date": "2026-03-01"}), json!({"same": false})];
    let ran = read("Letter L-22 2026-03-01", replies);
    assert_eq!(ran.exit(0).json(), json!({"renewal_date": null}));
}
