//! What a turn does next, decided from its problems and from the tries that it has left. Pure.

use crate::flow::checks::{Problem, Remedy};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    /// Ask the model, and run its calls or take its reply.
    Ask,
    /// Demand the call that gives a required fact.
    Insist,
    /// Ask only for that call's arguments, and make it.
    CallFor,
    /// Count a try at the fact as failed.
    MissFact,
    /// Make a call that only reads, and whose argument a result has given.
    FollowLead,
    /// Have the model pick a call, or none.
    OfferCalls,
    /// Ask whether a further call is needed.
    Review,
    /// Put a check's own question to the model.
    FollowUp,
    /// Ask for the reply again under `output_schema`.
    Reshape,
    Reword,
    /// Close the tools.
    WrapUp,
    NextModel,
    End(TurnEnd),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::flow) enum TurnEnd {
    /// The reply stands, with whatever faults are left.
    Accept,
    /// An account of what was not found takes its place.
    Decline,
    /// Only the results were wanted.
    WithoutReply,
    /// No tool result stands behind what a participant said.
    Ungrounded,
}

/// What one model may still try. The next model starts afresh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct TriesLeft {
    pub tool_rounds: u64,
    /// Of the two ways to press for the fact that is sought.
    pub ways_to_fact: u8,
    /// How often a reply can be sent back to the tools.
    pub returns: u8,
    pub follow_ups: u8,
    pub reshapings: u8,
    pub rewordings: u8,
    pub models: usize,
}

/// Where a turn stands, apart from its problems.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Situation {
    pub reply: ReplyState,
    pub is_final: bool,
    pub is_checked: bool,
    pub tools: Tools,
    /// Its calls go on too long, or lead nowhere.
    pub is_stuck: bool,
    pub fact: Option<FactSought>,
    /// runner could follow a lead by itself.
    pub has_sure_lead: bool,
    /// The last call gave a result, and only the model can tell whether it needs more.
    pub wants_review: bool,
    /// The model has said that it has no call to make, or nothing calls for one.
    pub is_done_calling: bool,
    pub has_follow_up: bool,
    /// A participant has answered some other question, or without the fact that is its own.
    pub is_ungrounded: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum ReplyState {
    #[default]
    Due,
    /// It is due, and a demand for a call has just been made.
    Demanded,
    NotWanted,
    /// It gave no answer, and its request could not carry the agent's schema.
    Unshaped,
    Given,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Tools {
    #[default]
    Closed,
    Native,
    UnderSchema,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FactSought {
    /// The team needs it, and its manager can send for it again.
    pub is_owed: bool,
    /// The model has had its chance to make the call unprompted.
    pub is_overdue: bool,
    /// The model is held to native calls, so a demand is the gentler way.
    pub insists_first: bool,
    /// A demand has already been ignored.
    pub ignores_demands: bool,
}

pub(super) fn decide(problems: &[Problem], now: &Situation, left: &TriesLeft) -> Step {
    let has = |remedy| problems.iter().any(|problem| problem.remedy() == remedy);
    let has_reply = matches!(now.reply, ReplyState::Unshaped | ReplyState::Given);
    if now.tools != Tools::Closed && now.is_stuck {
        return if left.models > 0 { Step::NextModel } else { Step::WrapUp };
    }
    if let Some(step) = now.fact.and_then(|fact| press_for(fact, now, left)) {
        return step;
    }
    if now.is_ungrounded && (has_reply || now.reply == ReplyState::NotWanted) {
        return Step::End(TurnEnd::Ungrounded);
    }
    if let Some(step) = look_further(&has, has_reply, now, left) {
        return step;
    }

    // No wording makes up for a missing result.
    let has_gap = now.is_checked && (has(Remedy::Call) || has(Remedy::Fetch));
    let has_invented = has(Remedy::CallThenReword);
    let is_hopeless = now.is_checked
        && now.is_final
        && has(Remedy::Call)
        && !has(Remedy::Fetch)
        && now.tools != Tools::Native;
    match now.reply {
        ReplyState::NotWanted if has(Remedy::Call) && left.models > 0 => return Step::NextModel,
        ReplyState::NotWanted => return Step::End(TurnEnd::WithoutReply),
        ReplyState::Due | ReplyState::Demanded if !is_hopeless => return Step::Ask,
        _ if has_gap => {}
        ReplyState::Unshaped if left.reshapings > 0 => return Step::Reshape,
        _ if now.has_follow_up && left.follow_ups > 0 => return Step::FollowUp,
        _ if has_invented && now.tools != Tools::Closed && left.returns > 0 => {
            return Step::OfferCalls;
        }
        // What a participant invents is simply not passed on.
        _ if has_invented && !now.is_final => {}
        _ if (has(Remedy::Reword) || has_invented) && left.rewordings > 0 => return Step::Reword,
        _ => {}
    }
    if problems.iter().any(|problem| problem.remedy() != Remedy::Offer) && left.models > 0 {
        Step::NextModel
    } else if now.is_final && (has_gap || has_invented) {
        Step::End(TurnEnd::Decline)
    } else {
        Step::End(TurnEnd::Accept)
    }
}

fn press_for(fact: FactSought, now: &Situation, left: &TriesLeft) -> Option<Step> {
    if now.reply == ReplyState::Demanded || !fact.is_overdue {
        return None;
    }
    Some(match (left.ways_to_fact, fact.insists_first) {
        (0, _) if fact.is_owed && left.models > 0 => Step::NextModel,
        (0, _) => Step::MissFact,
        _ if fact.ignores_demands => Step::CallFor,
        (1, false) | (2.., true) => Step::Insist,
        (1, true) | (2.., false) => Step::CallFor,
    })
}

/// The steps that lead to a further call, while there are tools to call.
fn look_further(
    has: &impl Fn(Remedy) -> bool,
    has_reply: bool,
    now: &Situation,
    left: &TriesLeft,
) -> Option<Step> {
    match now.tools {
        Tools::Closed => None,
        _ if now.has_sure_lead => Some(Step::FollowLead),
        _ if now.is_done_calling => None,
        _ if has_reply => {
            let lacks_something = has(Remedy::Call) && left.returns > 0;
            (now.is_checked && (lacks_something || has(Remedy::Offer))).then_some(Step::OfferCalls)
        }
        // A model that calls natively decides for itself, until it replies.
        Tools::Native => None,
        Tools::UnderSchema if now.wants_review => Some(Step::Review),
        Tools::UnderSchema => Some(Step::OfferCalls),
    }
}

#[cfg(test)]
mod tests;
