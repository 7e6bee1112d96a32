use proptest::prelude::*;

use super::*;
use crate::seeded::seeded;

const FRESH: TriesLeft = TriesLeft {
    tool_rounds: 5,
    ways_to_fact: 2,
    returns: 2,
    follow_ups: 5,
    reshapings: 2,
    rewordings: 1,
    models: 0,
};

fn each_remedy() -> [Problem; 5] {
    [
        Problem::Empty,
        Problem::MissingFact { name: "weather".into(), failure: None },
        Problem::OpenLead("track".into()),
        Problem::NoResult,
        Problem::Unsupported("12".into()),
    ]
}

#[test]
#[rustfmt::skip]
fn each_rule_decides_its_step() {
    use {ReplyState::*, Step::*, TurnEnd::*};
    let [wording, missing, lead, gap, invented] = each_remedy().map(|problem| vec![problem]);
    let fine = Vec::new();
    let start = Situation { is_final: true, is_checked: true, tools: Tools::Native, ..Situation::default() };
    let replied = Situation { reply: Given, ..start };
    let schema = Situation { tools: Tools::UnderSchema, ..start };
    let participant = Situation { is_final: false, ..replied };
    let overdue = FactSought { is_overdue: true, ..FactSought::default() };
    let seeking = |fact| Situation { fact: Some(fact), ..replied };
    let spent = TriesLeft::default();
    let only = |models, rewordings| TriesLeft { models, rewordings, ..spent };

    for (rule, problems, now, left, step) in [
        ("a turn starts by asking", &gap, start, FRESH, Ask),
        ("a sound reply stands", &fine, replied, FRESH, End(Accept)),
        ("a stuck model gives way", &fine, Situation { is_stuck: true, ..start }, only(1, 0), NextModel),
        ("or loses its tools", &fine, Situation { is_stuck: true, ..start }, FRESH, WrapUp),

        ("a fact is first left to the model", &missing, Situation { reply: Due, ..seeking(FactSought::default()) }, FRESH, Ask),
        ("then runner calls for it", &missing, seeking(overdue), FRESH, CallFor),
        ("then demands it", &missing, seeking(overdue), TriesLeft { ways_to_fact: 1, ..FRESH }, Insist),
        ("natively the demand comes first", &missing, seeking(FactSought { insists_first: true, ..overdue }), FRESH, Insist),
        ("unless one has been ignored", &missing, seeking(FactSought { insists_first: true, ignores_demands: true, ..overdue }), FRESH, CallFor),
        ("a demand is heard out", &missing, Situation { reply: Demanded, ..seeking(overdue) }, spent, Ask),
        ("then the try has failed", &missing, seeking(overdue), only(1, 0), MissFact),
        ("the team's fact goes to the next model", &missing, seeking(FactSought { is_owed: true, ..overdue }), only(1, 0), NextModel),
        ("a missing fact declines", &missing, replied, FRESH, End(Decline)),
        ("a baseless participant is not heard", &fine, Situation { is_ungrounded: true, ..participant }, FRESH, End(Ungrounded)),

        ("a sure lead needs no model", &lead, Situation { has_sure_lead: true, ..start }, FRESH, FollowLead),
        ("any other is offered", &lead, replied, spent, OfferCalls),
        ("under a schema each call is asked for", &fine, schema, FRESH, OfferCalls),
        ("after a result, whether one is needed", &fine, Situation { wants_review: true, ..schema }, FRESH, Review),
        ("after none, the reply", &fine, Situation { is_done_calling: true, ..schema }, FRESH, Ask),
        ("which a gap makes pointless", &gap, Situation { is_done_calling: true, ..schema }, FRESH, End(Decline)),
        ("a search needs no reply", &fine, Situation { reply: NotWanted, is_done_calling: true, ..schema }, FRESH, End(WithoutReply)),

        ("a gap goes back to the tools", &gap, replied, FRESH, OfferCalls),
        ("and is never reworded", &[gap.clone(), wording.clone()].concat(), replied, only(0, 1), End(Decline)),
        ("the next model may close it", &gap, replied, only(1, 0), NextModel),
        ("unchecked, it is only a fault", &gap, Situation { is_checked: false, ..replied }, FRESH, End(Accept)),

        ("a claim is first worked out", &invented, Situation { has_follow_up: true, ..replied }, FRESH, FollowUp),
        ("then looked up", &invented, replied, FRESH, OfferCalls),
        ("then left out", &invented, replied, only(0, 1), Reword),
        ("then declined", &invented, replied, spent, End(Decline)),
        ("a participant's is left to its manager", &invented, participant, only(0, 1), End(Accept)),

        ("prose is asked for under the schema", &wording, Situation { reply: Unshaped, ..replied }, FRESH, Reshape),
        ("a fault of wording is corrected", &wording, replied, FRESH, Reword),
        ("once", &wording, replied, spent, End(Accept)),
        ("by each model", &wording, replied, only(1, 0), NextModel),
    ] {
        assert_eq!(decide(problems, &now, &left), step, "{rule}");
    }
}

/// What each step spends, or settles, whatever the model does. `calls` says whether it makes a call.
fn spend(step: Step, calls: bool, now: &mut Situation, left: &mut TriesLeft, misses: &mut u8) {
    let has_reply = matches!(now.reply, ReplyState::Given | ReplyState::Unshaped);
    match step {
        Step::OfferCalls if has_reply && !calls => (left.returns, now.is_done_calling) = (0, true),
        Step::Ask | Step::OfferCalls | Step::FollowLead
            if now.tools != Tools::Closed && (calls || step == Step::FollowLead) =>
        {
            left.tool_rounds -= 1;
            (now.reply, now.is_done_calling) = (ReplyState::Due, false);
            (now.is_stuck, now.wants_review) = (left.tool_rounds == 0, true);
        }
        Step::Ask => now.reply = ReplyState::Given,
        Step::OfferCalls | Step::FollowLead => now.is_done_calling = true,
        Step::Review => now.wants_review = false,
        Step::Insist => {
            (left.ways_to_fact, now.reply) = (left.ways_to_fact - 1, ReplyState::Demanded)
        }
        Step::CallFor => left.ways_to_fact -= 1,
        Step::MissFact => {
            (*misses, left.ways_to_fact) = (*misses + 1, 2);
            now.fact = now.fact.filter(|_| *misses < 2);
        }
        Step::FollowUp => left.follow_ups -= 1,
        Step::Reshape => left.reshapings -= 1,
        Step::Reword => left.rewordings -= 1,
        Step::WrapUp => now.tools = Tools::Closed,
        Step::NextModel => {
            *left = TriesLeft { models: left.models - 1, ..FRESH };
            (now.reply, now.is_stuck) = (ReplyState::Due, false);
        }
        Step::End(_) => {}
    }
}

proptest! {
    #![proptest_config(seeded())]

    /// A step that had no try to spend would underflow.
    #[test]
    fn a_turn_ends_whatever_the_model_does(
        flags in any::<[bool; 8]>(),
        moves in prop::collection::vec(any::<([bool; 5], [bool; 3])>(), 1..40),
    ) {
        let [is_final, is_checked, is_native, has_fact, is_owed, is_overdue, insists_first, ignores_demands] = flags;
        let mut now = Situation {
            is_final,
            is_checked,
            tools: if is_native { Tools::Native } else { Tools::UnderSchema },
            fact: has_fact.then_some(FactSought { is_owed, is_overdue, insists_first, ignores_demands }),
            ..Situation::default()
        };
        let (mut left, mut misses) = (TriesLeft { models: 2, ..FRESH }, 0);
        let ends = moves.iter().cycle().take(200).any(|(found, [calls, has_sure_lead, has_follow_up])| {
            let problems = each_remedy().into_iter().zip(found).filter(|(_, is_found)| **is_found);
            let problems: Vec<_> = problems.map(|(problem, _)| problem).collect();
            (now.has_sure_lead, now.has_follow_up) = (*has_sure_lead, *has_follow_up);
            let step = decide(&problems, &now, &left);
            spend(step, *calls, &mut now, &mut left, &mut misses);
            matches!(step, Step::End(_))
        });
        prop_assert!(ends);
    }
}
